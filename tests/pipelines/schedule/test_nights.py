"""A team's first nights, set up by the commands in its guide, against the real services."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import mlflow
import numpy as np
import psutil
import pytest
import s3fs

from pipelines.registry import by_hand
from pipelines.registry.versions import Registry
from pipelines.schedule.deployments import Schedules
from pipelines.workspace import Workspace, git, params_file
from tests.pipelines.cluster.rig import until
from tests.pipelines.team_services import running_team
from tracking.datasets import boxfile, layouts
from tracking.datasets.generated import write_frames

pytestmark = pytest.mark.flow
team = pytest.fixture(running_team, scope="module", name="team")

GUIDE = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[3] / "docs/retraining.md").read_text(), re.S)
STEPS, FRAMES = 40, 10
TINY = [
    "trackers=gfetrack",
    "split={val: 0, gate: 0.55}",
    "intake.settle_minutes=0",
    f"gfetrack.training={{steps: {STEPS}, rate: 0.00001}}",  # The first model leaves much to gain.
    "gfetrack.finetune.rate=400",
]


class Story:
    def __init__(self, team, folder, shell_in):
        self.folder, self.shell = folder, shell_in(folder / "harbour")
        self.checkout = shell_in(team.daemon("worker").home / "checkouts/harbour/nightly")
        self.s3 = s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True)

    def follow(self, commands, folder):
        result = subprocess.run(["bash", "-ec", commands], cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def clips(self, count, seed):
        folder = self.folder / str(seed)
        for number in range(count):
            clip = folder / f"generated-{seed}-{number:02}"
            boxfile.write(clip.with_suffix(".txt"), write_frames(clip, FRAMES, 100 * seed + number).boxes)
        return folder

    def upload(self, folder):
        self.s3.put(f"{folder}/", "trackpipe/clips/", recursive=True)

    def connect(self):
        workspace = Workspace(self.shell.folder)
        self.registry, self.schedules = Registry(workspace), Schedules(workspace)

    def tick(self, run=None):
        log = []
        state = self.schedules.follow(run or self.schedules.trigger("nightly"), log.append)
        return state, "\n".join(log)

    def aliases(self):
        return {version.number: version.aliases for version in self.registry.versions("gfetrack")}

    def assert_idle(self):
        before, (state, log) = self.aliases(), self.tick()
        assert "Nothing to run" in state.message and "Starting" not in log and self.aliases() == before


@pytest.fixture
def story(team, webhook, shell_in, tmp_path, monkeypatch):
    author = {
        f"GIT_{who}_{key}": "team@localhost" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    variables = {"TRACKPIPE_SERVICES": str(team.folder), "TRACKPIPE_WEBHOOK": webhook.url, **author}
    for name, value in (team.variables() | variables).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    team.stop(["worker"])  # The guide starts it, with the webhook.
    from prefect.context import SettingsContext, get_settings_context
    from prefect.settings import Settings

    with SettingsContext(profile=get_settings_context().profile, settings=Settings()):
        yield Story(team, tmp_path, shell_in)


def test_four_nights_a_rollback_and_a_rebuild(story, webhook, shell_in, tmp_path):
    the_first_run_makes_a_champion(story)
    the_scheduler_fires_and_nothing_runs(story)
    new_clips_give_a_better_model(story)
    story.assert_idle()
    shifted_boxes_are_refused_on_their_score(story)
    by_hand.rollback(story.registry, "gfetrack", "it drifts")
    story.assert_idle()
    assert story.aliases() == {1: ["champion"], 2: [], 3: ["candidate"]}
    events = [(post["event"], post["version"][-1]) for post in webhook.posts]
    assert events == [("promoted", "1"), ("promoted", "2"), ("refused", "3"), ("rolled back", "1")]
    someone_else_rebuilds_an_old_version(story, shell_in, tmp_path)


def the_first_run_makes_a_champion(story):
    start, make, commit, schedule, morning = GUIDE
    story.upload(story.clips(18, seed=0))
    story.follow(start + make, story.folder)
    workspace = Workspace(story.shell.folder)
    params_file.write(workspace, params_file.read(workspace, None, TINY))
    story.follow(commit, workspace.root)
    params_file.write(workspace, params_file.read(workspace, None, ["seed=7"]))  # Someone's experiment.
    told = story.follow(schedule + morning, workspace.root)
    assert "Registered: gfetrack/1 (champion)" in told and "There was no champion" in told
    story.connect()
    assert story.registry.lineage(story.registry.find("gfetrack"))["params"]["seed"] == 0


def the_scheduler_fires_and_nothing_runs(story):
    def last():
        return story.schedules.described()[0]["last"]

    first = last()
    story.schedules.add("nightly", "* * * * * */20", "UTC", None, None)
    until(lambda: last()["at"] != first["at"], pause=1)
    story.schedules.pause("nightly", True)
    until(lambda: last()["state"] in ("Completed", "Failed", "Crashed"), pause=1)
    assert "Nothing to run" in last()["message"] and story.aliases() == {1: ["champion"]}


def new_clips_give_a_better_model(story):
    folder = story.clips(8, seed=1)
    (folder / "generated-1-06.txt").unlink()
    (folder / "generated-1-07/000003.jpg").write_bytes(b"no image")
    story.upload(folder)
    runs = [story.schedules.trigger("nightly") for _ in range(2)]
    (state, log), (skipped, _) = sorted(map(story.tick, runs), key=lambda tick: tick[0].name)
    assert (state.name, skipped.name) == ("Completed", "Skipped"), log
    assert "Waiting for clips/generated-1-06" in log and "Set aside clips/generated-1-07" in state.message
    assert "packed 6 of 24 shards" in log and "fine-tuning gfetrack/1" in log
    assert story.aliases() == {1: [], 2: ["champion"]}, log
    differences = json.loads(story.shell.trackpipe("diff", "gfetrack/1", "gfetrack", "--json").stdout)
    assert differences["parent.tracker"] == [None, "gfetrack/1"] and "dataset.clips" in differences
    assert not [key for key in differences if key.startswith(("code.", "environment."))]

    model, sequence = (
        mlflow.pyfunc.load_model("models:/harbour-gfetrack@champion"),
        layouts.read(story.folder / "0", "clips")[0],
    )
    tracks = model.predict({"frames": np.stack(list(sequence.frames())), "box": sequence.boxes[0]})
    assert tracks["box"].shape == (FRAMES, 4) and model.metadata.signature.outputs.input_names() == list(
        tracks
    )


def shifted_boxes_are_refused_on_their_score(story):
    for file in (folder := story.clips(16, seed=2)).glob("*.txt"):
        boxfile.write(file, boxfile.read(file) + np.outer(np.resize([35, -35, 0], FRAMES) + 10, [1, 1, 0, 0]))
    story.upload(folder)
    state, log = story.tick()
    candidate = story.registry.find("gfetrack@candidate")
    decision = story.registry.read_json(candidate.record.run_id, "gate.json")
    assert decision["outcome"] == "refused" and "its score" in state.message, log
    assert decision["evidence"]["champion"] == "gfetrack/2" and decision["evidence"]["gain"]["families"] > 14


def someone_else_rebuilds_an_old_version(story, shell_in, tmp_path):
    story.s3.rm("trackpipe/clips", recursive=True)
    assert "Freed" in story.checkout.trackpipe("clean", "--yes").stdout
    git.run(tmp_path, "clone", str(story.shell.folder), "clone")
    shutil.rmtree(story.shell.folder)
    clone = shell_in(tmp_path / "clone")
    tag = story.registry.find("gfetrack/2").record.tags["git.tag"]
    assert "generated-1-07" in git.run(clone.folder, "show", f"{tag}:params.yaml")
    outcome = json.loads(clone.trackpipe("reproduce", "gfetrack/2", "--json").stdout)
    assert (outcome["test"], outcome["matches"]) == ("bits", True)
    client = story.registry.client
    [run] = client.search_runs(
        [story.registry.experiment()], "params.reproduction != '' and metrics.loss > 0"
    )
    speeds = client.get_metric_history(run.info.run_id, "samples_per_second")  # A checkpoint holds none.
    assert [point.step for point in speeds] == list(range(2, STEPS + 1, 2))
    assert not git.run(clone.folder, "status", "--porcelain")


@pytest.mark.slow
def test_a_dead_tick_keeps_no_slot_and_a_failed_one_is_reported(story, team, webhook):
    def ticks():
        with suppress(psutil.NoSuchProcess):
            return [one for one in team.daemon("worker").family() if one.cmdline()[-1:] == ["tick"]]

    story.follow("trackpipe services start && trackpipe init lagoon", story.folder)
    story.shell.folder = story.folder / "lagoon"
    story.shell.dvc("remote", "add", "--default", "team", "s3://trackpipe/lagoon")
    story.shell.trackpipe("data", "add", "clips", story.clips(2, seed=0), "--role", "train")
    story.follow("git add . && git commit -m Start && git tag nightly", story.shell.folder)
    story.connect()
    story.schedules.add("nightly", "0 2 * * *", "UTC", "nightly", None)
    run = story.schedules.trigger("nightly")
    [command] = until(ticks, pause=0.05)
    for process in (command.parent(), command):
        process.kill()
    assert story.tick(run)[0].name == "Crashed"
    assert "no clip of clips is ready" in story.tick()[0].message

    git.run(story.shell.folder, "tag", "--delete", "nightly")
    assert "`git fetch` failed" in story.shell.trackpipe("schedule", "trigger", "--wait", code=1).stdout
    assert [post["event"] for post in webhook.posts] == ["failed"]
    assert json.loads(story.shell.trackpipe("schedule", "remove", "--json").stdout) == {"name": "nightly"}
    assert "no schedule called" in story.shell.trackpipe("schedule", "pause", code=1).stderr
    assert "is no cron line" in story.shell.trackpipe("schedule", "add", "--cron", "daily", code=1).stderr
