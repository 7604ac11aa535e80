"""Where the command is, and what it must be told about this Python environment."""

import os
import site
import sys
import sysconfig
from pathlib import Path

# What `make install` gives. Only a wheel has it.
TREE = Path(__file__).parent / "tree"


def program() -> str:
    return str(TREE / "bin/perflab") if TREE.is_dir() else "perflab"


def library_folders() -> list[Path]:
    """The wheel's own, those of NVIDIA's wheels, and those that MKL's wheel and conda fill."""
    prefixes = [
        sysconfig.get_path("data"),
        *([site.getuserbase()] if site.ENABLE_USER_SITE else []),
    ]
    return [
        TREE / "lib",
        *(folder for entry in sys.path for folder in sorted(Path(entry).glob("nvidia/*/lib"))),
        *(Path(prefix, "lib") for prefix in prefixes),
    ]


def environment() -> dict[str, str]:
    # A relative entry of sys.path is the current folder, whose libraries nobody has asked for.
    folders = [str(folder) for folder in library_folders() if folder.is_absolute()]
    given = os.environ.get("PERFLAB_LIBRARY_PATH")
    return {
        "PERFLAB_PYTHON": sys.executable,
        **os.environ,
        "PERFLAB_LIBRARY_PATH": ":".join([given, *folders] if given else folders),
    }
