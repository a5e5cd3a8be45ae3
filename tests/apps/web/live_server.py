"""Drives the live view's server over HTTP, as its page does."""

import json

from program import ProgramTest, send, until


def log_text(state):
    return "\n".join(line["text"] for line in state["commentary"])


class LiveServerTest(ProgramTest):
    def serve(self, *args):
        self.url = super().serve(*args)

    def status(self, path, *args, **options):
        return send(self.url.port, path, *args, **options)[0]

    def text(self, path, body=None):
        status, text = send(self.url.port, path, body)
        self.assertEqual(status, 200, text)
        return text

    def get(self, path):
        return json.loads(self.text(path))

    def state_when(self, predicate):
        return until(lambda: predicate(state := self.get("/state")) and state)

    def control(self, action, **fields):
        return json.loads(self.text("/control", {"action": action, **fields}))

    def set(self, settings):
        self.control("set", settings=settings)

    def step(self, seconds):
        """Advances the run by this much simulated time. A step is a quarter of a second's pace."""
        end = self.control("pace", pace=4 * seconds)["reading"]["time"] + 0.999 * seconds
        self.control("step")
        return self.state_when(lambda state: state["ended"] or state["reading"]["time"] > end)

    def steady_goodput(self, seconds):
        self.step(seconds)
        return [entry["Gbps"] for entry in self.step(seconds)["reading"]["goodput"]]

    def node_index(self, name):
        return [node["first"] for node in self.get("/setting")["scene"]["nodes"]].index(name)
