"""Nested plain values as one `.npz` file: a JSON document, and the arrays that it names."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from featbench.runtime.digests import digest

DOCUMENT, CHECKSUM = "document", "checksum"
MAX_BYTES = 32_000_000_000


def write_archive(path: Path, content: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array_{len(arrays)}"] = value
            return {"array": name}
        if isinstance(value, dict):
            return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
        if isinstance(value, tuple):
            return {"tuple": list(map(encode, value))}
        if isinstance(value, list):
            return list(map(encode, value))
        return value.item() if isinstance(value, np.generic) else value

    document = json.dumps({key: encode(value) for key, value in content.items()})
    arrays[DOCUMENT] = np.frombuffer(document.encode(), np.uint8)
    arrays[CHECKSUM] = np.array(_checksum(arrays))
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_archive(path: Path) -> dict[str, Any]:
    """Raises a built-in error if the file is anything but an intact archive."""
    with np.load(path, allow_pickle=False) as archive:
        if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES // 10**9} GB")
        arrays = dict(archive)
    if str(arrays.pop(CHECKSUM)) != _checksum(arrays):
        raise ValueError("its checksum does not match")

    def decode(value: dict[str, Any]) -> Any:
        match value:
            case {"array": name}:
                return arrays[name]
            case {"dict": pairs}:
                return dict(pairs)
            case {"tuple": items}:
                return tuple(items)
        return value

    return json.loads(arrays[DOCUMENT].tobytes(), object_hook=decode)


def _checksum(arrays: dict[str, np.ndarray]) -> str:
    return digest(*(arrays[name] for name in sorted(arrays)))
