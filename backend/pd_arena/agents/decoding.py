"""The bytes of a user's file as text, in the encodings that editors and spreadsheets save."""

import codecs

from pd_arena.errors import Invalid

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
}
_FIX = "save it as plain text in UTF-8."


def decode_text(data: bytes) -> str:
    """A file's text: UTF-8, UTF-16 or UTF-32 by its byte-order mark; else UTF-8; else Windows-1252."""
    for signature, kind in _FORMATS.items():
        if data.startswith(signature):
            raise Invalid(f"The file is {kind}, not text; {_FIX}")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data:
        raise Invalid(f"The file is binary, or UTF-16 without a byte-order mark; {_FIX}")
    try:
        text = data.decode(encoding) if encoding else _decode_unmarked(data)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding or "latin-1", "replace").count("\n") + 1
        raise Invalid(f"Line {line} holds bytes that are not text in the file's encoding; {_FIX}") from None
    if "\0" in text:
        raise Invalid(f"The file is binary, not text; {_FIX}")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z


def _decode_unmarked(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Damaged UTF-8 would also decode as Windows-1252, with every accent silently garbled.
        readable = data.decode("utf-8", "ignore")
        sound = len(readable) - len(readable.encode("ascii", "ignore"))
        if sound >= len(data) - len(readable.encode()):
            raise
        return data.decode("cp1252")
