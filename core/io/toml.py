"""Reading the TOML files that people write by hand: profiles and experiment plans."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..errors import InputError, LayoutError, quoted, suggestion
from .files import decode, read_bytes


def read_toml(path: Path, newest_format: int, keys: Collection[str]) -> dict[str, Any]:
    try:
        document = tomllib.loads(decode(read_bytes(path)).text)
    except LayoutError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    version = document.pop("format", newest_format)
    if not isinstance(version, int):
        raise InputError(f"{path}: format must be a whole number with no quotes, as in format = {newest_format}.")
    if version not in range(1, newest_format + 1):
        raise InputError(f"{path} has format {quoted(version)}; this PareLab reads up to {newest_format}.")
    check_keys(document, keys, str(path))
    return {**document, "format": version}


def check_keys(table: Collection[str], known: Collection[str], where: str) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"{where}: unknown key {quoted(key)}. {suggestion(key, known)}")
