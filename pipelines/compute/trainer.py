"""Ray Train, set up to place and run a group of workers once."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ray.train.backend import Backend, BackendConfig
from ray.train.v2.api.config import FailureConfig, RunConfig, ScalingConfig
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

from pipelines.compute.room import Share

_UNUSED = ("DatasetsCallback", "PlacementGroupCleanerCallback")


class _SharingGpus(Backend):
    share_cuda_visible_devices = True  # NCCL must see a node's other GPUs, to reach them directly.


class _SharingGpusConfig(BackendConfig):
    backend_cls: Any = _SharingGpus


class Trainer(DataParallelTrainer):
    """It waits for room for as long as that takes, and fails with its first worker."""

    def __init__(self, work: Callable[[], None], share: Share, scratch: Path) -> None:
        super().__init__(
            lambda: work(),
            backend_config=_SharingGpusConfig(),
            scaling_config=ScalingConfig(
                num_workers=share.workers, use_gpu=share.gpu, resources_per_worker={"CPU": share.cpus}
            ),
            run_config=RunConfig(  # type: ignore[arg-type]
                uuid.uuid4().hex,  # Ray Train resumes from any run of the same name.
                str(scratch),
                failure_config=FailureConfig(max_failures=0, controller_failure_limit=-1),
            ),
        )

    def _create_default_callbacks(self) -> list[Any]:
        """Two start a process that we have no use for. The cleaner's would outlive a killed driver."""
        callbacks = super()._create_default_callbacks()
        return [one for one in callbacks if type(one).__name__ not in _UNUSED]
