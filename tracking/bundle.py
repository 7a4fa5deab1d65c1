"""A bundle is a folder: `config.json`, and a safetensors file for each network."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from tracking import trackers
from tracking.config import TrackerConfig
from tracking.errors import UserError
from tracking.files import read_json, require_format, write_json

FORMAT = 2
CONFIG = "config.json"


def weights_file(folder: Path, network: str) -> Path:
    return folder / f"{network}.safetensors"


def write(folder: Path, tracker: str, settings: TrackerConfig, weights: Iterable[Path]) -> None:
    write_json(folder / CONFIG, {"format": FORMAT, "tracker": tracker, "settings": settings.bundled()})
    for file in weights:
        shutil.copyfile(file, folder / file.name)


def read(folder: Path) -> tuple[str, TrackerConfig]:
    """The tracker's name and its settings."""
    path = folder / CONFIG
    config = read_json(path) if path.is_file() else None
    if not isinstance(config, dict) or "tracker" not in config:
        raise UserError(
            f"{folder} is not a bundle. A workspace keeps them in bundles/, one for each tracker."
        )
    if config.get("format") != 1:  # It only lacks keys, whose defaults fit it.
        require_format(config.get("format"), FORMAT, path)
    settings = trackers.module(config["tracker"], "config").Settings
    return config["tracker"], settings.parse(config.get("settings"), str(path))
