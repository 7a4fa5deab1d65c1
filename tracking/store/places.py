"""Where a shard is: in a file, which is mapped, or on a server, behind a bounded cache on each node."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa

from tracking.errors import UserError
from tracking.store.outages import patiently

READERS = 16
"""Threads that wait for a server at once."""
MAPPED_AT_ONCE = 8192
"""Linux allows a process 65,530 mappings. They hold no file descriptors."""

_starting = Lock()


@dataclass(frozen=True)
class Server:
    protocol: str
    options: dict[str, Any] = field(compare=False, repr=False)
    """For fsspec. They may hold credentials."""
    cache: os.PathLike[str]
    cache_bytes: int

    @property
    def files(self) -> Any:
        with _starting:
            return _client(self)

    def cached(self, key: str, fetch: Callable[[], bytes]) -> bytes:
        kept = _cache(os.fspath(self.cache), self.cache_bytes)
        if (data := kept.get(key)) is None:
            kept.set(key, data := patiently(fetch))
        return data


@dataclass(frozen=True)
class Remote:
    server: Server
    path: str

    def __truediv__(self, name: str) -> "Remote":
        return Remote(self.server, f"{self.path}/{name}")

    def __str__(self) -> str:
        return f"{self.server.protocol}://{self.path}"


Place = Path | Remote


def read(place: Place, start: int, size: int) -> memoryview:
    if not isinstance(place, Remote):
        return _mapped(place)[start : start + size]
    return derived(
        place,
        f"{start}+{size}",
        lambda: place.server.files.cat_file(place.path, start=start, end=start + size),
    )


def derived(place: Place, name: str, make: Callable[[], Any]) -> memoryview:
    """Bytes that are made from a shard. They are cached if that takes requests."""
    try:
        return memoryview(
            place.server.cached(f"{place.path}/{name}", make) if isinstance(place, Remote) else make()
        )
    except FileNotFoundError:
        raise UserError(f"The shard {place} is missing. Run `dvc push` where it was packed.") from None


def opened(place: Place) -> pa.NativeFile:
    if isinstance(place, Remote):
        return pa.PythonFile(place.server.files.open(place.path, cache_type="none"), mode="r")
    return pa.memory_map(str(place))


@lru_cache(maxsize=MAPPED_AT_ONCE)
def _mapped(path: Path) -> memoryview:
    with pa.memory_map(str(path)) as file:  # The mapping outlives the file descriptor.
        return memoryview(file.read_buffer()).cast("B")


@cache
def _client(server: Server) -> Any:
    """One for all threads, as each takes a second to start."""
    import fsspec

    fresh = {"skip_instance_cache": True, "use_listings_cache": False}  # Listings would hide new objects.
    files = fsspec.filesystem(server.protocol, **server.options | fresh)
    files.connect()
    return files


@cache
def _cache(folder: str, limit: int) -> Any:
    import diskcache

    # A busy part of it misses rather than waits.
    return diskcache.FanoutCache(folder, shards=8, timeout=1, size_limit=limit, cull_limit=200)
