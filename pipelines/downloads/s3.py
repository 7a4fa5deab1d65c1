"""Downloads from S3, with the usual AWS variables and profiles."""

from collections.abc import Iterator
from contextlib import contextmanager

import s3fs
from botocore import exceptions

from pipelines.downloads.retries import Setback
from pipelines.downloads.transfer import Transfer
from tracking.errors import UserError

CHUNK = 1 << 25

_CREDENTIALS = "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL, or AWS_PROFILE."


def pull(url: str, transfer: Transfer) -> None:
    """One attempt at the rest of an object."""
    with _explained(url):
        store = s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True)
        file = store.open(url, cache_type="none")
    with file:
        version = file.details.get("ETag", "")
        if not version or version != transfer.version():
            transfer.restart(version)
        file.seek(transfer.received())
        transfer.extend(_chunks(file, url), file.size)


def _chunks(file: s3fs.S3File, url: str) -> Iterator[bytes]:
    """s3fs asks for each on condition that the object still has its ETag."""
    with _explained(url):
        while chunk := file.read(CHUNK):
            yield chunk


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise UserError(f"{url} does not exist. Check the bucket, the key and AWS_ENDPOINT_URL.") from error
    except (PermissionError, exceptions.NoCredentialsError, exceptions.PartialCredentialsError) as error:
        raise UserError(f"Access to {url} was denied. {_CREDENTIALS}") from error
    except (exceptions.ProfileNotFound, exceptions.ParamValidationError, ValueError) as error:
        raise UserError(f"{url} can't be read: {error}. {_CREDENTIALS}") from error
    except Exception as error:  # s3fs passes on the errors of botocore, aiohttp and the system.
        raise Setback(str(error) or type(error).__name__) from error
