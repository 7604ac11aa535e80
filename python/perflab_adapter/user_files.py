"""Imports a variant's files, and tells the user's modules from installed ones."""

import importlib
import importlib.util
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

ADAPTER = Path(__file__).parent.parent

# As the interpreter started, without the adapter's folder.
search_path = [entry for entry in sys.path if Path(entry).resolve() != ADAPTER.resolve()]
# The folders of the files that were last loaded, and every file that holds statements.
folders: list[str] = []
experiment_files: set[str] = set()


def is_installed(path: Path) -> bool:
    return (
        bool({"site-packages", "dist-packages"} & set(path.parts))
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(ADAPTER)
    )


def is_users(file: str) -> bool:
    return file in experiment_files or (file.startswith("/") and not is_installed(Path(file)))


def modules_from(roots: list[str]) -> dict[str, str]:
    """The file of each module that was found in those folders. Generated ones are not."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        top = name.partition(".")[0]
        if (
            isinstance(file, str)
            and any(file.startswith((f"{root}/{top}.", f"{root}/{top}/")) for root in roots)
            and not is_installed(Path(file))
        ):
            found[name] = file
    return found


def imported_files() -> list[str]:
    own = [entry for entry in search_path if not is_installed(Path(entry))]
    return sorted(modules_from(folders + own).values())


def root_and_name(file: Path) -> tuple[Path, str]:
    """A file in a package is imported as part of it, so that its relative imports work."""
    root, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (root / "__init__.py").is_file() and root != root.parent:
        root, parts = root.parent, [root.name, *parts]
    return root, ".".join(parts)


def import_file(file: Path) -> ModuleType:
    name = root_and_name(file)[1]
    known = sys.modules.get(name)
    if known and getattr(known, "__file__", None) == str(file):
        return known
    if "." in name and "." not in file.stem:
        return importlib.import_module(name)
    # It must not replace a module of the same name that others are using.
    name = f"{name}_{len(sys.modules)}" if known else name
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not from cached byte code, which an edit within the same second leaves in use.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def load(folder: str, files: list[str]) -> dict[str, object]:
    """Runs the files anew, with the modules beside them, and gives their globals."""
    for name, file in modules_from(folders).items():
        if file.endswith(".py"):
            del sys.modules[name]
    paths = [Path(file) for file in files]
    roots = [str(root) for path in paths for root in (root_and_name(path)[0], path.parent)]
    folders[:] = dict.fromkeys([*roots, folder])
    sys.path[:] = folders + [
        entry for entry in dict.fromkeys(search_path + added_by_libraries()) if entry not in folders
    ]
    sys.argv[:] = files[:1] or [""]
    importlib.invalidate_caches()
    names: dict[str, object] = {}
    for path in reversed(paths):
        names |= vars(import_file(path))
    return names


def added_by_libraries() -> list[str]:
    return [entry for entry in sys.path if is_installed(Path(entry)) and Path(entry) != ADAPTER]
