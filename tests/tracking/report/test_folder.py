"""`trackpipe score --report`, and its care for the user's files."""

import csv
import json
import subprocess
import sys

import pytest

from pipelines.cli import app
from tests.tracking.datasets.writers import put, rows
from tests.tracking.scoring.cases import BOX, HALF
from tracking.errors import UserError
from tracking.report import folder


def update(target, files):
    with folder.updating(target) as draft:
        for name, text in files.items():
            put(draft / name, text)


def contents(target):
    files = (file for file in target.rglob("*") if file.is_file() and file.name != folder.RECORD)
    return {file.relative_to(target).as_posix(): file.read_text() for file in files}


def test_score_reports_on_result_files_with_their_speed(tmp_path, monkeypatch, capsys):
    for name, last in (("anno", BOX), ("timed", BOX), ("=1+1", HALF)):
        put(tmp_path / name / "$x_1$.txt", rows([BOX, last]))
    put(tmp_path / "timed/$x_1$_time.txt", "9\n0.04\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # The command sets it, and this takes it back.
    options = ["--benchmark=otb", "--annotations=anno", "--results=timed", "--results==1+1", "--report=out"]
    app(["score", *options, "--json"], standalone_mode=False)
    page = (tmp_path / json.loads(capsys.readouterr().out)["report"]).read_text("utf-8")
    assert "1 of 100 (partial)" in page and "Difference from timed" in page and "image/jpeg" not in page
    scores = list(csv.DictReader((tmp_path / "out/otb/scores.csv").read_text().splitlines()))
    assert [(row["tracker"], row["fps"]) for row in scores[:2]] == [("timed", "25.0"), ("'=1+1", "")]


def test_score_alone_does_not_pay_for_the_report(tmp_path):
    put(tmp_path / "one.txt", rows([BOX, BOX]))
    command = [sys.executable, "-X", "importtime", "-m", "pipelines", "score"]
    options = ["--benchmark=otb", f"--annotations={tmp_path}", f"--results={tmp_path}"]
    imports = subprocess.run(command + options, capture_output=True, text=True, check=True).stderr
    assert "tracking.scoring" in imports and "tracking.report" not in imports and "matplotlib" not in imports


def test_a_new_report_replaces_the_old_and_nothing_else(tmp_path):
    put(tmp_path / "a/mine.pdf", "mine")
    update(tmp_path, {"index.html": "1", "a/stale.pdf": "1", "a/edited.csv": "1", "b/stale.pdf": "1"})
    put(tmp_path / "a/edited.csv", "mine")
    update(tmp_path, {"index.html": "2"})
    assert contents(tmp_path) == {"index.html": "2", "a/mine.pdf": "mine", "a/edited.csv": "mine"}
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("earlier", [{}, {"index.html": "1"}])
def test_a_file_that_the_user_wrote_or_edited_stops_it_before_any_change(tmp_path, earlier):
    update(tmp_path, earlier)
    put(tmp_path / "index.html", "mine")
    with pytest.raises(UserError, match=r"(?s)would overwrite.*index\.html"):
        update(tmp_path, {"a/new.pdf": "2", "index.html": "2"})
    assert contents(tmp_path) == {"index.html": "mine"}


def test_a_report_that_was_cut_short_is_replaced_too(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    update(tmp_path, {"index.html": "1", "a/stale.pdf": "1"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_remove", interrupt)
        update(tmp_path, {"index.html": "2"})
    update(tmp_path, {"index.html": "3"})
    assert contents(tmp_path) == {"index.html": "3"}


def test_file_names_are_plain_and_distinct():
    names = ["<b>=1+1", "=1+1", "1+1", "1_1", "$x_1$", "../up", "-rf", "追跡", "跡", "a" * 300, "a" * 301]
    files = {folder.file_name(name) for name in names}
    assert len(files) == len(names) and "1_1" in files
    assert all(file.replace("_", "").isalnum() and file.isascii() and len(file) < 70 for file in files)
