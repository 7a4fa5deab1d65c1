"""Reading and writing video files."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from multiprocessing import Pipe
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from tracking.boxes import Array
from tracking.errors import UserError

SUFFIXES = {
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".webm",
    ".avi",
    ".mpg",
    ".mpeg",
    ".wmv",
    ".flv",
    ".mts",
    ".m2ts",
    ".3gp",
}
DEADLINE_SECONDS = 120


@dataclass(frozen=True)
class Stream:
    """Frames that come once, in order."""

    length: int
    fps: float
    frames: Iterator[Array]
    rotation: int = 0
    """The degrees by which the file's tag has turned them."""


class _Decoder:
    """A `tracking.media.decoder` process. It ends when this one does."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tracking.media.decoder", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self.healthy = True

    def ask(self, request: str | None, name: str) -> Any:
        self.healthy = False
        try:
            self._pipe.send(request)
            answer: Any = ...
            while answer is ...:
                answer = self._pipe.recv() if self._pipe.poll(DEADLINE_SECONDS) else "decoding it hangs"
            if isinstance(answer, tuple):
                answer = self._frame(answer)
        except (EOFError, OSError):
            answer = "it crashes the decoder"
        if isinstance(answer, str):
            raise UserError(f"Can't read {name}: {answer}. Copy or export it again.")
        self.healthy = True
        return answer

    def _frame(self, shape: tuple[int, ...]) -> Array:
        frame = np.empty(shape, np.uint8)
        rest = frame.reshape(-1).data
        while rest:
            if not (count := os.readv(self._pipe.fileno(), [rest])):
                raise EOFError
            rest = rest[count:]
        return frame

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()


# Loading decord takes a second, which is longer than a short clip takes to decode.
_idle: SimpleQueue[_Decoder] = SimpleQueue()


@atexit.register
def _stop_idle() -> None:
    while not _idle.empty():
        _idle.get().stop()


@contextmanager
def read(path: Path, name: str, start: int = 0) -> Iterator[Stream]:
    """Decodes in order, because seeking can land on the wrong frame. Errors call the video `name`."""
    try:
        decoder = _idle.get_nowait()
    except Empty:
        decoder = _Decoder()
    try:
        header = decoder.ask(str(path.resolve()), name)
        frames = islice((decoder.ask(None, name) for _ in range(header["frames"])), start, None)
        yield Stream(header["frames"], header["fps"], frames, header["rotation"])
    finally:
        if decoder.healthy:
            _idle.put(decoder)
        else:
            decoder.stop()


@contextmanager
def write(path: Path, fps: float, preset: str = "veryfast") -> Iterator[Callable[[Array], None]]:
    """Yields a function that appends a frame to an H.264 file, which browsers play."""
    import av  # Only the decoder process needs it to read.
    import cv2

    with av.open(str(path.resolve()), "w", format="mp4", options={"movflags": "faststart"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, options={"crf": "20", "preset": preset})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"

        def append(frame: Array) -> None:
            height, width, _ = frame.shape
            even = cv2.copyMakeBorder(frame, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)  # For 4:2:0.
            if not codec.is_open:
                codec.height, codec.width, _ = even.shape
            # PyAV's own conversion takes as long as the encoding.
            planes: Array = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))

        yield append
        container.mux(stream.encode())
