"""Imports a variant's files, and tells the user's modules from installed ones."""

import ast
import functools
import importlib
import importlib.machinery
import importlib.util
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

# For each of some globals, what it becomes when a file assigns a value to it.
Replacements = dict[str, Callable[[Any], object]]

ADAPTER = Path(__file__).parent.parent
FRAMEWORKS = ("numpy", "scipy", "numba", "torch", "triton", "cupy", "jax")
# Also if they are run from a checkout; and what the interpreter or PyTorch writes for itself.
NEVER_USERS = {
    *FRAMEWORKS,
    *("sitecustomize", "usercustomize", "_remote_module_non_scriptable"),
}

# As the interpreter started, without the adapter's folder.
search_path = [entry for entry in sys.path if Path(entry).resolve() != ADAPTER.resolve()]
# Every file that holds statements.
experiment_files: set[str] = set()
# What each of the user's files held when it was last imported.
imported_sources: dict[str, bytes] = {}


@functools.cache
def is_installed(file: str) -> bool:
    path = Path(file)
    return (
        bool({"site-packages", "dist-packages"} & set(path.parts))
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(ADAPTER)
    )


def is_users(file: str) -> bool:
    return file in experiment_files or (file.startswith("/") and not is_installed(file))


def users_modules() -> dict[str, ModuleType]:
    """Wherever they were found. An extension in a hidden folder is in some builder's cache."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if (
            isinstance(file, str)
            and is_users(file)
            and name.partition(".")[0] not in NEVER_USERS
            and (file.endswith(".py") or "/." not in file)
        ):
            found[name] = module
    return found


def read_for_import(file: str) -> bytes:
    imported_sources[file] = Path(file).read_bytes()
    return imported_sources[file]


def has_changed_since_import(file: str) -> bool:
    return (
        file in imported_sources
        and Path(file).is_file()
        and Path(file).read_bytes() != imported_sources[file]
    )


@functools.cache
def compile_module(source: bytes, file: str) -> CodeType:
    return compile(source, file, "exec", dont_inherit=True)


def ignore_users_byte_code() -> None:
    """Python takes a .pyc for current if the source has the same size and second as before."""
    loader = importlib.machinery.SourceFileLoader
    usual = loader.get_code

    def get_code(self: importlib.machinery.SourceFileLoader, name: str) -> CodeType | None:
        if is_users(self.path) and name.partition(".")[0] not in NEVER_USERS:
            return compile_module(read_for_import(self.path), self.path)
        return usual(self, name)

    loader.get_code = get_code  # type: ignore[method-assign, assignment]


def forget_users_modules() -> dict[str, ModuleType]:
    """Gives those that it has removed. An extension cannot be loaded twice, and stays."""
    sources = {
        name: module
        for name, module in users_modules().items()
        if str(module.__file__).endswith(".py")
    }
    # A package with no __init__.py would keep its folders, and its forgotten members.
    packages = {
        name.rsplit(".", depth)[0] for name in sources for depth in range(1, name.count(".") + 1)
    }
    return {
        name: sys.modules.pop(name) for name in sources.keys() | packages if name in sys.modules
    }


class Imports:
    """The user's modules and search path as they are now, for code that runs between another's."""

    def __init__(self) -> None:
        self.modules, self.path = users_modules(), list(sys.path)

    def exchange(self) -> None:
        others = forget_users_modules()
        sys.modules.update(self.modules)
        self.modules, self.path, sys.path[:] = others, list(sys.path), self.path


def root_and_name(file: Path) -> tuple[Path, str]:
    """A file in a package is imported as part of it, so that its relative imports work."""
    root, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (root / "__init__.py").is_file() and root != root.parent:
        root, parts = root.parent, [root.name, *parts]
    return root, ".".join(parts)


def source_of(file: str) -> str:
    return importlib.util.decode_source(Path(file).read_bytes())


def replacing_globals(tree: ast.Module, replaced: Replacements) -> ast.Module:
    """Each gets its value right after it is assigned, so that what is derived from it follows."""
    body = []
    for statement in tree.body:
        is_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
        nodes = () if is_definition else ast.walk(statement)
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        body.append(statement)
        for name in stored & replaced.keys():
            body += ast.parse(f"{name} = __replace__(globals(), {name!r})").body
    return ast.Module(body, [])


def import_file(
    file: Path, replaced: Replacements | None = None, given: dict[str, Any] | None = None
) -> ModuleType:
    """It starts with the `given` globals."""
    name = root_and_name(file)[1]
    if "." in name and "." not in file.stem:
        importlib.import_module(name.rpartition(".")[0])
    known = sys.modules.get(name)
    is_same = known and getattr(known, "__file__", None) == str(file)
    if known and is_same and not replaced and not given:
        return known
    # It must not replace a module of the same name that others are using.
    name = f"{name}_{len(sys.modules)}" if known and not is_same else name
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update((given or {}) | vars(module))
    tree = ast.parse(read_for_import(str(file)), file)
    if replaced:
        tree = replacing_globals(tree, replaced)
        vars(module)["__replace__"] = lambda names, key: replaced[key](names.get(key))
    exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
    return module


def start_anew(folder: str, files: list[str]) -> None:
    """Forgets the user's modules, and lets those beside these files be found."""
    forget_users_modules()
    paths = [Path(file) for file in files]
    roots = [str(root) for path in paths for root in (root_and_name(path)[0], path.parent)]
    folders = list(dict.fromkeys([*roots, folder]))
    sys.path[:] = folders + [
        entry for entry in dict.fromkeys(search_path + added_by_libraries()) if entry not in folders
    ]
    sys.argv[:] = files[:1] or [""]
    importlib.invalidate_caches()


def load(folder: str, files: list[str]) -> dict[str, object]:
    """Runs the files anew, and gives their globals."""
    start_anew(folder, files)
    names: dict[str, object] = {}
    for file in reversed(files):
        names |= vars(import_file(Path(file)))
    return names


def added_by_libraries() -> list[str]:
    return [entry for entry in sys.path if is_installed(entry) and Path(entry) != ADAPTER]
