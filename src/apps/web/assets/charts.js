// The colours, lines and axes that all charts share. Lines differ in dash pattern as well as in
// colour.
import { em, html, isNarrow } from "rocesim/dom.js";
import { seconds, truncate } from "rocesim/format.js";

/**
 * @typedef {{x: number, y: number | null}} Sample
 * @typedef {import("chart.js").ChartDataset<"line", Sample[]>} Line
 * @typedef {import("chart.js").Chart<"line", Sample[]>} LineChart
 * @typedef {import("rocesim/format.js").Format} Format
 */

export const TEXT_COLOUR = "#16202c";
export const RED = "#c81e14";
export const COLOURS = ["#0b5cad", "#c25400", "#00795a", "#8a3fb0", "#5b6470"];
const DASHES = [[], [9, 4], [2, 3], [12, 3, 2, 3], [5, 5]];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = TEXT_COLOUR;
Chart.defaults.font.family = getComputedStyle(document.documentElement).fontFamily;
const scaleFonts = () => (Chart.defaults.font.size = Math.round(0.9 * em()));
scaleFonts();
addEventListener("resize", scaleFonts);

/** @param {string} label @param {Sample[]} data @param {number} index @returns {Line} */
export function line(label, data, index) {
    const style = {
        borderColor: COLOURS[index % COLOURS.length],
        borderDash: DASHES[index % DASHES.length],
    };
    return { label: truncate(label, 36), data, ...style, borderWidth: em() / 7, pointRadius: 0 };
}

/**
 * A line that marks a threshold, such as kmin or the XOFF threshold.
 * @param {string} label
 * @param {Sample[]} data
 * @param {boolean} isUpper
 * @returns {Line}
 */
export function thresholdLine(label, data, isUpper) {
    const style = isUpper
        ? { borderColor: RED, borderDash: [20, 5] }
        : { borderColor: TEXT_COLOUR, borderDash: [3, 7] };
    return { label, data, ...style, borderWidth: em() / 9, pointRadius: 0, stepped: true };
}

/** @param {string} label The description for screen readers @param {string} height */
export function chartBox(label, height = "") {
    const canvas = html("canvas", { role: "img", "aria-label": label });
    const box = html("div", { class: "chart" }, canvas);
    box.style.height = height;
    return { box, canvas };
}

/** @param {string} title @param {Format} format @param {number} maxTicks */
export function axis(title, format, maxTicks = 7) {
    return {
        title: { display: Boolean(title), text: title },
        ticks: {
            maxTicksLimit: isNarrow() ? Math.min(maxTicks, 4) : maxTicks,
            autoSkipPadding: em(),
            maxRotation: 0,
            includeBounds: false,
            callback: (/** @type {string | number} */ value) => format(Number(value)),
        },
    };
}

/**
 * Builds the legend's items, because Chart.js's default ones do not show dash patterns.
 * @param {import("chart.js").Chart} chart
 * @returns {import("chart.js").LegendItem[]}
 */
function legendItems(chart) {
    return /** @type {Line[]} */ (chart.data.datasets).map((each, datasetIndex) => ({
        text: each.label ?? "",
        datasetIndex,
        hidden: !chart.isDatasetVisible(datasetIndex),
        pointStyle: "line",
        fontColor: TEXT_COLOUR,
        strokeStyle: String(each.borderColor),
        lineWidth: em() / 6,
        lineDash: /** @type {number[]} */ (each.borderDash),
    }));
}

/**
 * Creates a line chart over simulated time.
 * @param {HTMLCanvasElement} canvas
 * @param {{title: string, format: Format, ticks?: number, plugins?:
 * import("chart.js").Plugin<"line">[]}} options
 * @returns {LineChart}
 */
export function timeChart(canvas, { title, format, ticks = 9, plugins = [] }) {
    /** @type {import("chart.js").ChartConfiguration<"line", Sample[]>} */
    const configuration = {
        type: "line",
        data: { datasets: [] },
        plugins,
        options: {
            parsing: false,
            interaction: { mode: "nearest", intersect: false },
            scales: {
                x: {
                    type: "linear",
                    ...axis(ticks > 5 ? "Simulated time" : "", (time) => seconds(time, 9), ticks),
                },
                y: { type: "linear", min: 0, grace: "5%", ...axis(title, format, 6) },
            },
            plugins: {
                legend: {
                    align: "start", // with "end", rounding can push the last item out of view
                    maxHeight: 9 * em(),
                    labels: {
                        usePointStyle: true,
                        ...{ pointStyleWidth: 1.8 * em() }, // missing from Chart.js's types

                        padding: 0.6 * em(),
                        generateLabels: legendItems,
                    },
                },
                tooltip: {
                    displayColors: false,
                    filter: (item, i, items) =>
                        items.findIndex((each) => each.datasetIndex === item.datasetIndex) === i,
                    callbacks: {
                        title: (items) => seconds(items[0].parsed.x, 6),
                        label: (item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
                    },
                },
            },
        },
    };
    return new Chart(canvas, configuration);
}
