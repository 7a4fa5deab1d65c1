import pytest

from pipelines.workspace import params_file, pins


@pytest.fixture
def having(workspace):
    """Gives the workspace with datasets, each as `name="layout role"`. Their sources aren't there."""

    def add(**datasets):
        entries = [
            "datasets.{0}={{source: {0}, layout: {1}, role: {2}}}".format(name, *kind.split())
            for name, kind in datasets.items()
        ]
        params = params_file.read(workspace, None, entries)
        params_file.write(workspace, params)
        pins.refresh(workspace, params)
        return workspace

    return add
