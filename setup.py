"""Builds the library and the program with make, and puts them in the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py


class BuildWithMake(build_py):
    def run(self) -> None:
        super().run()
        built = ["build/librocesim.so", "build/rocesim"]
        subprocess.run(["make", f"-j{len(os.sched_getaffinity(0))}", *built], check=True)
        for path in built:
            shutil.copy(path, Path(self.build_lib, "rocesim"))


class BinaryDistribution(Distribution):
    """Marks the wheel as being for this platform only."""

    def has_ext_modules(self) -> bool:
        return True


header = Path("include/rocesim/rocesim.h").read_text(encoding="utf-8")
setup(
    version=re.findall(r'ROCESIM_VERSION "(.*)"', header)[0],
    cmdclass={"build_py": BuildWithMake},
    distclass=BinaryDistribution,
)
