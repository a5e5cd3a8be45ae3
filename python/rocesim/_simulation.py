"""Runs, whole or in steps."""

import ctypes
import functools
import itertools
import math
import os
import warnings
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import (
    ENDED,
    WORKING,
    InputError,
    PathName,
    ScenarioWarning,
    Settings,
    Summary,
    WarningCallback,
    call,
    library,
    setting_texts,
    take_summary,
)

_FIGURES: list[bytes] = list(
    itertools.takewhile(bool, map(library.rocesim_port_figure, itertools.count()))
)


@functools.lru_cache(maxsize=64)
def _parse_time(text: str) -> float:
    seconds = ctypes.c_double()
    call(library.rocesim_parse_time, text.encode(), seconds)
    return seconds.value


def _free(handles: dict[str, int]) -> None:
    library.rocesim_free_simulation(handles.pop("simulation", None))
    library.rocesim_free_scenario(handles.pop("scenario", None))


class Simulation:
    """A run that you step. Use it from one thread at a time.

    `scenario` is a file or a bundled name. `threads` is the most to use, or 0 for every core.
    """

    def __init__(
        self,
        scenario: PathName,
        set: Settings | None = None,
        *,
        plugins: Iterable[PathName] = (),
        threads: int = 0,
    ) -> None:
        if not 0 <= threads <= 256:
            raise InputError(f"threads is {threads}; give 1 to 256, or 0 for every core")
        self._handles: dict[str, int] = {}
        self._close = weakref.finalize(self, _free, self._handles)
        self._warnings: list[bytes] = []
        self._on_warning = WarningCallback(self._warnings.insert)
        self._done = False
        loaded = self._handles["scenario"] = call(library.rocesim_load, os.fsencode(scenario))
        library.rocesim_on_warning(loaded, self._on_warning, None)
        library.rocesim_use_threads(loaded, threads)
        for plugin in plugins:
            call(library.rocesim_load_plugin, loaded, os.fsencode(plugin))
        for setting in setting_texts(set):
            call(library.rocesim_set, loaded, setting.encode())
        self._handles["simulation"] = call(library.rocesim_start, loaded)
        self._warn()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the run's memory."""
        self._close()

    @property
    def done(self) -> bool:
        """Whether the run has ended."""
        return self._done

    @property
    def time(self) -> float:
        """The simulated time, in seconds."""
        return float(library.rocesim_time(self._handle))

    def advance(self, duration: str | float) -> None:
        """Simulates for a time such as "50us", or a number of seconds, or until the run ends."""
        seconds = _parse_time(duration) if isinstance(duration, str) else duration
        if not seconds >= 1e-12:
            raise InputError(f"cannot advance by {duration}; give a time of 1 ps or more")
        handle = self._handle
        until = library.rocesim_time(handle) + seconds
        # Each call is short, so Ctrl-C is heard between them, and leaves the run whole.
        while (step := call(library.rocesim_advance, handle, until)) == WORKING:
            pass
        self._done = step == ENDED

    def ports(self) -> dict[str, NDArray[Any]]:
        """Arrays by name, with an item for each port and priority. Counters are totals so far."""
        handle = self._handle
        ports = dict(self._port_names)
        values = np.empty((len(_FIGURES), len(ports["port"])))
        address, stride = values.ctypes.data, values.strides[0]
        for row, figure in enumerate(_FIGURES):
            call(library.rocesim_read_ports, handle, figure, address + row * stride)
            ports[figure.decode()] = values[row]
        return ports

    def set(self, settings: Settings, node: str | None = None) -> None:
        """Sets keys together from now on: at one node, or everywhere."""
        texts = [text.encode() for text in setting_texts(settings)]
        array = (ctypes.c_char_p * len(texts))(*texts)
        call(
            library.rocesim_change,
            self._handle,
            array,
            len(texts),
            None if node is None else node.encode(),
        )

    def finish(self, output: PathName | None = None) -> Summary:
        """Simulates what is left, stores the run if `output` is given, and returns its summary."""
        path = None if output is None else os.fsencode(output)
        call(library.rocesim_check_output, path)
        self.advance(math.inf)
        summary = take_summary(call(library.rocesim_finish, self._handle, path))
        self._warn()
        return summary

    @property
    def _handle(self) -> int:
        if "simulation" not in self._handles:
            raise InputError("the simulation has been closed; use it inside its `with` block")
        return self._handles["simulation"]

    @functools.cached_property
    def _port_names(self) -> dict[str, NDArray[Any]]:
        rows = [
            library.rocesim_port(self._handle, row)
            for row in range(library.rocesim_port_count(self._handle))
        ]
        names = {
            "port": np.array([row.port for row in rows]),
            "priority": np.array([row.priority for row in rows]),
            "node": np.array([row.node.decode() for row in rows]),
            "peer": np.array([row.peer.decode() for row in rows]),
        }
        # Every call of ports() shares these.
        for array in names.values():
            array.flags.writeable = False
        return names

    def _warn(self) -> None:
        while self._warnings:
            warnings.warn(
                self._warnings.pop().decode(errors="replace"), ScenarioWarning, stacklevel=3
            )


def run(
    scenario: PathName,
    set: Settings | None = None,
    *,
    output: PathName | None = None,
    plugins: Iterable[PathName] = (),
    threads: int = 0,
) -> Summary:
    """Simulates a file or a bundled scenario, and returns the summary. `output` stores the run."""
    with Simulation(scenario, set, plugins=plugins, threads=threads) as simulation:
        return simulation.finish(output)
