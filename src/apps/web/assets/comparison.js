// The report of a comparison: its designs side by side, with their 95% confidence intervals.
import { axis, chartBox, COLOURS, TEXT_COLOUR } from "rocesim/charts.js";
import { costSection } from "rocesim/comparison_cost.js";
import { designRows } from "rocesim/comparison_design.js";
import { dropdown, em, html, isNarrow, section, table } from "rocesim/dom.js";
import { formatNumber, formatOf, pluralize, truncate } from "rocesim/format.js";
import { settingsInWords } from "rocesim/settings_words.js";
import { estimateText, fileNames, incompleteRunsText, showStudy, titleOf } from "rocesim/study.js";

/** @typedef {import("rocesim/study.js").Point} Point */

const MAX_BARS = 40;

/**
 * Returns a plugin that draws each bar's confidence interval and its value.
 * @param {Point[]} points
 * @param {string} metric
 * @returns {import("chart.js").Plugin<"bar">}
 */
function errorBars(points, metric) {
    return {
        id: "whiskers",
        afterDatasetsDraw({ ctx, scales, data, width }) {
            ctx.save();
            ctx.fillStyle = TEXT_COLOUR;
            ctx.font = `${0.9 * em()}px ${Chart.defaults.font.family}`;
            ctx.textBaseline = "middle";
            points.forEach((point, i) => {
                const { mean, ci95 } = point.metrics[metric];
                const y = scales.y.getPixelForValue(i);
                const [low, high] = [-1, 1].map((side) =>
                    scales.x.getPixelForValue(Math.max((mean ?? 0) + side * (ci95 ?? 0), 0)),
                );
                if (ci95 !== null) {
                    ctx.fillRect(low, y - 1, high - low, 2);
                    [low, high].forEach((x) => ctx.fillRect(x - 1, y - 0.35 * em(), 2, 0.7 * em()));
                }
                const words = [
                    mean !== null && estimateText(point, metric),
                    incompleteRunsText(point),
                ];
                const text = words.filter(Boolean).join("; ");
                if (!isNarrow()) return ctx.fillText(text, high + em() / 2, y);
                ctx.fillText(String(data.labels?.[i]), 0, y - 2.2 * em(), width);
                ctx.fillText(text, 0, y - 1.1 * em(), width);
            });
            ctx.restore();
        },
    };
}

/**
 * If there are too many points to draw, keeps the lowest and the highest.
 * @param {Point[]} points
 * @param {string} metric
 */
function extremes(points, metric) {
    if (points.length <= MAX_BARS) return points;
    const sorted = [...points].sort(
        (a, b) =>
            (a.metrics[metric].mean ?? Number.MAX_VALUE) -
            (b.metrics[metric].mean ?? Number.MAX_VALUE),
    );
    return [...sorted.slice(0, MAX_BARS / 2), ...sorted.slice(-MAX_BARS / 2)];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Point[]} points
 * @param {string} metric
 * @param {(point: Point) => string} nameOf
 */
function drawBars(canvas, points, metric, nameOf) {
    const axisMax = Math.max(
        ...points.map(({ metrics }) => (metrics[metric].mean ?? 0) + (metrics[metric].ci95 ?? 0)),
    );
    const labelEms = Math.max(
        9,
        ...points.map((point) => 0.6 * estimateText(point, metric).length),
    );
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
        type: "bar",
        data: {
            labels: points.map(nameOf),
            datasets: [
                {
                    data: points.map((point) => point.metrics[metric].mean ?? 0),
                    backgroundColor: `${COLOURS[0]}77`,
                    maxBarThickness: (isNarrow() ? 1 : 1.6) * em(),
                },
            ],
        },
        plugins: [errorBars(points, metric)],
        options: {
            indexAxis: "y",
            layout: {
                padding: isNarrow()
                    ? { top: em() }
                    : { right: (labelEms + (points.some(incompleteRunsText) ? 8 : 0)) * em() },
            },
            scales: {
                x: { min: 0, max: axisMax || 1, ...axis(titleOf(metric), formatOf(metric)) },
                y: { grid: { display: false }, ticks: { display: !isNarrow(), autoSkip: false } },
            },
            plugins: { legend: { display: false }, tooltip: { enabled: false } },
        },
    });
}

/** @param {import("rocesim/study.js").Study} study */
export function showComparison(study) {
    const { points } = study;
    const scenarios = [...new Set(points.map((point) => point.scenario))];
    const keys = Object.keys(points[0].settings);
    const namesScenarios = scenarios.length > 1 || !keys.length;
    const shortKeys = keys.map((key) => key.replace(/^.*\.(?!enabled$|model$)/, ""));
    const headings = new Set(shortKeys).size === keys.length ? shortKeys : keys;
    const omitsKeys =
        namesScenarios || points.some((point) => settingsInWords(point.settings).length > 44);
    /** @param {Point} point */
    const nameOf = (point) =>
        [
            ...(namesScenarios ? [fileNames(point.scenario)] : []),
            ...(omitsKeys ? Object.values(point.settings) : [settingsInWords(point.settings)]),
        ]
            .map((part) => truncate(part, omitsKeys ? 24 : 44))
            .join(" · ");
    const known = Object.keys(points[0].metrics).filter((metric) =>
        points.some((point) => point.metrics[metric].mean !== null),
    );
    const [first, ...others] = new Set([study.metric ?? "", ...known]);
    const metrics = [first, ...others];

    const { box, canvas } = chartBox(
        "Each design's mean and interval, as in the table below",
        `calc(5rem + ${1.6 * Math.min(points.length, MAX_BARS)} * var(--row))`,
    );
    const draw = () =>
        drawBars(
            canvas,
            extremes(points, metrics[picker.selectedIndex]),
            metrics[picker.selectedIndex],
            nameOf,
        );
    const picker = dropdown(metrics.map(titleOf), { change: draw });
    const rows = points.map((point) => [
        namesScenarios ? point.scenario : "",
        ...keys.map((key) => point.settings[key]),
        point.built_as ? `${formatNumber(point.built_as)}:1` : "",
        incompleteRunsText(point),
        estimateText(point, first),
        point.ratio === null ? "–" : point.ratio.toFixed(2) + (point.within_noise ? "~" : ""),
        point.fabric.cost ? formatNumber(point.fabric.cost) + (point.on_front ? " *" : "") : "",
        ...others.map((metric) => formatOf(metric)(point.metrics[metric].mean)),
        formatNumber(point.fabric.switches),
        formatNumber(point.fabric.optics),
        point.finding?.kind ?? "",
    ]);
    const note = `Means of ${pluralize(study.seeds.length, "seed")}, the same for each design${study.seeds.length > 1 ? ", with their 95% intervals" : ""}.${omitsKeys && keys.length ? ` Each is named by its ${headings.join(", ")}.` : ""}`;
    showStudy(
        study,
        `Comparison of ${fileNames(scenarios.join(", "))}`,
        costSection(study, (point) =>
            [
                ...(namesScenarios ? [fileNames(point.scenario)] : []),
                ...Object.values(point.settings),
            ]
                .map((part) => truncate(part, 16))
                .join(", "),
        ),
        section(
            "Side by side",
            note +
                (points.length > MAX_BARS
                    ? ` The lowest ${MAX_BARS / 2} are drawn, and then the highest ${MAX_BARS / 2}.`
                    : ""),
            html("label", {}, "Show ", picker),
            box,
        ),
        section(
            "All figures",
            `Open a row for its findings and settings. Ratios are to the first row${"mfu" in study.points[0].metrics ? " of each model" : ""}, and ~ is within the noise. Slowdown is against a non-blocking fabric.${study.front_metric ? ` * marks a design that none beats on both cost and ${titleOf(study.front_metric).toLowerCase()}, under the same conditions.` : ""}`,
            table(
                [
                    "Scenario",
                    ...headings,
                    "Built as",
                    "Not averaged",
                    titleOf(first),
                    "Ratio",
                    "Fabric cost",
                    ...others.map(titleOf),
                    "Switches",
                    "Optics",
                    "Finding",
                ],
                rows,
                (row, i) => designRows(row, points[i], nameOf(points[i])),
            ),
        ),
    );
    draw();
    addEventListener("resize", draw);
}
