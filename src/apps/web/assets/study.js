// The parts that the reports of a comparison and of a tuning share. A point is one design, with the
// results of its runs.
import { html, section, table } from "rocesim/dom.js";
import { capitalize, formatOf, pluralize, truncate, withMicro } from "rocesim/format.js";
import { verdictInWords } from "rocesim/settings_words.js";

/**
 * @typedef {{mean: number | null, ci95: number | null}} Estimate
 *
 * @typedef {object} Point
 * @property {string} scenario
 * @property {Record<string, string>} settings
 * @property {number} runs
 * @property {Record<string, number>} outcomes
 * @property {Record<string, Estimate>} metrics
 * @property {Record<string, number>} fabric
 * @property {{kind: string} | null} finding
 * @property {number | null} ratio
 * @property {number | null} built_as
 * @property {boolean | null} within_noise
 * @property {Record<string, number | null>} values
 * @property {number | null} cost
 * @property {boolean | null} [on_front]
 * @property {boolean} admissible
 * @property {string | null} breach
 * @property {string | null} [limit]
 * @property {string} [file]
 * @property {{kind: string, text: string, cost_s: number | null}[] | null} [findings]
 * @property {(Point & {metric: string})[]} [scenarios]
 *
 * @typedef {object} Study
 * @property {"compare" | "tune"} study
 * @property {string} verdict
 * @property {string} scenarios YAML, with one document for each scenario
 * @property {string | null} metric
 * @property {string | null} [front_metric]
 * @property {number[]} seeds
 * @property {number} runs
 * @property {Point[]} points
 * @property {number} points_in_all
 * @property {{label: string, reason: string}[]} skipped
 * @property {number} skipped_in_all
 * @property {{label: string, error: string}[]} lost
 * @property {Point[]} front
 * @property {Point} baseline
 * @property {Point | null} recommended
 * @property {boolean} improved
 * @property {number} tolerance
 * @property {{metric: string, maximized: boolean}} [goal]
 * @property {Record<string, string>} ranges
 * @property {{scenario: string, path: string, title: string, baseline: number, recommended: number, loss: number, within_noise: boolean}[]} [losers]
 */

/** @type {Record<string, string>} */
const TITLES = {
    completion_s: "Completion time",
    traffic_s: "Traffic time",
    tokens_per_s: "Tokens a second",
    tokens_per_s_per_cost: "Tokens/s per million",
    mfu: "MFU",
    compute_s: "Compute",
    bubble_s: "Bubble",
    queue_p99_bytes: "p99 queue",
    paused_s: "Paused time",
    drops: "Drops",
    slowdown: "Slowdown",
    busbw_GBps: "Bus bandwidth",
    spine_share: "Via spine",
};

/**
 * Removes the folders from a list of paths.
 * @param {string} paths
 */
export const fileNames = (paths) => truncate(paths.replace(/[^ ,]*\//g, ""), 100);

/** @param {string} metric */
export const titleOf = (metric) =>
    TITLES[metric] ??
    metric
        .replace(/^exposed_s\./, "Exposed ")
        .replace(
            /^flows\.(.+)\.slowdown_by_size\.([\d.]+)([A-Z]\w*)\.(\w+)$/,
            "$4 slowdown of $1, up to $2 $3",
        )
        .replace(/^flows\.(.+)\.slowdown_(\w+)$/, "$2 slowdown of $1")
        .replace(/^flows\.(.+)\.fct_(\w+)_s$/, "$2 completion time of $1")
        .replace(/^flows\.(.+)\.goodput_Gbps$/, "Goodput of $1")
        .replace(/^(mean|max) /, capitalize);

/**
 * The metric's title, for the middle of a sentence.
 * @param {string} metric
 */
export const nameOf = (metric) =>
    titleOf(metric).replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());

/** @param {Study} study */
function verdictText({ verdict, points }) {
    const paths = Object.keys(points[0]?.metrics ?? {})
        .filter((name) => name.includes("."))
        .sort((a, b) => b.length - a.length);
    const text = paths.reduce(
        (sentence, path) => sentence.split(path).join(nameOf(path)),
        verdictInWords(
            verdict,
            points.map((point) => point.settings),
        ),
    );
    return withMicro(verdict.match(/^\w+=/) ? capitalize(text) : text);
}

/**
 * Gives each sentence a paragraph. One about a purchase ends in what to buy, which the page puts first.
 * @param {string} verdict
 */
function verdictParagraphs(verdict) {
    return verdict.split(/(?<=\.) (?=[A-Z])(?!That )/).map((sentence) => {
        const [, conditions = "", trade, choice] =
            sentence.match(
                /^(With .*, )?(.* saves .*); (.* gives the most tokens for the money.*)$/,
            ) ?? [];
        return choice
            ? html(
                  "p",
                  {},
                  html("strong", {}, capitalize(conditions.replace(/, $/, ": ") + choice)),
                  ` ${capitalize(trade)}.`,
              )
            : html("p", {}, sentence);
    });
}

/** @param {Point} point @param {string} metric */
export function estimateText(point, metric) {
    const { mean, ci95 } = point.metrics[metric];
    const format = formatOf(metric);
    if (!mean || ci95 === null) return format(mean);
    // No figure is negative, so a share of over 100% would mislead.
    return ci95 > mean
        ? `${format(mean)} (0 to ${format(mean + ci95)})`
        : `${format(mean)} ± ${((100 * ci95) / mean).toFixed(1)}%`;
}

/**
 * Describes a point's runs that did not complete.
 * @param {Point} point
 */
export function incompleteRunsText(point) {
    const incomplete = Object.entries(point.outcomes).filter(
        ([outcome]) => outcome !== "completed",
    );
    return incomplete.map(([outcome, count]) => `${count} of ${point.runs} ${outcome}`).join(", ");
}

/**
 * Returns the settings as options of a command, quoted for a shell.
 * @param {Record<string, string>} settings
 */
export const setFlags = (settings) =>
    Object.entries(settings)
        .map(([key, value]) => `${key}=${value}`)
        .map(
            (text) =>
                `--set ${/^[\w.:%=/+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`}`,
        )
        .join(" ");

const MAX_SCENARIO_LINES = 60;

/** @param {Study} study */
function scenarioSection({ scenarios }) {
    const cards = scenarios
        .split(/^--- # /m)
        .slice(1)
        .map((text) => {
            const [name, ...lines] = text.trimEnd().split("\n");
            const shown =
                lines.length > MAX_SCENARIO_LINES
                    ? [...lines.slice(0, MAX_SCENARIO_LINES), "…"]
                    : lines;
            return html(
                "div",
                {},
                html("h3", {}, fileNames(name)),
                html("pre", {}, shown.map((line) => truncate(line, 200)).join("\n")),
            );
        });
    return (
        cards.length > 0 &&
        section(
            "What was simulated",
            "The settings above replace these. Keys that are left out have their defaults.",
            html("div", { class: "pair" }, ...cards),
        )
    );
}

/** @param {Study} study @param {string} title @param {import("rocesim/dom.js").Child[]} parts */
export function showStudy(study, title, ...parts) {
    const missing = [
        ...study.skipped.map(({ label, reason }) => [label, reason]),
        ...study.lost.map(({ label, error }) => [label, error]),
    ];
    const omitted = study.points_in_all - study.points.length;
    document.title = `${title} – rocesim`;
    document.body.append(
        html(
            "main",
            { class: "report" },
            html(
                "header",
                {},
                html("h1", {}, title),
                html(
                    "div",
                    { class: `verdict${study.recommended === null ? " bad" : ""}` },
                    ...verdictParagraphs(verdictText(study)),
                ),
            ),
            ...parts,
            scenarioSection(study),
            missing.length > 0 &&
                section(
                    "Skipped or lost",
                    `${pluralize(study.skipped_in_all, "combination")} could not be built.`,
                    table(["Design", "Why"], missing),
                ),
            html(
                "footer",
                {},
                `${pluralize(study.runs, "run")} by rocesim.`,
                omitted > 0 &&
                    ` The last ${pluralize(omitted, "point")} are only in the study's CSV.`,
            ),
        ),
    );
}
