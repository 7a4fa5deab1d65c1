"""The examples in the docs and in each command's help. The flow's tests run the guides' own."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import typer

import tracking
from pipelines.cli import app
from pipelines.workspace import params_file
from tests.tracking.datasets.writers import lasot_sequence, put, rows, track
from tracking import presets
from tracking.datasets import generated, layouts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = typer.main.get_command(app)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def leaves(command, path=()):
    if not (children := getattr(command, "commands", None)):
        return {path: command}
    return {key: leaf for name, own in children.items() for key, leaf in leaves(own, (*path, name)).items()}


COMMANDS = {path: command for path, command in leaves(COMMAND).items() if not command.hidden}


def accepted(text):
    """The commands that a shell's lines call. Their options and settings are checked."""
    found = []
    for line in re.findall(r"(?:^|\$\()trackpipe ((?:'[^']*'|[^\n|&)#])+)", text.replace("\\\n", ""), re.M):
        words = shlex.split(line)
        [path] = [path for path in COMMANDS if tuple(words[: len(path)]) == path]
        given = COMMANDS[path].make_context("trackpipe", words[len(path) :]).params
        settings = [*(given.get("settings") or ())]
        settings += [one for variant in given.get("texts", ()) for one in variant.partition(":")[2].split()]
        params_file.changed(
            presets.applied(given.get("preset") or "small", presets.blocks("small")), settings, line
        )
        found.append(path)
    return found


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_a_commands_help_has_an_example_of_it(path):
    assert path in accepted(COMMANDS[path].help.partition("Example: ")[2])


def test_only_the_commands_that_serve_until_stopped_lack_json():
    lacking = {
        path for path, command in COMMANDS.items() if "as_json" not in [p.name for p in command.params]
    }
    assert lacking == {("ui",), ("cluster", "head"), ("cluster", "join")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_are_accepted_and_its_links_lead_somewhere(page, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    for block in blocks(page, "sh"):
        block = block.replace("siamese", "gfetrack")  # That one is registered only in its own test.
        assert len(accepted(block)) >= len(re.findall("^trackpipe ", block, re.M))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], anchor


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/export.md"])
def test_the_examples_of_tracking_in_python_run(page, untrained, exported, tmp_path, monkeypatch):
    for folder, bundles in {"bundles": untrained, "exported": exported}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "fqtrack").symlink_to(bundles["fqtrack"])
    monkeypatch.chdir(tmp_path)
    frames = list(generated.write_frames(tmp_path / "clip", 3, seed=0).frames())
    names = {"tracking": tracking, "frames": frames, "first_frame": frames[0], "next_frame": frames[1]}
    [example] = blocks(page, "python")
    exec(example, names)
    assert names["tracker"].init(frames[0], (9, 9, 30, 30)).score == 1


def test_the_example_of_a_layout_reads_its_dataset(clips, tmp_path, monkeypatch):
    exec(blocks("docs/extending.md", "python")[-1], names := {})
    monkeypatch.setitem(layouts.LAYOUTS, "corners", names["LAYOUT"])
    (tmp_path / "walk").mkdir()
    (tmp_path / "walk" / "video.mp4").symlink_to(min(clips.glob("*.mp4")))
    (tmp_path / "walk" / "corners.txt").write_text("10,20,50,80\n" * 30)
    [sequence] = layouts.read(tmp_path, layouts.recognise(tmp_path))
    assert sequence.boxes[0].tolist() == [10, 20, 40, 60] and len(list(sequence.frames())) == 30


def test_the_example_of_scoring_in_python_runs(tmp_path, monkeypatch):
    lasot_sequence(tmp_path / "LaSOT" / "airplane" / "airplane-15")
    put(tmp_path / "results" / "ATOM" / "airplane-15.txt", rows(track() + np.array([1, 1, 0, 0])))
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/scoring.md", "python")[0], names := {})
    assert names["scores"].values()["auc"] > 0.5
