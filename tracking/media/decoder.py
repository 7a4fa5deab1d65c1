"""The process that decodes videos. A damaged file can hang or crash FFmpeg, so it runs on its own.
And PyTorch crashes in a process that has imported decord before it.

Sent a path, it answers with a dict of `frames`, `fps` and `rotation`. Sent None, it answers with the next
frame's shape, and then its bytes. A string in place of either is an error. While it counts frames,
it sends `...`.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import av
import decord
import numpy as np

_SLACK_SECONDS = 0.5
_OPENING_PACKETS = 4
_USUAL_FPS = 25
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
    fps: float
    rotation: int
    suits_decord: bool


def survey(path: str, tick: Callable[[], None]) -> Survey:
    with av.open(path) as container:
        if not container.streams.video:
            raise ValueError("it has no video stream")
        video, frames = _shown(container), _count_packets(container)
        fps = float(video.average_rate or video.guessed_rate or _USUAL_FPS)
        pixels = video.codec_context.width * video.codec_context.height if video.codec_context else 0
        suits_decord = container.format.name.startswith(_INDEXED) and pixels <= LARGE_PIXELS
    rotation, is_regular = _opening(path)
    if not is_regular:
        with av.open(path) as container:
            frames = 0
            for _ in container.decode(_shown(container)):
                frames += 1
                tick()
    return Survey(frames, fps, rotation, suits_decord and is_regular)


def _count_packets(container: av.container.InputContainer) -> int:
    video, count, end = _shown(container), 0, 0.0
    for packet in container.demux():
        if packet.stream is video and packet.size:
            if packet.is_corrupt:
                raise ValueError(f"it is cut off or damaged after {count} frames")
            count += not packet.is_discard
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
    claimed = (container.duration or 0) / av.time_base
    if 0 < end < claimed - _SLACK_SECONDS:
        raise ValueError(f"it is cut off at {end:.1f} s of the {claimed:.1f} s that its header claims")
    return count


def _opening(path: str) -> tuple[int, bool]:
    """The rotation tag, and whether each packet is a frame. A failure shows when the frames are read.

    A packet may be one field of a frame. And a video that was cut without encoding may start with packets
    that refer to what was cut away.
    """
    with suppress(av.FFmpegError), av.open(path) as container:
        video, packets, frames = _shown(container), 0, list[av.VideoFrame]()
        for packet in container.demux(video):
            if packets == _OPENING_PACKETS or not packet.size:
                break
            packets += not packet.is_discard
            frames += video.decode(packet)
        frames += video.decode(None)
        is_regular = len(frames) == packets and not any(frame.interlaced_frame for frame in frames)
        return frames[0].rotation if frames else 0, is_regular
    return 0, True


def by_decord(path: str) -> Iterator[np.ndarray]:
    # With any other tolerance decord repeats a frame in place of one that it can't decode.
    reader = decord.VideoReader(path, num_threads=1, fault_tol=0)
    while True:
        try:
            frame = reader.next().asnumpy()
        except StopIteration:
            return
        height, width, _ = frame.shape  # In narrow videos decord counts a row's padding as channels.
        yield frame.reshape(height, -1)[:, : 3 * width].reshape(height, width, 3)


def by_pyav(path: str) -> Iterator[np.ndarray]:
    """Like decord, it keeps the first frame's size if the video's changes."""
    with av.open(path) as container:
        size: dict[str, int] = {}
        for frame in container.decode(_shown(container)):
            size = size or {"width": frame.width, "height": frame.height}
            picture = frame.to_ndarray(format="rgb24", **size)
            yield np.ascontiguousarray(np.rot90(picture, frame.rotation // 90))


def answers(path: str, tick: Callable[[], None] = lambda: None) -> Iterator[object]:
    """`tick` is called for each frame that is decoded only to be counted."""
    frames, sent = 0, 0
    try:
        frames, fps, rotation, suits_decord = survey(path, tick)
        yield {"frames": frames, "fps": fps, "rotation": rotation}
        pictures = (by_decord if suits_decord else by_pyav)(path)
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
            video = answers(path, lambda: pipe.send(...))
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
