"""The one thing that trackpipe downloads: backbone weights, from the Hugging Face hub."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import hf_hub_download

from tracking.errors import UserError


def weights(backbone: str) -> Path:
    """The cached file. The hub is contacted only if there is none."""
    address = (f"timm/{backbone}", "model.safetensors")
    with suppress(FileNotFoundError):
        return Path(hf_hub_download(*address, local_files_only=True))
    try:
        return Path(hf_hub_download(*address))
    except Exception as error:
        raise UserError(
            f"Can't download the backbone timm/{backbone} ({type(error).__name__}). Connect to "
            "huggingface.co once, or set HF_HOME to a copy of the cache from a machine that did."
        ) from error
