"""The command that frees disk."""

import sys
from typing import Annotated

from typer import Option, confirm

from pipelines import terminal
from pipelines.cli.options import Json
from pipelines.workspace import Workspace


def clean(
    yes: Annotated[bool, Option("--yes", help="Delete without asking.")] = False, as_json: Json = False
) -> None:
    """Free the workspace's disk of what no registered version, git commit or present output needs.

    It shows first what it would delete. Example: trackpipe clean
    """
    workspace = Workspace.find()
    from pipelines import cleanup

    with cleanup.planned(workspace) as heaps:
        sizes = {heap.what: heap.bytes for heap in heaps}
        if not as_json and heaps:
            terminal.print_table(
                ["what", "MB"], [(what, f"{size / 1e6:,.1f}") for what, size in sizes.items()]
            )
        asks = sys.stdin.isatty() and not as_json
        if deletes := bool(heaps) and (yes or (asks and confirm("Delete these?"))):
            for heap in heaps:
                heap.delete()
    if as_json:
        terminal.print_json({"bytes": sizes, "deleted": deletes})
    elif deletes:
        terminal.out.print(f"Freed {sum(sizes.values()) / 1e6:,.1f} MB.")
    else:
        terminal.out.print(
            "Nothing was deleted. Add --yes to delete these." if heaps else "Nothing to delete."
        )
