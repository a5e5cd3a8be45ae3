// The live view's top row: the choice of lesson or scenario, the playback controls and the clock.
import { fetchOk } from "rocesim/client.js";
import { button, html } from "rocesim/dom.js";
import { seconds, truncate } from "rocesim/format.js";

/** @typedef {import("rocesim/client.js").Setting} Setting */

const GROUPS = { own: "Your scenario", lessons: "Lessons", scenarios: "Scenarios" };

/** @param {Setting} setting @param {import("rocesim/client.js").Send} send */
function picker({ catalog, entry }, send) {
    const groups = Object.entries(GROUPS).flatMap(([kind, label]) => {
        const options = catalog.flatMap(({ kind: entryKind, name, title }, value) => {
            const text =
                kind === "lessons" ? `${parseInt(name)}. ${title}` : kind === "own" ? title : name;
            return entryKind === kind
                ? [html("option", { value, selected: value === entry }, truncate(text, 40))]
                : [];
        });
        return options.length ? [html("optgroup", { label }, ...options)] : [];
    });
    // On a closed menu each key changes the choice, which must not discard the run until it is confirmed.
    let isBrowsing = false;
    const open = () =>
        Number(select.value) !== entry && send({ action: "open", entry: Number(select.value) });
    const confirm = button("Open", open, { hidden: true });
    const select = html("select", { id: "picker", "aria-label": "Lesson or scenario" }, ...groups);
    select.addEventListener("keydown", ({ key }) => {
        isBrowsing = key !== "Enter";
        if (key === "Enter") open();
    });
    select.addEventListener("keyup", () => (isBrowsing = false));
    select.addEventListener("pointerdown", () => (isBrowsing = false));
    select.addEventListener("change", () => {
        confirm.hidden = !isBrowsing || Number(select.value) === entry;
        if (!isBrowsing) open();
    });
    return [select, confirm];
}

async function saveReplay() {
    const href = URL.createObjectURL(await (await fetchOk("/replay.yaml")).blob());
    html("a", { href, download: "replay.yaml" }).click();
    URL.revokeObjectURL(href);
}

/**
 * @param {Setting} setting
 * @param {import("rocesim/client.js").Send} send
 * @param {(error: Error) => void} showError
 */
export function liveHeader(setting, send, showError) {
    let [isPlaying, pace] = [false, 1];
    const play = button("Play", () => send({ action: isPlaying ? "pause" : "play" }), {
        class: "primary",
        id: "play",
    });
    const clock = html("span", { class: "clock" });
    const speed = html("span", { class: "speed" });
    const playbackControls = [
        ...picker(setting, send),
        play,
        button("Step", () => send({ action: "step" })),
        button("Restart", () => send({ action: "restart" }), { id: "restart" }),
        button("Slower", () => send({ action: "pace", pace: (pace /= 2) })),
        button("Faster", () => send({ action: "pace", pace: (pace *= 2) })),
        button("Save", () => saveReplay().catch(showError), {
            title: "Save what was done, as a scenario that replays it",
        }),
    ];
    const viewerNotice = [html("span", {}, "You are watching; the instructor has the controls.")];
    return {
        element: html(
            "header",
            {},
            html("strong", {}, "rocesim"),
            ...(setting.controls ? playbackControls : viewerNotice),
            speed,
            clock,
        ),
        /** @param {import("rocesim/client.js").State} state */
        show(state) {
            [isPlaying, pace] = [state.playing, state.pace];
            play.textContent = isPlaying ? "Pause" : "Play";
            play.disabled = state.ended !== null;
            speed.textContent = `${state.behind ? "under " : ""}${seconds(pace, 3)} a second`;
            clock.textContent = `${(1e3 * state.reading.time).toFixed(3)} ms`;
        },
    };
}
