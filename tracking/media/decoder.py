"""The process that decodes videos. A damaged file can hang or crash FFmpeg, so it runs on its own.
And PyTorch crashes in a process that has imported decord before it.

Sent a path, it answers with a dict of `frames`, `fps` and `rotation`. Sent None, it answers with the next
frame's shape, and then its bytes. A string in place of either is an error.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import av
import decord
import numpy as np

_SLACK_SECONDS = 0.5
LARGE_PIXELS = 1920 * 1088
"""decord decodes far ahead of a slow reader, which above this size takes gigabytes. PyAV doesn't."""
_INDEXED = ("mov", "matroska", "avi")
"""decord seeks to the start. In other containers that can land on a later keyframe, and it doesn't notice."""


def _shown(container: av.container.InputContainer) -> Any:
    """Of several video streams, the one that decord and players take."""
    return container.streams.best("video")


class Survey(NamedTuple):
    frames: int
    """Those that a player shows. decord's own count misses a cut, and includes what an edit hides."""
    rotation: int
    suits_decord: bool


def survey(path: str) -> Survey:
    with av.open(path) as container:
        if not container.streams.video:
            raise ValueError("it has no video stream")
        video, times, keyframes, end = _shown(container), list[int | None](), list[int](), 0.0
        for packet in container.demux():
            if packet.stream is video and packet.size:
                if packet.is_corrupt:
                    raise ValueError(f"it is cut off or damaged after {len(times)} frames")
                if not packet.is_discard:
                    keyframes += [len(times)] * packet.is_keyframe
                    times.append(packet.pts)
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        claimed = (container.duration or 0) / av.time_base
        if 0 < end < claimed - _SLACK_SECONDS:
            raise ValueError(f"it is cut off at {end:.1f} s of the {claimed:.1f} s that its header claims")
        pixels = video.codec_context.width * video.codec_context.height if video.codec_context else 0
        is_indexed = container.format.name.startswith(_INDEXED)
    first = _first_frame(path)
    orphans = _orphans(times, keyframes, first.pts if first else None)
    suits_decord = is_indexed and pixels <= LARGE_PIXELS and not orphans
    return Survey(len(times) - orphans, first.rotation if first else 0, suits_decord)


def _first_frame(path: str) -> av.VideoFrame | None:
    """PyAV shows the rotation tag only on a decoded frame. A failure shows when the frames are read."""
    with suppress(av.FFmpegError, StopIteration), av.open(path) as container:
        return next(container.decode(_shown(container)))
    return None


def _orphans(times: list[int | None], keyframes: list[int], first_shown: int | None) -> int:
    """A video that was cut without encoding may start with frames that refer to what was cut away."""
    if not keyframes or first_shown is None or (first_key := times[keyframes[0]]) is None:
        return 0
    opening = times[: keyframes[1]] if keyframes[1:] else times
    return sum(time is not None and time < min(first_key, first_shown) for time in opening)


def by_decord(reader: decord.VideoReader) -> Iterator[np.ndarray]:
    while True:
        try:
            frame = reader.next().asnumpy()
        except StopIteration:
            return
        height, width, _ = frame.shape  # In narrow videos decord counts a row's padding as channels.
        yield frame.reshape(height, -1)[:, : 3 * width].reshape(height, width, 3)


def by_pyav(path: str) -> Iterator[np.ndarray]:
    with av.open(path) as container:
        for frame in container.decode(_shown(container)):
            yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90))


def answers(path: str) -> Iterator[object]:
    frames, sent = 0, 0
    try:
        frames, rotation, suits_decord = survey(path)
        # With any other tolerance decord repeats a frame in place of one that it can't decode.
        reader = decord.VideoReader(path, num_threads=1, fault_tol=0)
        yield {"frames": frames, "fps": reader.get_avg_fps(), "rotation": rotation}
        pictures = by_decord(reader) if suits_decord else by_pyav(path)
        while sent < frames:
            yield next(pictures)
            sent += 1
    except av.FFmpegError as error:
        yield (
            str(error.strerror).lower() if isinstance(error, OSError) else "it is not a video, or is damaged"
        )
    except ValueError as error:
        yield str(error)
    except (decord.DECORDError, decord.DECORDLimitReachedError, RuntimeError, StopIteration):
        yield f"frame {sent} of {frames} is damaged, or its codec is not supported"


def serve(pipe: Connection) -> None:
    ready = None
    while True:
        if path := pipe.recv():
            video = answers(path)
            ready = next(video)
        if isinstance(ready, np.ndarray):  # A pickle would copy it three more times.
            pipe.send(ready.shape)
            with open(pipe.fileno(), "wb", closefd=False) as raw:
                raw.write(np.ascontiguousarray(ready).data)
        else:
            pipe.send(ready)
        ready = next(video, None)  # Decoded while the caller works on the frame before.


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
    os._exit(0)  # decord's threads can block a normal exit.
