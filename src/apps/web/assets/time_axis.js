// The time axis that all of a report's charts share: the visible range, and a cursor within it.
import { TEXT_COLOUR } from "rocesim/charts.js";
import { button, em, html, isNarrow } from "rocesim/dom.js";
import { seconds } from "rocesim/format.js";

const STEPS = 500;
const MIN_ZOOM_FRACTION = 1e-4;

/**
 * Returns the samples from `from` to `to`, with one added at each end. Without those, a view that
 * lies between two samples would have nothing to draw or to scale its axis by.
 * @param {import("rocesim/charts.js").Sample[]} samples
 * @param {number} from
 * @param {number} to
 * @param {boolean} isStepped
 */
function clipSamples(samples, from, to, isStepped) {
    /** @param {number} x */
    const edge = (x) => {
        const next = samples.findIndex((sample) => sample.x > x);
        const [a, b] =
            next < 0
                ? [samples.at(-1), samples.at(-1)]
                : [samples[Math.max(next - 1, 0)], samples[next]];
        if (!a || !b || a.y === null) return [];
        return [
            {
                x,
                y:
                    isStepped || a === b || b.y === null
                        ? a.y
                        : a.y + ((b.y - a.y) * (x - a.x)) / (b.x - a.x),
            },
        ];
    };
    return [...edge(from), ...samples.filter(({ x }) => x > from && x < to), ...edge(to)];
}

export class TimeAxis {
    /** @param {number} start @param {number} end @param {(time: number) => void} onMove */
    constructor(start, end, onMove) {
        this.fullRange = [start, Math.max(end, start + 1e-9)];
        this.from = this.fullRange[0];
        this.to = this.fullRange[1];
        this.cursorTime = start;
        this.onMove = onMove;
        /** @type {import("rocesim/charts.js").LineChart[]} */
        this.charts = [];
        /** @type {number | null} The time at which a drag began */
        this.dragStart = null;
        /** @type {{from: number, to: number} | null} The period of the finding that is shown */
        this.mark = null;
        this.label = html("output");
        this.slider = html("input", {
            type: "range",
            max: STEPS,
            "aria-label": "Time",
            input: () =>
                this.move(this.from + ((this.to - this.from) * this.slider.valueAsNumber) / STEPS),
        });
        this.element = html(
            "div",
            { class: "timebar" },
            this.label,
            this.slider,
            button("Zoom in", () => this.zoom(this.cursorTime, (this.to - this.from) / 2)),
            button("Zoom out", () => this.zoom(this.cursorTime, (this.to - this.from) * 2)),
            button("Whole run", () => this.zoom(this.cursorTime, Infinity)),
        );
    }

    /** @param {number} time */
    move(time) {
        this.cursorTime = Math.min(Math.max(time, this.from), this.to);
        this.slider.valueAsNumber = (STEPS * (this.cursorTime - this.from)) / (this.to - this.from);
        this.label.textContent = seconds(
            this.cursorTime,
            this.from > 10 * (this.to - this.from) ? 7 : 4,
        );
        this.slider.setAttribute("aria-valuetext", this.label.textContent);
        this.charts.forEach((chart) => chart.draw());
        this.onMove(this.cursorTime);
    }

    /** @param {number} centre @param {number} length */
    zoom(centre, length) {
        const [start, end] = this.fullRange;
        length = Math.min(Math.max(length, MIN_ZOOM_FRACTION * (end - start)), end - start);
        this.from = Math.min(Math.max(centre - length / 2, start), end - length);
        this.to = this.from + length;
        for (const chart of this.charts) {
            Object.assign(chart.options.scales?.x ?? {}, { min: this.from, max: this.to });
            chart.update();
        }
        this.move(centre);
    }

    /**
     * Returns a plugin that fits the lines to the view, and draws the mark, the cursor and the range
     * being selected during a drag.
     * @returns {import("chart.js").Plugin<"line">}
     */
    cursor() {
        /** @type {WeakMap<object, import("rocesim/charts.js").Sample[]>} */
        const whole = new WeakMap();
        return {
            id: "cursor",
            beforeUpdate: (chart) => {
                for (const each of /** @type {import("rocesim/charts.js").Line[]} */ (
                    chart.data.datasets
                )) {
                    const samples = whole.get(each) ?? each.data;
                    whole.set(each, samples);
                    each.data = clipSamples(samples, this.from, this.to, Boolean(each.stepped));
                }
            },
            beforeDraw: ({ ctx, chartArea, scales }) => {
                if (!this.mark) return;
                const [left, right] = [this.mark.from, this.mark.to].map((time) =>
                    scales.x.getPixelForValue(Math.min(Math.max(time, this.from), this.to)),
                );
                ctx.fillStyle = "#fbe98c88";
                ctx.fillRect(left, chartArea.top, right - left, chartArea.height);
            },
            afterDatasetsDraw: ({ ctx, chartArea, scales }) => {
                const [x, from] = [this.cursorTime, this.dragStart ?? this.cursorTime].map((time) =>
                    scales.x.getPixelForValue(time),
                );
                ctx.fillStyle = "#16202c22";
                ctx.fillRect(from, chartArea.top, x - from, chartArea.height);
                ctx.fillStyle = TEXT_COLOUR;
                ctx.fillRect(x - 1, chartArea.top, 2, chartArea.height);
            },
        };
    }

    /**
     * Aligns a chart with the others on this axis. A click on the chart moves the cursor, and a
     * drag zooms.
     * @param {import("rocesim/charts.js").LineChart} chart
     */
    attach(chart) {
        this.charts.push(chart);
        Object.assign(chart.options.scales?.y ?? {}, {
            afterFit: (/** @type {{width: number}} */ scale) =>
                (scale.width = (isNarrow() ? 6.7 : 11) * em()),
        });
        Object.assign(chart.options.scales?.x ?? {}, {
            afterFit: (/** @type {{paddingRight: number}} */ scale) =>
                (scale.paddingRight = (isNarrow() ? 2 : 6) * em()),
        });
        /** @param {PointerEvent} event */
        const moveToPointer = (event) =>
            this.move(chart.scales.x.getValueForPixel(event.offsetX) ?? this.cursorTime);
        chart.canvas.addEventListener("pointerdown", (event) => {
            if (event.offsetY < chart.chartArea.top) return;
            chart.canvas.setPointerCapture(event.pointerId);
            moveToPointer(event);
            this.dragStart = this.cursorTime;
        });
        chart.canvas.addEventListener(
            "pointermove",
            (event) => this.dragStart !== null && moveToPointer(event),
        );
        chart.canvas.addEventListener("pointercancel", () => (this.dragStart = null));
        chart.canvas.addEventListener("pointerup", () => {
            const dragStart = this.dragStart ?? this.cursorTime;
            const length = Math.abs(dragStart - this.cursorTime);
            this.dragStart = null;
            if (length > (this.to - this.from) / 100)
                this.zoom((dragStart + this.cursorTime) / 2, length);
        });
    }
}
