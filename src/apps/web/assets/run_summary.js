// The summary parts of a run's report: the outcome, the main metrics, the findings, and the tables
// of jobs and flows.
import { drawCycle } from "rocesim/cycle.js";
import { button, html, section, table } from "rocesim/dom.js";
import { bytes, formatNumber, formatOf, gbps, pluralize, seconds } from "rocesim/format.js";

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
export function summaryHeader({
    name,
    outcome,
    simulated_s,
    fidelity,
    fabric,
    totals,
    jobs,
    findings,
}) {
    const sampled = fidelity && fidelity.simulated_share < 1 ? " (sampled)" : "";
    const [job] = jobs
        .filter((each) => each.jct_s > 0)
        .sort((a, b) => b.jct_s / b.ideal_s - a.jct_s / a.ideal_s);
    const sentences = [
        OUTCOMES[outcome]?.replace("TIME", seconds(simulated_s)) ?? outcome,
        job &&
            `Job ${job.name} took ${seconds(job.jct_s)}, ${(job.jct_s / job.ideal_s).toFixed(2)} times its bound.`,
        findings.length
            ? `The leading finding is ${findings[0].kind} at ${findings[0].where[0]}.`
            : "There are no findings.",
    ];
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
    ].filter(([, value]) => value);
    return html(
        "header",
        {},
        html("h1", {}, name),
        html(
            "p",
            { class: outcome === "completed" ? "verdict" : "verdict bad" },
            sentences.filter(Boolean).join(" "),
        ),
        fidelityNote(fidelity),
        html(
            "dl",
            {},
            ...metrics.map(([term, value]) =>
                html("div", {}, html("dt", {}, term), html("dd", {}, value)),
            ),
        ),
    );
}

/** @param {Finding[]} findings @param {(finding: Finding) => void} show */
export function findingCards(findings, show) {
    const cards = findings.map((finding) => {
        const cost = finding.cost_s ? `; it cost about ${seconds(finding.cost_s)}` : "";
        const text = html(
            "div",
            {},
            html("h3", {}, `${finding.kind} at ${finding.where[0]}${cost}`),
            html("p", {}, finding.text),
            button(`Show ${finding.where[0]} at ${seconds(finding.at_s ?? 0)}`, () =>
                show(finding),
            ),
        );
        return html(
            "article",
            { class: "finding" },
            text,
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
