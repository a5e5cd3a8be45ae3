// Helpers that build HTML and SVG elements. Strings are only ever added as text nodes, so a name
// from a scenario can never become markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | EventListener | undefined>} Attributes */

/**
 * Sets an element's attributes and appends its children. A function value becomes a listener for
 * the event that its key names, and `false` removes the attribute.
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function updateElement(element, attributes, ...children) {
    for (const [key, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(key, value);
        else if (value === false || value === undefined) element.removeAttribute(key);
        else element.setAttribute(key, value === true ? "" : String(value));
    }
    for (const child of children) if (child) element.append(child);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return updateElement(document.createElement(tag), attributes, ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
    return updateElement(
        document.createElementNS("http://www.w3.org/2000/svg", tag),
        attributes,
        ...children,
    );
}

/** @param {string} text @param {() => void} click @param {Attributes} attributes */
export function button(text, click, attributes = {}) {
    return html("button", { type: "button", click, ...attributes }, text);
}

/**
 * Builds a select element in which each option's value is its index.
 * @param {string[]} names
 * @param {Attributes} attributes
 */
export function dropdown(names, attributes = {}) {
    return html(
        "select",
        attributes,
        ...names.map((name, value) => html("option", { value }, name)),
    );
}

/** @param {string | Node} content A short text is a quantity, which must stay with its unit */
const cell = (content) =>
    html("td", { class: typeof content === "string" && content.length <= 12 && "short" }, content);

/**
 * Builds a table, leaving out the columns that have no values.
 * @param {string[]} headings
 * @param {(string | Node)[][]} rows
 * @param {(row: HTMLTableRowElement, index: number) => Node[]} expand May change a row, or add others after it
 */
export function table(headings, rows, expand = (row) => [row]) {
    const used = headings
        .map((_, i) => i)
        .filter((i) => rows.some((row) => row[i] && row[i] !== "–"));
    return html(
        "div",
        { class: "table" },
        html(
            "table",
            {},
            html(
                "thead",
                {},
                html("tr", {}, ...used.map((i) => html("th", { scope: "col" }, headings[i]))),
            ),
            html(
                "tbody",
                {},
                ...rows.flatMap((row, index) =>
                    expand(html("tr", {}, ...used.map((i) => cell(row[i]))), index),
                ),
            ),
        ),
    );
}

/** @param {string} title @param {string} note @param {Child[]} children */
export function section(title, note, ...children) {
    return html(
        "section",
        {},
        html("h2", {}, title),
        note && html("p", { class: "note" }, note),
        ...children,
    );
}

/** Returns the page's font size in pixels, which grows with the screen. */
export function em() {
    return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/** Whether the page is too narrow for labels beside a chart, as on a phone. */
export const isNarrow = () => document.documentElement.clientWidth < 50 * em();

/**
 * Builds a list of terms and their values, leaving out those that have none.
 * @param {(string | Node)[][]} pairs
 * @param {Attributes} attributes
 */
export function terms(pairs, attributes = {}) {
    return html(
        "dl",
        attributes,
        ...pairs
            .filter(([, value]) => value)
            .map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))),
    );
}

/** @param {string} title @param {Child[]} children */
export const disclosure = (title, ...children) =>
    html("details", {}, html("summary", {}, title), ...children);
