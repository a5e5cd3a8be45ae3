// The chart of a comparison with prices: what each design costs, against how fast it is.
import { axis, chartBox, COLOURS, TEXT_COLOUR } from "rocesim/charts.js";
import { em, section } from "rocesim/dom.js";
import { formatNumber, formatOf } from "rocesim/format.js";
import { estimateText, nameOf, titleOf } from "rocesim/study.js";

/** @typedef {import("rocesim/study.js").Point} Point */

/** @type {import("rocesim/format.js").Format} */
const compact = (value) =>
    value?.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }) ?? "";

/**
 * Returns a plugin that draws each design's interval, and its name where there is room.
 * @param {Point[]} points
 * @param {string} metric
 * @param {(point: Point) => string} labelOf
 * @returns {import("chart.js").Plugin<"scatter">}
 */
function annotations(points, metric, labelOf) {
    return {
        id: "annotations",
        beforeDatasetsDraw({ ctx, scales, chartArea }) {
            /** @type {{left: number, right: number, y: number}[]} */
            const taken = [];
            ctx.save();
            ctx.fillStyle = TEXT_COLOUR;
            ctx.font = `${0.9 * em()}px ${Chart.defaults.font.family}`;
            ctx.textBaseline = "middle";
            for (const point of points) {
                const { mean, ci95 } = point.metrics[metric];
                const x = scales.x.getPixelForValue(point.fabric.cost);
                const [top, y, bottom] = [1, 0, -1].map((side) =>
                    Math.min(
                        Math.max(
                            scales.y.getPixelForValue((mean ?? 0) + side * (ci95 ?? 0)),
                            chartArea.top,
                        ),
                        chartArea.bottom,
                    ),
                );
                ctx.fillRect(x - 0.5, top, 1, bottom - top);
                const width = ctx.measureText(labelOf(point)).width;
                const left = Math.max(
                    x + em() + width < chartArea.right ? x + 0.7 * em() : x - 0.7 * em() - width,
                    chartArea.left,
                );
                const line = [0, -1.1, 1.1]
                    .map((lines) => y + lines * em())
                    .find(
                        (at) =>
                            !taken.some(
                                (box) =>
                                    box.left < left + width &&
                                    left < box.right &&
                                    Math.abs(box.y - at) < em(),
                            ),
                    );
                if (line === undefined) continue;
                taken.push({ left, right: left + width, y: line });
                ctx.fillText(labelOf(point), left, line);
            }
            ctx.restore();
        },
    };
}

/** @param {import("rocesim/study.js").Study} study @param {(point: Point) => string} labelOf */
export function costSection(study, labelOf) {
    const metric = study.metric ?? "completion_s";
    const points = study.points.filter(
        (point) => point.fabric.cost > 0 && point.metrics[metric].mean !== null,
    );
    if (new Set(points.map((point) => point.fabric.cost)).size < 2) return null;
    const groups = [
        {
            label: "none beats it on both",
            points: points.filter((point) => point.on_front),
            backgroundColor: COLOURS[0],
        },
        {
            label: "others",
            points: points.filter((point) => !point.on_front),
            backgroundColor: "#fff",
        },
    ].filter((group) => group.points.length);
    const { box, canvas } = chartBox(
        `Fabric cost against ${nameOf(metric)}, as in the table below`,
        "22rem",
    );
    new Chart(canvas, {
        type: "scatter",
        data: {
            datasets: groups.map(({ points: members, ...style }) => ({
                ...style,
                borderColor: COLOURS[0],
                borderWidth: 2,
                pointRadius: 0.4 * em(),
                data: members.map((point) => ({
                    x: point.fabric.cost,
                    y: point.metrics[metric].mean ?? 0,
                })),
            })),
        },
        plugins: [
            annotations(
                groups.flatMap((group) => group.points),
                metric,
                labelOf,
            ),
        ],
        options: {
            scales: {
                x: { grace: "15%", ...axis("Fabric cost", compact) },
                y: { grace: "15%", ...axis(titleOf(metric), formatOf(metric)) },
            },
            plugins: {
                legend: { labels: { usePointStyle: true } },
                tooltip: {
                    callbacks: {
                        label({ datasetIndex, dataIndex }) {
                            const point = groups[datasetIndex].points[dataIndex];
                            return `${labelOf(point)}: ${estimateText(point, metric)}, for ${formatNumber(point.fabric.cost)}`;
                        },
                    },
                },
            },
        },
    });
    return section(
        "Cost against speed",
        `Each design at the prices given, with its 95% interval. A design is held against those under the same conditions${study.front_metric && study.front_metric !== metric ? `, on cost and ${nameOf(study.front_metric)}` : ""}.`,
        box,
    );
}
