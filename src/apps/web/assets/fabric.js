// Draws the fabric as SVG. Each direction of each edge shows its load, its queue depth and its
// paused time.
import { em, html, isNarrow, svg, updateElement } from "rocesim/dom.js";
import { bytes } from "rocesim/format.js";
import { directionName, layOut, nodeName, pointOnCurve } from "rocesim/layout.js";

/**
 * @typedef {import("rocesim/layout.js").FabricGraph} FabricGraph
 * @typedef {object} FabricState
 * @property {number[]} frame For each direction: load and pause in percent, and queue in KB
 * @property {number} queueScale The queue depth, in KB, that is drawn as half a link's length
 * @property {number[]} [cycle] A deadlock's directions, each of which waits for the next
 * @property {number[]} [directions] Highlighted directions
 * @property {number[]} [nodes] Highlighted nodes
 * @property {number[]} [stalled] Nodes with a stalled NIC
 * @property {number[]} [down] Edges with a link that is down
 * @property {number[]} [discarding] Directions on which a watchdog drops every packet
 * @typedef {{kind: "stalled" | "cut", index: number, from: number, to: number}} Fault
 */

const SYMBOLS = {
    cut: "M-5,-5L5,5M-5,5L5,-5",
    discards: "M-6,-6H6V6H-6Z",
    waits: "M-7,-8L9,0L-7,8Z",
    arrow: "M-3,-3.5L4,0L-3,3.5Z",
};
const MIN_FONT_PIXELS = 8; // a smaller label could not be read, and its box has a tooltip
const MAX_DETAILED_EDGES = 48; // with more edges, arrows are left out and lines are thinner

/** @param {number} load */
const loadColour = (load) => `hsl(212 ${8 + 0.82 * load}% ${58 - 0.24 * load}%)`;

/** @param {import("rocesim/layout.js").Curve} curve */
const pathOf = ({ from, via, to }) => `M${from.x},${from.y}Q${via.x},${via.y} ${to.x},${to.y}`;

/** @param {number[]} frame @param {number} direction */
export function describeDirection(frame, direction) {
    return `load ${frame[3 * direction]}%, paused ${frame[3 * direction + 1]}%, queue ${bytes(1000 * frame[3 * direction + 2])}`;
}

/** @param {Fault[]} faults @param {number} time */
export function faultsAt(faults, time) {
    /** @param {string} kind */
    const indexes = (kind) =>
        faults
            .filter((each) => each.kind === kind && each.from <= time && time < each.to)
            .map(({ index }) => index);
    return { stalled: indexes("stalled"), down: indexes("cut") };
}

/** @param {string} text @param {import("rocesim/dom.js").Attributes} style */
function legendItem(text, style) {
    return html(
        "span",
        {},
        svg(
            "svg",
            { viewBox: "0 0 30 12", "aria-hidden": "true" },
            svg("path", { d: "M0,6H30", ...style }),
        ),
        text,
    );
}

/** @param {import("rocesim/layout.js").Box} box @param {{text: string, colour: string}} tag @param {number} stageWidth */
function drawTag({ x, y, width, height }, { text, colour }, stageWidth) {
    const frame = svg("rect", {
        x: x - width / 2,
        y: y - height / 2,
        width,
        height,
        rx: 0.5 * em(),
        fill: "none",
        stroke: colour,
        "stroke-width": em() / 4,
    });
    const label = svg(
        "text",
        { x: Math.min(x, stageWidth - 0.33 * em() * text.length), y: y + height / 2 + 0.8 * em() },
        text,
    );
    label.style.fill = colour;
    return svg("g", { class: "tag" }, frame, label);
}

export class FabricView {
    /**
     * @param {FabricGraph} graph
     * @param {{onNode?: (node: number) => void, onDirection: (direction: number) => void}} actions
     * @param {{node: string, text: string, colour: string}[]} tags Words to write below nodes
     */
    constructor(graph, actions, tags = []) {
        this.tags = tags;
        this.graph = graph;
        this.actions = actions;
        /** @type {FabricState} */
        this.state = { frame: Array(6 * graph.edges.length).fill(0), queueScale: 1 };
        this.paint = () => {};
        this.canvas = svg("svg", {
            role: "img",
            "aria-label": `The fabric, drawn as ${graph.layout}`,
        });
        this.scale = html("span");
        const transform = "translate(22,6)";
        this.faultLegend = {
            down: legendItem("link down", { class: "cut", d: SYMBOLS.cut, transform }),
            stalled: legendItem("NIC stalled", { class: "stall", d: "M6,1H28V11H6Z" }),
            discarding: legendItem("watchdog discards", {
                class: "discards",
                d: SYMBOLS.discards,
                transform,
            }),
        };
        Object.values(this.faultLegend).forEach((each) => (each.hidden = true));
        const viewport = html("div", { class: "stage" }, this.canvas);
        const legend = html(
            "p",
            { class: "legend" },
            legendItem("idle", { stroke: loadColour(0), "stroke-width": 1.5 }),
            legendItem("full load", { stroke: loadColour(100), "stroke-width": 5 }),
            legendItem("paused", { class: "pause", "stroke-width": 5, "stroke-dasharray": "6 4" }),
            updateElement(
                legendItem("", { class: "queue", "stroke-width": 10, d: "M0,6H18" }),
                {},
                this.scale,
            ),
            ...Object.values(this.faultLegend),
            html("span", {}, "Traffic keeps right."),
            graph.nodes.some((node) => node.count > 1) &&
                html("span", {}, "A group shows its worst link."),
        );
        this.element = html("div", { class: `fabric ${graph.layout}` }, viewport, legend);
        new ResizeObserver(
            () => viewport.clientWidth && this.build(viewport.clientWidth, viewport.clientHeight),
        ).observe(viewport);
    }

    /** @param {FabricState} state */
    show(state) {
        this.state = state;
        this.scale.textContent = `queue; half a link is ${bytes(1000 * state.queueScale)}`;
        this.faultLegend.down.hidden = !state.down?.length;
        this.faultLegend.stalled.hidden = !state.stalled?.length;
        this.faultLegend.discarding.hidden = !state.discarding?.length;
        this.paint();
    }

    /** @param {number} width @param {number} height */
    build(width, height) {
        const unit =
            em() * (this.graph.edges.length > MAX_DETAILED_EDGES ? 0.4 : isNarrow() ? 0.7 : 1);
        const { boxes, captions, curves } = layOut(
            this.graph,
            width,
            height - (this.tags.length ? em() : 0),
            em(),
            0.27 * unit,
        );
        const directions = curves.map((curve, direction) =>
            this.makeDirection(curve, direction, unit),
        );
        const nodes = boxes.map((box, node) => this.makeNode(box, node));
        const layers = directions.length
            ? directions[0].parts.map((_, layer) =>
                  svg("g", {}, ...directions.map((direction) => direction.parts[layer])),
              )
            : [];
        this.canvas.setAttribute("viewBox", `0 0 ${width} ${height}`);
        this.canvas.replaceChildren(
            ...layers,
            ...nodes.map((node) => node.element),
            ...boxes.flatMap((box, i) =>
                this.tags
                    .filter(({ node }) => node === this.graph.nodes[i].first)
                    .map((tag) => drawTag(box, tag, width)),
            ),
            ...captions.map(({ x, y, text }) =>
                svg("text", { x, y, class: "caption", "font-size": em() }, text),
            ),
        );
        this.paint = () => [...directions, ...nodes].forEach((part) => part.paint(this.state));
        this.paint();
    }

    /**
     * @param {import("rocesim/layout.js").Curve} curve
     * @param {number} direction
     * @param {number} unit
     */
    makeDirection(curve, direction, unit) {
        const d = pathOf(curve);
        const [highlight, load, queue, pause] = ["halo", "load", "queue", "pause"].map((name) =>
            svg("path", { d, class: name }),
        );
        updateElement(highlight, { "stroke-width": 0.9 * unit + 4 });
        updateElement(queue, { pathLength: 200, "stroke-width": 0.5 * unit + 1 });
        updateElement(pause, { "stroke-dasharray": `${0.5 * unit + 1} ${0.3 * unit + 1}` });
        const { x, y, angle } = pointOnCurve(curve, 0.6);
        const symbol = svg("path", {
            transform: `translate(${x},${y}) rotate(${angle}) scale(${unit / 10})`,
        });
        const title = svg("title");
        const target = svg(
            "path",
            {
                d,
                class: "target",
                "stroke-width": 0.8 * unit + 3,
                "data-lane": direction,
                click: () => this.actions.onDirection(direction),
            },
            title,
        );
        const name = directionName(this.graph, direction);
        /** @param {FabricState} state */
        const paint = ({
            frame,
            queueScale,
            cycle = [],
            directions = [],
            down = [],
            discarding = [],
        }) => {
            const [loadPercent, paused, depth] = frame.slice(3 * direction, 3 * direction + 3);
            const isDown = down.includes(direction >> 1);
            const isInCycle = cycle.includes(direction);
            updateElement(highlight, {
                class: isInCycle ? "halo cycle" : directions.includes(direction) ? "halo" : "off",
            });
            updateElement(load, {
                stroke: loadColour(loadPercent),
                "stroke-width": 1 + unit * (0.04 + (0.3 * loadPercent) / 100),
                "stroke-dasharray": isDown && "2 5",
            });
            updateElement(queue, {
                "stroke-dasharray": `${Math.min((100 * depth) / queueScale, 100)} 200`,
            });
            updateElement(pause, {
                "stroke-width": paused && 1 + unit * (0.08 + (0.22 * paused) / 100),
            });
            const isMoving = loadPercent >= 10 && this.graph.edges.length <= MAX_DETAILED_EDGES;
            const kind = isDown
                ? direction % 2 === 0 && "cut"
                : discarding.includes(direction)
                  ? "discards"
                  : isInCycle
                    ? "waits"
                    : isMoving && "arrow";
            updateElement(symbol, { class: kind || "off", d: kind && SYMBOLS[kind] });
            title.textContent = `${name}: ${isDown ? "down" : describeDirection(frame, direction)}`;
        };
        return { parts: [highlight, load, queue, pause, symbol, target], paint };
    }

    /** @param {import("rocesim/layout.js").Box} box @param {number} index */
    makeNode({ x, y, width, height, lines, font }, index) {
        const node = this.graph.nodes[index];
        const onNode = node.tier ? undefined : this.actions.onNode;
        const element = svg(
            "g",
            {
                transform: `translate(${x},${y})`,
                "data-node": node.first,
                click: onNode && (() => onNode(index)),
            },
            svg("title", {}, nodeName(node)),
            svg("rect", {
                x: -width / 2,
                y: -height / 2,
                width,
                height,
                rx: (node.tier ? 0.2 : 0.55) * font,
            }),
            ...(font < MIN_FONT_PIXELS ? [] : lines).map((line, i) =>
                svg(
                    "text",
                    { y: 1.15 * font * (i - (lines.length - 1) / 2), "font-size": font },
                    line,
                ),
            ),
        );
        /** @param {FabricState} state */
        const paint = ({ nodes = [], stalled = [] }) => {
            const classes = [
                node.tier ? "switch" : "gpu",
                onNode && "live",
                nodes.includes(index) && "picked",
                stalled.includes(index) && "stalled",
            ];
            element.setAttribute("class", classes.filter(Boolean).join(" "));
        };
        return { element, paint };
    }
}
