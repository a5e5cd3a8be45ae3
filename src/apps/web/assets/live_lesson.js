// The live view's card for a lesson or a scenario: its question, steps and explanation, and the
// results of its setups side by side.
import { button, html, table } from "rocesim/dom.js";
import { formatNumber, seconds } from "rocesim/format.js";

/** @typedef {import("rocesim/client.js").LiveSample} LiveSample */

/**
 * A bundled scenario's description also suggests commands, which are of no use in the live view.
 * @param {string} description
 */
const withoutCommands = (description) =>
    description
        .split("\n")
        .map((line) =>
            line
                .split(/(?<=\.) (?=[A-Z`])/)
                .filter((sentence) => !/`|(^| )--[a-z]/.test(sentence))
                .join(" "),
        )
        .filter(Boolean)
        .join("\n");

/**
 * Counts grow for as long as a run is played, so they are given only once it has ended.
 * @param {(LiveSample | null | undefined)[]} results
 */
function resultRows(results) {
    const times = (results.find(Boolean)?.goodput ?? []).map((entry, i) => [
        "iteration_s" in entry ? "An iteration" : `Time of ${entry.name}`,
        ...results.map((result) =>
            seconds(result?.goodput[i].iteration_s ?? result?.goodput[i].completion_s, 3),
        ),
    ]);
    const counts = /** @type {const} */ ([
        ["Pauses", "pauses"],
        ["Drops", "drops"],
        ["Trims", "trims"],
    ]).map(([title, key]) => [
        title,
        ...results.map((result) => formatNumber(result?.is_last ? result[key] : null)),
    ]);
    return [...times, ...(results.some((result) => result?.is_last) ? counts : [])];
}

/** @param {import("rocesim/client.js").Setting} setting @param {import("rocesim/client.js").Send} send */
export function lessonCard({ catalog, entry, setup, controls }, send) {
    const { kind, title, question, explanation, try: steps = [], setups = [] } = catalog[entry];
    const setupButtons = setups.map(({ name }, i) =>
        button(name, () => send({ action: "open", setup: i }), {
            id: `setup${i}`,
            "aria-pressed": String(i === setup),
            disabled: !controls,
        }),
    );
    const list = html("ol", {}, ...steps.map((step) => html("li", {}, step)));
    const details = html(
        "details",
        { toggle: () => (list.hidden = details.open) },
        html("summary", {}, "Explanation"),
        html("p", {}, explanation),
    );
    const comparison = html("div", { id: "results" });
    let shown = "";
    return {
        element: html(
            "section",
            { class: "lesson" },
            html("h1", {}, title),
            ...(question
                ? [html("p", { class: "question" }, question), list]
                : [
                      html(
                          "p",
                          { class: "about" },
                          kind === "own" ? explanation : withoutCommands(explanation),
                      ),
                  ]),
            setupButtons.length > 0 && html("p", { class: "row" }, ...setupButtons),
            setups.length > 0 && comparison,
            question && details,
        ),
        /** @param {import("rocesim/client.js").State} state */
        show({ results }) {
            const rows = resultRows(setups.map((_, i) => results[i]));
            if (!rows.length || shown === String(rows)) return;
            shown = String(rows);
            // A table leaves out a column of dashes, and each setup must keep its place.
            const cells = rows.map((row) => row.map((text) => (text === "–" ? "?" : text)));
            comparison.replaceChildren(table(["Setup", ...setups.map(({ name }) => name)], cells));
        },
    };
}
