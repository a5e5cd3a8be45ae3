// The report of a tuning: its Pareto front (the settings that no other beats in both the goal and
// the metric), and its results plotted over kmin and kmax.
import { axis, chartBox, COLOURS, RED, TEXT_COLOUR } from "rocesim/charts.js";
import { em, html, section, table } from "rocesim/dom.js";
import { bytes, formatNumber, formatOf } from "rocesim/format.js";
import { settingsInWords, valueInWords } from "rocesim/settings_words.js";
import { estimateText, fileNames, incompleteRunsText, showStudy, titleOf } from "rocesim/study.js";
import {
    bindingText,
    commandSection,
    goalOf,
    isRecommended,
    losersSection,
} from "rocesim/tuning_advice.js";

/**
 * @typedef {import("rocesim/study.js").Point} Point
 * @typedef {import("rocesim/study.js").Study} Study
 * @typedef {{title: string, format: import("rocesim/format.js").Format, of: (point: Point) => number | null}} Metric
 * @typedef {{label: string, points: Point[]} & Omit<import("chart.js").ChartDataset<"scatter">, "data">} Layer
 */

const QUARTILE_COLOURS = ["#dbe9f6", "#8fbde0", "#3c82bd", "#0a3d73"];

/** @param {string} metricName @returns {Metric} */
const metricOf = (metricName) => ({
    title: titleOf(metricName),
    format: formatOf(metricName),
    of: (point) => point.metrics[metricName].mean,
});

/**
 * A logarithmic axis, with ticks at 1 and 3 times each power of ten.
 * @param {Metric} metric
 * @param {Point[]} points
 */
function logAxis({ title, format, of }, points) {
    const values = points.map((point) => of(point) ?? NaN).filter((value) => value > 0);
    const [min, max] = [Math.min(...values) / 1.5, Math.max(...values) * 1.5];
    const ticks = Array.from({ length: 22 }, (_, i) => ({
        value: 10 ** (i >> 1) * (i % 2 ? 3 : 1),
    })).filter(({ value }) => value >= min && value <= max);
    const afterBuildTicks = (/** @type {import("chart.js").Scale} */ scale) =>
        void (scale.ticks = ticks.length > 1 ? ticks : scale.ticks);
    return {
        type: /** @type {const} */ ("logarithmic"),
        min,
        max,
        afterBuildTicks,
        ...axis(title, format, 10),
    };
}

/**
 * @param {string} label
 * @param {Metric} x
 * @param {Metric} y
 * @param {Layer[]} layers
 * @param {Metric[]} figures Those for the tooltip
 */
function scatter(label, x, y, layers, figures) {
    const isMap = !figures.includes(x);
    const { box, canvas } = chartBox(label, "27rem");
    const drawn = layers
        .map((layer) => ({
            ...layer,
            points: layer.points.filter((point) => x.of(point) !== null && y.of(point) !== null),
        }))
        .filter((layer) => layer.points.length);
    const all = drawn.flatMap((layer) => layer.points);
    /** @param {Metric} each */
    const scale = (each) => {
        const values = all.map((point) => each.of(point) ?? 0);
        const isWide = Math.min(...values) > 100 && Math.max(...values) > 20 * Math.min(...values);
        return isMap || isWide ? logAxis(each, all) : axis(each.title, each.format);
    };
    new Chart(canvas, {
        type: "scatter",
        data: {
            datasets: drawn.map(({ points, ...style }) => ({
                ...style,
                clip: em(),
                data: points.map((point) => ({ x: x.of(point) ?? 0, y: y.of(point) ?? 0 })),
            })),
        },
        options: {
            scales: { x: scale(x), y: scale(y) },
            plugins: {
                legend: { labels: { usePointStyle: true } },
                tooltip: {
                    // A setting may be in several layers.
                    filter: (_, i) => i === 0,
                    displayColors: false,
                    callbacks: {
                        label({ datasetIndex, dataIndex }) {
                            const point = drawn[datasetIndex].points[dataIndex];
                            return [
                                settingsInWords(point.settings),
                                ...figures.map(
                                    ({ title, format, of }) => `${title}: ${format(of(point))}`,
                                ),
                            ];
                        },
                    },
                },
            },
        },
    });
    return box;
}

/**
 * Marks the baseline and the recommendation, at the results that they had during the search.
 * @param {Study} study
 * @returns {Layer[]}
 */
function referenceLayers(study) {
    const { points } = study;
    const chosen = points.filter((point) => isRecommended(study, point));
    const style = {
        pointRadius: 0.75 * em(),
        borderWidth: em() / 6,
        backgroundColor: "transparent",
    };
    return [
        {
            label: "recommended",
            points: chosen,
            pointStyle: "rectRot",
            borderColor: COLOURS[1],
            ...style,
        },
        {
            label: "yours",
            points: points.slice(0, 1),
            pointStyle: "rect",
            borderColor: TEXT_COLOUR,
            ...style,
        },
    ];
}

/** @param {Point[]} points @returns {Layer} */
function excludedLayer(points) {
    return {
        label: "ruled out",
        points: points.filter((point) => !point.admissible),
        pointStyle: "crossRot",
        borderColor: RED,
        borderWidth: 2,
        pointRadius: 0.35 * em(),
    };
}

/**
 * Splits the admissible settings into quartiles of a metric. Higher quartiles have larger and
 * darker markers.
 * @param {Point[]} points
 * @param {Metric} metric
 * @returns {Layer[]}
 */
function quartileLayers(points, { of, format }) {
    const sorted = points
        .filter((point) => point.admissible)
        .sort((a, b) => (of(a) ?? 0) - (of(b) ?? 0));
    return QUARTILE_COLOURS.map((backgroundColor, i) => {
        const quartile = sorted.slice(
            Math.floor((i * sorted.length) / QUARTILE_COLOURS.length),
            Math.floor(((i + 1) * sorted.length) / QUARTILE_COLOURS.length),
        );
        const label = quartile.length
            ? `${format(of(quartile[0]))} – ${format(of(quartile[quartile.length - 1]))}`
            : "";
        return {
            label,
            points: quartile,
            backgroundColor,
            borderColor: TEXT_COLOUR,
            pointRadius: (0.22 + 0.1 * i) * em(),
        };
    });
}

/**
 * Builds a table of settings. With several scenarios, each has a row of its own, with its own metric.
 * @param {Study} study
 * @param {Point[]} points
 */
function settingsTable(study, points) {
    const keys = Object.keys(study.points[study.points.length - 1].settings);
    const metrics = study.baseline.scenarios?.map(({ metric }) => metric) ?? [
        study.metric ?? "completion_s",
    ];
    const shown = [
        ...new Set([goalOf(study).metric, ...metrics, "queue_p99_bytes", "paused_s", "drops"]),
    ];
    const lines = points.flatMap((point) =>
        (point.scenarios ?? [point]).map((part, i) => ({ point, part, isFirst: !i })),
    );
    const rows = lines.map(({ point, part, isFirst }) => [
        !isFirst
            ? ""
            : isRecommended(study, point)
              ? "Recommended"
              : JSON.stringify(point.settings) === JSON.stringify(study.baseline.settings)
                ? "Yours"
                : "",
        ...keys.map((key) => (isFirst ? valueInWords(point.settings[key] ?? "") : "")),
        point.scenarios ? fileNames(part.scenario) : "",
        incompleteRunsText(part),
        ...shown.map((name) => estimateText(part, name)),
        !isFirst ? "" : point.limit ? `breaks ${point.limit}` : (point.breach ?? ""),
    ]);
    const headings = [
        "Setting",
        ...keys.map((key) => key.replace(/^ecn\./, "")),
        "Scenario",
        "Not averaged",
        ...shown.map(titleOf),
        "Ruled out as it",
    ];
    return table(headings, rows, (row, i) => {
        row.classList.toggle("chosen", isRecommended(study, lines[i].point));
        return [row];
    });
}

/**
 * Returns the front, with the recommendation in its place even if the search's one seed put it just behind.
 * @param {Study} study
 */
function frontWithRecommended(study) {
    const chosen = study.points.find((point) => isRecommended(study, point));
    return chosen && !study.front.some((point) => isRecommended(study, point))
        ? [...study.front, chosen].sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0))
        : study.front;
}

/** @param {Study} study @param {import("rocesim/tuning_advice.js").Configurations} configurations */
export function showTuning(study, configurations) {
    const { points, front, baseline, recommended } = study;
    const keys = Object.keys(points[points.length - 1].settings);
    const goal = metricOf(goalOf(study).metric);
    if (baseline.scenarios) goal.title += ", worst scenario";
    /** @type {Metric} */
    const objective = study.metric
        ? metricOf(study.metric)
        : {
              title: "Worst scenario, over its best",
              format: formatNumber,
              of: (point) => point.cost,
          };
    /** @type {Metric[]} */
    const [kmin, kmax] = keys
        .slice(0, 2)
        .map((title) => ({ title, format: bytes, of: (point) => point.values[title] || null }));
    /** @type {Layer[]} */
    const layers = [
        ...referenceLayers(study),
        excludedLayer(points),
        {
            label: "the front",
            points: front,
            showLine: true,
            borderColor: COLOURS[0],
            backgroundColor: COLOURS[0],
            pointRadius: 0.3 * em(),
        },
        {
            label: "other settings",
            points: points.filter((point) => point.admissible),
            pointStyle: "triangle",
            backgroundColor: "#8b94a0",
            pointRadius: 0.3 * em(),
        },
    ];
    /** @param {Metric} each */
    const map = (each) =>
        html(
            "div",
            {},
            html("h3", {}, each.title),
            scatter(
                `${each.title} by kmin and kmax`,
                kmin,
                kmax,
                [...referenceLayers(study), excludedLayer(points), ...quartileLayers(points, each)],
                [goal, objective],
            ),
        );
    showStudy(
        study,
        `Tuning of ${fileNames(baseline.scenario)}`,
        section(
            "Confirmed",
            `On ${study.seeds.length} seeds that the search did not use, with 95% intervals.`,
            settingsTable(
                study,
                study.improved && recommended ? [baseline, recommended] : [baseline],
            ),
            html("p", { class: "binding" }, bindingText(study)),
        ),
        losersSection(study),
        commandSection(study, configurations),
        section(
            "The front",
            "Every setting, as it did in the search. On the front, nothing is better in both ways.",
            scatter("The front, as in the table below", goal, objective, layers, [goal, objective]),
        ),
        section(
            "kmin by kmax",
            `Each mark is a setting that was run. The other keys differ from mark to mark. The search covered ${Object.entries(
                study.ranges,
            )
                .map(
                    ([key, range]) =>
                        `${key} from ${range.split("..").map(valueInWords).join(" to ")}`,
                )
                .join(", ")}.`,
            html("div", { class: "pair" }, map(goal), map(objective)),
        ),
        section(
            "Settings on the front",
            "As they did in the search, with the recommended one marked.",
            settingsTable(study, frontWithRecommended(study)),
        ),
    );
}
