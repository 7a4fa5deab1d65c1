"""Which videos a bundle and its ancestors trained on or were chosen on. The gate scores on none of them."""

from collections.abc import Iterable
from pathlib import Path

from pipelines.manifests import Row
from pipelines.workspace import fingerprint
from pipelines.workspace.params import Params
from tracking.errors import refuse
from tracking.files import read_json, require_format, write_json

FORMAT = 1
FILE = "seen.json"


def marks(row: Row, params: Params, *groups: str) -> set[str]:
    """Hashes of a sequence's footage and of its groups' names, as a bundle should give away no name."""
    named = params.datasets[row["dataset"]].group_of(row["name"], row["group"])
    return set(map(fingerprint.of_value, (row["footage"], row["group"], named, *groups)))


def read(bundle: Path) -> set[str] | None:
    """None if that is unknown."""
    if not (bundle / FILE).exists():
        return None
    seen = read_json(bundle / FILE)
    require_format(seen["format"], FORMAT, bundle / FILE)
    return set(seen["marks"])


def require_unseen(bundle: Path, name: str, tested: Iterable[Row]) -> None:
    """The split keeps test videos from today's training data, but not from an ancestor's."""
    seen = read(bundle) or set()
    refuse(
        f"{name} or an ancestor learnt from these test videos. Leave them out, or train with no parent",
        [f"{r['name']} in {r['dataset']}" for r in tested if fingerprint.of_value(r["footage"]) in seen],
    )


def write(bundle: Path, rows: Iterable[Row], params: Params, parents: list[Path]) -> None:
    known = [seen for seen in map(read, parents) if seen is not None]
    if len(known) == len(parents):
        own = (marks(row, params) for row in rows if row["frames"] > 1)
        write_json(bundle / FILE, {"format": FORMAT, "marks": sorted(set().union(*known, *own))})
