"""Tunes ECN thresholds while a run goes on, and plots the result against fixed thresholds.

usage: python3 closed_loop.py [PLOT.png]

Three senders share a link, and three more join halfway. The controller moves kmin to hold the queue
near a target.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import rocesim

SETTINGS = {
    "topology": {"kind": "star", "servers": 7, "link_rate": "100G"},
    "flows": [
        {"from": "1-3", "to": 0, "duration": "200ms"},
        {"from": "4-6", "to": 0, "start": "100ms", "duration": "100ms"},
    ],
}
STEP_S, END_S = 200e-6, 0.2
TARGET_BYTES = 200e3
FIRST_KMIN, LOWEST_KMIN, HIGHEST_KMIN = 400e3, 10e3, 2e6


def thresholds(kmin: float) -> dict[str, str]:
    return {"ecn.kmin": f"{kmin:.0f}B", "ecn.kmax": f"{4 * kmin:.0f}B"}


def next_kmin(kmin: float, queue_bytes: float) -> float:
    """Marks earlier while the queue is above the target, and later while it is below."""
    factor = 0.99 if queue_bytes > TARGET_BYTES else 1.01
    return min(max(kmin * factor, LOWEST_KMIN), HIGHEST_KMIN)


def simulate(is_controlled: bool) -> NDArray[np.float64]:
    """Returns a row for each step: time, queue, kmin and the rate of the receiver's link."""
    rows = []
    kmin, sent = FIRST_KMIN, 0.0
    with rocesim.Simulation("ecn-tuning", set={**SETTINGS, **thresholds(kmin)}) as sim:
        ports = sim.ports()
        row = np.flatnonzero((ports["peer"] == "gpu0") & (ports["kmin_bytes"] > 0))[0]
        while sim.time < END_S - STEP_S:
            sim.advance(STEP_S)
            ports = sim.ports()
            queue, total = ports["queue_bytes"][row], ports["tx_bytes"][row]
            rows.append(
                (sim.time * 1e3, queue / 1e3, kmin / 1e3, (total - sent) * 8 / STEP_S / 1e9)
            )
            sent = total
            if is_controlled:
                kmin = next_kmin(kmin, queue)
                sim.set(thresholds(kmin), node=ports["node"][row])
    return np.array(rows)


def main() -> None:
    figure, charts = plt.subplots(3, sharex=True, figsize=(7, 6), layout="constrained")
    for name, is_controlled in (("fixed", False), ("closed loop", True)):
        time, *series = simulate(is_controlled).T
        queue, rate = np.median(series[0]), series[2].mean()
        print(f"{name}: median queue {queue:.0f} KB, mean rate {rate:.1f} Gb/s")
        for chart, values, label in zip(
            charts, series, ("Queue (KB)", "kmin (KB)", "Link (Gb/s)"), strict=True
        ):
            chart.plot(time, values, label=name, linewidth=1)
            chart.set_ylabel(label)
    charts[0].set_ylim(0, 1500)
    charts[0].legend()
    charts[2].set_xlabel("Time (ms)")
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "closed-loop.png", dpi=120)


if __name__ == "__main__":
    main()
