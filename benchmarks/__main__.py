"""Runs the comparisons that are named, or all. Each has one core, or one for each of two processes."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import cv2

from pipelines import terminal
from pipelines.services import environment, processes

ON_ONE_CORE = ("feed", "ingest", "index", "growth", "scoring", "training", "paper", "small")
ON_TWO_CORES = ("workers", "track", "commands", "pipeline", "team")

if __name__ == "__main__":
    environment.forget_team()
    environment.quieten()
    cores = sorted(os.sched_getaffinity(0))
    os.environ["OMP_NUM_THREADS"] = "1"
    cv2.setNumThreads(1)
    measured = []
    for part in sys.argv[1:] or (*ON_ONE_CORE, *ON_TWO_CORES):
        os.sched_setaffinity(0, cores[-2:] if part in ON_TWO_CORES else cores[-1:])  # Child processes too.
        with tempfile.TemporaryDirectory() as scratch:
            rows = import_module(f"benchmarks.{part}").rows(Path(scratch))
            measured += [(*row, f"{row[3] / row[1]:.2f}") for row in rows]
    terminal.print_table(["measure", "cost", "baseline", "its cost", "baseline / ours"], measured)
    processes.leave(0)
