"""Annotations and result files, as the toolkits lay them out and spell them."""

import shutil
import zipfile

import numpy as np
import pytest

from tests.tracking.datasets.writers import HEIGHT, WIDTH, WRITERS, put, rows
from tests.tracking.scoring.cases import BOX, benchmark, sequence
from tracking.datasets import layouts
from tracking.errors import UserError
from tracking.scoring import annotations
from tracking.scoring.benchmark import Benchmark
from tracking.scoring.result_folders import ResultFolder

THREE = rows([BOX] * 3)


@pytest.mark.parametrize(
    "layout", ["clips", "otb", "uav123", "uav123-10fps", "lasot", "got10k", "trackingnet"]
)
def test_written_results_score_the_same_from_a_folder_or_a_zip(tmp_path, layout):
    WRITERS[layout](tmp_path / "set")
    protocol = layouts.LAYOUTS[layout].protocol
    filmed = Benchmark(protocol, layouts.read(tmp_path / "set", layout))
    filmed.write(tmp_path / "out", filmed.standing_still())
    shutil.make_archive(tmp_path / "out", "zip", tmp_path, "out")
    with zipfile.ZipFile(tmp_path / "out.zip", "a") as archive:
        archive.writestr("__MACOSX/out/._walk.txt", b"\0\5\26\7")  # Finder adds these.
    for results in (ResultFolder(tmp_path / name, protocol) for name in ("out", "out.zip")):
        labelled = annotations.read(tmp_path / "set", protocol, has_result=results.files)
        scores = labelled.score_runs(results.read(labelled.sequences))
        assert scores.values() == filmed.score(filmed.standing_still()).values()


def test_result_files_are_in_the_datasets_coordinates(tmp_path):
    one = benchmark("otb", sequence([BOX]))
    one.write(tmp_path, one.standing_still())
    assert (tmp_path / "one.txt").read_text() == "11.000,11.000,20.000,20.000\n"


@pytest.mark.parametrize(
    ("protocol", "name", "files"),
    [
        ("otb", "Jogging-1", ["Jogging_1.txt"]),
        ("otb", "Jogging-1", ["jogging.1.txt"]),
        ("otb", "Human4-2", ["Human4.txt"]),
        ("otb", "CarScale", ["carScale.txt"]),
        ("uav123", "car6_2", ["uav_car6_2.txt"]),
        ("lasot", "cat-1", ["ATOM_tracking_result/cat-1.txt"]),
        ("trackingnet", "-abc_defghi_100", ["-abc_defghi_100.txt"]),
        ("got10k", "one", ["one.txt"]),
        ("got10k", "one", [f"one/one_00{run}.txt" for run in (1, 2, 3)]),
    ],
)
def test_every_toolkits_names_are_found(tmp_path, protocol, name, files):
    for file in files:
        put(tmp_path / file, THREE.replace(",", "\t"))
    put(tmp_path / f"{name}_time.txt", "0.1\n" * 3)
    [runs] = benchmark(protocol, sequence([BOX] * 3, name)).read(tmp_path)
    assert [run.boxes[:, 2:].tolist() for run in runs] == [[[20, 20]] * 3] * len(files)


def test_only_vots_baseline_experiment_is_read(tmp_path):
    put(tmp_path / "baseline/one/one_001.txt", "1\n2\n")
    put(tmp_path / "unsupervised/one/one_001.txt", "1\n1,1,1,1\n")
    [[run]] = benchmark("vot2018", sequence([BOX] * 2)).read(tmp_path)
    assert run.codes.tolist() == [1, 2]


def test_every_faulty_result_is_refused_at_once_with_both_counts(tmp_path):
    texts = {"short": rows([BOX] * 2), "long": rows([BOX] * 4), "bad": "1,2,3,4\n1,2,x\n", "a/twice": THREE}
    for name, text in (texts | {"b/twice": THREE}).items():
        put(tmp_path / f"{name}.txt", text)
    sequences = (sequence([BOX] * 3, name) for name in ("short", "long", "gone", "bad", "twice"))
    with pytest.raises(UserError) as refusal:
        benchmark("otb", *sequences).read(tmp_path)
    causes = [
        "short.txt has 2 rows for 3",
        "long.txt has 4 rows for 3",
        "gone.txt is missing",
        "bad.txt, line 2",
    ]
    for cause, line in zip([*causes, "a/twice.txt and b/"], str(refusal.value).splitlines()[1:], strict=True):
        assert cause in line


def test_only_lasots_monkey_17_is_cut_and_with_a_notice(tmp_path):
    put(tmp_path / "monkey-17.txt", THREE)
    folder = ResultFolder(tmp_path, "lasot")
    [[run]] = folder.read([sequence([BOX] * 2, "monkey-17")])
    assert len(run.boxes) == 2 and "3 rows for 2 frames" in folder.notes[0]
    with pytest.raises(UserError, match="3 rows for 4 frames"):
        folder.read([sequence([BOX] * 4, "monkey-17")])


def test_a_tiger1_result_from_the_first_image_is_refused(tmp_path):
    for folder in ("anno", "results"):
        put(tmp_path / folder / "Tiger1.txt", rows([BOX] * 354))
    with pytest.raises(UserError, match="354 rows for 349 frames"):
        annotations.read(tmp_path, "otb").read(tmp_path / "results")


def test_lasot_is_not_scored_without_its_absent_flags(tmp_path):
    put(tmp_path / "cat-1.txt", THREE)
    with pytest.raises(UserError, match=r"absent/cat-1\.txt is missing"):
        annotations.read(tmp_path, "lasot")


def test_got10k_says_what_its_annotations_lack_or_withhold(tmp_path):
    WRITERS["got10k"](tmp_path)
    whole = annotations.read(tmp_path, "got10k", "val")
    assert set(whole.sizes.values()) == {(WIDTH, HEIGHT)} and not annotations.caveats(whole)
    (tmp_path / "val/GOT-10k_Val_000001/cover.label").unlink()
    [caveat] = annotations.caveats(annotations.read(tmp_path, "got10k", "val"))
    assert "approximate" in caveat and "cover.label" in caveat
    with pytest.raises(UserError, match="withheld"):
        annotations.read(tmp_path, "got10k", "test")


def test_vot_takes_an_unknown_sequences_size_from_a_file_or_its_images(tmp_path):
    WRITERS["vot2018"](tmp_path)
    own = (tmp_path / "bag").rename(tmp_path / "own")
    (tmp_path / "list.txt").unlink()
    filmed = annotations.read(own, "vot2018")
    assert np.isfinite(filmed.timeline(0, filmed.standing_still()[0]).overlap[1])
    assert filmed.sizes == {"own": (WIDTH, HEIGHT)}
    shutil.rmtree(own / "color")
    with pytest.raises(UserError, match="image size of own"):
        annotations.read(own, "vot2018")
    put(own / "sequence", "height=30\nwidth=40\n")
    assert annotations.read(tmp_path, "vot2018").sizes == {"own": (40, 30), "ants1": (1024, 1024)}


def test_a_sequence_that_is_there_twice_counts_once_or_is_refused(tmp_path):
    for name in ("Jogging-1", "jogging_1"):
        (tmp_path / f"{name}.txt").write_text(THREE)
    assert len(annotations.read(tmp_path, "otb").sequences) == 1
    (tmp_path / "jogging_1.txt").write_text(THREE.replace("10", "11"))
    with pytest.raises(UserError, match="twice"):
        annotations.read(tmp_path, "otb")


@pytest.mark.parametrize(
    ("runs", "cause"), [((1, 3), "earlier run is missing"), ((1, 2, 3), "b has 1 of the 3")]
)
def test_a_missing_run_is_refused(tmp_path, runs, cause):
    for name, numbers in {"a": runs, "b": (1,)}.items():
        (tmp_path / name).mkdir()
        for number in numbers:
            (tmp_path / name / f"{name}_00{number}.txt").write_text(THREE)
    with pytest.raises(UserError, match=cause):
        benchmark("got10k", sequence([BOX] * 3, "a"), sequence([BOX] * 3, "b")).read(tmp_path)


def test_got10ks_cover_labels_count_without_its_absence_labels(tmp_path):
    (folder := tmp_path / "GOT-10k_Val_000001").mkdir()
    (folder / "groundtruth.txt").write_text(THREE)
    (folder / "cover.label").write_text("8\n0\n8\n")
    assert annotations.read(tmp_path, "got10k").sequences[0].visible.tolist() == [True, False, True]
