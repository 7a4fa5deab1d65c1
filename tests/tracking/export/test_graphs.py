import copy
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest

import tracking
from tracking import runtimes
from tracking.datasets import generated
from tracking.errors import UserError
from tracking.export import calls, validation
from tracking.export.exporter import Exporter
from tracking.runtimes import graphs
from tracking.trackers import TRACKERS


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return generated.write_frames(tmp_path_factory.mktemp("clip") / "clip", 23, seed=5)


@pytest.fixture
def copied(exported, tmp_path):
    return shutil.copytree(exported["gfetrack"], tmp_path / "bundle")


def track(tracker, clip):
    return validation.follow(tracker, clip, clip.frames())


@pytest.mark.parametrize("name", TRACKERS)
def test_every_runtime_tracks_as_pytorch_does(name, exported, untrained, clip):
    expected = track(tracking.load(untrained[name], "cpu"), clip)
    for runtime in runtimes.installed():
        found = track(tracking.load(exported[name], runtime=runtime, threads=1), clip)
        np.testing.assert_allclose(found.boxes, expected.boxes, atol=0.05)
        np.testing.assert_allclose(found.scores, expected.scores, rtol=1e-3)


def test_threads_may_share_the_graphs(exported, clip):
    shared = tracking.load(exported["gfetrack"], "cpu", threads=1)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: track(copy.copy(shared), clip).scores, range(3)))
    np.testing.assert_array_equal(found, [track(shared, clip).scores] * 3)


def test_the_graphs_are_standard_and_name_no_path(exported):
    record = graphs.read(exported["fqtrack"])
    assert record.graphs["tracker.locate"].inputs[0].shape[:3] == [1, None, 64]
    assert len(record.graphs) == 5
    for method in record.graphs:
        file = graphs.file(exported["fqtrack"], method)
        assert {node.domain for node in onnx.load(file).graph.node} == {""}
        assert str(Path(tracking.__file__).parent).encode() not in file.read_bytes()


def test_the_check_sees_a_wrong_output_at_any_shape():
    examples = [calls.Call((np.ones((1, n)),), (np.ones((1, n)),)) for n in (1, 2, 2, 2, 2)]
    assert calls.error(lambda _, x: x, "any", examples) == 0
    assert calls.error(lambda _, x: x + (x.size == 1) / 2, "any", examples) == 0.5
    assert np.isnan(calls.error(lambda _, x: x * np.nan, "any", examples))


def test_graphs_that_differ_from_pytorch_are_refused(exported, untrained, tmp_path, monkeypatch):
    def spoilt(_network, method, _calls, file, _winograd):
        model = onnx.load(graphs.file(exported["gfetrack"], method))
        weight = max(model.graph.initializer, key=lambda weight: weight.dims[:] == [64, 3, 7, 7])
        weight.raw_data = (1.02 * onnx.numpy_helper.to_array(weight)).tobytes()
        onnx.save(model, file)

    monkeypatch.setattr("tracking.export.tracing.trace", spoilt)
    with pytest.raises(UserError, match=r"tracker\.encode differs from PyTorch"):
        Exporter(untrained["gfetrack"], tmp_path).export([])
    assert not graphs.read(tmp_path)


def test_int8_is_near_float32_and_a_third_of_its_size(exported, untrained, copied, clip, monkeypatch):
    monkeypatch.setattr(validation, "auc", lambda _, aucs=iter([0.7, 0.691]): next(aucs))  # noqa: B008
    Exporter(untrained["gfetrack"], copied).finish(graphs.read(copied), [clip], [clip])
    record = graphs.read(copied)
    assert record.precision == "int8" and record.validation.auc == {"float32": 0.7, "int8": 0.691}
    before, after = (graphs.file(f, "tracker.locate").stat().st_size for f in (exported["gfetrack"], copied))
    assert after < before / 3
    tracker = tracking.load(copied, threads=1)
    examples = calls.record("gfetrack", tracker.settings, tracker._run, [clip])["tracker.locate"]
    plain = runtimes.open_graphs(exported["gfetrack"], ["tracker.locate"])
    assert 1e-6 < calls.error(plain, "tracker.locate", examples) < 0.02


def test_int8_that_costs_over_a_hundredth_of_auc_is_refused(untrained, copied, clip, monkeypatch):
    record = graphs.read(copied)
    (copied / graphs.RECORD).unlink()
    monkeypatch.setattr("tracking.export.int8.quantise", lambda *_: None)
    monkeypatch.setattr(validation, "auc", lambda _, aucs=iter([0.7, 0.689]): next(aucs))  # noqa: B008
    with pytest.raises(UserError, match=r"from 0\.700 to 0\.689"):
        Exporter(untrained["gfetrack"], copied).finish(record, [clip], [clip])
    assert not graphs.read(copied)


def test_an_export_of_format_1_loads_and_its_threshold_changes_only_the_flag(exported, copied, clip):
    shutil.copyfile(Path(__file__).parents[1] / "stored" / "export-1.json", copied / graphs.RECORD)
    strict, plain = (tracking.load(folder, "cpu", threads=1) for folder in (copied, exported["gfetrack"]))
    assert strict.lost_below == 0.35 == tracking.load(copied, runtime="torch").lost_below
    np.testing.assert_array_equal(track(strict, clip).boxes, track(plain, clip).boxes)


def test_mistakes_are_named(untrained, copied):
    for options, cause in (
        ({"runtime": "tensorrt"}, "no runtime called"),
        ({"runtime": "onnxruntime", "device": "cuda"}, "CPU only"),
    ):
        with pytest.raises(UserError, match=cause):
            tracking.load(copied, **options)
    with pytest.raises(UserError, match="not exported"):
        tracking.load(untrained["gfetrack"], runtime="onnxruntime")
    graphs.file(copied, "tracker.encode").write_bytes(b"cut")
    for runtime in runtimes.installed():
        with pytest.raises(UserError, match=r"tracker\.encode\.onnx is missing, damaged"):
            tracking.load(copied, runtime=runtime)
    for record, cause in (({"format": 2}, "Upgrade"), ({"format": 1}, "damaged"), ([], "damaged")):
        (copied / graphs.RECORD).write_text(json.dumps(record))
        with pytest.raises(UserError, match=cause):
            tracking.load(copied)
