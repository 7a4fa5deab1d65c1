"""What decides a training's last bits, beside its data, settings and code. Its weights file records them."""

import json
import platform
from pathlib import Path
from typing import Any

from safetensors import safe_open

KEY = "trackpipe.conditions"

Conditions = dict[str, Any]


def present(device: Any, micro_batch: int | None, bfloat16: bool) -> Conditions:
    import torch  # Reading them back needs none.

    from tracking.training import ranks

    cpu = f"{platform.machine()} {torch.backends.cpu.get_cpu_capability()}"
    return {
        "device": device.type,
        "processor": torch.cuda.get_device_name(device) if device.type == "cuda" else cpu,
        "bfloat16": bfloat16,
        "torch": str(torch.__version__),
        "workers": ranks.count(),
        "threads": torch.get_num_threads(),
        "micro_batch": micro_batch,
    }


def read(weights: Path) -> list[Conditions]:
    with safe_open(weights, "numpy") as file:
        return json.loads((file.metadata() or {}).get(KEY, "[]"))


def are_deterministic(trainings: list[list[Conditions]]) -> bool:
    """Whether one run can repeat them all: each was on CPUs, and unchanged throughout."""
    return all(len(own) == 1 and own[0]["device"] == "cpu" for own in trainings)
