"""`trackpipe track` with an exported FQTrack whose gate accepts every frame: its start, and its memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from benchmarks.exported import write_exported
from benchmarks.timing import Row
from benchmarks.untrained import write_accepting
from tracking.datasets import generated
from tracking.datasets.sequence import Sequence
from tracking.media import video

LOOP = 50
VIDEOS = {"20,000 frames": (20_000, (320, 240)), "300 frames of 4K": (300, (3840, 2160))}


def write_video(path: Path, clip: Sequence, length: int, size: tuple[int, int]) -> str:
    """The clip forwards and backwards, encoded once and then repeated. Returns the first box."""
    frames, loop = list(clip.frames()), path.with_stem("loop")
    with video.write(loop, 25) as append:
        for frame in (frames + frames[::-1])[:length]:
            append(cv2.resize(frame, size))
    with av.open(loop) as source, av.open(path, "w") as out:
        stream, span = out.add_stream_from_template(source.streams.video[0]), source.streams.video[0].duration
        for turn in range(max(1, length // LOOP)):
            source.seek(0)
            for packet in source.demux(video=0):
                if span and packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + turn * span, packet.dts + turn * span
                    packet.stream = stream
                    out.mux(packet)
    return ",".join(map(str, clip.boxes[0] * np.tile(np.divide(size, frames[0].shape[1::-1]), 2)))


def command(path: Path, box: str, bundle: Path) -> list[str]:
    options = {"--box": box, "--model": bundle, "--out": path.with_suffix(".csv")}
    program = Path(sys.executable).with_name("trackpipe")
    return [str(program), "track", str(path), *(f"{key}={value}" for key, value in options.items())]


def seconds_to_exit(commands: list[list[str]], rounds: int = 3) -> list[float]:
    """The median on the clock, from the start of the process."""
    times = np.zeros((rounds, len(commands)))
    for turn, side in np.ndindex(times.shape):
        began = time.perf_counter()
        subprocess.run(commands[side], check=True, stdout=subprocess.DEVNULL)
        times[turn, side] = time.perf_counter() - began
    return np.median(times, axis=0).tolist()


def megabytes(arguments: list[str]) -> list[float]:
    """The peak resident size of the command and its decoder, in each quarter of the run."""
    process, sizes = psutil.Popen(arguments, stdout=subprocess.DEVNULL), []
    decoders: list[psutil.Process] = []
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            decoders = decoders or process.children()  # Finding them reads every process.
            sizes.append(sum(one.memory_info().rss for one in (process, *decoders)))
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return [float(quarter.max()) / 1e6 for quarter in np.array_split(np.array(sizes), 4)]


def rows(folder: Path) -> Iterator[Row]:
    clip, path = generated.write_frames(folder / "clip", LOOP // 2, seed=1), folder / "video.mp4"
    source = write_accepting(folder / "bundle", "fqtrack", "small")
    exports = {
        "float32": write_exported(source, folder / "float32"),
        "int8": write_exported(source, folder / "int8", clip),
    }
    box = write_video(path, clip, 2, (1280, 720))
    baseline, *costs = seconds_to_exit([command(path, box, one) for one in (source, *exports.values())])
    for precision, cost in zip(exports, costs, strict=True):
        yield f"track in {precision}, s to the first box", cost, "PyTorch", baseline
    for name, (length, size) in VIDEOS.items():
        box = write_video(path, clip, length, size)
        _, second, _, last = megabytes(command(path, box, exports["int8"]))
        yield f"track on {name}, MB in the last quarter", last, "the second quarter", second
