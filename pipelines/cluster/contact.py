"""Reaching a cluster's head. Ray would retry a wrong address for minutes, and not say what is wrong."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from tracking.errors import UserError

_TOKEN_REMEDY = "Set RAY_AUTH_TOKEN to the cluster's token, which `trackpipe services env` prints."


def require_token() -> None:
    """Whoever can use a cluster can run any code on it."""
    if not (os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_TOKEN_PATH")):
        raise UserError(
            f"A node needs a token. {_TOKEN_REMEDY} For a new cluster, `openssl rand -hex 32` makes one."
        )
    os.environ["RAY_AUTH_MODE"] = "token"


def reach(address: str) -> tuple[str, str]:
    """This machine's IP address as the head sees it, and the head's `ip:port`."""
    host, _, port = address.rpartition(":")
    if "/" in host or not port.isdigit() or int(port) > 65535:
        raise UserError(
            f"A cluster's address is its head's HOST:PORT, such as 10.0.0.5:6379, not {address!r}. "
            "Ray Client (ray://) won't do: a run starts on one of the nodes."
        )
    try:
        with socket.create_connection((socket.gethostbyname(host), int(port)), timeout=10) as connection:
            return connection.getsockname()[0], f"{connection.getpeername()[0]}:{port}"
    except OSError as error:
        raise UserError(
            f"No Ray head answers at {address} ({error.strerror or error}). Check the address, or start "
            "one with `trackpipe services start`."
        ) from error


@contextmanager
def explaining(address: str) -> Iterator[None]:
    from ray.exceptions import AuthenticationError

    try:
        yield
    except AuthenticationError as error:
        raise UserError(f"The cluster at {address} refuses this token. {_TOKEN_REMEDY}") from error
    except RuntimeError as error:
        if "No node info found" in str(error):
            raise UserError(
                f"This machine is no node of the cluster at {address}, and a run starts on one. "
                f"Keep `trackpipe cluster join {address}` running here."
            ) from error
        if "Version mismatch" in str(error):
            raise UserError(f"{error}Install the same trackpipe here as on the head.") from error
        raise
