"""Puts an installed tree into the wheel. Hatchling runs this, and ./bootstrap does the building."""

import importlib.metadata
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# These also go where `make install` would put them, in the environment's own folders.
FOR_USERS = (
    "include/perflab",
    "share/bash-completion",
    "share/doc",
    "share/man",
    "share/perflab/configs",
    "share/perflab/examples",
)
# The command reads the others too.
NOT_FOR_THE_COMMAND = ("share/bash-completion", "share/doc", "share/man", "share/perflab/examples")


def add_openblas(tree: Path) -> Path:
    """Gives its licence. SciPy's makers ask that it be copied, and not depended on."""
    files = {file.name: file for file in importlib.metadata.files("scipy-openblas32") or ()}
    shutil.copy(files["libscipy_openblas.so"].locate(), tree / "lib/libopenblas.so.0")
    return Path(files["LICENSE.txt"].locate())


class InstalledTree(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise SystemExit(
                "perflab has no editable install: put build/ on PATH and python/ on PYTHONPATH"
            )
        self.scratch = tempfile.TemporaryDirectory()
        tree, shared = Path(self.scratch.name, "tree"), Path(self.scratch.name, "shared")
        # pip must not install system packages, or ask for a password that nobody can type.
        bootstrap = [f"{self.root}/bootstrap", "install", str(tree)]
        if subprocess.call(bootstrap, env={**os.environ, "PERFLAB_NO_INSTALL": "1"}):
            raise SystemExit("perflab could not be built: the cause is above")

        # The plugins keep their line tables, from which their hot lines are named.
        programs = [tree / "bin/perflab", *tree.glob("libexec/perflab/*")]
        subprocess.check_call(["strip", "--strip-debug", *programs])
        for archive in tree.glob("lib/perflab/*.la"):
            archive.unlink()
        for folder in FOR_USERS:
            shutil.copytree(tree / folder, shared / folder)
        for folder in NOT_FOR_THE_COMMAND:
            shutil.rmtree(tree / folder)

        build_data["extra_metadata"][str(add_openblas(tree))] = "OpenBLAS.txt"
        build_data["force_include"][str(tree)] = "perflab/tree"
        build_data["shared_data"][str(shared)] = "/"
        # Nothing links Python, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
