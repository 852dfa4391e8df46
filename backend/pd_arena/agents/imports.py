"""Making sure that an agent's file gets the modules that lie beside it, and not another agent's."""

import ast
import filecmp
import importlib.util
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path


def require_own_imports(file: Path) -> None:
    """Raise ImportError if the file, or a module beside it that it imports, would get a namesake from elsewhere."""
    importlib.invalidate_caches()
    unread, seen = [file], set[str]()
    while unread:
        for name in set(_imported_by(unread.pop())) - seen:
            seen.add(name)
            beside = PathFinder.find_spec(name, [str(file.parent)])
            found = importlib.util.find_spec(name) if beside else None
            # A folder with no __init__.py gives way to any real module, as it does for a script.
            if not (beside and found) or (found.origin and not beside.origin):
                continue
            own, other = _place_of(beside), _place_of(found)
            if own != other and not (own.is_file() and other.is_file() and filecmp.cmp(own, other, False)):
                raise ImportError(f"'{name}' already means {other}, so {own} cannot be used. Rename it.")
            unread += own.rglob("*.py") if own.is_dir() else [own] * (own.suffix == ".py")


def _imported_by(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _place_of(spec: ModuleSpec) -> Path:
    """A package's first folder, or a module's file."""
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or spec.name]))).resolve()
