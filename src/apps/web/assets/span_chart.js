// A timeline chart with a row of bars for each port, job, flow or pipeline stage. A bar shows when
// the port was paused, the traffic ran or the stage worked.
import { chartBox, TEXT_COLOUR, timeChart } from "rocesim/charts.js";
import { em, isNarrow } from "rocesim/dom.js";
import { seconds, truncate } from "rocesim/format.js";

/**
 * @typedef {{name: string, total?: number | null, unfinished?: boolean, spans: number[][]}} Row Each span is [start, end, covered time]
 * @typedef {{colour: string, spans: number[][]}} Layer A span with no covered time is solid
 * @typedef {Omit<Row, "spans"> & {layers: Layer[]}} LayeredRow
 * @typedef {import("chart.js").Chart} AnyChart
 */

/**
 * Writes a row's name and total: beside its bars, or above them on a narrow page.
 * @param {AnyChart} chart
 * @param {LayeredRow} row
 * @param {number} y
 */
function drawLabels({ ctx, chartArea, width }, row, y) {
    const total = row.unfinished ? "unfinished" : row.total === undefined ? "" : seconds(row.total);
    ctx.fillStyle = TEXT_COLOUR;
    if (isNarrow()) {
        ctx.textAlign = "left";
        ctx.fillText(truncate(row.name, 36), 0, y - em());
        ctx.textAlign = "right";
        ctx.fillText(total, width, y - em());
        return;
    }
    ctx.textAlign = "right";
    ctx.fillText(truncate(row.name, 21), chartArea.left - em() / 2, y, 10.3 * em());
    ctx.textAlign = "left";
    ctx.fillText(total, chartArea.right + em() / 2, y);
}

/** @param {AnyChart} chart @param {Layer} layer @param {number} y @param {boolean} isHollow */
function drawBars({ ctx, chartArea, scales }, { colour, spans }, y, isHollow) {
    ctx.fillStyle = ctx.strokeStyle = colour;
    const pixel = (scales.x.max - scales.x.min) / chartArea.width;
    for (const [start, end, covered] of spans) {
        const left = Math.max(scales.x.getPixelForValue(start), chartArea.left);
        const right = Math.min(scales.x.getPixelForValue(end), chartArea.right);
        const isSolid = covered === undefined;
        // Spans too short to draw separately show as a thinner bar.
        const thickness =
            0.87 * em() * (isSolid ? 1 : Math.max(covered / Math.max(end - start, pixel), 0.15));
        const length = isSolid
            ? right - left
            : Math.max(right - left - (spans.length > 100 ? 0 : 2), 1);
        if (right >= left)
            (isHollow ? ctx.strokeRect : ctx.fillRect).call(
                ctx,
                left,
                y - thickness / 2,
                length,
                thickness,
            );
    }
}

/** @param {LayeredRow[]} rows @returns {import("chart.js").Plugin<"line">} */
function bars(rows) {
    return {
        id: "bars",
        beforeDatasetsDraw(chart) {
            const { ctx, chartArea } = chart;
            ctx.save();
            ctx.font = `${0.9 * em()}px ${Chart.defaults.font.family}`;
            ctx.textBaseline = "middle";
            rows.forEach((row, i) => {
                const y =
                    chartArea.top +
                    ((i + 0.5) * chartArea.height) / rows.length +
                    (isNarrow() ? em() / 2 : 0);
                drawLabels(chart, row, y);
                row.layers.forEach((layer) => drawBars(chart, layer, y, Boolean(row.unfinished)));
            });
            ctx.restore();
        },
    };
}

/** @param {Row[]} rows @param {string} colour @returns {LayeredRow[]} */
export const inOneColour = (rows, colour) =>
    rows.map(({ spans, ...row }) => ({ ...row, layers: [{ colour, spans }] }));

/**
 * @param {string} label
 * @param {LayeredRow[]} rows
 * @param {import("rocesim/time_axis.js").TimeAxis} time
 */
export function spanChart(label, rows, time) {
    const { box, canvas } = chartBox(
        `${label}: ${rows.map((row) => row.name).join(", ")}`,
        `calc(5rem + ${Math.max(rows.length, 2)} * var(--row))`,
    );
    const chart = timeChart(canvas, {
        title: "",
        format: () => "",
        plugins: [bars(rows), time.cursor()],
    });
    Object.assign(chart.options.scales?.y?.grid ?? {}, { display: false });
    Object.assign(chart.options.plugins?.legend ?? {}, { display: false });
    time.attach(chart);
    return box;
}
