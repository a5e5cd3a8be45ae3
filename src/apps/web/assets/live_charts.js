// The live view's charts of recent history, and its large figures of goodput.
import { chartBox, COLOURS, line, thresholdLine, timeChart } from "rocesim/charts.js";
import { html } from "rocesim/dom.js";
import { bytes, gbps, truncate } from "rocesim/format.js";

/** @typedef {import("rocesim/client.js").LiveSample} LiveSample */

// Both are seconds of watching.
const HISTORY_SECONDS = 30;
const MEAN_SECONDS = 0.7;
const MAX_SAMPLES = 600;

/** @param {LiveSample[]} history @param {(reading: LiveSample) => number | null} read */
const timeSeries = (history, read) =>
    history.map((reading) => ({ x: reading.time, y: read(reading) }));

/**
 * @param {LiveSample[]} history
 * @param {"egress" | "ingress"} side
 * @param {string[]} names Of the line and its two thresholds
 */
function bufferLines(history, side, [name, low, high]) {
    const thresholds = [
        thresholdLine(
            low,
            timeSeries(history, (reading) => reading[side].low),
            false,
        ),
        thresholdLine(
            high,
            timeSeries(history, (reading) => reading[side].high),
            true,
        ),
    ];
    return [
        line(
            name,
            timeSeries(history, (reading) => reading[side].bytes),
            0,
        ),
        ...thresholds.filter(({ data }) => data.some(({ y }) => y !== null)),
    ];
}

const CHARTS = [
    {
        heading: () => "Goodput",
        format: gbps,
        suggestedMax: 10,
        lines: (/** @type {LiveSample[]} */ history) =>
            history[0].goodput.map(({ name }, i) =>
                line(
                    truncate(name, 14),
                    timeSeries(history, (reading) => reading.goodput[i].Gbps),
                    i,
                ),
            ),
    },
    {
        heading: (/** @type {LiveSample} */ { egress }) =>
            `Top queue${egress.name && `, now ${egress.name}`}`,
        format: bytes,
        suggestedMax: 1e5,
        lines: (/** @type {LiveSample[]} */ history) =>
            bufferLines(history, "egress", ["depth", "kmin", "kmax"]),
    },
    {
        heading: (/** @type {LiveSample} */ { ingress }) =>
            `Top ingress${ingress.name && `, now ${ingress.name}`}`,
        format: bytes,
        suggestedMax: 1e5,
        lines: (/** @type {LiveSample[]} */ history) =>
            bufferLines(history, "ingress", ["held", "", "pause threshold"]),
    },
];

/**
 * A sample is too short to read a rate from, so each figure is a mean over the latest ones.
 * @param {LiveSample[]} recent
 */
function meters(recent) {
    return recent[0].goodput.map(({ name }, i) => {
        const rates = recent.flatMap((sample) => sample.goodput[i].Gbps ?? []);
        const mean = rates.reduce((sum, rate) => sum + rate, 0) / (rates.length || 1);
        const meter = html(
            "p",
            {},
            html("span", {}, truncate(name, 14)),
            html("b", {}, mean.toFixed(0)),
            "Gb/s",
        );
        meter.style.color = COLOURS[i % COLOURS.length];
        return meter;
    });
}

export function liveCharts() {
    /** @type {LiveSample[]} */
    let history = [];
    let isDrawn = false;
    const panels = CHARTS.map((kind) => {
        const { box, canvas } = chartBox("A line over recent simulated time");
        const heading = html("h2");
        const chart = timeChart(canvas, { title: "", format: kind.format, ticks: 4 });
        Object.assign(chart.options.scales?.y ?? {}, { suggestedMax: kind.suggestedMax });
        return { ...kind, chart, caption: heading, element: html("section", {}, heading, box) };
    });
    const goodput = html("div", { class: "meters", role: "group", "aria-label": "Goodput" });
    return {
        goodput,
        element: html("div", { class: "charts" }, ...panels.map((panel) => panel.element)),
        /** @param {LiveSample[]} samples Those from before the page was opened */
        start(samples) {
            history = samples;
            isDrawn = false;
        },
        /** @param {LiveSample} reading @param {number} pace */
        add(reading, pace) {
            if (isDrawn && history.at(-1)?.time === reading.time) return;
            isDrawn = true;
            /** @param {number} seconds */
            const latest = (seconds) =>
                history.filter(({ time }) => time >= reading.time - seconds * pace);
            history = [
                ...latest(HISTORY_SECONDS).filter(({ time }) => time < reading.time),
                reading,
            ].slice(-MAX_SAMPLES);
            goodput.replaceChildren(...meters(latest(MEAN_SECONDS)));
            for (const { chart, caption, heading, lines } of panels) {
                caption.textContent = heading(reading);
                chart.data.datasets = lines(history);
                Object.assign(chart.options.scales?.x ?? {}, {
                    min: history[0].time,
                    max: Math.max(reading.time, history[0].time + 10 * pace),
                });
                chart.update();
            }
        },
    };
}
