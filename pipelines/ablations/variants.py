"""The variants of `trackpipe ablate`, from their text to checked settings."""

import re

from pipelines import forecast
from pipelines.workspace import params_file
from pipelines.workspace.params import Params
from tracking.errors import UserError, refuse

BASE = "base"


def parse(base: Params, texts: list[str]) -> dict[str, Params]:
    """The base and then each `[NAME:] KEY=VALUE…`, by name. All mistakes are refused in one error."""
    variants, problems = {BASE: base}, []
    for text in texts:
        name, assignments = _split(text)
        try:
            if name in variants:
                raise UserError("this name is taken. Choose another.")
            variants[name] = _settings(base, assignments)
        except UserError as error:
            lines = str(error).splitlines()
            problems += [f"{name or repr(text)}: {line.removeprefix('  - ')}" for line in lines[1:] or lines]
    refuse("Wrong variants", problems)
    return variants


def _split(text: str) -> tuple[str, list[str]]:
    """One with no name goes by its settings, with the keys cut to their last parts."""
    named = re.match(r"\s*([^=:\s][^=:]*):", text)
    settings = text[named.end() if named else 0 :].strip()
    name = named[1].strip() if named else re.sub(r"[\w.-]+\.(?=\w+=)", "", settings)
    return name, re.split(r",?\s+(?=[\w.-]+=)", settings)


def _settings(base: Params, assignments: list[str]) -> Params:
    [tracker] = base.trackers
    weights = [f"datasets.{name}.weight" for name in base.shares()]
    for key, equals, _ in (assignment.partition("=") for assignment in assignments):
        if not equals:
            raise UserError(
                f"write a variant as 'NAME: KEY=VALUE', such as 'long: {tracker}.training.steps=12000'."
            )
        # Any other key would do nothing, or change the seeds or the sequences that variants are compared on.
        if key.split(".")[0] not in (tracker, "store") and key not in weights:
            raise UserError(
                f"a variant can change {tracker}.*, store.* and a training set's weight, not {key}."
            )
    params = params_file.changed(base.model_dump(), assignments, "a variant")
    if params.shares() != base.shares() and forecast.sampled(params) == forecast.sampled(base):
        raise UserError(f"{tracker} has weights of its own, so change {tracker}.sampling.datasets instead.")
    for stage, wanted in forecast.asked_for(params).items():
        missing = ", ".join(name for name in wanted if name not in params.shares())
        if missing and wanted != forecast.asked_for(base).get(stage):
            raise UserError(
                f"there is no training dataset called {missing}. `trackpipe data list` shows them."
            )
    return params
