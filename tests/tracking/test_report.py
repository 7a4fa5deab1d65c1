import re
from base64 import b64decode
from dataclasses import replace

from tracking.datasets import layouts
from tracking.report.page import Section, render
from tracking.scoring.benchmark import Benchmark


def test_the_page_is_self_contained_and_keeps_names_as_text(clips):
    first, second, _ = layouts.read(clips, "clips")
    benchmark = Benchmark("otb", [replace(first, name='<b>"=1+1'), second], 100)
    section = Section("set", "test", benchmark, {"fqtrack": benchmark.standing_still()}, {"fqtrack": 50.0})
    page = render("project", [section], {"fqtrack: tracker": [{"step": 1, "loss": 2.0}]})
    assert "<b>" not in page and "&lt;b&gt;&#34;=1+1" in page
    assert "2 of 100 (partial)" in page
    assert page.count("data:image/jpeg") == 2 * 5
    assert set(re.findall(r'(?:src|href)="(\w*)', page)) == {"data"}


def test_a_gates_verdicts_are_drawn_along_each_sequence(clips):
    benchmark = Benchmark("clips", layouts.read(clips, "clips")[:1])
    [still] = benchmark.standing_still()
    results = {"gated": [replace(still, rejected=[21, 22, 27])], "plain": [still]}
    page = render("project", [Section("set", "val", benchmark, results, {})], {})
    [plot] = re.findall(r'class="verdicts".*base64,(.*?)"', page)
    assert b"accepted (27)" in b64decode(plot) and b"rejected (3)" in b64decode(plot)
