// Formats quantities for display, with their units. A missing value is shown as a dash.

/** @typedef {number | null | undefined} Quantity */
/** @typedef {(value: Quantity) => string} Format */

/** @param {Quantity} value @param {string[]} units @param {number} digits */
function scaled(value, units, digits) {
    if (value === null || value === undefined) return "–";
    if (value === 0) return "0";
    let unit = 0;
    for (; unit + 1 < units.length && Math.abs(value) >= 999.95; unit++) value /= 1000;
    return `${Number(value.toPrecision(digits))} ${units[unit]}`;
}

/** @param {Quantity} value */
export const seconds = (value, digits = 4) =>
    scaled(value && value * 1e9, ["ns", "µs", "ms", "s"], digits);

/** @type {Format} */
export const bytes = (value) => scaled(value, ["B", "KB", "MB", "GB", "TB"], 3);

/** @type {Format} */
export const gbps = (value) => scaled(value && value * 1e3, ["Mb/s", "Gb/s", "Tb/s"], 3);

/** @type {Format} */
export const formatNumber = (value) =>
    typeof value === "number"
        ? value.toLocaleString(
              "en",
              Math.abs(value) < 1000
                  ? { maximumSignificantDigits: 3 }
                  : { maximumFractionDigits: 0 },
          )
        : "–";

/** @type {Format} */
export const percent = (value) =>
    typeof value === "number" ? `${formatNumber(100 * value)}%` : "–";

/**
 * Chooses a format by the unit suffix of a summary field's name.
 * @param {string} name
 * @returns {Format}
 */
export function formatOf(name) {
    if (name === "tokens_per_s_per_cost") return (value) => formatNumber(value && 1e6 * value);
    if (name.endsWith("tokens_per_s")) return formatNumber;
    if (name.endsWith("_s") || name.includes("exposed_s.")) return (value) => seconds(value);
    if (name.endsWith("bytes")) return bytes;
    if (name.endsWith("_Gbps")) return gbps;
    if (name.endsWith("_GBps"))
        return (value) => (typeof value === "number" ? `${formatNumber(value)} GB/s` : "–");
    return name.endsWith("_share") || /(^|\.)mfu$/.test(name) ? percent : formatNumber;
}

/** @param {number} count @param {string} noun */
export const pluralize = (count, noun, plural = `${noun}s`) =>
    `${formatNumber(count)} ${count === 1 ? noun : plural}`;

/**
 * Truncates text by removing its middle, because names tend to differ at their ends.
 * @param {string} text
 * @param {number} maxLength
 */
export function truncate(text, maxLength) {
    const characters = [...text];
    const head = Math.floor((maxLength - 1) / 2);
    return characters.length <= maxLength
        ? text
        : `${characters.slice(0, head).join("")}…${characters.slice(head + 1 - maxLength).join("")}`;
}

/**
 * Writes microseconds in the program's own text as the rest of the page does.
 * @param {string} text
 */
export const withMicro = (text) => text.replace(/(?<=\d) us\b/g, " µs");

/** @param {string} text */
export const capitalize = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** @param {(string | false | null | undefined)[]} parts @param {string} separator */
export const joinParts = (parts, separator = " ") => parts.filter(Boolean).join(separator);
