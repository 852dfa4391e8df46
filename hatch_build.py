"""Puts the web app, the personas and the example experiments into the package."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WEB = "backend/pd_arena/web"
BUNDLED = {"agents": "pd_arena/agents/personas", "examples": "pd_arena/experiments/examples"}
NEEDS_NODE = (
    "Building PD Arena's web app needs Node 20.19 or newer, with npm. Install it, or install a wheel."
)


class BundleHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the checkout, where `make` builds the web app
            return
        root, include = Path(self.root), build_data["force_include"]
        self._scratch = tempfile.TemporaryDirectory(prefix="pd-arena-build-", ignore_cleanup_errors=True)
        web = _built_web(root) or _build_web(root / "frontend", Path(self._scratch.name))
        if self.target_name == "sdist":
            include[str(web)] = WEB
            return
        include[str(web)] = "pd_arena/web"
        for folder, place in BUNDLED.items():
            include |= {str(path): f"{place}/{path.name}" for path in (root / folder).glob("*.yaml")}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._scratch.cleanup()


def _built_web(root: Path) -> Path | None:
    """Find a build that is known to be current. One that merely lies in a checkout may be stale."""
    # A source archive, or the Dockerfile's stage.
    unchanging = (root / "PKG-INFO").is_file() or not (root / "frontend").is_dir()
    if unchanging and (root / WEB / "index.html").is_file():
        return root / WEB
    by_make = os.environ.get("PD_ARENA_BUILT_WEB")
    return Path(by_make) if by_make else None


def _build_web(frontend: Path, scratch: Path) -> Path:
    """In a copy, which leaves the checkout's own packages and build as they are."""
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit(f"Error: npm is not on the PATH. {NEEDS_NODE}")
    source, built = scratch / "frontend", scratch / "web"
    shutil.copytree(frontend, source, ignore=shutil.ignore_patterns("node_modules", "test-results"))
    env = {**os.environ, "PD_ARENA_WEB_DIR": str(built), "NODE_ENV": "production"}
    for step in ("ci --include=dev --no-audit --no-fund --prefer-offline", "run build"):
        if subprocess.call([npm, *step.split()], cwd=source, env=env):
            raise SystemExit(f"Error: `npm {step}` failed, as shown above. {NEEDS_NODE}")
    return built
