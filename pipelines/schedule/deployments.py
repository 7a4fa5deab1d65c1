"""A project's schedules, as deployments on the team's Prefect server."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID
from zoneinfo import available_timezones

from prefect import get_client
from prefect.client.schemas import actions, filters, schedules, sorting
from prefect.client.schemas.objects import FlowRun
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from pipelines.schedule import checkout, tick
from pipelines.services import prefect_team
from pipelines.services.prefect_team import POOL
from pipelines.workspace import Workspace, params_file
from tracking.errors import UserError

_PREFECTS_OWN = ("Beginning", "Finished", "Downloading flow", "Downloaded flow", "Engine execution")
"""Lines of a tick's log. The last is a traceback of what the tick's state says plainly."""


class Schedules:
    def __init__(self, workspace: Workspace) -> None:
        if not prefect_team.url():
            raise UserError(
                "A schedule needs a Prefect server that stays running. Start one with `trackpipe services "
                'start`, and then run eval "$(trackpipe services env)".'
            )
        prefect_team.require()
        self._workspace, self._project = workspace, params_file.read(workspace).project
        self._client = get_client(sync_client=True)

    def add(self, name: str, cron: str, timezone: str, ref: str | None, repository: str | None) -> None:
        """Replaces one of the same name."""
        if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII):
            raise UserError("A schedule's name is a letter, then up to 63 letters, digits, - or _.")
        when, source = _timing(cron, timezone), checkout.checked(self._workspace, ref, repository)
        pool = actions.WorkPoolCreate(
            name=POOL, type="process", base_job_template=ProcessWorker.get_default_base_job_template()
        )
        with suppress(ObjectAlreadyExists):
            self._client.create_work_pool(pool)
        self._client.create_deployment(
            self._client.create_flow_from_name(tick.FLOW),
            f"{self._project}.{name}",
            schedules=[actions.DeploymentScheduleCreate(schedule=when)],
            parameters={"project": self._project, "name": name, **source},
            work_pool_name=POOL,
            entrypoint=f"{tick.__name__}.tick",
            enforce_parameter_schema=False,
            paused=False,
        )

    def described(self) -> list[dict[str, Any]]:
        found = []
        for name, deployment in sorted(self._all().items()):
            when = deployment.schedules[0].schedule if deployment.schedules else None
            last = self._last(deployment.id)
            found.append(
                {
                    "name": name,
                    "cron": getattr(when, "cron", None),
                    "timezone": getattr(when, "timezone", None),
                    "ref": deployment.parameters["ref"],
                    "repository": deployment.parameters["repository"],
                    "paused": deployment.paused,
                    "last": last and _summary(last),
                }
            )
        return found

    def pause(self, name: str, paused: bool) -> None:
        (self._client.pause_deployment if paused else self._client.resume_deployment)(self._id(name))

    def remove(self, name: str) -> None:
        self._client.delete_deployment(self._id(name))

    def trigger(self, name: str) -> FlowRun:
        return self._client.create_flow_run_from_deployment(self._id(name))

    def follow(self, run: FlowRun, show: Callable[[str], None]) -> Any:
        """Shows its log as it comes, and returns its last state."""
        of_run, shown = filters.LogFilter(flow_run_id=filters.LogFilterFlowRunId(any_=[run.id])), 0
        while True:
            state = self._client.read_flow_run(run.id).state
            while logs := self._client.read_logs(of_run, offset=shown):
                shown += len(logs)
                for log in logs:
                    if log.name == "prefect.flow_runs" and not log.message.startswith(_PREFECTS_OWN):
                        show(log.message)
            if state and state.is_final():
                return state
            time.sleep(1)

    def _all(self) -> dict[str, Any]:
        of_ticks = filters.FlowFilter(name=filters.FlowFilterName(any_=[tick.FLOW]))
        named = filters.DeploymentFilter(name=filters.DeploymentFilterName(like_=f"{self._project}."))
        found = self._client.read_deployments(flow_filter=of_ticks, deployment_filter=named)
        return {one.parameters["name"]: one for one in found if one.parameters["project"] == self._project}

    def _id(self, name: str) -> UUID:
        if name not in (known := self._all()):
            raise UserError(f"There is no schedule called {name!r}. `trackpipe schedule list` shows them.")
        return known[name].id

    def _last(self, deployment: UUID) -> FlowRun | None:
        begun = filters.FlowRunFilterStateType(not_any_=["SCHEDULED"])
        runs = self._client.read_flow_runs(
            deployment_filter=filters.DeploymentFilter(id=filters.DeploymentFilterId(any_=[deployment])),
            flow_run_filter=filters.FlowRunFilter(state=filters.FlowRunFilterState(type=begun)),
            sort=sorting.FlowRunSort.EXPECTED_START_TIME_DESC,
            limit=1,
        )
        return runs[0] if runs else None


def _summary(run: Any) -> dict[str, str]:
    at = run.expected_start_time.isoformat(timespec="seconds")
    return {"at": at, "state": run.state.name, "message": run.state.message or ""}


def _timing(cron: str, timezone: str) -> schedules.CronSchedule:
    if timezone not in available_timezones():
        raise UserError(f"{timezone!r} is no time zone. Write one such as UTC or Europe/Berlin.")
    try:
        return schedules.CronSchedule(cron=cron, timezone=timezone)
    except ValueError as error:
        raise UserError(f'{cron!r} is no cron line. For 02:00 each night, write "0 2 * * *".') from error
