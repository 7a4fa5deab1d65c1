"""Finding a tracker's result files in a folder or a zip, under any toolkit's names."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracking.datasets import labelfile
from tracking.datasets.folders import Folder
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError, refuse
from tracking.scoring import facts, result_files, zips
from tracking.scoring.protocols import PROTOCOLS
from tracking.scoring.results import Result, Runs

_NUMBERED_RUN = re.compile(r"(?:^|/)([^/]+)/\1_\d{3}\.txt$", re.IGNORECASE)
_TOO_LONG = ("lasot", "monkey-17")
"""LaSOT shortened this sequence after many results were published."""


class ResultFolder:
    def __init__(self, path: Path, protocol: str) -> None:
        self.path, self._protocol = path, protocol
        self.notes: list[str] = []
        """What `read` had to mend."""
        names, self._text = _contents(path)
        if protocol == "vot2018":  # Its toolkit keeps other experiments beside this one.
            names = [name for name in names if "baseline" in name.split("/")] or names
        self._names, self._by_key = set(names), defaultdict(list)
        for name in sorted(names):
            sequence = run[1] if (run := _NUMBERED_RUN.search(name)) else name.rpartition("/")[2][:-4]
            self._by_key[facts.key(protocol, sequence)].append(name)

    def files(self, sequence: str) -> list[str]:
        """A sequence's runs. Users' own names may hold folders, so only their very paths count."""
        if self._protocol == "clips":
            return [name for name in [f"{sequence}.txt"] if name in self._names]
        found = self._by_key.get(facts.key(self._protocol, sequence), [])
        return [name for name in found if _NUMBERED_RUN.search(name)] or found

    def read(self, sequences: list[Sequence], timed: bool = False) -> list[Runs]:
        """Every missing or faulty file is refused, in one error."""
        if not any(self.files(sequence.name) for sequence in sequences):
            example = PROTOCOLS[self._protocol].result_file.format(name=sequences[0].name)
            raise UserError(f"{self.path} holds no result for these sequences. Give a folder with {example}.")
        runs, problems = [], []
        for sequence in sequences:
            try:
                own = self._runs(sequence)
                runs.append(self._timed(sequence, own) if timed else own)
            except UserError as error:
                problems += str(error).splitlines()
        if self._protocol == "got10k" and not problems:  # It pools frames, so a sequence weighs as its runs.
            most = max(map(len, runs))
            problems += [
                f"{sequence.name} has {len(own)} of the {most} runs that others have."
                for sequence, own in zip(sequences, runs, strict=True)
                if len(own) < most
            ]
        refuse(f"Can't use {self.path}. Give each sequence a result, with one row for each frame", problems)
        return runs

    def _runs(self, sequence: Sequence) -> Runs:
        if not (files := self.files(sequence.name)):
            expected = PROTOCOLS[self._protocol].result_file.format(name=sequence.name)
            raise UserError(f"{self.path / expected} is missing: 0 rows for {len(sequence.boxes)} frames.")
        if len({name.rpartition("/")[0] if _NUMBERED_RUN.search(name) else name for name in files}) > 1:
            raise UserError(f"{' and '.join(files)} are all for {sequence.name}. Give one tracker's folder.")
        if len(files) > 1 and int(files[-1][-7:-4]) > len(files):
            raise UserError(
                f"{self.path / files[-1]} is there, but an earlier run is missing. Number the runs from 001."
            )
        runs, problems = [], []
        for name in files:
            try:
                runs.append(self._result(name, sequence))
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError("\n".join(problems))
        return runs

    def _result(self, name: str, sequence: Sequence) -> Result:
        with labelfile.naming(self.path / name):
            result = result_files.parse(PROTOCOLS[self._protocol], self._text(name))
        rows, frames = len(result.boxes), len(sequence.boxes)
        counts = f"{self.path / name} has {rows} rows for {frames} frames."
        if rows > frames and (self._protocol, sequence.name.lower()) == _TOO_LONG:
            self.notes.append(f"{counts} It is cut, as LaSOT has shortened this sequence.")
            return Result(result.boxes[:frames])
        if rows != frames:
            if self._protocol == "uav123" and abs(3 * rows - frames) <= 3:
                counts += " For the 10 fps edition, give anno/UAV123_10fps as the annotations."
            raise UserError(counts)
        return result

    def _timed(self, sequence: Sequence, runs: Runs) -> Runs:
        name = re.sub(r"(_\d{3})?\.txt$", "_time.txt", self.files(sequence.name)[0])
        with labelfile.naming(self.path / name):
            times = labelfile.clean_table(labelfile.rows(self._text(name))) if name in self._names else None
        if times is None or times.shape != (len(sequence.boxes), len(runs)):
            raise UserError(
                f"{self.path / name} must hold the seconds for each frame, a column for each run."
            )
        return [replace(run, seconds=own) for run, own in zip(runs, np.transpose(times), strict=True)]


def _contents(path: Path) -> tuple[list[str], Callable[[str], str]]:
    """The text files' paths, and what reads one."""
    if path.is_dir():
        root = Folder(path)
        names = [root.name_of(folder.path / name) for folder in root.walk() for name in folder.ending(".txt")]
        return names, lambda name: labelfile.text(path / name)
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a folder or a zip of result files.")
    members = {
        name: data
        for name, data in zips.read(path).items()
        if name.lower().endswith(".txt") and not name.startswith("__MACOSX/")
    }
    if all(name.startswith(f"{path.stem}/") for name in members):  # Someone zipped the folder itself.
        members = {name.partition("/")[2]: data for name, data in members.items()}
    return list(members), lambda name: members[name].decode("utf-8-sig", errors="replace")
