import pytest

from tests.pipelines.team_services import running_team

team = pytest.fixture(running_team, scope="package", name="team")
