"""`python -m rocesim` is the `rocesim` program that came with the package."""

import os
import sys

from ._library import built_file

os.execv(built_file("rocesim"), ["rocesim", *sys.argv[1:]])
