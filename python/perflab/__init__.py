"""Run perflab's experiments from Python, and read their results.

    results = perflab.run("products.ini")
    results.frame()

All measuring, judging and drawing is done by the `perflab` command.
"""

import sys

from ._magic import load_ipython_extension
from ._process import Error, InputError, command
from ._results import Results, RunError, load, run

__all__ = [
    "Error",
    "InputError",
    "Results",
    "RunError",
    "command",
    "load",
    "load_ipython_extension",
    "run",
]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
