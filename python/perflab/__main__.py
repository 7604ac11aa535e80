"""The `perflab` command of a wheel, which is also `python -m perflab`."""

import os
import signal
import sys

from ._installation import environment, program


def main() -> None:
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execvpe(program(), ["perflab", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
