"""Commands that make this machine a node of a Ray cluster."""

import socket
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from pipelines import cluster
from pipelines.services import ports
from pipelines.services.processes import listen

app = Typer(help="Make this machine a node of a Ray cluster.", no_args_is_help=True)

Name = Annotated[str | None, Option(help="In messages. By default, the host's name.")]
Count = Annotated[int | None, Option(min=0, help="By default, all that it has.")]
Folder = Annotated[Path | None, Option(help="For its caches. By default, ~/.cache/trackpipe.")]


@app.command()
def head(
    host: Annotated[str, Option(help="The address at which other nodes reach it.")] = ports.LOOPBACK,
    port: Annotated[int, Option(min=1, max=65535)] = 6379,
    name: Name = None,
    cpus: Count = None,
    gpus: Count = None,
    folder: Folder = None,
) -> None:
    """Be the first node of a new cluster, until Ctrl-C. `trackpipe services start` does this for you.

    It needs RAY_AUTH_TOKEN. Example: trackpipe cluster head --host 10.0.0.5
    """
    from pipelines.cluster import node

    node.lead(host, port, node.Offer(name or socket.gethostname(), cpus, gpus, _folder(folder)), listen())


@app.command()
def join(
    address: Annotated[str, Argument(metavar="HOST:PORT", envvar="RAY_ADDRESS", help="The cluster's head.")],
    name: Name = None,
    cpus: Count = None,
    gpus: Count = None,
    folder: Folder = None,
) -> None:
    """Offer this machine's CPUs and GPUs to a cluster, until Ctrl-C.

    It needs RAY_AUTH_TOKEN, and the store's AWS variables. Example: trackpipe cluster join 10.0.0.5:6379
    """
    from pipelines.cluster import node

    node.join(address, node.Offer(name or socket.gethostname(), cpus, gpus, _folder(folder)), listen())


def _folder(given: Path | None) -> Path:
    return given or cluster.own_cache()
