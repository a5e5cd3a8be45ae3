// The parts of a tuning's report that a reader acts on: what bound the recommendation, who loses by
// it, and the commands that put it in place.
import { disclosure, html, section, table } from "rocesim/dom.js";
import { capitalize, formatOf, percent, pluralize, withMicro } from "rocesim/format.js";
import { fileNames, nameOf, setFlags } from "rocesim/study.js";

/**
 * @typedef {import("rocesim/study.js").Point} Point
 * @typedef {import("rocesim/study.js").Study} Study
 * @typedef {Record<"nxos" | "sonic", {text: string, warnings: string[]} | null>} Configurations
 */

/**
 * A tuning of release 1.0 does not name its goal.
 * @param {Study} study
 */
export const goalOf = (study) => study.goal ?? { metric: "queue_p99_bytes", maximized: false };

/** @param {Study} study @param {Point} point */
export const isRecommended = ({ improved, recommended }, point) =>
    improved && JSON.stringify(point.settings) === JSON.stringify(recommended?.settings);

/** @param {Study} study @param {Point} point */
function obstacleOf(study, point) {
    if ((point.cost ?? 0) > 1 + study.tolerance || point.breach === "misses the tolerance")
        return `the tolerance of ${percent(study.tolerance)} on ${study.metric ? nameOf(study.metric) : "each scenario's metric"}`;
    return point.limit
        ? point.limit.replace(/^--/, "your --")
        : point.breach
          ? `the rule against a setting that ${point.breach}`
          : null;
}

/**
 * Says what kept out the settings that did better on the goal, starting with the nearest of them.
 * @param {Study} study
 */
export function bindingText(study) {
    const { metric, maximized } = goalOf(study);
    /** @param {Point} point */
    const goal = (point) => (maximized ? -1 : 1) * (point.metrics[metric].mean ?? NaN);
    const chosen = study.points.find((point) => isRecommended(study, point)) ?? study.points[0];
    const better = study.points
        .filter((point) => point.cost !== null && goal(point) < goal(chosen))
        .sort((a, b) => goal(b) - goal(a));
    const obstacles = better.map((point) => obstacleOf(study, point));
    const counts = [...new Set(obstacles)]
        .filter(Boolean)
        .map(
            (obstacle) =>
                `${obstacle} ruled out ${obstacles.filter((each) => each === obstacle).length}`,
        );
    const unconfirmed = obstacles.filter((each) => !each).length;
    if (!better.length)
        return `No limit bound it: no setting in the search did better on ${nameOf(metric)}.`;
    const reasons = [
        ...counts,
        ...(unconfirmed
            ? [
                  `${unconfirmed} kept to the rules on the search's seeds, but ${unconfirmed > 1 ? "were" : "was"} not confirmed on more`,
              ]
            : []),
    ];
    const binding = obstacles.find(Boolean);
    return `${binding ? `It is bound by ${binding}.` : "No limit bound it."} In the search, ${pluralize(better.length, "setting")} did better on ${nameOf(metric)}: ${reasons.join("; ")}.`;
}

/** @param {Study} study */
export function losersSection({ losers = [], baseline }) {
    const rows = losers.map((loser) => [
        baseline.scenarios ? fileNames(loser.scenario) : "",
        capitalize(loser.title),
        ...[loser.baseline, loser.recommended].map((value) => formatOf(loser.path)(value)),
        percent(loser.loss) + (loser.within_noise ? ", within the noise" : ""),
    ]);
    return (
        rows.length > 0 &&
        section(
            "Who loses",
            "",
            table(["Scenario", "Figure", "Yours", "Recommended", "Worse by"], rows),
        )
    );
}

/** @param {string} name @param {string} format @param {Configurations["nxos"]} configuration @param {RegExp} ecnLines */
function switchCard(name, format, configuration, ecnLines) {
    if (!configuration) return null;
    const lines = new Set(
        configuration.text
            .split("\n")
            .filter((line) => ecnLines.test(line))
            .map((line) => line.trim()),
    );
    return html(
        "div",
        {},
        html("h3", {}, name),
        html("pre", {}, [...lines].join("\n")),
        disclosure(
            `The whole configuration, as export --as ${format} writes it`,
            ...configuration.warnings.map((text) =>
                html("p", { class: "note" }, `Note: ${withMicro(text)}.`),
            ),
            html("pre", {}, configuration.text),
        ),
    );
}

/** @param {Study} study @param {Configurations} configurations */
export function commandSection({ recommended, improved, baseline }, { nxos, sonic }) {
    if (!recommended) return null;
    return section(
        improved ? "Put it in place" : "Your setting, as commands",
        baseline.scenarios && nxos
            ? `The switch is that of ${fileNames(baseline.scenarios[0].scenario)}.`
            : "",
        html("h3", {}, "For rocesim run"),
        html("pre", {}, setFlags(recommended.settings)),
        html(
            "div",
            { class: "pair" },
            switchCard("Cisco NX-OS", "nxos", nxos, /random-detect/),
            switchCard("SONiC, in WRED_PROFILE", "sonic", sonic, /green_/),
        ),
    );
}
