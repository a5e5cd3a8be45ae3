// The part of a run's report that says what was simulated, from the scenario with its defaults
// filled in. A run of an earlier release may lack any key.
import { section, terms } from "rocesim/dom.js";
import { capitalize, formatNumber, joinParts, pluralize } from "rocesim/format.js";
import { ccName, routingName, valueInWords as value } from "rocesim/settings_words.js";

/**
 * @typedef {Record<string, any>} Keys A map of the scenario, in which every value is text
 * @typedef {import("rocesim/run_summary.js").Summary} Summary
 */

const MAX_ENTRIES = 8;

/** @param {string | undefined} text */
const isOn = (text) => /^(true|yes|on)$/i.test(text ?? "");

/** @param {Keys} scenario @param {Summary} summary */
function fabricText({ topology = {}, switch: model = {} }, { fabric }) {
    return joinParts(
        [
            `${capitalize(topology.kind ?? "")}, with ${pluralize(fabric.gpus, "GPU")} in ${pluralize(fabric.servers, "server")} and ${pluralize(fabric.switches, "switch", "switches")}`,
            topology.link_rate && `links of ${value(topology.link_rate)}`,
            fabric.oversubscription > 0 &&
                `${formatNumber(fabric.oversubscription)}:1 at the leaves`,
            topology.planes > 1 && `${topology.planes} planes`,
            model.name && model.name !== "generic" && `the switches are ${model.name}`,
        ],
        "; ",
    );
}

/** @param {Keys} job @param {number} gpus */
function jobText(job, gpus) {
    const parallelism = ["tensor", "context", "pipeline", "expert"]
        .filter((kind) => job[`${kind}_parallel`] > 1)
        .map((kind) => `${kind} parallelism ${job[`${kind}_parallel`]}`);
    const work = job.model
        ? `Trains ${job.model.name || "a model"}`
        : job.collective
          ? `${capitalize(job.collective)} of ${value(job.size ?? "")}`
          : job.steps
            ? "A list of steps"
            : "A workload file";
    return joinParts(
        [
            `${work} on ${pluralize(gpus, "GPU")}`,
            ...parallelism,
            job.global_batch && `a batch of ${job.global_batch}`,
            typeof job.placement === "string" && `${job.placement} placement`,
            job.iterations > 1 && `${job.iterations} iterations`,
            job.cc?.algorithm && `under ${ccName(job.cc.algorithm)}`,
        ],
        ", ",
    );
}

/** @param {Keys} entry @param {number} count */
function flowsText(entry, count) {
    /** @param {string} end */
    const gpus = (end) =>
        entry[end] && entry[end] !== "all" && ` ${end} GPU ${[entry[end]].flat().join(", ")}`;
    return joinParts(
        [
            pluralize(count, "flow"),
            entry.size && ` of ${value(entry.size)}`,
            gpus("from"),
            gpus("to"),
            entry.pattern && entry.pattern !== "listed" && `, ${entry.pattern} pattern`,
            entry.load && `, at a load of ${entry.load}`,
            typeof entry.sizes === "string" && entry.sizes && `, sizes from ${entry.sizes}`,
            entry.duration && `, for ${value(entry.duration)}`,
            entry.transport === "tcp" && ", over TCP",
            entry.cc?.algorithm && `, under ${ccName(entry.cc.algorithm)}`,
        ],
        "",
    );
}

/** @param {Keys} scenario */
function settingsText({
    routing,
    cc = {},
    pfc = {},
    ecn = {},
    credits = {},
    nic = {},
    switch: model = {},
    overrides = [],
}) {
    const thresholds = ["kmin", "kmax", "pmax"]
        .filter((key) => ecn[key])
        .map((key) => `${key} ${value(ecn[key])}`);
    return capitalize(
        joinParts(
            [
                routing && routingName(routing),
                cc.algorithm && ccName(cc.algorithm),
                isOn(credits.enabled)
                    ? "credits in place of PFC"
                    : `PFC ${isOn(pfc.enabled) ? "on" : "off"}`,
                pfc.watchdog?.detect &&
                    pfc.watchdog.detect !== "none" &&
                    `a watchdog after ${value(pfc.watchdog.detect)}`,
                isOn(ecn.enabled) ? `ECN on (${thresholds.join(", ")})` : "ECN off",
                isOn(model.trim) && "trimming",
                nic.recovery && `${nic.recovery} recovery`,
                overrides.length > 0 && "some devices have settings of their own",
            ],
            "; ",
        ),
    );
}

/** @param {Keys} fault */
const faultText = ({ kind, node, link, share, at, for: length }) =>
    joinParts([
        kind,
        node && `at ${node}`,
        Array.isArray(link) && `between ${link.join(" and ")}`,
        share && `on ${share}`,
        at && `from ${value(at)}`,
        length && length !== "ever" && `for ${value(length)}`,
    ]);

/** @param {Keys} change */
const changeText = ({ at, set = {} }) => `${Object.keys(set).join(", ")} at ${value(at ?? "0s")}`;

/** @param {Keys[] | undefined} list @param {(item: Keys) => string} describe */
function listText(list = [], describe) {
    return joinParts(
        [...list.slice(0, MAX_ENTRIES).map(describe), list.length > MAX_ENTRIES && "and more"],
        "; ",
    );
}

/** @param {Keys} scenario @param {Summary} summary */
export function scenarioSection(scenario, summary) {
    /** @param {Keys[] | undefined} list @param {string} name */
    const named = (list, name) =>
        (Array.isArray(list) && list.find((entry) => entry.name === name)) || {};
    const entries = [
        ...summary.jobs.map(({ name, gpus }) => [
            `Job ${name}`,
            jobText(named(scenario.jobs, name), gpus),
        ]),
        ...summary.flows.map(({ name, count }) => [
            `Flows ${name}`,
            flowsText(named(scenario.flows, name), count),
        ]),
    ];
    const omitted = summary.jobs_in_all + summary.flows_in_all - MAX_ENTRIES;
    return section(
        "What was simulated",
        "",
        terms(
            [
                ["Fabric", fabricText(scenario, summary)],
                ...entries.slice(0, MAX_ENTRIES),
                ["More traffic", omitted > 0 ? pluralize(omitted, "entry", "entries") : ""],
                ["Settings", settingsText(scenario)],
                ["Faults", listText([scenario.faults ?? []].flat(), faultText)],
                ["Changes", listText([scenario.changes ?? []].flat(), changeText)],
                [
                    "Fidelity",
                    `${summary.fidelity?.mode === "fast" ? "A fast run, with a sample of the packets" : "Every packet"}; seed ${scenario.seed}`,
                ],
            ],
            { class: "described" },
        ),
    );
}
