import gzip

import pytest

from pd_arena.agents.decoding import decode_text
from pd_arena.errors import Invalid

TEXT = "Café – “naïve” €5\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    assert decode_text(TEXT.encode(encoding)) == TEXT


def test_big_endian_utf16():
    assert decode_text(f"\ufeff{TEXT}".encode("utf-16-be")) == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"PK\x03\x04", "Office document"),
        (gzip.compress(b"a", mtime=0), "gzip"),
        (TEXT.encode("utf-16-le"), "without a byte-order mark"),
        (TEXT.encode("utf-16")[:-1], "not text"),
        (TEXT.encode() + b"caf\xe9", "Line 2"),
        (b"a\nb\n\x81", "Line 3"),
    ],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(Invalid, match=cause):
        decode_text(data)
