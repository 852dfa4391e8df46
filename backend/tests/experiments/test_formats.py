from io import BytesIO

import pyarrow.parquet

from pd_arena.experiments.exporting.formats import Schema, open_writer


def test_parquet_sent_in_several_parts_is_one_file():
    writer = open_writer("parquet", Schema({"round": "int"}, {}))
    parts = [writer.write({"round": range(start, start + 250_000)}) for start in (0, 250_000)]
    file = pyarrow.parquet.ParquetFile(BytesIO(b"".join([*parts, writer.finish()])))
    assert all(parts) and file.num_row_groups == 2
    assert file.read()["round"].to_pylist() == list(range(500_000))
