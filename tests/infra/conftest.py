import re
import shlex
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def infra():
    return Path(__file__).parents[2] / "infra"


@pytest.fixture(scope="session")
def image_variables(infra):
    """What the Dockerfile's ENV lines set."""
    lines = re.findall(r"^ENV (.*)", (infra / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE)
    return dict(pair.split("=", 1) for line in lines for pair in shlex.split(line))
