"""The Dockerfile, which no test builds, and the launcher's script."""

import re
import subprocess
import tomllib

from pipelines.services.environment import QUIET


def test_the_image_is_as_quiet_as_the_command(image_variables):
    calling_out = {key for key in QUIET if re.search("TRACK$|ANALYTICS|TELEMETRY|USAGE|CATALOG|WATCHER", key)}
    assert len(calling_out) >= 9
    assert {key: image_variables.get(key) for key in calling_out} == {key: QUIET[key] for key in calling_out}
    assert "/" not in image_variables["RAY_USAGE_STATS_REPORT_URL"]


def test_the_build_context_holds_the_whole_package_and_no_data(infra):
    root = infra.parent
    rules = [line for line in (root / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    project = tomllib.loads((root / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = (path.resolve() for package in packages for path in (root / package).rglob("*"))
    needed = {path.relative_to(root.resolve()).parts[0] for path in files}  # Some are links.
    needed |= {"pyproject.toml", "constraints.txt", "LICENSE", project["project"]["readme"]}
    assert rules[0] == "*" and {rule[1:] for rule in rules if rule.startswith("!")} == needed


def test_the_script_passes_its_arguments_on_from_any_folder(infra, require, tmp_path):
    require(not subprocess.call(["make", "-qC", infra.parent, "setup"]), "would install into .venv")
    command = [infra / "services", "configure", "--folder", "our services"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed == f"{tmp_path / 'our services' / 'services.env'}\n"
