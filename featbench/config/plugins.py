"""Users' own estimator classes, named by import path."""

import ast
import inspect
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from featbench.errors import InputError
from featbench.runtime.digests import digest, file_digest


@dataclass(frozen=True)
class LocalModules:
    """Python files beside a config, as `{module: (path, source)}`, and their importer.

    Importing from the text as it was read means that the code that runs is the code that the cache
    key describes, and that it can travel to a cluster.
    """

    files: dict[str, tuple[Path, bytes]]

    def install(self) -> None:
        if not self.files or self in sys.meta_path[:1]:
            return
        for name in self.files:
            sys.modules.pop(name, None)
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder != self)]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        file, loader = self.files[name][0], self
        spec = ModuleSpec(name, loader, origin=str(file), is_package=file.stem == "__init__")  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, source = self.files[module.__name__]
        exec(compile(source, file, "exec"), vars(module))


def _local_modules(module: str, folder: Path) -> LocalModules:
    """Collect `module` if it lies in `folder`, and whatever it imports from there."""
    files: dict[str, tuple[Path, bytes]] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        parts = name.split(".")
        if name in files or parts[0] in {"", "featbench", *sys.stdlib_module_names}:
            continue
        base = folder.joinpath(*parts)
        found = [file for file in (base / "__init__.py", base.with_suffix(".py")) if file.is_file()]
        if not found and not any(known.startswith(f"{name}.") for known in files):
            continue
        files[name] = (found[0], found[0].read_bytes()) if found else (base / "__init__.py", b"")
        package = parts if files[name][0].stem == "__init__" else parts[:-1]
        pending += [".".join(parts[:-1]), *_imported_names(*files[name], package)]
    return LocalModules(files)


def _imported_names(file: Path, source: bytes, package: list[str]) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source, file)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) - node.level + 1] if node.level else []
            base = ".".join([*parent, *filter(None, [node.module])])
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


@dataclass(frozen=True)
class Plugin:
    """A class by import path, and the folder in which its module was looked for first."""

    path: str
    folder: Path
    local: LocalModules

    def load(self) -> Any:
        self.local.install()
        module, _, name = self.path.rpartition(".")
        return getattr(import_module(module), name)

    @cached_property
    def code_digest(self) -> str:
        """Changes when the class, its bases or the local files that it imports are edited."""
        modules = [sys.modules.get(base.__module__) for base in self.load().__mro__]
        files = [Path(getattr(module, "__file__", None) or "") for module in modules]
        package = sys.modules[self.path.partition(".")[0]]
        return digest(
            str(getattr(package, "__version__", "")),
            *(file_digest(file) for file in files if file.is_file()),
            *(source for _, source in self.local.files.values()),
        )

    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.load()).parameters)


def find_plugin(path: str, kind: str, folder: Path) -> Plugin:
    """Import the class at `path`, refusing anything that is not an estimator of that kind."""
    *modules, _ = path.split(".")
    action = "predict" if kind == "classifier" else "transform"
    refusal = InputError(
        f"'{path}' is not an estimator class. Name a class with fit and {action} methods as "
        "module.Class, from an installed package or from a .py file beside the config."
    )
    # Importing runs code, so what cannot hold an estimator is not even imported.
    if not all(part.isidentifier() and not part.startswith("__") for part in path.split(".")):
        raise refusal
    if modules[0] in sys.stdlib_module_names:
        raise refusal
    try:
        plugin = Plugin(path, folder, _local_modules(".".join(modules), folder))
        found = plugin.load()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot import '{path}' ({type(error).__name__}: {error}). Check its spelling, and "
            f"that its module is installed or lies in {folder}."
        ) from None
    if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, action)):
        raise refusal
    return plugin
