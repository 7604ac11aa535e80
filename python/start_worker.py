"""start_worker.py MODULES [WORKER [PLUGIN]]: runs perflab's worker inside this interpreter.

MODULES, with blanks between them, are imported first. With no WORKER this is a fork server.
Any Python 3 can read this file.
"""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 10):
        if not sys.argv[2:]:
            sys.exit(1)
        os.environ["PERFLAB_NO_PYTHON"] = sys.executable + " is older than Python 3.10"
        os.execv(sys.argv[2], sys.argv[2:])

    from perflab_adapter import host

    host.serve(sys.argv[1].split(), sys.argv[2:])
