"""What a workload, a diagnosis or a table is read from."""

from __future__ import annotations

import contextlib
import csv
import gzip
import io
import json
import math
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, TypeAlias

from rooftile._errors import RooftileError, warn
from rooftile._options import text_of

_PIECE_BYTES = 1 << 20  # Each piece takes the GIL, and a busy thread keeps that for 5 ms.
_MAX_FILES = 10_000
_GZIP_MAGIC = b"\x1f\x8b"


class DataFrame(Protocol):
    """One of pandas."""

    def to_csv(self, *, index: bool) -> str: ...


FileLike: TypeAlias = str | os.PathLike[str] | bytes | IO[Any] | DataFrame | Mapping[str, Any] | Iterable[Any]
"""A file's or a folder's path, a file's bytes, an open file, parsed JSON, rows, or a list of files."""


class File(NamedTuple):
    """What the module reads."""

    name: str
    source: Path | bytes
    in_folder: bool = False

    def pieces(self) -> Iterator[bytes | str]:
        """The bytes with gzip undone, or at last a sentence on why there are no more."""
        try:
            if isinstance(self.source, Path):
                with self.source.open("rb") as file:
                    yield from _decompressed(file)
            else:
                yield from _decompressed(io.BufferedReader(io.BytesIO(self.source)))
        except EOFError:
            warn(f"{self.name or 'A file'}: Its gzip data is cut off, so its end is missing.")
        except (gzip.BadGzipFile, zlib.error):
            yield "Its gzip data is damaged. Copy or write it again."
        except OSError as error:
            yield f"Cannot read it: {error.strerror}. Check the path."

    def text(self, most_bytes: float = math.inf) -> str:
        """It stops soon after `most_bytes`, for the core to say that it is too long."""
        content = bytearray()
        for piece in self.pieces():
            if isinstance(piece, str):
                raise RooftileError(f"{self.name}: {piece}" if self.name else piece)
            content += piece
            if len(content) > most_bytes:
                break
        return content.decode(json.detect_encoding(bytes(content[:4])), errors="replace")


def _decompressed(file: io.BufferedReader) -> Iterator[bytes]:
    if not file.peek().startswith(_GZIP_MAGIC):
        yield from iter(lambda: file.read(_PIECE_BYTES), b"")
        return
    # `read` would lose what it had gathered when it met a cut.
    unzipped = gzip.GzipFile(fileobj=file)
    yield from iter(lambda: unzipped.read1(_PIECE_BYTES), b"")


def files_of(inputs: Iterable[object]) -> list[File]:
    """A folder gives every file under it, in order of path, and a file that is named twice comes once."""
    found: dict[object, File] = {}
    for file in (file for given in inputs for file in _files_in(given)):
        found.setdefault(os.path.realpath(file.source) if isinstance(file.source, Path) else object(), file)
    return list(found.values())


def only_table(files: list[File]) -> File:
    if len(files) != 1:
        raise RooftileError(f"There are {len(files)} tables. Give one at a time.")
    return files[0]


def _files_in(given: object) -> list[File]:
    if isinstance(given, File):
        return [given]
    if isinstance(given, str | os.PathLike):
        return _files_at(os.fsdecode(given))
    if isinstance(given, bytes | bytearray | memoryview):
        return [File("", bytes(given))]
    if hasattr(given, "to_csv"):
        return [File("", given.to_csv(index=False).encode())]
    if hasattr(given, "read"):
        content = given.read()
        return [File("", content.encode() if isinstance(content, str) else content)]
    if isinstance(given, Mapping):
        return [File("", json.dumps(dict(given), default=text_of).encode())]
    if not isinstance(given, Iterable):
        raise RooftileError(
            f"A file cannot be of type {type(given).__name__}. Give a path, bytes, an open file or rows."
        )
    items = list(given)
    if items and all(isinstance(item, str | os.PathLike | bytes) or hasattr(item, "read") for item in items):
        return [file for item in items for file in _files_in(item)]
    return [File("", _csv_of(items))]


def _files_at(path: str) -> list[File]:
    if "\n" in path or "\0" in path:
        raise RooftileError("A str is taken as a path. Give a file's content as bytes, with .encode().")
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        beside = Path(path).with_name("hf_quant_config.json") if Path(path).name == "config.json" else None
        return [_file_at(path), *([_file_at(str(beside))] if beside and beside.is_file() else [])]
    paths = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        inside = (Path(folder, name) for name in names if not name.startswith("."))
        paths += [str(file) for file in inside if file.is_file()]
        if len(paths) > _MAX_FILES:
            message = (
                f"{path}: The folder is over the limit of {_MAX_FILES:,} files. Give a folder inside it."
            )
            raise RooftileError(message, "limit_exceeded")
    if not paths:
        raise RooftileError(f"{path}: The folder holds no files. Check the path.")
    return [_file_at(file, in_folder=True) for file in sorted(paths)]


def _file_at(path: str, in_folder: bool = False) -> File:
    name = os.fsencode(path).decode(errors="replace")
    with contextlib.suppress(OSError):  # It is met again, and reported, when the file is read.
        if Path(path).is_fifo():  # A file may be read twice.
            return File(name, Path(path).read_bytes())
    return File(name, Path(path), in_folder)


def _csv_of(items: list[Any]) -> bytes:
    rows = [_row_of(item, index) for index, item in enumerate(items)]
    columns = dict.fromkeys(column for row in rows for column in row) or dict.fromkeys("mnk")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([text_of(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode()


def _row_of(item: object, index: int) -> Mapping[str, object]:
    if isinstance(item, Mapping):
        return item
    if hasattr(item, "_asdict"):  # A named tuple.
        return dict(item._asdict())
    sizes = list(item) if isinstance(item, Iterable) and not isinstance(item, str | bytes) else []
    if len(sizes) == 3:
        return dict(zip("mnk", sizes, strict=True))
    raise RooftileError(f"The row at index {index} is {item!r}. Give a dict of its columns, or (m, n, k).")
