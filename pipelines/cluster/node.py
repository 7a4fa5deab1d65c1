"""Being a node of a cluster, until told to stop.

`ray start` can't keep a second node on loopback, and its head reports to Ray's makers even with usage
statistics off. So this starts the node as `ray.init` does.
"""

import os
import shutil
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from ray._private.node import Node
from ray._private.parameter import RayParams

from pipelines import cluster, terminal
from pipelines.cluster import contact
from pipelines.services import processes, ray_runtime
from pipelines.services.processes import Stop
from tracking.errors import UserError


@dataclass(frozen=True)
class Offer:
    """What a machine gives the cluster. None is all that it has."""

    name: str
    cpus: int | None
    gpus: int | None
    folder: Path


def lead(host: str, port: int, offer: Offer, stop: Stop) -> None:
    contact.require_token()
    host = socket.gethostbyname(host)
    if host == "0.0.0.0":
        raise UserError("--host is the address at which the other nodes reach this one, so not 0.0.0.0.")
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise UserError(f"Can't listen on {host}:{port}: {error.strerror}. See --host and --port.") from error
    _serve(f"{host}:{port}", offer, stop, True, node_ip_address=host, gcs_server_port=port)


def join(address: str, offer: Offer, stop: Stop) -> None:
    contact.require_token()
    own, head = contact.reach(address)
    _serve(head, offer, stop, False, node_ip_address=own, gcs_address=head)


def _serve(address: str, offer: Offer, stop: Stop, is_head: bool, **place: Any) -> None:
    folder = offer.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "node.lock").acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another node uses {folder}. Give this one its own with --folder.") from None
    terminal.divert_noise(folder / "node.log")
    with lock, ray_runtime.own_home() as state:
        shutil.rmtree(folder / "trackpipe-tmp", ignore_errors=True)
        (folder / "trackpipe-tmp").mkdir()
        os.environ.update({cluster.CACHE: str(folder), "TMPDIR": str(folder / "trackpipe-tmp")})
        os.environ.update(ray_runtime.FOR_NODES)
        os.chdir(folder)
        params = RayParams(
            node_name=offer.name,
            num_cpus=offer.cpus,
            num_gpus=offer.gpus,
            include_dashboard=False if is_head else None,
            no_monitor=True,
            object_store_memory=ray_runtime.OBJECT_STORE_BYTES,
            object_spilling_directory=str(folder / "trackpipe-tmp"),
            temp_dir=str(state),
            **place,
        )
        with contact.explaining(address):
            node = Node(params, is_head, shutdown_at_exit=False, ray_init_cluster=is_head)
            if not is_head:
                node.check_version_info()
        terminal.out.print(f"{offer.name} is a node of the cluster at {address}. Ctrl-C stops it.")
        while not stop.cause:
            if dead := node.dead_processes():
                processes.scratch_folders.remove(state)
                raise UserError(
                    f"Ray's {dead[0][0]} ended, as it does when the head is gone. Its logs are in "
                    f"{node.get_logs_dir_path()}. Start the node again."
                )
            time.sleep(0.5)
