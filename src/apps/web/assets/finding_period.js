// Finds when a finding's trouble shows in the traces. A finding may give the time at which it began,
// when there is still nothing to see.

/**
 * @typedef {import("rocesim/run_summary.js").Finding} Finding
 * @typedef {import("rocesim/trace_charts.js").Traces} Traces
 */

// Where these are in a frame's three values for a direction.
const [LOAD, PAUSED, QUEUE] = [0, 1, 2];
const SHARE_OF_PEAK = 0.25;

/**
 * Returns a measure of the trouble in each frame: the pauses of a storm or a deadlock, and otherwise
 * the link's queue or, where it has none, its load.
 * @param {Finding} finding
 * @param {Traces} traces
 */
function severity({ lanes, ports }, { frames }) {
    /** @param {number} value */
    const series = (value) =>
        frames.map((frame) => lanes.reduce((sum, lane) => sum + frame[3 * lane + value], 0));
    return (
        (ports ? [PAUSED] : [QUEUE]).map(series).find((values) => values.some(Boolean)) ??
        series(LOAD)
    );
}

/**
 * Returns the worst moment at or soon after the finding's time, and the period around it in which
 * the trouble stays above a quarter of that.
 * @param {Finding} finding
 * @param {Traces} traces
 */
export function findingPeriod(finding, traces) {
    const edges = traces.frame_edges;
    const values = severity(finding, traces);
    const at = finding.at_s ?? edges[0];
    /** @param {number} time */
    const frameAt = (time) =>
        Math.max(
            values.findLastIndex((_, i) => edges[i] <= time),
            0,
        );
    const first = frameAt(at);
    const window = values.slice(
        first,
        Math.max(frameAt(at + (finding.cost_s ?? 0)), first + 2) + 1,
    );
    const peak = first + window.indexOf(Math.max(...window));
    let [from, to] = [peak, peak];
    while (values[peak] > 0 && values[from - 1] >= SHARE_OF_PEAK * values[peak]) from--;
    while (values[peak] > 0 && values[to + 1] >= SHARE_OF_PEAK * values[peak]) to++;
    const isExact = peak === first || finding.kind === "deadlock";
    const instant = isExact ? at : (edges[peak] + edges[peak + 1]) / 2;
    return { instant, from: Math.min(edges[from], instant), to: Math.max(edges[to + 1], instant) };
}
