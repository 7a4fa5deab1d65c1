"""The promotion gate: a candidate against the champion, on sequences that neither has seen."""

import os
from dataclasses import asdict, replace

from pipelines import driver, schedule, terminal
from pipelines.agenda import Pipeline, Step
from pipelines.job import Job
from pipelines.registry import CHAMPION, gate_set, verdict, webhook
from pipelines.registry.aliases import OUTCOME, REASON, Change
from pipelines.registry.gate_set import Member
from pipelines.registry.labels import Ledger
from pipelines.registry.verdict import Contest, Decision
from pipelines.registry.versions import Registry, Version
from pipelines.services import prefect_team
from pipelines.services.processes import Stop
from pipelines.stages import exposure
from tracking.scoring.promotion import MIN_FAMILIES

FILE = "gate.json"


def judge(pipeline: Pipeline, registry: Registry, candidate: Version, stop: Stop) -> Decision | None:
    """None if it has been judged for good. It starts over if the registry changes while it scores."""
    tracker, workspace = candidate.tracker, pipeline.workspace
    aliases = registry.aliases(tracker)
    job = Job(
        f"gate@{tracker}", workspace, pipeline.params, pipeline.graph.shards, "", workspace.scratch, stop
    )
    members = gate_set.members(job)
    judged = decision = None
    while True:
        with aliases.locked():
            candidate = registry.find(str(candidate))
            changed = Ledger(registry, tracker).changed({member.name: member.labels for member in members})
            if candidate.outcome in verdict.FINAL or CHAMPION in candidate.aliases:
                return None
            champion, hold = aliases.number(CHAMPION), aliases.hold()
            at_once = _without_scores(tracker, champion, hold, changed)
            if decision := at_once or (decision if judged == champion else None):
                _store(registry, candidate, decision, champion)
                break
        judged, rival = champion, registry.find(f"{tracker}/{champion}")
        decision = _by_scores(pipeline, job, registry, [candidate, rival], members)
    if candidate.outcome != decision.outcome:
        event = "promoted" if decision.outcome == "promoted" else "refused"
        told = f"{candidate} was {'promoted' if event == 'promoted' else 'not promoted'}. {decision.reason}"
        webhook.send(event, registry.project, told, version=str(candidate), outcome=decision.outcome)
    return decision


def _without_scores(
    tracker: str, champion: int | None, hold: Change | None, changed: list[str]
) -> Decision | None:
    if champion is None:
        return Decision("promoted", "There was no champion.")
    if hold:
        return Decision(
            "held", f"{hold.who} rolled {tracker} back, so the gate waits for `trackpipe release {tracker}`."
        )
    if changed:
        named = ", ".join(changed[:5]) + f" and {len(changed) - 5} more" * (len(changed) > 5)
        remedy = f"If that is right, run `trackpipe accept-labels {tracker}`."
        return Decision("labels changed", f"The gate's {named} changed. {remedy}", {"changed": changed})
    return None


def _by_scores(
    pipeline: Pipeline, job: Job, registry: Registry, pair: list[Version], members: list[Member]
) -> Decision:
    models, seen = list(map(registry.bundle, pair)), set[str]()
    for version, model in zip(pair, models, strict=True):
        if (its := exposure.read(model)) is None:
            cause = f"{version} or an ancestor is from a release that didn't record what it trained on."
            return Decision("undecidable", f"{cause} Train a version with no parent, and promote it by hand.")
        seen |= its
    known = {member.family for member in members if member.marks & seen}
    unseen = [member for member in members if member.family not in known]
    if (count := len({member.family for member in unseen})) < MIN_FAMILIES:
        return Decision(
            "undecidable",
            f"Too few gate sequences: it takes {MIN_FAMILIES} separate videos that neither model has seen, "
            f"and there are {count}. Add clips of your own, raise split.gate, or promote by hand.",
        )
    terminal.err.print(f"{job.name}: scoring {pair[0]} and {pair[1]} on {len(unseen)} sequences")
    driver.start_ray([Step(pipeline, f"evaluate@{job.key}")], job.stop)
    with terminal.progress(job.name) as advance:
        scores = gate_set.scores(replace(job, advance=advance), models, unseen)
    families, established = {m.name: m.family for m in unseen}, set(registry.lineage(pair[1])["gate"])
    contest = Contest(str(pair[1]), families, established, scores, gate_set.frame_rates(job, models, unseen))
    decision = verdict.weigh(contest, job.params.gate)
    if decision.outcome == "promoted" and _is_an_experiment(pipeline):
        why = "A schedule retrains this project from its champion, so promote a run of your own by hand."
        return replace(decision, outcome="better", reason=f"{decision.reason} {why}")
    return decision


def _is_an_experiment(pipeline: Pipeline) -> bool:
    if os.environ.get(schedule.IS_TICK) or not prefect_team.url():
        return False
    from pipelines.schedule.deployments import Schedules

    return bool(Schedules(pipeline.workspace).described())


def _store(registry: Registry, version: Version, decision: Decision, champion: int | None) -> None:
    """The outcome comes last, as it marks the version as judged."""
    client, name, number = registry.client, version.record.name, str(version.number)
    client.log_dict(str(version.record.run_id), asdict(decision), FILE)
    client.set_model_version_tag(name, number, REASON, decision.reason)
    if decision.outcome == "promoted":
        change = Change("promote", "the gate", decision.reason, version.number, champion)
        registry.aliases(version.tracker).make(change)
    else:
        client.set_model_version_tag(name, number, OUTCOME, decision.outcome)
