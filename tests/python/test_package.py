"""Tests of the Python package. They need Debian's Python, with PYTHONPATH=python."""

import os
import signal
import tempfile
import threading
import unittest

import numpy as np

import rocesim

ENDLESS = {"flows.in.size": "1000GB"}


class PackageTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        with open("a.yaml", "w") as file:
            file.write(
                "topology: {kind: star, servers: 5, link_rate: 100G}\n"
                "flows: [{name: in, from: 1-4, to: 0, size: 1MB}]\n"
            )

    def test_settings_may_be_python_values(self):
        flows = [{"name": "a: b", "from": np.arange(1, 3), "to": np.int64(0), "size": "1KB"}]
        summary = rocesim.run("a.yaml", set={"flows": flows, "ecn.pmax": 0.5, "pfc.enabled": True})
        self.assertEqual((summary["flows"][0]["name"], summary["flows"][0]["count"]), ("a: b", 2))

    def test_errors_and_warnings_have_the_programs_words(self):
        with self.assertRaisesRegex(rocesim.InputError, "did you mean 'kmin'"):
            rocesim.run("a.yaml", set={"ecn.kmn": "1KB"})
        with self.assertRaisesRegex(rocesim.InputError, "did you mean 'kmin'"):
            rocesim.compare("a.yaml", vary={"ecn.kmn": ["1KB", "2KB"]})
        with self.assertWarnsRegex(rocesim.ScenarioWarning, "pfc-without-ecn"):
            rocesim.run("a.yaml", set={"ecn.enabled": False})
        with rocesim.Simulation("a.yaml") as sim:
            for duration in ("10", "soon", 0, -1):
                self.assertRaises(rocesim.InputError, sim.advance, duration)
        self.assertRaisesRegex(rocesim.InputError, "closed", sim.ports)

    def test_stepping_reads_and_sets(self):
        with rocesim.Simulation("a.yaml") as sim:
            sim.advance("50us")
            before = sim.ports()
            sim.set({"ecn.kmin": "7KB"}, node="sw0")
            sim.advance(50e-6)
            after = sim.ports()
            self.assertAlmostEqual(sim.time, 100e-6, places=12)
            row = after["queue_bytes"].argmax()
            self.assertEqual((after["peer"][row], after["kmin_bytes"][row]), ("gpu0", 7000))
            # 50 us at 100G, less the gaps between frames.
            self.assertAlmostEqual(
                after["tx_bytes"][row] - before["tx_bytes"][row], 625e3, delta=8e3
            )
            self.assertFalse(sim.done)
            self.assertEqual(sim.finish()["outcome"], "completed")
            self.assertTrue(sim.done)

    def test_a_stored_run_opens_as_arrays_and_frames(self):
        summary = rocesim.run("a.yaml", set={"trace.flows": [0]}, output="a.h5")
        stored = rocesim.open("a.h5")
        self.assertEqual(stored.summary, summary)
        self.assertEqual(list(stored["flows"]["from_node"]), ["gpu1", "gpu2", "gpu3", "gpu4"])
        self.assertEqual(stored.frame("flow_trace")["acked_bytes"].max(), 1e6)
        self.assertEqual(len(stored.frame("jobs")), 0)
        depths = stored.frame("queues/depth_max").xs("gpu0", level="peer", axis=1)
        self.assertEqual(depths.max().max(), summary["totals"]["peak_queue_bytes"])
        self.assertRaisesRegex(rocesim.InputError, "choose from", stored.frame, "queue")
        self.assertRaises(rocesim.InputError, rocesim.open, "a.yaml")
        self.assertEqual(rocesim.explain("a.h5", 2)["from"], "gpu3")

    def test_a_set_at_the_only_switch_hides_a_general_one(self):
        with rocesim.Simulation("a.yaml", {"ecn.kmin": "20KB"}) as sim:
            sim.set({"ecn.kmin": "10KB"}, node="sw0")
            sim.advance("1us")
            self.assertEqual(np.nanmax(sim.ports()["kmin_bytes"]), 10e3)

    def test_studies(self):
        study = rocesim.compare("a.yaml", vary={"ecn.kmin": ["5KB", "50KB"]}, seeds=2, output="c")
        self.assertEqual((study["runs"], len(rocesim.open("c").frame("runs"))), (4, 4))
        study = rocesim.tune(
            "a.yaml", runs=8, ranges={"ecn.kmin": ("1KB", "2KB")}, minimize="flows.in.fct_mean_s"
        )
        self.assertEqual(study["ranges"]["ecn.kmin"], "1KB..2KB")
        self.assertEqual(study["goal"]["metric"], "flows.in.fct_mean_s")

    def test_ctrl_c_stops_a_run_and_a_study(self):
        # A shell starts its background jobs with SIGINT ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # The timer's thread gets its turn only if the GIL is free.
        for start in (rocesim.run, rocesim.compare):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            with self.assertRaises(KeyboardInterrupt):
                start("a.yaml", set=ENDLESS)
        self.assertRaises(ChildProcessError, os.wait)


if __name__ == "__main__":
    unittest.main(verbosity=2)
