"""Telling a team's chat or pager. The address is often a secret, so it is a variable and is never shown."""

import html
import os

import httpx2

from pipelines import terminal

VARIABLE = "TRACKPIPE_WEBHOOK"
_SECONDS = 10


def send(event: str, project: str, message: str, **details: object) -> None:
    """One that fails changes nothing, and is only reported."""
    if not (url := os.environ.get(VARIABLE)):
        return
    text = html.escape(f"{project}: {message}", quote=False)  # Slack shows this, and reads <…> as commands.
    body = {"event": event, "project": project, "message": message, "text": text, **details}
    try:
        status = httpx2.post(url, json=body, timeout=_SECONDS).status_code
        fault = f"it answered {status}" if status >= 300 else None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        fault = type(error).__name__
    if fault:
        terminal.err.print(f"The webhook wasn't told: {fault}. Check {VARIABLE}.")
