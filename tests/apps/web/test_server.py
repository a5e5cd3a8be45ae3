"""Tests the live view's HTTP server without a browser."""

import socket
import unittest
from concurrent.futures import ThreadPoolExecutor

from live_server import LiveServerTest, log_text

PLAY = {"action": "play"}


class Server(LiveServerTest):
    def test_what_was_done_replays_to_the_same_digest(self):
        (self.scratch / "f.csv").write_text(
            "from,to,size_bytes\n0,4,6000000\n1,4,6000000\n2,5,6000000\n"
        )
        (self.scratch / "a.yaml").write_text(
            "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4, leaf_uplinks: 2, "
            "link_rate: 100G}\nswitch: {buffer: 3MB}\npfc: {enabled: false}\n"
            "nic: {ack_timeout: 5ms}\nflows: [{file: f.csv}]\n"
        )
        self.serve("a.yaml")
        gpu4 = self.node_index("gpu4")
        self.step(30e-6)
        self.set({"pfc.enabled": "true", "ecn.kmin": "50KB"})
        self.control("stall", index=gpu4 + 1)
        self.control("stall", index=gpu4 + 1)
        faults = self.control("stall", index=gpu4)["conditions"]["faults"]
        self.assertEqual([fault["index"] for fault in faults], [gpu4])
        self.assertIn("gpu4 pauses leaf1: its NIC", log_text(self.step(200e-6)))
        self.set({"pfc.watchdog.detect": "50us"})
        self.assertIn("watchdog on leaf1 trips", log_text(self.step(100e-6)))
        self.control("stall", index=gpu4)
        self.control("cut", index=0)
        self.step(400e-6)
        self.control("cut", index=0)
        ended = self.step(0.25)["ended"] or self.step(0.25)["ended"]
        self.assertEqual(ended["outcome"], "completed")
        (self.scratch / "replay.yaml").write_text(self.text("/replay.yaml"), "utf-8")
        self.assertEqual(self.summary("run", "replay.yaml")["digest"], ended["digest"])
        self.assertNotEqual(self.summary("run", "a.yaml")["digest"], ended["digest"])

    def test_a_frozen_ring_replays_to_the_same_deadlock_at_the_same_time(self):
        self.serve()
        for wait, later in (70e-6, 1e-6), (400e-6, 300e-6):
            self.control("open", entry=3, setup=0)
            self.step(wait)
            self.set({"ecn.enabled": "true"})
            state = self.step(later)
            (self.scratch / "replay.yaml").write_text(self.text("/replay.yaml"), "utf-8")
            replay = self.summary("run", "replay.yaml")
            self.assertEqual(replay["outcome"], "deadlock")
            self.assertAlmostEqual(replay["simulated_s"], state["reading"]["time"], delta=3e-6)
            self.assertEqual(
                replay["findings"][0]["where"],
                [hop["node"] for hop in state["conditions"]["cycle"]],
            )

    def test_on_loopback_it_says_who_can_control(self):
        server = self.start("serve", "--port", "0", "--host", "127.0.0.1")
        self.assertIn("Anyone who can open it can control", server.stderr.readline())
        server.terminate()
        server.communicate()

    def test_foreign_large_and_malformed_requests_are_refused(self):
        (self.scratch / "deadlock").write_text("name: a file\n")
        self.serve()
        self.assertEqual(self.url.hostname, "127.0.0.1")
        self.assertEqual(self.status("/", headers={"Host": f"localhost:{self.url.port}"}), 200)
        for host in "example.com", "localhost.example.com", "127.0.0.1.example.com", "10.0.0.1":
            self.assertEqual(self.status("/state", headers={"Host": host}), 403, host)
        for origin in "http://example.com", "null", "http://127.0.0.1:1":
            self.assertEqual(self.status("/control", PLAY, {"Origin": origin}), 403, origin)
        for path in "/../a.yaml", "/a.yaml", "/%2e%2e/Makefile":
            self.assertEqual(self.status(path), 404, path)
        self.assertEqual(self.status("/", method="PUT"), 405)
        self.assertEqual(self.status("/control", " " * 3000), 413)
        for body in (
            "[",
            "[]",
            {"action": "fly"},
            {"action": "skip"},
            {"action": "open", "entry": "a.yaml"},
            {"action": "open", "entry": -1},
            {"action": "open", "setup": 9},
            {"action": "stall", "index": 0},
            {"action": "cut", "index": 10**9},
            {"action": "pace", "pace": -1},
            {"action": "set", "settings": {"switch.model": "a.yaml"}},
            {"action": "set", "settings": {"ecn.kmin": "1GB"}},
        ):
            self.assertEqual(self.status("/control", body), 400, body)
        self.assertIs(self.get("/state")["playing"], False)
        self.assertNotIn("1GB", self.text("/replay.yaml"))
        names = [entry["name"] for entry in self.get("/setting")["catalog"]]
        self.control("open", entry=names.index("deadlock"))
        self.assertIn("Deadlock in a ring", self.text("/replay.yaml"))

    def test_a_class_can_watch_and_only_the_token_controls(self):
        self.serve("--host", "0.0.0.0")
        token = self.url.fragment.split("=")[1]
        self.assertIs(self.get("/setting")["controls"], False)
        for headers in {}, {"X-Token": "0" * len(token)}:
            self.assertEqual(self.status("/control", PLAY, headers), 403)
        self.assertEqual(self.status("/replay.yaml"), 403)
        self.assertNotIn(token, self.text("/"))
        self.assertEqual(self.status("/control", PLAY, {"X-Token": token}), 200)

    def test_fifty_viewers_are_served_beside_some_that_never_read(self):
        self.serve()
        for request in [b"GET /sta", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100] * 5:
            stuck = socket.create_connection(("127.0.0.1", self.url.port))
            self.addCleanup(stuck.close)
            stuck.sendall(request)
        self.control("play")
        with ThreadPoolExecutor(50) as viewers:
            waits = [lambda state: state["reading"]["time"] > 60e-6] * 50
            for state in viewers.map(self.state_when, waits):
                self.assertTrue(state["playing"])
                self.assertEqual(len(state["reading"]["frame"]), 6 * 9)


if __name__ == "__main__":
    unittest.main(verbosity=2)
