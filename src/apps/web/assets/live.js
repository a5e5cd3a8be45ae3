// The entry point of the live view's page. It polls the server for the run's state and shows it.
import { COLOURS } from "rocesim/charts.js";
import { fetchOk } from "rocesim/client.js";
import { cycleText } from "rocesim/cycle.js";
import { button, html } from "rocesim/dom.js";
import { FabricView, faultsAt } from "rocesim/fabric.js";
import { pluralize, seconds, withMicro } from "rocesim/format.js";
import { liveCharts } from "rocesim/live_charts.js";
import { faultControls, settingControls } from "rocesim/live_controls.js";
import { liveHeader } from "rocesim/live_header.js";
import { lessonCard } from "rocesim/live_lesson.js";

/**
 * @typedef {import("rocesim/client.js").State} State
 * @typedef {import("rocesim/client.js").Setting} Setting
 */

const POLL_MS = 100;
const NOTICE_MS = 6000;

const charts = liveCharts();
let notice = { text: "", until: 0 };
let [sent, completed] = [0, 0];
/** @type {{epoch: number, show: (state: State) => void} | undefined} */
let view;

/** @param {Error} error */
function showError(error) {
    notice = { text: error.message, until: Date.now() + NOTICE_MS };
}

/** @type {import("rocesim/client.js").Send} */
function send(request) {
    sent++;
    fetchOk("/control", request)
        .catch(showError)
        .finally(() => completed++);
}

/**
 * @param {State} state
 * @param {boolean} controls
 * @returns {[string, "" | "slow" | "bad"]} The text and its class
 */
function bannerText({ conditions, reading, ended, playing, waiting }, controls) {
    if (Date.now() < notice.until) return [notice.text, "slow"];
    if (conditions.cycle.length)
        return [
            `Frozen by a deadlock: ${cycleText(conditions.cycle.map(({ node }) => node))}`,
            "bad",
        ];
    if (ended?.outcome === "time-limit") return ["The run has reached its stop time.", ""];
    if (ended)
        return [`The run has ended: ${ended.outcome}.`, ended.outcome === "completed" ? "" : "bad"];
    if (waiting)
        return [
            `${waiting.node}${waiting.queue_pairs > 1 ? " and others wait" : " waits"} for an ACK timeout, at ${seconds(waiting.until)}.`,
            "slow",
        ];
    if (!reading.time && !playing)
        return [
            controls
                ? "Press Play. Click a GPU to stall its NIC, or a link to cut it."
                : "Waiting to start.",
            "",
        ];
    const trims = reading.trims ? ` · ${pluralize(reading.trims, "trim")}` : "";
    return [
        `${pluralize(reading.paused_ports, "port")} paused · ${pluralize(reading.drops, "drop")}${trims}`,
        "",
    ];
}

/**
 * Returns the names of the traffic that a lesson points out, each with the colour of its line.
 * @param {Setting} setting
 * @param {State} state
 */
function nodeTags({ catalog, entry }, { reading }) {
    const marks = catalog[entry].marks ?? {};
    return reading.goodput.flatMap(({ name }, i) =>
        (Object.hasOwn(marks, name) ? marks[name] : []).map((node) => ({
            node,
            text: name,
            colour: COLOURS[i % COLOURS.length],
        })),
    );
}

/**
 * Adds the new lines to the top of the log. Existing elements are kept, so that a screen reader
 * announces each line only once.
 * @param {HTMLElement} log
 * @param {State} state
 */
function showCommentary(log, { commentary }) {
    const keys = commentary.map(
        ({ time, text }, i) => `${time} ${text} ${commentary[i - 1]?.text}`,
    );
    const known = keys.lastIndexOf(log.dataset.last ?? "");
    for (const { time, kind, text } of commentary.slice(known + 1))
        log.prepend(
            html("li", { "data-kind": kind }, html("time", {}, seconds(time)), withMicro(text)),
        );
    while (log.children.length > commentary.length) log.lastElementChild?.remove();
    log.dataset.last = keys[keys.length - 1];
}

/** @param {Setting} setting @param {State} first */
function build(setting, first) {
    const { scene: graph, controls } = setting;
    const header = liveHeader(setting, send, showError);
    const settings = settingControls(first.conditions.settings, send, showError);
    const lesson = lessonCard(setting, send);
    const faults = faultControls(graph, send);
    const fabric = new FabricView(
        graph,
        {
            onNode: controls ? (index) => send({ action: "stall", index }) : undefined,
            onDirection: (direction) => controls && send({ action: "cut", index: direction >> 1 }),
        },
        nodeTags(setting, first),
    );
    const banner = html("p", { id: "banner" });
    const skip = button("Skip to it", () => send({ action: "skip" }), { hidden: true });
    const log = html("ol", { role: "log", "aria-label": "Commentary", tabindex: 0 });
    const panel = html(
        "fieldset",
        { class: "controls", disabled: !controls, "aria-label": "Settings" },
        ...settings.elements,
    );
    const aside = html(
        "aside",
        {},
        lesson.element,
        controls && faults.element,
        html("section", { class: "commentary" }, html("h2", {}, "What is happening"), log),
    );
    const focused = document.activeElement?.id ?? "";
    document.title = `${setting.catalog[setting.entry].title} – rocesim`;
    document.body.replaceChildren(
        html(
            "div",
            { class: "live-view" },
            header.element,
            html(
                "main",
                {},
                html("div", { class: "status" }, banner, controls && skip, charts.goodput),
                fabric.element,
                panel,
                charts.element,
            ),
            aside,
        ),
    );
    document.getElementById(focused)?.focus();
    let queueScale = 100;
    /** @param {State} state */
    const show = (state) => {
        const { reading, conditions } = state;
        const [text, severity] = bannerText(state, controls);
        while (1000 * queueScale < reading.egress.bytes) queueScale *= 2;
        banner.textContent = banner.title = text;
        banner.className = severity;
        skip.hidden = !state.waiting;
        lesson.show(state);
        header.show(state);
        settings.show(conditions.settings);
        const faulty = faultsAt(conditions.faults, conditions.time);
        faults.show(faulty);
        fabric.show({
            frame: reading.frame,
            queueScale,
            ...faulty,
            discarding: conditions.discarding,
            cycle: conditions.cycle.map(({ lane }) => lane),
        });
        charts.add(reading, state.pace);
        showCommentary(log, state);
    };
    return { epoch: setting.epoch, show };
}

async function poll() {
    const completedBefore = completed;
    /** @type {State} */
    const state = await (await fetchOk("/state")).json();
    if (state.epoch !== view?.epoch) {
        const [setting, history] = await Promise.all(
            ["/setting", "/history"].map(async (path) => (await fetchOk(path)).json()),
        );
        // Another run may have been opened between the requests.
        if (setting.epoch !== state.epoch) return;
        charts.start(
            history.filter(
                (/** @type {State["reading"]} */ sample) =>
                    sample.goodput.length === state.reading.goodput.length,
            ),
        );
        view = build(setting, state);
    }
    // Skip a state that was fetched while a control request was pending, because it would briefly
    // reset the control to its old value.
    if (state.epoch === view.epoch && completedBefore === sent) view.show(state);
}

for (;;) {
    await poll().catch((/** @type {Error} */ error) => {
        const banner = document.getElementById("banner") ?? document.body;
        banner.textContent = error.message;
        banner.className = "bad";
    });
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
