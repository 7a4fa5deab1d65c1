"""What a reader of one layout provides."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tracking.datasets import labelfile
from tracking.datasets.folders import Folder
from tracking.datasets.sequence import Sequence
from tracking.errors import UserError


@dataclass(frozen=True, slots=True)
class Entry:
    """A part of a dataset, mostly one video. It holds little but paths, so it is cheap to send."""

    name: str
    read: Callable[[], list[Sequence]]
    """Reads its labels and lists its frames, or raises `UserError`. One bad entry doesn't hide the others."""
    labels: Callable[[], list[Sequence]] | None = None
    """For a benchmark: the same sequences with `NO_FOOTAGE`, from the annotations alone."""


_DEEPEST_PART = 5

Splits = Mapping[str | None, Iterable[Entry]]
"""The entries of each split that is there. A layout without splits has them under None."""


@dataclass(frozen=True)
class Layout:
    recognises: Callable[[Folder], bool]
    """Whether this very folder shows the layout. Those below it are asked in their turn."""
    find: Callable[[Folder], Splits]
    protocol: str | None
    """How it is scored. Still images can't be."""
    splits: tuple[str, ...] = ()
    """Its official splits, the default one first."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    own: bool = False
    """Whether it is for users' own labels."""
    stills: bool = False
    label_folders: tuple[str, ...] = ()
    """The names of those that lie apart from the images."""

    def labels_outside(self, root: Path) -> list[Path]:
        """Those that are read for a root that is a part of the dataset, such as its folder of images."""
        for home in (root, *root.parents[:_DEEPEST_PART]) if self.label_folders else ():
            if found := [home / name for name in self.label_folders if (home / name).is_dir()]:
                return [] if home == root else found
        return []

    def size(self, split: str | None) -> int | None:
        """The sequences in the whole of an official split, so that a score on fewer can say so."""
        return self.sizes.get(split or next(iter(self.splits), ""))

    def entries(self, root: Path, split: str | None = None) -> Iterator[Entry]:
        """Those of one split; by default, of the first one that is there."""
        found = self.find(Folder.at(root))
        there = [name for name in self.splits if name in found]
        if split and split not in there:
            raise absent_split(root, split, there)
        return iter(found.get(split or next(iter(there), None), ()))


def by_split(entries: Iterable[tuple[str, Entry]]) -> Splits:
    found: dict[str | None, list[Entry]] = {}
    for split, entry in entries:
        found.setdefault(split, []).append(entry)
    return found


class Incomplete(UserError):
    """Footage without labels, or labels without footage. The rest may be on its way."""


def refused(name: str, message: str, error: type[UserError] = UserError) -> Entry:
    """An entry that is known to be bad, to be reported or excluded like any other."""
    return Entry(name, _Refusal(message, error), _Refusal(message, error))


def absent_from_list(folder: Folder, found: Collection[str]) -> list[Entry]:
    """Refuses each sequence that a folder's `list.txt` names in vain."""
    file = folder.path / "list.txt"
    return [
        refused(name, f"{file} lists {name}, whose folder is absent. Unpack it, or delete its line.")
        for name in (labelfile.names(file) if file.name in folder.files else ())
        if name not in found
    ]


def absent_split(root: Path, split: str, there: list[str]) -> UserError:
    other = f", or choose one that is there with --split {' or '.join(there)}" if there else ""
    return UserError(f"{root} has no {split} split. Unpack it there{other}.")


@dataclass(frozen=True)
class _Refusal:
    message: str
    error: type[UserError]

    def __call__(self) -> list[Sequence]:
        raise self.error(self.message)
