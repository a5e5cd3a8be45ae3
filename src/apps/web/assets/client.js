// The HTTP client of the live view, and the types of the JSON that the server sends. In that JSON,
// "scene" is the fabric graph and a "lane" is one direction of an edge.

/**
 * @typedef {{name: string, bytes: number, low: number | null, high: number | null}} FullestBuffer
 * @typedef {{name: string, Gbps: number | null, iteration_s?: number | null, completion_s?: number | null}} Traffic
 * @typedef {{time: number, frame: number[], egress: FullestBuffer, ingress: FullestBuffer, goodput: Traffic[], drops: number, trims: number, pauses: number, paused_ports: number, is_last?: boolean}} LiveSample
 * @typedef {{ecn: boolean, kmin: number, kmax: number, pmax: number, pfc: boolean, alpha: number | null, xoff: number | null, watchdog: number | null}} Settings
 * @typedef {{time: number, faults: import("rocesim/fabric.js").Fault[], discarding: number[], settings: Settings, cycle: {node: string, lane: number}[]}} Conditions
 * @typedef {{time: number, kind: string, text: string}} LogLine
 * @typedef {{epoch: number, playing: boolean, behind: boolean, pace: number, reading: LiveSample, conditions: Conditions, waiting: {node: string, queue_pairs: number, until: number} | null, results: (LiveSample | null)[], commentary: LogLine[], ended: {outcome: string} | null}} State
 * @typedef {{kind: string, name: string, title: string, explanation: string, question?: string, try?: string[], setups?: {name: string}[], marks?: Record<string, string[]>}} Entry
 * @typedef {{epoch: number, catalog: Entry[], entry: number, setup: number, scene: import("rocesim/layout.js").FabricGraph, controls: boolean}} Setting
 * @typedef {(request: {action: string} & Record<string, unknown>) => void} Send
 */

// Remove the token from the address bar at once, because the screen may be on a projector. It is
// kept for the whole browser, so that a second tab is the instructor's too.
const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());

/**
 * Sends a GET, or a POST if there is a body. If the server rejects the request, throws an error
 * with the server's message.
 * @param {string} path
 * @param {object} [body]
 */
export async function fetchOk(path, body) {
    const headers = { "X-Token": localStorage.getItem("token") ?? "" };
    const response = await fetch(
        path,
        body ? { headers, method: "POST", body: JSON.stringify(body) } : { headers },
    ).catch(() => {
        throw new Error("The server does not answer. Is rocesim serve still running?");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
}
