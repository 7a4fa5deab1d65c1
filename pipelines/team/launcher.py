"""Starts, stops and reports on the services of one folder."""

import errno
import os
import re
import socket
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from pipelines.team import mlflow, postgres, prefect, ray, s3
from pipelines.team.daemon import Daemon
from pipelines.team.service import Service
from pipelines.team.settings import FILE, Settings, free_ports
from tracking.errors import UserError

START_SECONDS = 600
SERVICES = {
    service.name: service
    for service in (s3.SERVICE, ray.SERVICE, postgres.SERVICE, prefect.SERVER, mlflow.SERVICE, prefect.WORKER)
}
"""Each comes after those that it needs."""


class Team:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()

    def configure(
        self,
        host: str | None = None,
        ports: Mapping[str, int] | None = None,
        cpus: int | None = None,
        any_ports: bool = False,
    ) -> Settings:
        """Makes the folder and its credentials if it is new, and remembers what is given.

        `any_ports` gives a new folder free ports in place of the usual ones.
        """
        new = not (self.folder / FILE).exists()
        old = Settings(self.folder) if new else Settings.read(self.folder)
        settings = replace(
            old,
            host=host or old.host,
            cpus=old.cpus if cpus is None else cpus,
            ports={**(free_ports() if new and any_ports else old.ports), **(ports or {})},
        )
        if new:
            self._make_folder()
        elif settings == old:
            return settings
        elif running := [name for name in SERVICES if self.daemon(name).process()]:
            raise UserError(f"Settings can't change under {', '.join(running)}. Stop the services first.")
        settings.write()
        return settings

    def start(self, names: Iterable[str] = (), started: Callable[[str], None] = lambda _name: None) -> None:
        """Starts these, by default all, with those that they need. Calls `started` as each answers."""
        waiting = _with_needs(_chosen(names))
        settings = self.configure()
        with self._lock():
            deadlines: dict[str, float] = {}
            while waiting:
                for name, service in list(waiting.items()):
                    if name not in deadlines:
                        if not waiting.keys() & service.needs:
                            self._launch(service, settings)
                            deadlines[name] = time.monotonic() + START_SECONDS
                    elif not self.daemon(name).process():
                        raise self._failure(name, settings, "ended as it started")
                    elif service.answers(settings):
                        service.furnish(settings)
                        del waiting[name]
                        started(name)
                    elif time.monotonic() > deadlines[name]:
                        raise self._failure(name, settings, f"hasn't answered in {START_SECONDS} s")
                time.sleep(0.2)

    def stop(self, names: Iterable[str] = ()) -> None:
        """Stops just these, by default all. Their data stays."""
        chosen = _chosen(names)
        if (self.folder / FILE).exists():
            settings = Settings.read(self.folder)
            with self._lock():
                for name in reversed(chosen):
                    self._stop(SERVICES[name], settings)

    def status(self) -> list[dict[str, object]]:
        settings = Settings.read(self.folder)
        return [self._status(service, settings) for service in SERVICES.values()]

    def variables(self) -> dict[str, str]:
        return Settings.read(self.folder).variables()

    def daemon(self, name: str) -> Daemon:
        return Daemon(self.folder, name)

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "lock")

    def _make_folder(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if {path.name for path in self.folder.iterdir() if not path.name.startswith(".draft-")} - {
            ".gitignore",
            "lost+found",
        }:
            raise UserError(f"{self.folder} holds other files. Give the services an empty folder.")
        self.folder.chmod(0o700)
        (self.folder / ".gitignore").write_text("*\n")

    def _launch(self, service: Service, settings: Settings) -> None:
        daemon = self.daemon(service.name)
        if daemon.process():
            return
        self._stop(service, settings)  # What a crash left behind would hold the port.
        for name, address in service.addresses(settings).items():
            _require_free(name, *address)
        daemon.home.mkdir(exist_ok=True)
        command = service.command(settings, daemon.home)
        try:
            daemon.start(command)
        finally:
            for descriptor in command.options.get("pass_fds", ()):
                os.close(descriptor)

    def _stop(self, service: Service, settings: Settings) -> None:
        if self.daemon(service.name).stop(service.stop_signal):
            service.tidy(settings)

    def _status(self, service: Service, settings: Settings) -> dict[str, object]:
        daemon = self.daemon(service.name)
        process = daemon.process()
        addresses = [f"{host}:{port}" for host, port in service.addresses(settings).values()]
        return {
            "name": service.name,
            "state": "stopped" if not process else "running" if service.answers(settings) else "silent",
            "address": addresses[0] if addresses else None,
            "pid": process.pid if process else None,
            "log": str(daemon.log),
        }

    def _failure(self, name: str, settings: Settings, what: str) -> UserError:
        log = self.daemon(name).log
        lines = log.read_text(errors="replace").strip().splitlines() or ["its log is empty"]
        errors = [line for line in lines if re.search(r"^F\d{4} |FATAL|Error\b|ERROR|Exception:", line)]
        cause = re.sub("|".join(settings.secrets.values()), "***", (errors or lines)[-1].strip())
        return UserError(f"{name} {what}: {cause}\nThe rest is in {log}. Mend that, and try again.")


def _chosen(names: Iterable[str]) -> list[str]:
    names = set(names)
    if unknown := sorted(names - SERVICES.keys()):
        raise UserError(f"No service is named {unknown[0]!r}. Choose from {', '.join(sorted(SERVICES))}.")
    return [name for name in SERVICES if name in names or not names]


def _with_needs(names: list[str]) -> dict[str, Service]:
    wanted = set(names)
    for name in reversed(SERVICES):
        if name in wanted:
            wanted.update(SERVICES[name].needs)
    return {name: service for name, service in SERVICES.items() if name in wanted}


def _require_free(name: str, host: str, port: int) -> None:
    """Otherwise another program's answer would pass for the service's."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise UserError(f"{host} is no address of this machine. Give one with --host.") from error
        raise UserError(
            f"Port {port}, for {name}, is in use or not allowed. "
            f"Free it, or stop the services and start them with --port {name}=NUMBER."
        ) from error
