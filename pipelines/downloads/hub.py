"""Lists a dataset on the Hugging Face hub. Its files then come over HTTP like any others."""

import os
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath

from huggingface_hub import HfApi, RepoFile, hf_hub_url, parse_hf_uri
from huggingface_hub.errors import HfHubHTTPError, HfUriError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers

from pipelines.downloads import checksums, parts, web
from pipelines.downloads.parts import Part
from tracking.errors import UserError

MOST_FILES = 50_000

_FORM = "Write hf://datasets/OWNER/NAME[@REVISION][/PATH]."
_REMEDY = (
    "Check the name and the revision. For a private or gated dataset, "
    "accept its terms on the hub, and run `hf auth login` or set HF_TOKEN."
)


def list_parts(source: str) -> list[Part]:
    """The file or the folder that the source names, all at one commit."""
    try:
        uri = parse_hf_uri(source.rstrip("/"))
    except HfUriError as error:
        raise UserError(f"{source} is not an address on the hub. {_FORM}") from error
    if uri.type != "dataset":
        raise UserError(f"{source} is a {uri.type}, not a dataset. {_FORM}")

    api = HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
    with web.explained(source):
        try:
            info = api.dataset_info(uri.id, revision=uri.revision, expand=["sha"], timeout=web.TIMEOUT)
        except HfHubHTTPError as error:
            raise web.failure(error.response, source, _REMEDY) from None
        except OfflineModeIsEnabled as error:
            raise UserError(f"{source} can't be downloaded while HF_HUB_OFFLINE is set. Unset it.") from error
    # `info.siblings` may be cut short with no sign of it, and `list_repo_tree` has no timeout.
    tree, headers = f"{api.endpoint}/api/datasets/{uri.id}/tree/{info.sha}?recursive=true", build_hf_headers()
    entries = chain.from_iterable(web.pages(tree, headers, _REMEDY))
    listed = list(islice((RepoFile(**one) for one in entries if one["type"] == "file"), MOST_FILES + 1))
    if len(listed) > MOST_FILES:
        raise UserError(
            f"{uri.id} has over {MOST_FILES:,} files. Get it with `hf download`, and add the folder."
        )

    wanted, files = PurePosixPath(uri.path_in_repo), []
    for file in listed:
        path = PurePosixPath(file.path)
        if not path.is_relative_to(wanted) or (path != wanted and path.name.startswith(".")):
            continue
        name = path.name if path == wanted else str(path.relative_to(wanted))
        url = hf_hub_url(uri.id, file.path, repo_type="dataset", revision=info.sha, endpoint=api.endpoint)
        checksum = checksums.parse(file.lfs.sha256) if file.lfs else None
        part = Part(name, url, size=file.size, checksum=checksum, stamp=file.blob_id)
        files.append(replace(part, headers=headers, remedy=_REMEDY))
    if not files:
        raise UserError(f"There are no files at {source}. Check the path.")
    return parts.arranged(files)
