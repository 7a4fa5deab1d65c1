"""Waiting for a server that is away. s3fs gives up within seconds, which a restart outlasts."""

import logging
import time
from collections.abc import Callable

from tracking.errors import UserError

PATIENCE_SECONDS = 300
_PAUSE_SECONDS = 2


def patiently[Result](call: Callable[[], Result]) -> Result:
    """Repeats a call, which must be safe to repeat, while S3 is away, busy or reports its own fault."""
    deadline = None
    while True:
        try:
            return call()
        except Exception as error:
            if not (outage := _outage(error)):
                raise
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() > deadline:
                raise UserError(
                    f"S3 has been away or full for {PATIENCE_SECONDS // 60} minutes: {outage}. "
                    "Run again once it is back; finished work and checkpoints are kept."
                ) from error
            logging.getLogger(__name__).warning("Waiting for S3: %s", outage)
        time.sleep(_PAUSE_SECONDS)


def _outage(error: BaseException | None) -> BaseException | None:
    """s3fs and the readers wrap botocore's errors in their own."""
    from aiohttp import ClientError as TransferError
    from botocore.exceptions import ClientError, ConnectionError, HTTPClientError, IncompleteReadError

    while error:
        if isinstance(error, ConnectionError | HTTPClientError | IncompleteReadError | TransferError):
            return error
        if isinstance(error, ClientError):
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if status >= 500 or status in (408, 429) or error.response["Error"]["Code"] == "RequestTimeout":
                return error
        error = error.__cause__
    return None
