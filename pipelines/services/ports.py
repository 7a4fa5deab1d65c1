"""Listening on loopback."""

import socket

from tracking.errors import UserError

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UserError(f"Port {port} is in use or not allowed. Choose another; --help shows how.") from error
