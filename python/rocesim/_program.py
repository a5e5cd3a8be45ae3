"""Studies and explanations. A study has worker processes, so these run the program."""

import json
import os
import signal
import subprocess
import warnings
from collections.abc import Iterable, Mapping, Sequence

from ._library import (
    BAD_INPUT,
    PathName,
    ScenarioWarning,
    Settings,
    Summary,
    built_file,
    exception_for,
    setting_texts,
    value_text,
)

_WARNING = "rocesim: warning: "


def _run_program(
    command: str, operands: PathName | Iterable[PathName], options: Mapping[str, object]
) -> Summary:
    """An option's value may be None for its default, True for a flag, or a list to repeat it."""
    words = [os.fspath(built_file("rocesim")), command, "--json"]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(f"--{name}" if value is True else f"--{name}={value_text(value)}")
    paths = [operands] if isinstance(operands, str | os.PathLike) else operands
    words += ["--", *(os.fsdecode(path) for path in paths)]
    # In a session of its own it hears Ctrl-C only once, from here, and so saves what it has done.
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as program:
        try:
            output, errors = program.communicate()
        except KeyboardInterrupt:
            program.send_signal(signal.SIGINT)
            program.communicate()
            raise
    failure = []
    for line in errors.splitlines():
        if line.startswith(_WARNING):
            warnings.warn(line.removeprefix(_WARNING), ScenarioWarning, stacklevel=3)
        else:
            failure.append(line.removeprefix("rocesim: "))
    if not output or program.returncode == BAD_INPUT:
        raise exception_for(
            program.returncode,
            "\n".join(failure) or f"rocesim {command} ended with status {program.returncode}",
        )
    summary: Summary = json.loads(output)
    return summary


def _listed(values: str | Iterable[object]) -> str:
    return values if isinstance(values, str) else ",".join(map(value_text, values))


def compare(
    scenarios: PathName | Iterable[PathName],
    set: Settings | None = None,
    *,
    vary: Mapping[str, str | Iterable[object]] | None = None,
    metrics: Iterable[str] = (),
    seeds: int | None = None,
    alone: bool = False,
    workers: int | None = None,
    plugins: Iterable[PathName] = (),
    output: PathName | None = None,
) -> Summary:
    """As `rocesim compare`. `vary` has the values to try for each key."""
    return _run_program(
        "compare",
        scenarios,
        {
            "set": setting_texts(set),
            "vary": [f"{key}={_listed(values)}" for key, values in (vary or {}).items()],
            "metric": list(metrics),
            "seeds": seeds,
            "alone": alone,
            "workers": workers,
            "plugin": list(plugins),
            "output": output,
        },
    )


def tune(
    scenarios: PathName | Iterable[PathName],
    set: Settings | None = None,
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    limits: Settings | None = None,
    at_least: Settings | None = None,
    ranges: Mapping[str, Sequence[object]] | None = None,
    metric: str | None = None,
    tolerance: str | float | None = None,
    runs: int | None = None,
    seeds: int | None = None,
    workers: int | None = None,
    plugins: Iterable[PathName] = (),
    output: PathName | None = None,
) -> Summary:
    """As `rocesim tune`. `ranges` has the lowest and the highest value for each key."""
    return _run_program(
        "tune",
        scenarios,
        {
            "set": setting_texts(set),
            "minimize": minimize,
            "maximize": maximize,
            "limit": setting_texts(limits),
            "at-least": setting_texts(at_least),
            "range": [
                f"{key}={value_text(low)}..{value_text(high)}"
                for key, (low, high) in (ranges or {}).items()
            ],
            "metric": metric,
            "tolerance": tolerance,
            "runs": runs,
            "seeds": seeds,
            "workers": workers,
            "plugin": list(plugins),
            "output": output,
        },
    )


def explain(
    run: PathName, flow: int | str = "worst", *, plugins: Iterable[PathName] = ()
) -> Summary:
    """As `rocesim explain`: where the time of one flow of a stored run went."""
    return _run_program("explain", run, {"flow": flow, "plugin": list(plugins)})
