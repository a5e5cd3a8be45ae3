"""Stored runs and studies, as NumPy arrays and pandas frames."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._library import InputError, PathName, ScenarioWarning, Summary, call, library, take_summary

if TYPE_CHECKING:
    import pandas


def _decoded(table: NDArray[Any]) -> NDArray[Any]:
    """HDF5 gives a table's text as bytes."""
    names = table.dtype.names
    if not names:
        return table
    kinds = [
        f"U{table[name].itemsize}" if table[name].dtype.kind == "S" else table[name].dtype
        for name in names
    ]
    decoded = np.empty(len(table), dtype=list(zip(names, kinds, strict=True)))
    for name in names:
        column = table[name]
        decoded[name] = (
            np.char.decode(column, "utf-8") if column.dtype.kind == "S" and len(column) else column
        )
    return decoded


class StoredRun:
    """A run's or a study's file. Tables and series are named by their paths in it."""

    def __init__(self, path: PathName) -> None:
        # The library checks that the file is whole, is rocesim's, and is in a format that it knows.
        self.summary: Summary = take_summary(call(library.rocesim_open, os.fsencode(path)))
        self.path = Path(path, "study.h5") if os.path.isdir(path) else Path(path)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A table such as "flows", or a series such as "queues/depth_max"."""
        import h5py

        with h5py.File(self.path, "r") as file:
            paths: list[str] = []
            file.visit(paths.append)
            names = [path for path in paths if getattr(file[path], "ndim", 0)]
            if name not in names:
                raise InputError(f"{self.path} has no '{name}'; choose from {', '.join(names)}")
            if file[name].attrs.get("truncated"):
                warnings.warn(f"/{name} has only its earliest rows", ScenarioWarning, stacklevel=2)
            return _decoded(file[name][:])

    def frame(self, name: str) -> "pandas.DataFrame":
        """The same for pandas. A series has times as its index, and names for its columns."""
        import pandas

        values = self[name]
        if values.ndim == 1:
            return pandas.DataFrame(values)
        group = name.split("/")[0]
        columns = pandas.MultiIndex.from_frame(pandas.DataFrame(self[f"{group}/index"]))
        return pandas.DataFrame(
            values, index=pandas.Index(self[f"{group}/time"], name="time_s"), columns=columns
        )


def open(path: PathName) -> StoredRun:
    """Opens a run's file, or a study's folder."""
    return StoredRun(path)
