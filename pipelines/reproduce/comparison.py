"""Whether a training made again is the version's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from safetensors.numpy import load_file

from pipelines.registry import lineage
from pipelines.registry.versions import Registry, Version
from tracking import bundle
from tracking.files import read_json
from tracking.training import conditions, curves

TOLERANCE = 0.02


@dataclass(frozen=True)
class Outcome:
    version: str
    test: Literal["bits", "score"]
    matches: bool
    steps: dict[str, int]
    """Trained now, by network."""
    details: list[str]

    def summary(self) -> str:
        test = {
            "bits": "It was trained deterministically, so its weights had to match bit for bit",
            "score": f"Its training wasn't deterministic, so its validation AUC had to be within {TOLERANCE}",
        }
        return f"{self.version} {'was reproduced' if self.matches else 'differs'}. {test[self.test]}."


def compared(
    registry: Registry,
    version: Version,
    made: dict[str, Any],
    root: Path,
    changes: dict[str, tuple[Any, Any]],
) -> Outcome:
    tracker, networks = version.tracker, list(made["training"])
    steps = {n: int(curves.read(root / "curves" / tracker / f"{n}.csv")[-1]["step"]) for n in networks}
    new = {network: bundle.weights_file(root / "bundles" / tracker, network) for network in networks}
    if made["deterministic"]:
        old = registry.bundle(version)
        results = [compare_bits(name, bundle.weights_file(old, name), file) for name, file in new.items()]
    else:
        results = compare_scores(
            registry.scores(version)["auc"], read_json(root / "metrics" / f"{tracker}.json")
        )
    matches, details = all(same for same, _ in results), [line for _, line in results]
    if not matches:
        trainings = {"training": {network: conditions.read(file) for network, file in new.items()}}
        changes = changes | lineage.differences({"training": made["training"]}, trainings)
        details += [f"{key} was {then}, and is {now}" for key, (then, now) in changes.items()]
    return Outcome(str(version), "bits" if made["deterministic"] else "score", matches, steps, details)


def compare_bits(network: str, original: Path, again: Path) -> tuple[bool, str]:
    old, new = ({key: array.tobytes() for key, array in load_file(f).items()} for f in (original, again))
    differing = sum(old.get(key) != new.get(key) for key in old | new)
    return not differing, f"{network}: {differing or 'none'} of {len(old)} tensors differ"


def compare_scores(original: dict[str, float], metrics: dict[str, Any]) -> list[tuple[bool, str]]:
    pairs = {name: (original[f"val.{name}"], own["auc"]) for name, own in metrics.get("val", {}).items()}
    return [
        (abs(a - b) <= TOLERANCE, f"{name}: was {a:.3f}, and is {b:.3f}") for name, (a, b) in pairs.items()
    ]
