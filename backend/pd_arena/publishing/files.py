"""Reading a saved run's files, and checking their hashes."""

import csv
import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from pd_arena.errors import Invalid, NotFound
from pd_arena.publishing.manifest import FORMAT, MANIFEST, OPTIONAL, REQUIRED, RESULTS, Manifest
from pd_arena.publishing.verdict import Broken, Notes, Place, shown
from pd_arena.schema import explain

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 256 * 2**20  # of a file that is read whole, or of one line of a table

_LINE_ENDS = (
    "Only its line ends have changed, as git does by autocrlf and some Windows tools do. Get the folder again "
    "unchanged: as a zip, or with the line '* -text' in a .gitattributes file before it is committed."
)


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise NotFound(f"There is no folder {folder}. Give one that --out or save() wrote, or its zip file.")
    if not (folder / MANIFEST).is_file():
        if (folder / RESULTS).is_file():
            raise Invalid(
                f"{folder} has no {MANIFEST}, so it cannot be verified. Save the run again where it was played."
            )
        raise Invalid(
            f"{folder} is no saved run: it has no {MANIFEST}. Give a folder that --out or save() wrote."
        )
    try:
        claimed = read_document(folder, MANIFEST, dict[str, object]).get("format")
        if isinstance(claimed, int) and claimed > FORMAT:
            raise Invalid(f"This run was saved in format {claimed}, by a newer PD Arena. Upgrade to read it.")
        return read_document(folder, MANIFEST, Manifest)
    except Broken as error:
        raise Invalid(f"{MANIFEST} is broken. {error.message} Get the folder again.") from None


@contextmanager
def reading(name: str, line: int | None = None) -> Iterator[None]:
    """Turn whatever keeps a file from being read into `Broken`."""
    where = f"Line {line:,}" if line else "It"
    try:
        yield
    except ValidationError as error:
        raise Broken(name, f"{where} is not as PD Arena saves it: {explain(error.errors()[:1])}") from None
    except OSError as error:
        raise Broken(name, f"It cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise Broken(name, "It is not text in UTF-8.") from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise Broken(name, f"{where} is not as PD Arena saves it: {str(error)[:200].rstrip('.')}.") from None


def read_bytes(folder: Path, name: str) -> bytes:
    with reading(name):
        if (folder / name).stat().st_size > MAX_DOCUMENT_BYTES:
            raise Broken(name, f"It is larger than the limit of {MAX_DOCUMENT_BYTES // 2**20} MB.")
        return (folder / name).read_bytes()


def read_document(folder: Path, name: str, shape: type[T]) -> T:
    with reading(name):
        return TypeAdapter(shape).validate_python(json.loads(read_bytes(folder, name)))


def read_lines(folder: Path, name: str) -> Iterator[bytes]:
    with reading(name), (folder / name).open("rb") as file:
        yield from iter(partial(file.readline, MAX_DOCUMENT_BYTES), b"")


def read_rows(folder: Path, name: str) -> Iterator[list[str]]:
    """The rows of a CSV file, from its header on. All are as wide as the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    with reading(name):
        rows = csv.reader(map(bytes.decode, read_lines(folder, name)), strict=True)
        yield (header := next(rows, []))
        for row in rows:
            if len(row) != len(header):
                raise Broken(
                    name, f"Line {rows.line_num:,} has {len(row)} values, and the header {len(header)}."
                )
            yield row


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_hashes(folder: Path, manifest: Manifest, notes: Notes) -> bool:
    """Compare each file with its hash. False if the files are in no state to be checked further."""
    usable = True
    for name in (*REQUIRED, *OPTIONAL):
        path, listed = folder / name, manifest.files.get(name)
        if listed is None and name in OPTIONAL:
            if path.exists():
                notes.cannot_check(f"{name} is not in the manifest, so it is no part of the saved run.")
        elif listed is None or not path.is_file():
            usable = False
            notes.differs(
                Place(name), "The manifest does not list it." if listed is None else "It is missing."
            )
        else:
            notes.checked.files += 1
            with reading(name):
                same = hash_of(path) == listed
            if not same and _hash_with_saved_line_ends(folder, name) == listed:
                usable = False
                notes.differs(Place(name), _LINE_ENDS)
            elif not same:
                notes.differs(
                    Place(name), "Its SHA-256 is not the manifest's, so it changed after it was saved."
                )
    for name in sorted(manifest.files.keys() - {*REQUIRED, *OPTIONAL})[:10]:
        notes.cannot_check(f"The manifest lists {shown(name)}, which this PD Arena does not know.")
    return usable


def _hash_with_saved_line_ends(folder: Path, name: str) -> str | None:
    """CSV is saved with CRLF after each row and LF within a value. All other files have LF."""
    digest = hashlib.sha256()
    try:
        if name.endswith(".csv"):
            for row in read_rows(folder, name):
                csv.writer(text := io.StringIO(newline="")).writerow(
                    each.replace("\r\n", "\n") for each in row
                )
                digest.update(text.getvalue().encode())
        else:
            for line in read_lines(folder, name):
                digest.update(line.replace(b"\r\n", b"\n"))
    except Broken:
        return None
    return digest.hexdigest()
