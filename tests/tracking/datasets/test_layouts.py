import shutil

import cv2
import numpy as np
import pytest

from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.scoring.benchmark import Benchmark


def write_frames(folder, numbers):
    folder.mkdir(parents=True)
    for number in numbers:
        cv2.imwrite(str(folder / f"{number}.png"), np.full((20, 20), number, np.uint8))


def test_frame_folders_are_read_in_numeric_order(tmp_path):
    write_frames(tmp_path / "day one" / "run", [10, 9, 100])
    (tmp_path / "day one" / "run.txt").write_text("1,1,5,5\n" * 3)
    (tmp_path / "day one" / "run" / "._9.png").write_bytes(b"what macOS adds")
    [sequence] = layouts.read(tmp_path, layouts.recognise(tmp_path))
    assert sequence.name == "day one/run"
    assert [frame[0, 0].tolist() for frame in sequence.frames()] == [[9] * 3, [10] * 3, [100] * 3]


def test_every_problem_is_named_at_once(clips, tmp_path):
    write_frames(tmp_path / "short", [1, 2, 3])
    (tmp_path / "short.txt").write_text("1,1,5,5\n" * 2)
    shutil.copy(next(clips.glob("*.mp4")), tmp_path / "unlabelled.mp4")
    with pytest.raises(UserError) as error:
        layouts.read(tmp_path, "clips")
    assert "short has 3 frames but 2 boxes" in str(error.value)
    assert "unlabelled.mp4 has no boxes" in str(error.value)


def test_a_target_that_never_shows_is_refused(tmp_path):
    write_frames(tmp_path / "run", [1, 2])
    (tmp_path / "run.txt").write_text("-1,-1,-1,-1\n0,0,0,0\n")
    with pytest.raises(UserError, match="ever visible"):
        layouts.read(tmp_path, "clips")


@pytest.mark.parametrize(
    ("folder", "layout", "sequences"), [("train/clips", "clips", 34), ("train/coco", "coco", None)]
)
def test_real_layouts_are_recognised(samples, folder, layout, sequences):
    assert layouts.recognise(samples / folder) == layout
    read = layouts.read(samples / folder, layout)
    assert len(read) == sequences if sequences else len({sequence.group for sequence in read}) == 228


def test_otb_is_read_with_its_quirks(samples):
    assert layouts.recognise(samples / "otb") == "otb"
    benchmark = Benchmark("otb", layouts.read(samples / "otb", "otb"))
    frames = {sequence.name: len(sequence.boxes) for sequence in benchmark.sequences}
    assert (len(frames), sum(frames.values())) == (16, 3222)
    assert (frames["Diving"], frames["Football1"], frames["Jogging-2"]) == (215, 74, 307)
    assert benchmark.summary(benchmark.standing_still())["auc"] == pytest.approx(0.194, abs=5e-4)
