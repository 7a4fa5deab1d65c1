"""How long a fine-tuning will take, from the data's size and the speed of the project's last runs."""

from typing import Any

from pipelines import downloads, manifests, terminal
from pipelines.registry import CHAMPION
from pipelines.registry.versions import Registry
from pipelines.stages import WARM_STARTED
from pipelines.workspace import Workspace, datasets, sources
from pipelines.workspace.params import Params


def estimate(workspace: Workspace, params: Params, stages: list[str]) -> list[str]:
    registry, frames = Registry(workspace), _training_frames(workspace, params, stages)
    experiment = registry.client.get_experiment_by_name(params.project)
    lines, total, unknown = [], 0.0, []
    for stage in stages:
        finished = f"run_name = '{stage}' and attributes.status = 'FINISHED'"
        last = experiment and registry.client.search_runs([experiment.experiment_id], finished, max_results=1)
        kind, _, tracker = stage.partition("@")
        if not last:
            unknown.append(stage)
        elif kind in WARM_STARTED and (speed := last[0].data.metrics.get("samples_per_second")):
            [schedule], finetune = params.trainings(stage).values(), params.tracker(tracker).finetune
            has_champion = any(CHAMPION in version.aliases for version in registry.versions(tracker))
            if finetune.parent and (finetune.parent != CHAMPION or has_champion):
                schedule = finetune.schedule(schedule, frames)
            total += (seconds := schedule.steps * schedule.batch / speed)
            lines.append(
                f"{stage} has about {schedule.steps:,} steps, which take {terminal.duration(seconds)}."
            )
        else:
            total += _seconds(last[0].info)
    if total:
        lines.append(f"At the last runs' speed, these stages take about {terminal.duration(total)} in all.")
    if unknown:
        lines.append(f"There is no estimate for {', '.join(unknown)}, which this project has never run.")
    return lines


def _training_frames(workspace: Workspace, params: Params, stages: list[str]) -> int:
    frames = 0
    for name in params.shares():
        dataset, manifest = params.datasets[name], workspace.root / manifests.file(name)
        source = sources.located(dataset.source, workspace.root)
        if f"ingest@{name}" in stages and not downloads.is_fetched(source) and not sources.is_gone(source):
            frames += datasets.counted(sources.in_place(source), dataset)[1]
        elif manifest.exists():
            frames += sum(row["windows"] for row in manifests.rows(manifest))
    return round(frames * (1 - params.split.val - params.split.gate))


def _seconds(run: Any) -> float:
    return (run.end_time - run.start_time) / 1000
