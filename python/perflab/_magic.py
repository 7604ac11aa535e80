"""The %%perflab cell magic."""

import shlex
import sys
from typing import Any

from ._process import BAD_INPUT, InputError
from ._results import Results, RunError, run


def load_ipython_extension(shell: Any) -> None:
    """Registers %%perflab. Both `import perflab` and `%load_ext perflab` call this."""

    def keep_and_show(results: Results, name: str | None) -> None:
        if name:
            shell.user_ns[name] = results
        sys.modules["IPython.display"].display(results)

    def perflab(line: str, cell: str) -> None:
        """%%perflab [NAME] [OPTION]...

        Runs the cell as an experiment file, and shows the results. NAME is a variable to keep them
        in. The options are those of `perflab run`, such as --quick or --device cpu.
        """
        options = shlex.split(line)
        name = options.pop(0) if options and not options[0].startswith("-") else None
        if name and not name.isidentifier():
            raise InputError(f"%%perflab takes a variable's name first, not '{name}'", BAD_INPUT)
        try:
            # The blank line stands for that of the magic, so that messages count as the cell does.
            keep_and_show(run("\n" + cell, *options), name)
        except RunError as error:
            keep_and_show(error.results, name)
            raise

    shell.register_magic_function(perflab, "cell")
