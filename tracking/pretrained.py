"""The one thing that trackpipe downloads: backbone weights, from the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants, hf_hub_download

from tracking.errors import UserError

_FILE = "model.safetensors"
_LONGEST_WAIT = 86400
"""Seconds. People write more for "never", and httpx2 overflows on a wait of over 24 days."""
_lent: dict[str, Path] = {}


@contextmanager
def lending(folders: dict[str, Path]) -> Iterator[None]:
    """Meanwhile these folders hold the backbones' weights, so that a cluster's nodes need no hub."""
    _lent.update(folders)
    try:
        yield
    finally:
        _lent.clear()


def weights(backbone: str) -> Path:
    """The cached file. The hub is contacted only if there is none."""
    if backbone in _lent:
        return _lent[backbone] / _FILE
    address = (f"timm/{backbone}", _FILE)
    with suppress(FileNotFoundError):
        return Path(hf_hub_download(*address, local_files_only=True))
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    try:
        return Path(hf_hub_download(*address))
    except Exception as error:
        raise UserError(
            f"Can't download the backbone timm/{backbone} ({type(error).__name__}). Connect to "
            "huggingface.co once, or set HF_HOME to a copy of the cache from a machine that did."
        ) from error
