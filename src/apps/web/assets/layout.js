// Computes where the nodes and edges of a fabric graph are drawn: in tiers, by rail, or round a
// ring. Edge i has two directions: number 2i from a to b, and number 2i + 1 from b to a.
import { truncate } from "rocesim/format.js";

/**
 * @typedef {{first: string, last: string, count: number, tier: number, rail: number | null}} Group
 * @typedef {{a: number, b: number, links: number}} Edge
 * @typedef {{layout: "tiers" | "rails" | "ring", nodes: Group[], edges: Edge[]}} FabricGraph
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number, lines: string[], font: number}} Box
 * @typedef {{from: Point, via: Point, to: Point}} Curve
 */

const TIERS = ["GPUs", "Leaves", "Spines", "Cores"];
const CHARACTER_WIDTH = 0.62; // as a fraction of the font size

/** @param {Group} node */
export function nodeName(node) {
    if (node.count === 1) return node.first;
    return node.rail === null
        ? `${node.first}–${node.last}`
        : `${node.first}…${node.last} on rail ${node.rail}`;
}

/**
 * Returns the source and destination nodes of a direction.
 * @param {FabricGraph} graph
 * @param {number} direction
 */
export function directionEnds(graph, direction) {
    const { a, b } = graph.edges[direction >> 1];
    return direction % 2 ? [b, a] : [a, b];
}

/** @param {FabricGraph} graph @param {number} direction */
export function directionName(graph, direction, separator = "to") {
    return directionEnds(graph, direction)
        .map((end) => nodeName(graph.nodes[end]))
        .join(` ${separator} `);
}

/**
 * Returns three variants of a node's label, from the fullest to the narrowest.
 * @param {Group} node
 */
function labels(node) {
    const [first, last] = [node.first, node.last].map((name) =>
        truncate(name.replace(/^[a-z]+(?=\d+$)/i, ""), 7),
    );
    const name = truncate(node.first, 14);
    if (node.rail !== null && node.count > 1)
        return Array(3).fill([`rail ${node.rail}`, `× ${node.count}`]);
    if (node.rail !== null && node.tier)
        return [[name, `rail ${node.rail}`], [first, `rail ${node.rail}`], [first]];
    if (node.count === 1) return [[name], [first], [first]];
    return [[`${name}–${last}`], [`${first}–${last}`], [`${first}–`, last]];
}

/**
 * Sizes a row's boxes. All use the same label variant: the fullest one that fits.
 * @param {Group[]} nodes
 * @param {number} available
 * @param {number} em
 */
function sizeRow(nodes, available, em) {
    const variants = [0, 1, 2].map((variant) => {
        /** @type {string[][]} */
        const texts = nodes.map((node) => labels(node)[variant]);
        return {
            texts,
            widthInEm: Math.max(...texts.flat().map((line) => line.length)) * CHARACTER_WIDTH + 0.7,
        };
    });
    const { texts, widthInEm } =
        variants.find((variant) => variant.widthInEm * 0.85 * em <= available) ?? variants[2];
    const font = Math.min(em, available / widthInEm);
    return texts.map((lines) => ({
        lines,
        font,
        width: widthInEm * font,
        height: (1.15 * lines.length + 0.55) * font,
    }));
}

/** @param {FabricGraph} graph @param {number} tier */
const inTier = (graph, tier) => graph.nodes.flatMap((node, i) => (node.tier === tier ? [i] : []));

/** @param {FabricGraph} graph @param {number} width @param {number} height @param {number} em */
function placeTiers(graph, width, height, em) {
    const tiers = [3, 2, 1, 0].filter((tier) => inTier(graph, tier).length);
    const hasCaptions = width > 40 * em;
    const left = hasCaptions ? 4 * em : 0;
    const margin = 1.7 * em;
    /** @type {Box[]} */
    const boxes = [];
    const captions = tiers.map((tier, row) => {
        const members = inTier(graph, tier);
        const slot = (width - left) / members.length;
        const y = margin + ((height - 2 * margin) * row) / Math.max(tiers.length - 1, 1);
        sizeRow(
            members.map((i) => graph.nodes[i]),
            slot - 3,
            em,
        ).forEach((size, i) => {
            const boxWidth = tier
                ? Math.max(size.width, Math.min(0.6 * slot, 14 * em))
                : size.width;
            boxes[members[i]] = { ...size, width: boxWidth, x: left + (i + 0.5) * slot, y };
        });
        return {
            x: 0,
            y,
            text: tier === 1 && tiers.length === 2 && members.length === 1 ? "Switch" : TIERS[tier],
        };
    });
    return { boxes, captions: hasCaptions ? captions : [] };
}

/** @param {FabricGraph} graph @param {number} width @param {number} height @param {number} em */
function placeRing(graph, width, height, em) {
    const [switches, gpus] = [inTier(graph, 1), inTier(graph, 0)];
    const radiusY = height / 2 - 1.2 * em;
    const radiusX = Math.min(width / 2 - 1.8 * em, 2 * radiusY);
    /** @param {number} turn @param {number} radius */
    const at = (turn, radius) => ({
        x: width / 2 + radius * radiusX * Math.sin(2 * Math.PI * turn),
        y: height / 2 - radius * radiusY * Math.cos(2 * Math.PI * turn),
    });
    /** @type {Box[]} */
    const boxes = [];
    sizeRow(
        switches.map((i) => graph.nodes[i]),
        (3 * radiusY) / switches.length,
        em,
    ).forEach((size, i) => {
        boxes[switches[i]] = { ...size, ...at(i / switches.length, 0.6) };
    });
    const switchOf = gpus.map((gpu) =>
        Math.max(switches.indexOf(graph.edges.find((edge) => edge.b === gpu)?.a ?? -1), 0),
    );
    const maxGpusPerSwitch = Math.max(
        ...switchOf.map((owner) => switchOf.filter((other) => other === owner).length),
    );
    const step = 0.9 / switches.length / maxGpusPerSwitch;
    sizeRow(
        gpus.map((i) => graph.nodes[i]),
        2 * Math.PI * step * radiusY,
        em,
    ).forEach((size, i) => {
        const place = switchOf.slice(0, i).filter((owner) => owner === switchOf[i]).length;
        const middle = (switchOf.filter((owner) => owner === switchOf[i]).length - 1) / 2;
        boxes[gpus[i]] = {
            ...size,
            ...at(switchOf[i] / switches.length + (place - middle) * step, 1),
        };
    });
    return { boxes, captions: [] };
}

/**
 * Returns the point at which the line towards `other` leaves a box.
 * @param {Box} box
 * @param {Point} other
 */
function onBorder(box, other) {
    const [dx, dy] = [other.x - box.x, other.y - box.y];
    const fraction = Math.min(box.width / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy));
    return { x: box.x + fraction * dx, y: box.y + fraction * dy };
}

/**
 * Returns where a link meets the top or bottom of a box. Links are spread along that side.
 * @param {Box} box
 * @param {Point} other
 * @param {number} width
 */
function onFace(box, other, width) {
    return {
        x: box.x + Math.tanh((3 * (other.x - box.x)) / width) * box.width * 0.48,
        y:
            box.y +
            ((other.y > box.y ? 1 : other.y < box.y || box.y > 3 * box.height ? -1 : 1) *
                box.height) /
                2,
    };
}

/** @param {Curve} curve @param {number} fraction @returns {Point & {angle: number}} */
export function pointOnCurve({ from, via, to }, fraction) {
    /** @param {Point} a @param {Point} b */
    const interpolate = (a, b) => ({
        x: a.x + fraction * (b.x - a.x),
        y: a.y + fraction * (b.y - a.y),
    });
    const [early, late] = [interpolate(from, via), interpolate(via, to)];
    return {
        ...interpolate(early, late),
        angle: (180 / Math.PI) * Math.atan2(late.y - early.y, late.x - early.x),
    };
}

/**
 * Returns the nodes' boxes, the tiers' captions and a curve for each direction. Each curve is
 * offset by `gap` to the right of its edge, as seen in the direction of travel.
 * @param {FabricGraph} graph
 * @param {number} width
 * @param {number} height
 * @param {number} em
 * @param {number} gap
 */
export function layOut(graph, width, height, em, gap) {
    const isRing = graph.layout === "ring";
    const { boxes, captions } = (isRing ? placeRing : placeTiers)(graph, width, height, em);
    const curves = Array.from({ length: 2 * graph.edges.length }, (_, direction) => {
        const [a, b] = directionEnds(graph, direction).map((end) => boxes[end]);
        const [from, to] = isRing
            ? [onBorder(a, b), onBorder(b, a)]
            : [onFace(a, b, width), onFace(b, a, width)];
        const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
        const bend =
            !isRing && a.y === b.y ? Math.sign(from.y - a.y) * Math.min(length / 3, 2.5 * em) : 0;
        /** @param {number} x @param {number} y */
        const shiftRight = (x, y) => ({
            x: x - (gap * (to.y - from.y)) / length,
            y: y + (gap * (to.x - from.x)) / length,
        });
        return {
            from: shiftRight(from.x, from.y),
            via: shiftRight((from.x + to.x) / 2, (from.y + to.y) / 2 + bend),
            to: shiftRight(to.x, to.y),
        };
    });
    return { boxes, captions, curves };
}
