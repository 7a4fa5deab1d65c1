"""The command that checks a workspace's services."""

from typer import Exit

from pipelines import terminal
from pipelines.cli.options import Json
from pipelines.workspace import Workspace


def doctor(as_json: Json = False) -> None:
    """Check the store, MLflow, Prefect, Ray's nodes, and that the trainings fit on them.

    It exits with 1 if something is wrong. Example: trackpipe doctor
    """
    workspace = Workspace.find()
    from pipelines import doctor, driver

    driver.open_log(workspace)
    findings = []
    for finding in doctor.findings(workspace):
        findings.append(finding)
        if not as_json:
            terminal.out.print(f"{'ok' if finding.ok else 'FAULT':5}  {finding.subject}: {finding.message}")
    if as_json:
        terminal.print_json([finding._asdict() for finding in findings])
    raise Exit(0 if all(finding.ok for finding in findings) else 1)
