"""The team's Prefect server, if one is named."""

import os

from pipelines.downloads import redacted
from tracking.errors import UserError

POOL = "trackpipe"


def url() -> str | None:
    return os.environ.get("PREFECT_API_URL") or None


def require() -> None:
    from prefect import get_client
    from prefect.exceptions import PrefectHTTPStatusError

    shown = redacted(url() or "")
    try:
        with get_client(sync_client=True) as client:
            client.read_work_pools(limit=1)
    except PrefectHTTPStatusError as error:
        if error.response.status_code in (401, 403):
            remedy = "Set PREFECT_API_AUTH_STRING, which `trackpipe services env` prints"
        else:
            remedy = "Check that PREFECT_API_URL ends in /api, and that the server's database is running"
        raise UserError(f"Prefect at {shown} answers {error.response.status_code}. {remedy}.") from error
    except Exception as error:
        raise UserError(f"No Prefect server answers at {shown}. Check PREFECT_API_URL.") from error


def workers(pool: str) -> int:
    """How many are online."""
    from prefect import get_client
    from prefect.client.schemas.objects import WorkerStatus

    with get_client(sync_client=True) as client:
        if pool not in (found.name for found in client.read_work_pools()):
            return 0
        return sum(worker.status == WorkerStatus.ONLINE for worker in client.read_workers_for_work_pool(pool))
