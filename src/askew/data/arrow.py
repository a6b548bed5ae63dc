"""Parquet files, and the Arrow files that the `datasets` library saves. Both are read a few rows at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askew.core.errors import InputError, describe
from askew.data.photos import MAX_PHOTO_BYTES
from askew.storage.files import check_size
from askew.storage.json_stream import MAX_MEMBERS

MAGIC = (b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")
BATCH_ROWS = 16


@dataclass(frozen=True)
class ArrowFile:
    path: Path

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        import pyarrow

        number = 0
        try:
            check_size(self.path, self.path.stat().st_size)
            with pyarrow.OSFile(str(self.path)) as file:
                schema, batches = self._open(file)
                labels = _class_labels(schema)
                for batch in batches:
                    for start in range(0, len(batch), BATCH_ROWS):
                        for cells in batch.slice(start, BATCH_ROWS).to_pylist():
                            number += 1
                            named = {name: names.get(cells[name]) for name, names in labels.items()}
                            yield f"{self.path}, row {number}", cells | named
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"{self.path}: cannot be read ({describe(error)})") from error

    def _open(self, file: Any) -> tuple[Any, Iterator[Any]]:
        from pyarrow import ipc, parquet

        magic = file.read(4)
        file.seek(0)
        if magic == b"PAR1":
            # With a buffer, a page is read at a time. Without one, a whole row group would be.
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            self._check_limits(table.metadata)
            return table.schema_arrow, table.iter_batches(BATCH_ROWS, use_threads=False)
        options = ipc.IpcReadOptions(use_threads=False)
        if magic == b"ARRO":
            reader = ipc.open_file(file, options=options)
            return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
        stream = ipc.open_stream(file, options=options)
        return stream.schema, iter(stream)

    def _check_limits(self, metadata: Any) -> None:
        """By what the file says of itself, before anything is unpacked."""
        if metadata.num_rows > MAX_MEMBERS:
            raise InputError(f"{self.path}: has more than the limit of {MAX_MEMBERS:,} rows")
        groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
        check_size(self.path, sum(group.total_byte_size for group in groups))
        for group in groups:
            for column in map(group.column, range(group.num_columns)):
                name = f"{self.path}: the column {column.path_in_schema:.40}"
                if column.total_uncompressed_size > group.num_rows * MAX_PHOTO_BYTES + (1 << 20):
                    raise InputError(f"{name} has a cell larger than the limit of {MAX_PHOTO_BYTES >> 20} MiB")
                if column.num_values > group.num_rows * 100_000:
                    raise InputError(f"{name} has a list longer than the limit of 100,000 members")


def _class_labels(schema: Any) -> dict[str, dict[int, str]]:
    """`datasets` stores a class label as its number, with the names in the schema."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features") or {}
    return {
        name: dict(enumerate(feature["names"]))
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and name in schema.names
    }
