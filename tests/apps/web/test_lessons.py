"""Tests that each lesson turns out as its text says, with each action taken early, late and out of
order. The waits are in seconds of watching, at the lesson's own pace."""

import itertools
import unittest

from live_server import LiveServerTest, log_text

WAITS = 0, 2, 20, 120
ECN = {"ecn.enabled": "true"}
WATCHDOG = {"pfc.watchdog.detect": "100us"}
LATE_MARKS = {"ecn.kmin": "5MB", "ecn.kmax": "5MB"}


class Lessons(LiveServerTest):
    def lesson(self, number, setup=0):
        self.serve()
        self.number = number
        self.pace = self.restart(setup)["pace"]

    def restart(self, setup=0):
        return self.control("open", entry=self.number - 1, setup=setup)

    def watch(self, seconds):
        return self.step(seconds * self.pace) if seconds else self.get("/state")

    def goodput(self, after, over=3):
        self.watch(after)
        return [entry["Gbps"] for entry in self.watch(over)["reading"]["goodput"]]

    def test_pfc_ends_the_collapse_of_an_incast_but_not_its_queue(self):
        self.lesson(1)
        self.assertLess(self.goodput(after=5, over=10)[0], 50, "go-back-N wastes the link")
        for wait in WAITS:
            self.restart()
            self.watch(wait)
            self.set({"pfc.enabled": "true"})
            drops = self.watch(12)["reading"]["drops"]
            reading = self.watch(5)["reading"]
            self.assertGreater(reading["goodput"][0]["Gbps"], 90, wait)
            self.assertEqual(reading["drops"], drops)
            self.assertGreater(reading["egress"]["bytes"], 1e6)

    def test_the_victim_recovers_under_ecn_unless_pfc_acts_first(self):
        self.lesson(2)
        self.assertLess(self.goodput(after=3)[1], 30)
        for wait in WAITS:
            self.restart()
            self.watch(wait)
            self.set(ECN)
            self.assertGreater(self.goodput(after=12)[1], 90, wait)
            self.assertEqual(log_text(self.watch(10)).count("CNPs"), 1)
            self.set(LATE_MARKS)
            self.assertLess(self.goodput(after=10)[1], 30, wait)
        self.restart()
        self.set(LATE_MARKS)
        self.watch(5)
        self.set(ECN)
        self.assertLess(self.goodput(after=10)[1], 30)

    def test_the_storm_takes_a_second_or_more_for_each_hop(self):
        self.lesson(3)
        self.control("stall", index=self.node_index("gpu8"))
        first = {}
        for second in range(1, 13):
            for tier in (
                "gpu8 pauses leaf",
                "leaf2 pauses spine",
                "pauses leaf0",
                "leaf0 pauses gpu",
            ):
                if tier in log_text(self.get("/state")):
                    first.setdefault(tier, second)
            self.watch(1)
        self.assertEqual(len(set(first.values())), 4, first)

    def test_the_watchdog_frees_the_bystanders_and_mending_frees_the_rest(self):
        self.lesson(3)
        healthy = self.goodput(after=3)
        stall = {"index": self.node_index("gpu8")}
        for wait, is_watchdog_first in itertools.product(WAITS, (False, True)):
            case = wait, is_watchdog_first
            self.restart()
            if is_watchdog_first:
                self.set(WATCHDOG)
            self.watch(wait)
            self.control("stall", **stall)
            if not is_watchdog_first:
                if wait >= 20:
                    self.assertLess(self.goodput(after=wait)[1], healthy[1] / 3, case)
                self.set(WATCHDOG)
            to_gpu8, bystanders = self.goodput(after=25, over=10)
            self.assertEqual(to_gpu8, 0)
            self.assertGreater(bystanders, 0.9 * healthy[1], case)
            self.control("stall", **stall)
            for now, before in zip(self.goodput(after=25, over=10), healthy, strict=True):
                self.assertGreater(now, 0.9 * before, case)

    def test_only_the_watchdog_and_ecn_together_end_a_deadlock(self):
        self.lesson(4)
        for wait, order in itertools.product(WAITS[1:], ((WATCHDOG, ECN), (ECN, WATCHDOG))):
            self.restart()
            self.assertEqual(len(self.watch(wait)["conditions"]["cycle"]), 5)
            self.set(order[0])
            self.assertLess(self.goodput(after=1, over=wait + 10)[0], 5, (wait, order))
            self.assertEqual(self.get("/state")["reading"]["drops"] > 0, order[0] == WATCHDOG)
            self.set(order[1])
            self.assertGreater(self.goodput(after=25, over=10)[0], 150, (wait, order))

    def test_ecn_from_the_start_keeps_the_ring_moving(self):
        self.lesson(4)
        self.set(ECN)
        for _ in range(12):
            self.assertGreater(self.goodput(after=0, over=1)[0], 30)
        self.assertNotIn("Deadlock", log_text(self.watch(120)))

    def test_only_a_striped_ring_at_4_to_1_takes_four_times_as_long(self):
        self.lesson(5)
        for setup, wait in (2, 3), (0, 60), (1, 8), (2, 0.5):
            self.restart(setup)
            results = self.watch(wait)["results"]
        packed, striped, full = (result["goodput"][0]["iteration_s"] for result in results)
        self.assertAlmostEqual(striped / full, 4, delta=0.3)
        self.assertLess(packed, 1.1 * full)

    def test_trimming_spares_both_the_incast_and_the_victim(self):
        self.lesson(6)
        for setup in 2, 0, 1:
            self.restart(setup)
            results = self.watch(30)["results"]
        pfc, drop, trim = (
            [entry["completion_s"] for entry in result["goodput"]] for result in results
        )
        self.assertGreater(drop[0], 1.5 * pfc[0])
        self.assertLess(trim[0], 1.1 * pfc[0])
        # Alone, the victim's 6 MB take 0.49 ms at 100 Gb/s, with their headers.
        self.assertGreater(pfc[1], 2 * 0.49e-3)
        self.assertLess(max(drop[1], trim[1]), 1.05 * 0.49e-3)


if __name__ == "__main__":
    unittest.main(verbosity=2)
