// The summary parts of a run's report: the outcome, the main metrics, the findings, and the tables
// of jobs and flows.
import { drawCycle } from "rocesim/cycle.js";
import { html, section, table, terms } from "rocesim/dom.js";
import {
    bytes,
    formatNumber,
    formatOf,
    gbps,
    joinParts,
    pluralize,
    seconds,
    withMicro,
} from "rocesim/format.js";

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} text
 * @property {string[]} where
 * @property {number | null} at_s
 * @property {number | null} cost_s
 * @property {{node: string, queue_bytes?: number}[]} [ports]
 * @property {number[]} nodes
 * @property {number[]} lanes
 * @property {string | null} link
 * @typedef {{name: string} & Record<string, number>} Traffic
 * @typedef {Record<"collective" | "algorithm" | "protocol", string | null> & Record<string, number>} Step
 *
 * @typedef {object} Summary
 * @property {string} name
 * @property {string} outcome
 * @property {string} digest
 * @property {number} simulated_s
 * @property {{mode: string, simulated_share: number, error: number}} [fidelity]
 * @property {Finding[]} findings
 * @property {Record<string, number>} fabric
 * @property {Record<string, number>} totals
 * @property {(Traffic & {steps?: Step[], training?: import("rocesim/run_training.js").Training | null})[]} jobs
 * @property {Traffic[]} flows
 * @property {number} jobs_in_all
 * @property {number} flows_in_all
 */

const MAX_COLLECTIVES = 24;

/** @type {Record<string, string>} */
const OUTCOMES = {
    completed: "Completed after TIME.",
    deadlock:
        "Deadlock: after TIME, switches had paused each other in a cycle that nothing could free.",
    failed: "Failed: by TIME a connection had run out of retries.",
    stalled: "Stalled: after TIME, the traffic that was left could make no progress.",
    "time-limit": "Unfinished: the limit of TIME came first.",
    interrupted: "Interrupted after TIME; the figures cover the run up to then.",
};

// Kinds of finding that are a fault, however little they cost.
const FAULTS = [
    "deadlock",
    "pause-storm",
    "nic-stall",
    "workload-stall",
    "mtu-mismatch",
    "link-down",
];
// Kinds that blame nothing in the network.
const BLAMELESS = ["latency", "unexplained"];
const NOTABLE_SLOWDOWN = 1.1;

/** @param {Finding} finding */
const findingTitle = ({ kind, where }) => `${kind}${where[0] ? ` at ${where[0]}` : ""}`;

/** @param {Summary["jobs"][number]} job */
const slowdownOf = (job) => job.jct_s / job.nonblocking_s;

/** @param {Summary["jobs"][number]} job */
function jobSentence(job) {
    const rate = job.training?.tokens_per_s;
    return joinParts([
        `Job ${job.name} took ${seconds(job.jct_s)}${rate ? `, at ${formatNumber(rate)} tokens a second` : ""}.`,
        job.nonblocking_s > 0 &&
            `That is ${formatNumber(slowdownOf(job))} times the least that it could take on a non-blocking fabric, ${seconds(job.nonblocking_s)}.`,
    ]);
}

/** @param {Summary} summary */
function headline({ outcome, simulated_s, jobs, flows, findings }) {
    const [job] = jobs
        .filter((each) => each.jct_s > 0)
        .sort((a, b) => slowdownOf(b) - slowdownOf(a));
    const [flow] = flows
        .filter((each) => each.slowdown_p99 >= NOTABLE_SLOWDOWN)
        .sort((a, b) => b.slowdown_p99 - a.slowdown_p99);
    const [leading] = findings;
    const text = joinParts([
        OUTCOMES[outcome]?.replace("TIME", seconds(simulated_s)) ?? outcome,
        job && jobSentence(job),
        flow &&
            `${flow.count > 1 ? "The slowest flows of" : "Flow"} ${flow.name} took ${formatNumber(flow.slowdown_p99)} times as long as alone.`,
        leading
            ? `The leading finding is ${findingTitle(leading)}${leading.cost_s ? `, which cost about ${seconds(leading.cost_s)}` : ""}.`
            : "There are no findings.",
    ]);
    const isBad = outcome !== "completed" || findings.some(({ kind }) => FAULTS.includes(kind));
    const isSlow = findings.some(({ kind }) => !BLAMELESS.includes(kind));
    return html("p", { class: `verdict${isBad ? " bad" : isSlow ? " slow" : ""}` }, text);
}

/** @param {Summary["fidelity"]} fidelity */
function fidelityNote(fidelity) {
    if (fidelity?.mode !== "fast") return null;
    const percent = (/** @type {number} */ share) => `${Number((100 * share).toPrecision(2))}%`;
    const hasSkipped = fidelity.simulated_share < 1;
    const sentences = [
        `This is a fast run: ${hasSkipped ? `${percent(Math.min(fidelity.simulated_share, 0.99))} of the network's bytes` : "every byte"} went as packets.`,
        fidelity.error > 0 && `Its times may be off by ${percent(fidelity.error)}.`,
        hasSkipped &&
            "Link loads are exact, but queues, pauses, marks and rates are of those packets only, here and in the charts.",
    ];
    return html("p", { class: "note" }, sentences.filter(Boolean).join(" "));
}

/** @param {Summary} summary */
export function summaryHeader(summary) {
    const { name, fidelity, fabric, totals } = summary;
    const sampled = fidelity && fidelity.simulated_share < 1 ? " (sampled)" : "";
    const metrics = [
        ["GPUs", formatNumber(fabric.gpus)],
        ["Switches", formatNumber(fabric.switches)],
        [
            "Oversubscription",
            fabric.oversubscription ? `${formatNumber(fabric.oversubscription)}:1` : "",
        ],
        ["Fabric cost", fabric.cost ? formatNumber(fabric.cost) : ""],
        [`p99 queue${sampled}`, bytes(totals.queue_p99_bytes)],
        [`Peak queue${sampled}`, bytes(totals.peak_queue_bytes)],
        [`Pauses${sampled}`, formatNumber(totals.pauses)],
        [`Paused, all ports${sampled}`, seconds(totals.paused_s)],
        [
            `Waiting for credit, all ports${sampled}`,
            totals.credit_wait_s ? seconds(totals.credit_wait_s) : "",
        ],
        [`ECN marks${sampled}`, formatNumber(totals.ecn_marks)],
        ["Drops", formatNumber(totals.drops)],
        ["Trims", totals.trims ? formatNumber(totals.trims) : ""],
    ];
    return html(
        "header",
        {},
        html("h1", {}, name),
        headline(summary),
        fidelityNote(fidelity),
        terms(metrics),
    );
}

/** @param {Finding[]} findings @param {(finding: Finding) => HTMLElement} buttonFor */
export function findingCards(findings, buttonFor) {
    const cards = findings.map((finding) => {
        const cost = finding.cost_s ? `; it cost about ${seconds(finding.cost_s)}` : "";
        return html(
            "article",
            { class: "finding" },
            html(
                "div",
                {},
                html("h3", {}, findingTitle(finding) + cost),
                html("p", {}, withMicro(finding.text)),
                buttonFor(finding),
            ),
            finding.kind === "deadlock" && finding.ports && drawCycle(finding.ports),
        );
    });
    return cards.length ? section("Findings", "", ...cards) : null;
}

/** @param {Summary["jobs"]} jobs */
function collectiveRows(jobs) {
    return jobs.flatMap(({ name, steps = [] }) =>
        steps
            .filter((step) => step.channels > 0)
            .map((step) => [
                `${name}: ${step.collective}`,
                bytes(step.size_bytes),
                formatNumber(step.ranks),
                step.algorithm ?? "–",
                step.protocol ?? "–",
                formatNumber(step.channels),
                seconds(step.time_s),
            ]),
    );
}

/** @param {Summary} summary */
export function trafficTables({ jobs, flows, jobs_in_all, flows_in_all }) {
    const collectives = collectiveRows(jobs);
    const omitted =
        jobs_in_all +
        flows_in_all -
        jobs.length -
        flows.length +
        jobs.reduce((sum, job) => sum + job.steps_in_all - (job.steps?.length ?? 0), 0) +
        Math.max(collectives.length - MAX_COLLECTIVES, 0);
    return [
        jobs.length > 0 &&
            table(
                [
                    "Job",
                    "GPUs",
                    "Iterations done",
                    "Time",
                    "Bound",
                    "Non-blocking bound",
                    "Bus bandwidth",
                ],
                jobs.map((job) => [
                    job.name,
                    formatNumber(job.gpus),
                    `${job.finished} of ${job.iterations}`,
                    seconds(job.jct_s),
                    seconds(job.ideal_s),
                    seconds(job.nonblocking_s),
                    formatOf("_GBps")(job.busbw_GBps),
                ]),
            ),
        collectives.length > 0 &&
            table(
                ["Collective", "Size", "Ranks", "Algorithm", "Protocol", "Channels", "Time"],
                collectives.slice(0, MAX_COLLECTIVES),
            ),
        flows.length > 0 &&
            table(
                [
                    "Flows",
                    "Finished",
                    "Mean time",
                    "p99 time",
                    "Longest",
                    "p99 slowdown",
                    "Goodput",
                ],
                flows.map((flow) => [
                    flow.name,
                    `${flow.finished} of ${flow.count}`,
                    seconds(flow.fct_mean_s),
                    seconds(flow.fct_p99_s),
                    seconds(flow.fct_max_s),
                    formatNumber(flow.slowdown_p99),
                    gbps(flow.goodput_Gbps),
                ]),
            ),
        omitted > 0 &&
            html(
                "p",
                { class: "note" },
                `rocesim show --json has ${pluralize(omitted, "more entry", "more entries")}.`,
            ),
    ];
}
