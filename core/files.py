"""Reading users' files within limits, and writing files whole or not at all."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import InputError


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if its name ends in .gz."""
    limits.FILE_BYTES.check(path.stat().st_size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    content = bytearray()
    try:
        with gzip.open(path) as stream:
            while piece := stream.read(1 << 22):
                content += piece
                limits.FILE_BYTES.check(len(content))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"The file is not a whole gzip archive ({error}).") from error
    return bytes(content)


def read_text(path: Path) -> str:
    """The file as text with \\n line ends: UTF-8, UTF-16 or UTF-32 with a mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def refuse_to_overwrite(output: Path, *inputs: Path | None) -> None:
    for source in inputs:
        if source and source.exists() and output.exists() and output.samefile(source):
            raise InputError(f"{output} is an input file, and those are never altered. Choose another name.")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only once all of it is on disk."""
    target = path.resolve()
    if target.exists() and not target.is_file():  # Replacing a device or a pipe would destroy it.
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)  # A file of patient data stays as private as it was.
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(content)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    write_bytes(path, text.encode(encoding))
