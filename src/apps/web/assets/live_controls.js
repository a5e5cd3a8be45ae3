// The live view's controls, with which an instructor changes ECN and PFC settings and injects
// faults during a run.
import { button, dropdown, html } from "rocesim/dom.js";
import { bytes, formatNumber, percent, seconds } from "rocesim/format.js";
import { directionName, nodeName } from "rocesim/layout.js";

/**
 * @typedef {import("rocesim/client.js").Settings} Settings
 * @typedef {import("rocesim/client.js").Send} Send
 * @typedef {{element: HTMLElement, show: (settings: Settings) => void}} Control
 */

const SIZES = [
    5, 10, 25, 50, 100, 150, 200, 400, 600, 1000, 1500, 2000, 3000, 5000, 8000, 12000, 20000,
].map((kb) => 1000 * kb);
const PROBABILITIES = [0.01, 0.02, 0.05, 0.07, 0.1, 0.2, 0.5, 1];
const ALPHAS = [1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4];
const DELAYS = [50, 100, 200, 500, 1000, 2000, 10000, 100000].map((us) => us / 1e6);
const DEFAULT_DELAY = 100e-6;

/**
 * @param {string} name
 * @param {(settings: Settings) => boolean} read
 * @param {(isOn: boolean) => void} change
 * @returns {Control}
 */
function toggle(name, read, change) {
    const box = html("input", {
        type: "checkbox",
        role: "switch",
        change: () => change(box.checked),
    });
    return {
        element: html("label", { class: "toggle" }, box, name),
        show: (settings) => (box.checked = read(settings)),
    };
}

/**
 * @param {string} name
 * @param {number[]} values
 * @param {import("rocesim/format.js").Format} format
 * @param {(settings: Settings) => number} read
 * @param {(value: number) => void} change
 * @returns {Control}
 */
function slider(name, values, format, read, change) {
    const label = html("span");
    let isDragging = false;
    /** @param {number} value */
    const describe = (value) => {
        label.textContent = `${name} ${format(value)}`;
        input.setAttribute("aria-valuetext", format(value));
    };
    const input = html("input", { type: "range", max: values.length - 1, "aria-label": name });
    input.addEventListener("input", () => {
        isDragging = true;
        describe(values[input.valueAsNumber]);
    });
    input.addEventListener("change", () => change(values[input.valueAsNumber]));
    ["change", "pointerup", "blur"].forEach((end) =>
        input.addEventListener(end, () => (isDragging = false)),
    );
    /** @param {Settings} settings */
    const show = (settings) => {
        if (isDragging) return;
        input.valueAsNumber = Math.max(
            values.findLastIndex((value) => value <= 1.001 * read(settings)),
            0,
        );
        describe(read(settings));
    };
    return { element: html("label", { class: "slider" }, label, input), show };
}

/** @param {Settings} initial @param {Send} send @param {(error: Error) => void} showError */
export function settingControls(initial, send, showError) {
    let current = initial;
    let delay = initial.watchdog ?? DEFAULT_DELAY;
    /** @param {Record<string, string>} settings */
    const set = (settings) => send({ action: "set", settings });
    /**
     * A threshold stops at the other one, and does not move it.
     * @param {"kmin" | "kmax"} name
     * @param {number} wanted
     */
    function setThreshold(name, wanted) {
        const value =
            name === "kmin" ? Math.min(wanted, current.kmax) : Math.max(wanted, current.kmin);
        if (value !== wanted)
            showError(
                new Error(
                    name === "kmin"
                        ? "kmin cannot pass kmax. Raise kmax first."
                        : "kmax cannot pass kmin. Lower kmin first.",
                ),
            );
        if (value !== current[name]) set({ [`ecn.${name}`]: `${value / 1000}KB` });
    }
    /** @param {boolean} isOn */
    const setWatchdog = (isOn) =>
        set({ "pfc.watchdog.detect": isOn ? `${Math.round(1e6 * delay)}us` : "none" });
    const groups = [
        [
            toggle(
                "ECN",
                ({ ecn }) => ecn,
                (isOn) => set({ "ecn.enabled": String(isOn) }),
            ),
            slider(
                "kmin",
                SIZES,
                bytes,
                ({ kmin }) => kmin,
                (kmin) => setThreshold("kmin", kmin),
            ),
            slider(
                "kmax",
                SIZES,
                bytes,
                ({ kmax }) => kmax,
                (kmax) => setThreshold("kmax", kmax),
            ),
            slider(
                "pmax",
                PROBABILITIES,
                percent,
                ({ pmax }) => pmax,
                (pmax) => set({ "ecn.pmax": String(pmax) }),
            ),
        ],
        [
            toggle(
                "PFC",
                ({ pfc }) => pfc,
                (isOn) => set({ "pfc.enabled": String(isOn) }),
            ),
            initial.xoff === null
                ? slider(
                      "alpha",
                      ALPHAS,
                      formatNumber,
                      ({ alpha }) => alpha ?? 0,
                      (alpha) => set({ "pfc.alpha": String(alpha) }),
                  )
                : slider(
                      "xoff",
                      SIZES,
                      bytes,
                      ({ xoff }) => xoff ?? 0,
                      (xoff) => set({ "pfc.xoff": `${xoff}B`, "pfc.xon": `${0.8 * xoff}B` }),
                  ),
        ],
        [
            toggle("Watchdog", ({ watchdog }) => watchdog !== null, setWatchdog),
            slider(
                "after",
                DELAYS,
                (value) => seconds(value),
                ({ watchdog }) => watchdog ?? delay,
                (value) => {
                    delay = value;
                    if (current.watchdog !== null) setWatchdog(true);
                },
            ),
        ],
    ];
    return {
        elements: groups.map((group) =>
            html("div", { class: "group" }, ...group.map((control) => control.element)),
        ),
        /** @param {Settings} settings */
        show(settings) {
            current = settings;
            groups.flat().forEach((control) => control.show(settings));
        },
    };
}

/**
 * Builds menus and buttons that inject the same faults as a click on the fabric, for keyboard
 * users.
 * @param {import("rocesim/layout.js").FabricGraph} graph
 * @param {Send} send
 */
export function faultControls(graph, send) {
    const gpus = graph.nodes.flatMap((node, i) => (node.tier ? [] : [i]));
    const nic = dropdown(
        gpus.map((i) => nodeName(graph.nodes[i])),
        { "aria-label": "NIC" },
    );
    const link = dropdown(
        graph.edges.map((_, edge) => directionName(graph, 2 * edge, "–")),
        { "aria-label": "Link" },
    );
    const nicButton = button("Stall NIC", () =>
        send({ action: "stall", index: gpus[nic.selectedIndex] }),
    );
    const linkButton = button("Cut link", () => send({ action: "cut", index: link.selectedIndex }));
    return {
        element: html("div", { class: "faults" }, nic, nicButton, link, linkButton),
        /** @param {{stalled: number[], down: number[]}} conditions */
        show(conditions) {
            nicButton.textContent = conditions.stalled.includes(gpus[nic.selectedIndex])
                ? "Mend NIC"
                : "Stall NIC";
            linkButton.textContent = conditions.down.includes(link.selectedIndex)
                ? "Mend link"
                : "Cut link";
        },
    };
}
