"""A saved run as one zip file."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from pd_arena.errors import Invalid, TooLarge
from pd_arena.publishing.manifest import MANIFEST, OPTIONAL, REQUIRED

MAX_ZIP_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30

_UNZIP = "Unzip it, and give the folder to the pd-arena command."
# zipfile raises RuntimeError for a password, and NotImplementedError for an unknown compression.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


def pack(folder: Path, names: Iterable[str], target: IO[bytes]) -> None:
    """Write these files of a folder as a zip file."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.write(folder / name, name)


def is_saved_run(path: Path) -> bool:
    """Whether a folder or a zip file has a manifest. A workbook is a zip file too."""
    if not path.is_file():  # nor is a pipe opened, which would use it up
        return (path / MANIFEST).is_file()
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(_roots(archive))
    except _DAMAGE:
        return False


def runs_in(path: Path) -> list[Path]:
    """The saved runs in a folder that is none itself, as `pd-arena battery --out` writes for several models."""
    is_one = (path / MANIFEST).is_file() or (path / "rounds.csv").is_file()
    return sorted(each.parent for each in path.glob(f"*/{MANIFEST}")) if path.is_dir() and not is_one else []


@contextmanager
def opened(source: Path | IO[bytes]) -> Iterator[Path]:
    """A saved run's folder. A zip file is unpacked into a temporary one."""
    if isinstance(source, Path) and not source.is_file():
        if runs := runs_in(source):
            raise Invalid(f"{source} holds {len(runs):,} saved runs. Name one of them, such as {runs[0]}.")
        yield source
        return
    if isinstance(source, Path) and source.stat().st_size > MAX_ZIP_BYTES:
        raise TooLarge(f"This zip file is over the limit of {MAX_ZIP_BYTES // 2**20} MB. {_UNZIP}")
    with tempfile.TemporaryDirectory(prefix="pd-arena-") as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                _unpack(archive, Path(scratch))
        except Invalid:
            raise
        except _DAMAGE:
            raise Invalid(
                "This is no zip file that can be read: it may be damaged, or have a password. "
                "Give a saved run's folder as a plain zip file."
            ) from None
        yield Path(scratch)


def _roots(archive: zipfile.ZipFile) -> list[str]:
    """The folders that hold a manifest, each with its closing slash, which some Windows tools turn round."""
    manifests = (name for name in archive.namelist() if PureWindowsPath(name).name == MANIFEST)
    return [name.removesuffix(MANIFEST) for name in manifests]


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    """Only files with our own names are taken, so no name in the archive chooses where anything is written."""
    roots = _roots(archive)
    if not roots:
        raise Invalid(
            f"This zip file holds no {MANIFEST}, so it is no saved run. Zip a folder that --out wrote."
        )
    if len(roots) > 1:
        raise Invalid(f"This zip file holds {len(roots):,} saved runs. Zip each folder by itself.")
    held = {each.filename: each for each in archive.infolist()}
    wanted = {
        name: held[roots[0] + name] for name in (MANIFEST, *REQUIRED, *OPTIONAL) if roots[0] + name in held
    }
    # zipfile stops reading a file at the size that is declared here, unless it is in bzip2 or LZMA.
    if sum(each.file_size for each in wanted.values()) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"Unpacked, this run is over the limit of {MAX_UNPACKED_BYTES // 2**30} GB. {_UNZIP}")
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in wanted.values()):
        raise Invalid(f"This zip file is compressed in an unusual way. {_UNZIP}")
    for name, entry in wanted.items():
        with archive.open(entry) as packed, (folder / name).open("wb") as file:
            shutil.copyfileobj(packed, file)
