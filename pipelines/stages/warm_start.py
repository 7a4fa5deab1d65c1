"""Starting a training from the weights of the parent that pins.yaml names."""

from dataclasses import replace

from pipelines import terminal
from pipelines.compute.worker import Recipe
from pipelines.job import Job
from pipelines.stages import exposure, split_files
from pipelines.workspace import parent_files
from tracking import bundle
from tracking.config import Weights
from tracking.errors import UserError


def applied(job: Job, network: str, recipe: Recipe, datasets: Weights) -> Recipe:
    finetune, pin = job.params.tracker(job.key).finetune, parent_files.pin(job.workspace, job.key, network)
    if not finetune.parent:
        return recipe
    if not pin:
        raise UserError(f"{job.key}.finetune.parent is new, and only `trackpipe run` looks it up. Run that.")
    if not pin["bundle"]:
        terminal.err.print(f"{job.name}: there is no {network} to start from yet, so it trains in full")
        return recipe
    parent = parent_files.folder(job.workspace, pin)
    exposure.require_unseen(parent, str(pin["name"]), split_files.rows(job, "test"))
    sampled = job.params.mixture(datasets)
    frames = sum(row["windows"] for row in split_files.rows(job, "train") if row["dataset"] in sampled)
    schedule = finetune.schedule(recipe.schedule, frames)
    terminal.err.print(f"{job.name}: fine-tuning {pin['name']} for {schedule.steps:,} steps")
    return replace(recipe, schedule=schedule, parent=bundle.weights_file(parent, network))
