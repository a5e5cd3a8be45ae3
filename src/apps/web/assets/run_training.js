// The part of a run's report about the jobs that train a model: their speed, where a step went,
// and the timeline of the pipeline.
import { COLOURS } from "rocesim/charts.js";
import { html, section, svg, table, terms } from "rocesim/dom.js";
import { bytes, formatNumber, percent, seconds } from "rocesim/format.js";
import { spanChart } from "rocesim/span_chart.js";

/**
 * @typedef {object} Training
 * @property {string | null} model
 * @property {number} parameters
 * @property {number} memory_bytes
 * @property {number | null} tokens_per_s
 * @property {number | null} mfu
 * @property {number | null} compute_s
 * @property {number | null} bubble_s
 * @property {Record<string, number | null>} exposed_s
 * @property {({stage: number, rank: number} & Record<keyof ACTIVITIES, number[][]>)[]} [stages]
 * @property {boolean} [is_truncated]
 */

// Later ones are drawn over earlier ones, so communication shows only where it is exposed.
const ACTIVITIES = {
    communication: { name: "communication with no compute", colour: "#e69500" },
    forward: { name: "forward", colour: "#7db4e6" },
    backward: { name: "backward", colour: COLOURS[0] },
    other: { name: "other compute", colour: COLOURS[4] },
};

/** @param {Training} training @param {import("rocesim/time_axis.js").TimeAxis} time */
function pipelineParts({ stages = [], is_truncated }, time) {
    if (!stages.length) return [];
    const kinds = /** @type {(keyof ACTIVITIES)[]} */ (Object.keys(ACTIVITIES)).filter((kind) =>
        stages.some((stage) => stage[kind].length),
    );
    const rows = stages.map((stage) => ({
        name: `stage ${stage.stage}, rank ${stage.rank}`,
        layers: kinds.map((kind) => ({ colour: ACTIVITIES[kind].colour, spans: stage[kind] })),
    }));
    const legend = kinds.map((kind) =>
        html(
            "span",
            {},
            svg(
                "svg",
                { "aria-hidden": "true" },
                svg("rect", { width: "100%", height: "100%", fill: ACTIVITIES[kind].colour }),
            ),
            ACTIVITIES[kind].name,
        ),
    );
    return [
        html("h3", {}, "The pipeline"),
        html(
            "p",
            { class: "note" },
            `One rank of each stage that was traced. A gap is a wait for another stage.${is_truncated ? " Only the earliest operations were kept; for more, raise trace.operations." : ""}`,
        ),
        html("p", { class: "legend" }, ...legend),
        spanChart("What each stage of the pipeline did", rows, time),
    ];
}

/** @param {number} share */
function shareBar(share) {
    return svg(
        "svg",
        { class: "share", "aria-hidden": "true" },
        svg("rect", { width: `${100 * share}%`, height: "100%" }),
    );
}

/** @param {Training} training @param {number} step */
function partRows({ compute_s, bubble_s, exposed_s }, step) {
    const exposed = Object.entries(exposed_s).map(([kind, time]) => ({
        name: `Exposed ${kind}`,
        time,
    }));
    return [
        { name: "Compute", time: compute_s },
        { name: "Bubble", time: bubble_s },
        ...exposed,
    ].flatMap(({ name, time }) =>
        time === null
            ? []
            : [
                  [
                      name,
                      seconds(time),
                      `${((100 * time) / step).toFixed(1)}%`,
                      shareBar(time / step),
                  ],
              ],
    );
}

/**
 * @param {import("rocesim/run_summary.js").Summary["jobs"]} jobs
 * @param {import("rocesim/time_axis.js").TimeAxis} time
 */
export function trainingSections(jobs, time) {
    return jobs.map(({ name, training, iteration_s }) => {
        if (!training?.tokens_per_s) return null;
        const figures = [
            ["Tokens a second", formatNumber(training.tokens_per_s)],
            ["MFU", percent(training.mfu)],
            ["Step", seconds(iteration_s)],
            ["Parameters", `${formatNumber(training.parameters / 1e9)} billion`],
            ["Memory of the fullest GPU", bytes(training.memory_bytes)],
        ];
        const rows = partRows(training, iteration_s);
        return section(
            `Job ${name} trains ${training.model ?? "a model"}`,
            "Times are means over the ranks. Exposed time is spent waiting for a group's communication, and the bubble waiting for another stage.",
            terms(figures),
            rows.length > 0 && table(["Where a step went", "Time", "Share", "Of the step"], rows),
            ...pipelineParts(training, time),
        );
    });
}
