"""start_worker.py MODULE WORKER [PLUGIN]: runs perflab's worker inside this interpreter.

MODULE is imported first, unless it is empty. Any Python 3 can read this file.
"""

import os
import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    if sys.version_info < (3, 10):
        os.environ["PERFLAB_NO_PYTHON"] = sys.executable + " is older than Python 3.10"
        os.execv(sys.argv[2], sys.argv[2:])

    from perflab_adapter import host

    host.serve(sys.argv[1], sys.argv[2:])
