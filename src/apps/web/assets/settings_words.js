// Puts a scenario's keys and values into words, for readers who have never written one.

/** @type {Record<string, string>} */
const UNITS = { us: "µs", G: "Gb/s", Gbps: "Gb/s", Mbps: "Mb/s", Tbps: "Tb/s" };
/** @type {Record<string, string>} */
const ROUTINGS = {
    ecmp: "ECMP routing",
    spray: "packet spraying",
    entropy: "paths chosen by the sender",
};
/** @type {Record<string, string>} */
const ALGORITHMS = {
    none: "no congestion control",
    swift: "Swift",
    "dcqcn-paper": "DCQCN as in its paper",
};

/** @param {string} text */
export const valueInWords = (text) =>
    String(text).replace(
        /^([\d.]+)\s*([a-z]+)$/i,
        (_, number, unit) => `${number} ${UNITS[unit] ?? unit}`,
    );

/** @param {string} routing */
export const routingName = (routing) => ROUTINGS[routing] ?? `${routing} routing`;

/** @param {string} algorithm */
export const ccName = (algorithm) => ALGORITHMS[algorithm] ?? algorithm.toUpperCase();

/** @param {string} key @param {string} value */
export function settingInWords(key, value) {
    const parts = key.split(".");
    const last = parts[parts.length - 1];
    if (key === "routing") return routingName(value);
    if (key.endsWith("cc.algorithm")) return ccName(value);
    if (["oversubscription", "placement", "recovery", "precision", "protocol"].includes(last))
        return `${value} ${last}`;
    if (key === "topology.kind") return `a ${value} fabric`;
    const name = (["enabled", "model", "kind"].includes(last) ? parts.slice(-2).join(" ") : last)
        .replace(/ enabled$/, "")
        .replace(/_/g, " ")
        .replace(/\b(ecn|pfc|nic|mtu|ack|cnp)\b/g, (word) => word.toUpperCase());
    return `${name} ${value === "true" ? "on" : value === "false" ? "off" : valueInWords(value)}`;
}

/** @param {Record<string, string>} settings */
export const settingsInWords = (settings) =>
    Object.entries(settings)
        .map(([key, value]) => settingInWords(key, value))
        .join(", ");

/**
 * Replaces each `key=value` of these settings in a verdict. There, a key may be cut to its last part.
 * @param {string} verdict
 * @param {Record<string, string>[]} allSettings
 */
export function verdictInWords(verdict, allSettings) {
    /** @type {Map<string, string>} */
    const words = new Map();
    for (const [key, value] of allSettings.flatMap(Object.entries))
        for (const name of [key, key.replace(/^.*\./, "")])
            if (verdict.includes(`${name}=${value}`))
                words.set(`${name}=${value}`, settingInWords(key, value));
    if (!words.size) return verdict;
    const any = [...words.keys()]
        .sort((a, b) => b.length - a.length)
        .map((text) => text.replace(/[^\w ]/g, "\\$&"))
        .join("|");
    return verdict.replace(
        new RegExp(`(${any})( (?=${any}))?`, "g"),
        (_, text, space) => words.get(text) + (space ? " and " : ""),
    );
}
