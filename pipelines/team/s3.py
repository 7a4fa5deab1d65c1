"""S3, from SeaweedFS. Its inner parts trust each other without credentials, so they stay on loopback."""

import shutil
import signal
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pipelines.services.ports import LOOPBACK
from pipelines.team.daemon import Command
from pipelines.team.service import Service, fetch, listens
from pipelines.team.settings import USER, Settings
from tracking.errors import UserError

DATA_BUCKET, MLFLOW_BUCKET = "trackpipe", "mlflow"
_PORT_FLAGS = {
    "s3": "-s3.port",
    "s3_grpc": "-s3.port.grpc",
    **{f"s3_{part}": f"-{part}.port" for part in ("master", "volume", "filer")},
    **{f"s3_{part}_grpc": f"-{part}.port.grpc" for part in ("master", "volume", "filer")},
}
_GATEWAY_PORTS = ("s3", "s3_grpc")


def _command(settings: Settings, home: Path) -> Command:
    if not (weed := shutil.which("weed")):
        raise UserError("SeaweedFS's `weed` isn't on the PATH. Install `seaweedfs`, from conda-forge.")
    arguments = [
        *(weed, "-logtostderr=true", "server", "-dir=.", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}"),
        *("-s3", f"-s3.ip.bind={settings.host}", "-s3.port.iceberg=0", "-master.telemetry=false"),
        # A lone master elects itself at once, and learns the rest from its volume server.
        *("-master.raftHashicorp", "-master.raftBootstrap", "-master.electionTimeout=1s"),
        # Volumes grow as they fill, so the disk is the only limit.
        *("-master.volumeSizeLimitMB=1024", "-volume.max=100000", "-volume.minFreeSpace=0"),
        "-volume.preStopSeconds=0",
        *(f"{flag}={settings.ports[name]}" for name, flag in _PORT_FLAGS.items()),
    ]
    # Without these the filer serves every object over HTTP, even to a web page in a local browser.
    keys = dict.fromkeys(
        ("WEED_JWT_FILER_SIGNING_KEY", "WEED_JWT_FILER_SIGNING_READ_KEY"), settings.secrets["s3"]
    )
    return Command(arguments, settings.variables("AWS_") | keys | _lock_control_port(home))


def _lock_control_port(home: Path) -> dict[str, str]:
    """The gateway's gRPC port, on the gateway's address, lets any caller add an S3 user.

    It can't be turned off, but it can demand a client certificate, and none is ever issued.
    """
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={USER}")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=3650))
    (file := home / "control.pem").touch(0o600)
    file.write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return dict.fromkeys(("WEED_GRPC_CA", "WEED_GRPC_S3_CERT", "WEED_GRPC_S3_KEY"), str(file))


def _answers(settings: Settings) -> bool:
    """The gateway may listen before the master knows of the volume server, which has the data."""
    if not listens(settings.host, settings.ports["s3"]):
        return False
    topology = fetch(f"http://{LOOPBACK}:{settings.ports['s3_master']}/dir/status") or b""
    return f"{LOOPBACK}:{settings.ports['s3_volume']}".encode() in topology


def _make_buckets(settings: Settings) -> None:
    from botocore.config import Config
    from botocore.session import Session

    client = Session().create_client(
        "s3",
        "us-east-1",
        endpoint_url=settings.url("s3"),
        aws_access_key_id=USER,
        aws_secret_access_key=settings.secrets["s3"],
        config=Config(proxies={}),
    )
    present = {bucket["Name"] for bucket in client.list_buckets()["Buckets"]}
    for name in {DATA_BUCKET, MLFLOW_BUCKET} - present:
        client.create_bucket(Bucket=name)


def _remove_sockets(settings: Settings) -> None:
    for name in _PORT_FLAGS:
        for path in Path("/tmp").glob(f"seaweedfs-*-{settings.ports[name]}.sock"):
            with suppress(OSError):
                path.unlink()


SERVICE = Service(
    "s3",
    _command,
    _answers,
    _make_buckets,
    _remove_sockets,
    public_ports=_GATEWAY_PORTS,
    loopback_ports=tuple(name for name in _PORT_FLAGS if name not in _GATEWAY_PORTS),
    # On SIGTERM its parts wait 20 s for each other. A write that it has confirmed is with the kernel already.
    stop_signal=signal.SIGKILL,
)
