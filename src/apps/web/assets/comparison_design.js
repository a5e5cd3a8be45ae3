// What a row of a comparison's table opens to: that design's findings, settings and fabric.
import { button, html, terms } from "rocesim/dom.js";
import { capitalize, formatNumber, seconds, withMicro } from "rocesim/format.js";
import { settingsInWords } from "rocesim/settings_words.js";
import { setFlags } from "rocesim/study.js";

/** @typedef {import("rocesim/study.js").Point} Point */

/** @param {Point} point */
function findingPairs({ findings, finding }) {
    if (!findings)
        return [["Leading finding", finding ? `${finding.kind}; its text was not stored` : "None"]];
    return findings.length
        ? findings.map(({ kind, text, cost_s }) => [
              `${kind}${cost_s ? `, about ${seconds(cost_s)}` : ""}`,
              withMicro(text),
          ])
        : [["Findings", "None"]];
}

/** @param {Point} point */
function details(point) {
    const fabric = ["gpus", "leaves", "spines", "cores", "optics"]
        .filter((part) => point.fabric[part] > 0)
        .map((part) => `${part === "gpus" ? "GPUs" : part} ${formatNumber(point.fabric[part])}`);
    return terms(
        [
            ["Scenario", point.scenario],
            ["Settings", capitalize(settingsInWords(point.settings))],
            ["Fabric", fabric.join(", ")],
            ...findingPairs(point),
            [
                "To run it",
                Object.keys(point.settings).length
                    ? html("code", {}, setFlags(point.settings))
                    : "",
            ],
        ],
        { class: "described" },
    );
}

/**
 * Gives a row a button that opens it, and returns it with the row that then shows.
 * @param {HTMLTableRowElement} row
 * @param {Point} point
 * @param {string} name
 */
export function designRows(row, point, name) {
    const cell = html("td", { colspan: row.cells.length });
    const opened = html("tr", { class: "opened", hidden: true }, cell);
    const toggle = () => {
        opened.hidden = !opened.hidden;
        cell.replaceChildren(details(point));
        opener.setAttribute("aria-expanded", String(!opened.hidden));
    };
    const opener = button("", () => {}, {
        class: "opener",
        "aria-expanded": "false",
        "aria-label": `Open ${name}`,
    });
    row.classList.add("opens");
    row.addEventListener("click", toggle);
    row.cells[0].prepend(opener);
    return [row, opened];
}
