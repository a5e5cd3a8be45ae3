"""Loads librocesim, and turns its errors into exceptions. ctypes releases the GIL in each call."""

import ctypes
import json
import os
from collections.abc import Mapping
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

PathName = str | os.PathLike[str]
Settings = Mapping[str, object]
Summary = dict[str, Any]

BAD_INPUT = 2
STEP_FAILED, WORKING, ARRIVED, ENDED = range(4)


class Error(Exception):
    """The system failed. The message is the one that the program would print."""


class InputError(Error, ValueError):
    """A scenario, a setting or a file is wrong."""


class ScenarioWarning(UserWarning):
    """Something was skipped, was cut short or looks like a mistake."""


class CError(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1024)]

    def exception(self) -> Error:
        return exception_for(self.status, self.message.decode(errors="replace"))


class CPort(ctypes.Structure):
    _fields_ = [("node", c_char_p), ("peer", c_char_p), ("port", c_uint), ("priority", c_uint)]


def exception_for(status: int, message: str) -> Error:
    return InputError(message) if status == BAD_INPUT else Error(message)


def built_file(name: str) -> Path:
    """pip puts the library and the program in the package, and make puts them in build/."""
    package = Path(__file__).resolve().parent
    for path in (package / name, package.parent.parent / "build" / name):
        if path.exists():
            return path
    raise ImportError(f"{name} has not been built; run `make`, or install the package with pip")


# The context is declared as an index, so that `list.insert` can be the callback. A Python function
# there could be interrupted by Ctrl-C, and ctypes would swallow the exception.
WarningCallback = ctypes.CFUNCTYPE(None, ctypes.c_ssize_t, c_char_p)

_ERROR = POINTER(CError)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "load": (c_void_p, c_char_p, _ERROR),
    "set": (c_bool, c_void_p, c_char_p, _ERROR),
    "load_plugin": (c_bool, c_void_p, c_char_p, _ERROR),
    "on_warning": (None, c_void_p, WarningCallback, c_void_p),
    "use_threads": (None, c_void_p, c_uint),
    "check_output": (c_bool, c_char_p, _ERROR),
    "start": (c_void_p, c_void_p, _ERROR),
    "advance": (c_int, c_void_p, c_double, _ERROR),
    "time": (c_double, c_void_p),
    "parse_time": (c_bool, c_char_p, POINTER(c_double), _ERROR),
    "port_count": (c_size_t, c_void_p),
    "port": (CPort, c_void_p, c_size_t),
    "port_figure": (c_char_p, c_size_t),
    "read_ports": (c_bool, c_void_p, c_char_p, c_void_p, _ERROR),
    "change": (c_bool, c_void_p, POINTER(c_char_p), c_size_t, c_char_p, _ERROR),
    "finish": (c_void_p, c_void_p, c_char_p, _ERROR),
    "open": (c_void_p, c_char_p, _ERROR),
    "json": (c_char_p, c_void_p),
    "free_scenario": (None, c_void_p),
    "free_simulation": (None, c_void_p),
    "free_summary": (None, c_void_p),
}

library = ctypes.CDLL(str(built_file("librocesim.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(library, f"rocesim_{_name}")
    _function.restype, _function.argtypes = _result, _arguments


def call(function: Any, *arguments: object) -> Any:
    """Calls a function whose last argument is a RocesimError."""
    error = CError()
    result = function(*arguments, error)
    if not result:
        raise error.exception()
    return result


def take_summary(handle: int) -> Summary:
    try:
        summary: Summary = json.loads(library.rocesim_json(handle))
        return summary
    finally:
        library.rocesim_free_summary(handle)


def value_text(value: object) -> str:
    """Text is read as YAML, as --set reads it. So is JSON, which serves for all other values."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(
            f"a {type(value).__name__} cannot be a setting; give text, a number, a list or a dict"
        )
    return value.tolist()


def setting_texts(settings: Settings | None) -> list[str]:
    return [f"{key}={value_text(value)}" for key, value in (settings or {}).items()]
