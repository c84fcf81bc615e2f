"""Reading users' files within limits, and writing files whole, and as private as their inputs, or not at all."""

import gzip
import logging
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, NamedTuple

from ..errors import InputError, LayoutError, quoted, system_reason
from ..runtime import limits
from .formats import is_gzipped

_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())

_ASSUMED_ENCODING = "windows-1252"
# It warns of characters that it replaced, and such a text is refused here.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def file_name(path: str) -> str:
    """Without its folders, whichever system the path was recorded on."""
    return PureWindowsPath(path).name or path  # Such as ".", which has no name.


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if its name ends in .gz."""
    limits.FILE_BYTES.check(path.stat().st_size)
    if not is_gzipped(path):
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


class Decoded(NamedTuple):
    text: str
    """With \\n line ends."""
    assumed_encoding: str = ""
    """Empty if the encoding was given or is Unicode."""


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """Unless `encoding` is given: UTF-8, UTF-16 or UTF-32 with a mark, or else Windows-1252. No byte is replaced."""
    if encoding:
        return Decoded(_plain_line_ends(_decoded_as(content, encoding)))
    from bs4.dammit import UnicodeDammit

    result = UnicodeDammit(content, user_encodings=["utf-8", _ASSUMED_ENCODING])
    if not result.markup:  # It reports a failure for an empty file.
        return Decoded("")
    used = result.original_encoding or "utf-8"
    if result.contains_replacement_characters or not used.startswith(("utf-", _ASSUMED_ENCODING)):
        raise LayoutError(
            "The file is neither Unicode nor Windows-1252 text. "
            "Give its encoding, as in --encoding shift_jis, or save it as UTF-8."
        )
    return Decoded(_plain_line_ends(result.unicode_markup or ""), used if used == _ASSUMED_ENCODING else "")


def _decoded_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise LayoutError(f"There is no encoding {quoted(encoding)}. Try utf-8, windows-1250 or gb18030.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LayoutError(f"line {line}: this is not {encoding} text. Choose another encoding.") from None


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def made_from(*inputs: Path | None) -> Iterator[None]:
    """Whatever is written meanwhile cannot replace one of these files, nor be more readable than any of them."""
    token = _inputs.set((*_inputs.get(), *filter(None, inputs)))
    try:
        yield
    finally:
        _inputs.reset(token)


def _existing_inputs() -> list[Path]:
    # Unlike Path.exists, this does not raise for a folder that has become unreadable.
    existing = list(filter(os.path.exists, _inputs.get()))
    return [*existing, *(inner for path in existing if path.is_dir() for inner in path.rglob("*") if inner.is_file())]


def check_writable(path: Path) -> None:
    """Refuse to replace an input, a write-protected file, or anything that is not a file."""
    for folder in filter(os.path.isdir, _inputs.get()):
        if path.resolve().is_relative_to(folder.resolve()):  # It would also be read as data the next time.
            raise InputError(f"{path} is in the input folder, which is never altered. Choose another place.")
    if not path.exists():
        return
    if any(map(path.samefile, _existing_inputs())):
        raise InputError(f"{path} is an input file, and those are never altered. Choose another name.")
    if not path.is_file():  # Replacing a device or a pipe would destroy it.
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    # Replacing a file needs no permission on it, and os.access allows an administrator everything.
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is write-protected. Choose another name.")


def _allowed_mode(group: int | None = None) -> int:
    """The permissions that an output may have. Unless its `group` is given, that is taken to be the inputs'."""
    allowed = 0o777
    for status in map(Path.stat, _existing_inputs()):
        group_reads = stat.S_IRGRP if group in (None, status.st_gid) else stat.S_IROTH
        if not status.st_mode & group_reads:
            allowed &= ~stat.S_IRWXG
        if not status.st_mode & stat.S_IROTH:
            allowed &= ~stat.S_IRWXO
    return allowed


def _restrict(path: Path, like: Path) -> None:
    """Give `path` the permissions of `like`, as far as the inputs allow."""
    status = path.stat()
    mode = like.stat().st_mode & _allowed_mode(status.st_gid)
    if mode != status.st_mode & 0o777:  # Some file systems refuse any chmod.
        path.chmod(mode)


def make_folder(path: Path) -> None:
    """A folder that exists already keeps its permissions."""
    if not path.is_dir():
        path.mkdir(_allowed_mode(), parents=True)
        _restrict(path, like=path)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only once all of it is on disk."""
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o666 & _allowed_mode())) as stream:
            _restrict(draft, like=target if target.exists() else draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {system_reason(error)} Nothing was changed.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(content)


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """Long text as UTF-8, compressed if the name ends in .gz."""
    with (
        atomic_write(path) as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if is_gzipped(path) else nullcontext(file) as stream,
    ):
        for piece in pieces:
            stream.write(piece.encode())


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    write_bytes(path, text.encode(encoding))
