"""A packet-level simulator of RoCEv2 AI fabrics. docs/python.md is the manual."""

from ._library import Error, InputError, ScenarioWarning
from ._program import compare, explain, tune
from ._simulation import Simulation, run
from ._stored import StoredRun, open

__all__ = [
    "Error",
    "InputError",
    "ScenarioWarning",
    "Simulation",
    "StoredRun",
    "compare",
    "explain",
    "open",
    "run",
    "tune",
]
