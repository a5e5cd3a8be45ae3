// The report of a run. The fabric and every chart share one time axis and one focus, which is the
// directions and nodes that the user has selected.
import { COLOURS, RED } from "rocesim/charts.js";
import { button, dropdown, html, section } from "rocesim/dom.js";
import { describeDirection, FabricView, faultsAt } from "rocesim/fabric.js";
import { findingPeriod } from "rocesim/finding_period.js";
import { formatNumber, pluralize, seconds } from "rocesim/format.js";
import { directionEnds, directionName } from "rocesim/layout.js";
import { scenarioSection } from "rocesim/run_scenario.js";
import { findingCards, summaryHeader, trafficTables } from "rocesim/run_summary.js";
import { trainingSections } from "rocesim/run_training.js";
import { inOneColour, spanChart } from "rocesim/span_chart.js";
import { TimeAxis } from "rocesim/time_axis.js";
import { traceCharts } from "rocesim/trace_charts.js";

/**
 * @typedef {{rows: import("rocesim/span_chart.js").Row[], in_all: number, exact?: boolean}} Spans
 * @typedef {import("rocesim/run_summary.js").Finding} Finding
 * @typedef {object} Run
 * @property {import("rocesim/run_summary.js").Summary} summary
 * @property {import("rocesim/run_scenario.js").Keys} scenario
 * @property {import("rocesim/layout.js").FabricGraph} scene
 * @property {import("rocesim/trace_charts.js").Traces} traces
 * @property {import("rocesim/fabric.js").Fault[]} faults
 * @property {boolean} credits
 * @property {{pauses: Spans, traffic: Spans}} spans
 */

/** @param {Spans} pauses @param {boolean} credits @param {TimeAxis} time */
function pauseSection({ rows, in_all, exact }, credits, time) {
    const heading = credits ? "Waits for credit, drawn as pauses" : "Pauses";
    if (!rows.length) return section(heading, "No port had to stop.");
    const note =
        `${rows.length < in_all ? `The worst ${rows.length} of ` : ""}${pluralize(in_all, "port")} that had to stop, in the order that they first did, ` +
        `with each one's total. A thin bar stopped for only part of the time.${exact ? "" : " Each interval's stopped share is drawn from its start."}`;
    return section(
        heading,
        note,
        spanChart(
            "When each port was paused",
            inOneColour(
                [...rows].sort((a, b) => a.spans[0]?.[0] - b.spans[0]?.[0]),
                RED,
            ),
            time,
        ),
    );
}

/** @param {Run} run @param {TimeAxis} time */
function trafficSection({ summary, spans: { traffic } }, time) {
    const rows = [...traffic.rows].sort(
        (a, b) => (a.spans[0]?.[0] ?? Infinity) - (b.spans[0]?.[0] ?? Infinity),
    );
    const note =
        rows.length < traffic.in_all
            ? `The ${rows.length} of ${formatNumber(traffic.in_all)} with the worst slowdown, taken from each entry in turn. `
            : "";
    const chart =
        rows.length > 0 &&
        spanChart("When each job and flow ran", inOneColour(rows, COLOURS[0]), time);
    return section(
        "Jobs and flows",
        `${note}Each bar runs from start to end; a hollow one did not finish.`,
        chart,
        ...trafficTables(summary),
    );
}

/**
 * Returns the deepest queue in any frame, in KB, but at least 100.
 * @param {number[][]} frames
 */
function maxQueueDepth(frames) {
    return Math.max(
        100,
        ...frames.map((frame) => Math.max(...frame.filter((_, i) => i % 3 === 2))),
    );
}

/**
 * Returns the time of the frame with the most load, pauses and queueing.
 * @param {import("rocesim/trace_charts.js").Traces} traces
 */
function busiestTime({ frames, frame_edges }) {
    const weights = [1, 3, 200 / maxQueueDepth(frames)];
    const scores = frames.map((frame) =>
        frame.reduce((sum, value, i) => sum + value * weights[i % 3], 0),
    );
    const index = scores.indexOf(Math.max(...scores));
    return (frame_edges[index] + frame_edges[index + 1]) / 2;
}

/** @param {Run} run */
export function showRun(run) {
    const { summary, scene: graph, traces } = run;
    /** @type {import("rocesim/trace_charts.js").Focus} */
    let focus = { directions: [], nodes: [] };
    const deadlock = summary.findings.find((finding) => finding.kind === "deadlock");
    const queueScale = maxQueueDepth(traces.frames);
    const fabric = new FabricView(graph, {
        onDirection: (direction) => selectDirection(direction),
    });
    const readout = html("output");
    const time = new TimeAxis(traces.edges[0], summary.simulated_s, (instant) => {
        const index = traces.frame_edges.findLastIndex(
            (edge, i) => edge <= instant && i < traces.frames.length,
        );
        const frame = traces.frames[Math.max(index, 0)];
        const isDeadlocked =
            deadlock &&
            instant >= (deadlock.at_s ?? 0) &&
            deadlock.lanes.every((direction) => frame[3 * direction + 1] > 0);
        fabric.show({
            frame,
            queueScale,
            ...focus,
            ...faultsAt(run.faults, instant),
            cycle: isDeadlocked ? deadlock.lanes : [],
        });
        readout.textContent = focus.name
            ? describeDirection(frame, focus.directions[0])
            : isDeadlocked
              ? "The large arrows are the deadlock's cycle."
              : "";
    });
    const charts = traceCharts(traces, time);
    const directionNames = Array.from({ length: 2 * graph.edges.length }, (_, direction) =>
        directionName(graph, direction),
    );
    const picker = dropdown(["the worst", ...directionNames], {
        change: () => selectDirection(picker.selectedIndex - 1),
    });

    /** @param {typeof focus} next */
    function setFocus(next) {
        focus = next;
        picker.selectedIndex = focus.name ? focus.directions[0] + 1 : 0;
        charts.forEach((chart) => chart.focus(focus));
        time.move(time.cursorTime);
    }

    /** @param {number} direction */
    function selectDirection(direction) {
        time.mark = null;
        setFocus(
            direction < 0
                ? { directions: [], nodes: [] }
                : {
                      directions: [direction],
                      nodes: directionEnds(graph, direction),
                      name: directionNames[direction],
                  },
        );
    }

    /** @param {Finding} finding */
    function findingButton(finding) {
        const { instant, from, to } = findingPeriod(finding, traces);
        const [direction] = finding.lanes;
        return button(
            `Show ${finding.link ?? finding.where[0] ?? "the fabric"} at ${seconds(instant)}`,
            () => {
                time.mark = { from, to };
                setFocus({
                    directions: finding.lanes,
                    nodes:
                        finding.link && direction !== undefined
                            ? directionEnds(graph, direction)
                            : finding.nodes.slice(0, finding === deadlock ? undefined : 1),
                    name: finding.link ? directionNames[direction] : undefined,
                });
                time.zoom(
                    (from + to) / 2,
                    Math.max(1.6 * (to - from), 30 * (traces.edges[1] - traces.edges[0])),
                );
                time.move(instant);
                fabricSection.scrollIntoView();
                time.slider.focus({ preventScroll: true });
            },
        );
    }

    const fabricSection = section(
        "The fabric",
        "",
        fabric.element,
        html("p", { class: "row" }, html("label", {}, "Plot the link ", picker), readout),
    );
    const timeline = html(
        "div",
        {},
        time.element,
        ...trainingSections(summary.jobs, time),
        fabricSection,
        ...charts.slice(0, 2).map((chart) => chart.element),
        pauseSection(run.spans.pauses, run.credits, time),
        charts[2].element,
        trafficSection(run, time),
    );
    const footer = html(
        "footer",
        {},
        `Drag across a chart to zoom, or click it to move the time. Simulated by rocesim; digest ${summary.digest}.`,
    );
    document.title = `${summary.name} – rocesim`;
    document.body.append(
        html(
            "main",
            { class: "report" },
            summaryHeader(summary),
            findingCards(summary.findings, findingButton),
            scenarioSection(run.scenario, summary),
            timeline,
            footer,
        ),
    );
    selectDirection(-1);
    time.zoom(busiestTime(traces), Infinity);
}
