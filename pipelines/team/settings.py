"""What a services folder remembers: address, ports and credentials, in a file that Compose reads too."""

import ipaddress
import random
import secrets
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Self

from pipelines.services.ports import LOOPBACK
from tracking.errors import UserError
from tracking.files import replacing, require_format

FILE, FORMAT = "services.env", 1
USER = "trackpipe"
PORTS = {
    "postgres": 5433,  # A system's own PostgreSQL has 5432.
    "s3": 8333,
    "mlflow": 5000,
    "prefect": 4200,
    "ray": 6379,
    "s3_grpc": 8334,
    "s3_master": 8335,
    "s3_master_grpc": 8336,
    "s3_volume": 8337,
    "s3_volume_grpc": 8338,
    "s3_filer": 8339,
    "s3_filer_grpc": 8340,
}
SECRETS = ("postgres", "s3", "mlflow", "mlflow_session", "prefect", "ray")
# Above Ray's workers and below the ports of outgoing connections, which would take a stopped service's.
SPARE_PORTS = range(20000, 32768)


def _new_secrets() -> dict[str, str]:
    return {name: secrets.token_hex(24) for name in SECRETS}


@dataclass(frozen=True)
class Settings:
    folder: Path
    host: str = LOOPBACK
    cpus: int | None = None
    """Of the Ray head; by default, all."""
    ports: Mapping[str, int] = field(default_factory=PORTS.copy)
    secrets: Mapping[str, str] = field(default_factory=_new_secrets, repr=False)

    def __post_init__(self) -> None:
        if not _is_address(self.host):
            raise UserError(
                f"{self.host!r} can't be the host. Give the IPv4 address at which others reach this machine."
            )
        for name, port in self.ports.items():
            if name not in PORTS:
                raise UserError(f"No port is named {name!r}. Choose from {', '.join(PORTS)}.")
            if not 0 < port < 65536 or list(self.ports.values()).count(port) > 1:
                raise UserError(f"{name} can't have port {port}. Give each its own, from 1 to 65535.")

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (path := folder / FILE).exists():
            raise UserError(f"{folder} holds no services. Run `trackpipe services start`, or give --folder.")
        try:
            saved = dict(line.split("=", 1) for line in path.read_text().split())
            require_format(int(saved.get("TRACKPIPE_FORMAT", 1)), FORMAT, path)
            return cls(
                folder,
                saved["TRACKPIPE_HOST"],
                int(saved["TRACKPIPE_CPUS"]) if saved["TRACKPIPE_CPUS"] else None,
                {name: int(saved[_key(name, "PORT")]) for name in PORTS},
                {name: saved[_key(name, "SECRET")] for name in SECRETS},
            )
        except (KeyError, ValueError) as error:
            raise UserError(f"{path} is damaged ({error!r}). Mend it, or restore a backup.") from error

    def write(self) -> None:
        saved = {
            "TRACKPIPE_FORMAT": FORMAT,
            "TRACKPIPE_HOST": self.host,
            "TRACKPIPE_CPUS": "" if self.cpus is None else self.cpus,
            **{_key(name, "PORT"): port for name, port in self.ports.items()},
            **{_key(name, "SECRET"): secret for name, secret in self.secrets.items()},
        }
        with replacing(self.folder / FILE) as draft:
            draft.touch(0o600)
            draft.write_text("".join(f"{key}={value}\n" for key, value in saved.items()))

    def url(self, name: str) -> str:
        return f"http://{self.host}:{self.ports[name]}"

    def variables(self, *prefixes: str) -> dict[str, str]:
        """What leads a client to the services: all, or those with these prefixes."""
        variables = {
            "AWS_ENDPOINT_URL": self.url("s3"),
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": self.secrets["s3"],
            "MLFLOW_TRACKING_URI": self.url("mlflow"),
            "MLFLOW_TRACKING_USERNAME": USER,
            "MLFLOW_TRACKING_PASSWORD": self.secrets["mlflow"],
            "PREFECT_API_URL": f"{self.url('prefect')}/api",
            "PREFECT_API_AUTH_STRING": f"{USER}:{self.secrets['prefect']}",
            "RAY_ADDRESS": f"{self.host}:{self.ports['ray']}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": self.secrets["ray"],
        }
        return {name: value for name, value in variables.items() if name.startswith(prefixes or "")}


def free_ports() -> dict[str, int]:
    """A port for each name. Drawn at random, so that launchers side by side don't choose alike."""
    candidates = random.SystemRandom().sample(SPARE_PORTS, len(SPARE_PORTS))
    return dict(zip(PORTS, islice(filter(_is_free, candidates), len(PORTS)), strict=True))


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def _is_address(host: str) -> bool:
    try:
        return not ipaddress.IPv4Address(host).is_unspecified
    except ValueError:
        return False


def _key(name: str, kind: str) -> str:
    return f"TRACKPIPE_{name.upper()}_{kind}"
