"""--dot, --trace and --html, each read by the program that it is for."""

import json
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from support.examples import DEMO, EXAMPLES
from support.tools import run, schedc, write_graph

NAMES = ["</script>", 'a"b\\', "*/", "$(x)", "卷积1", "<!--<script>", "<img src=x>", "&lt;\\N"]
HOSTILE = {
    "pools": [{"name": "</style>"}],
    "units": [{"name": '"\\'}],
    "buffers": [{"name": name, "size": 4} for name in NAMES],
    "ops": [
        {"name": name, "reads": NAMES[:index][-1:], "writes": [name], "unit": '"\\'}
        for index, name in enumerate(NAMES)
    ],
}


def drawn_texts(item):
    return [entry["text"] for entry in item["_ldraw_"] if entry["op"] == "T"]


def graphviz(graph):
    schedc(write_graph(graph), "--dot", "graph.dot")
    result = run("dot", "-Tjson", "graph.dot")
    assert result.stderr == ""
    return json.loads(result.stdout)


def test_dot_tells_kinds_of_edge_apart():
    looks = {drawn_texts(edge)[0]: edge.get("style") for edge in graphviz(DEMO)["edges"]}
    assert looks["WAR sid_1"] == "dashed" and looks["RAW sid_1"] is None


def test_dot_keeps_names_as_text():
    assert [drawn_texts(node) for node in graphviz(HOSTILE)["objects"]] == [[n] for n in NAMES]


def trace_events(graph, phase):
    schedc(write_graph(graph), "--trace", "trace.json", "--report", "plan.json")
    events = json.loads(Path("trace.json").read_text(encoding="utf-8"))["traceEvents"]
    return [event for event in events if event["ph"] == phase]


@pytest.mark.parametrize("graph", [DEMO, HOSTILE], ids=["demo", "hostile"])
def test_trace_agrees_with_the_report(graph):
    names = trace_events(graph, "M")
    lanes = {event["tid"]: event["args"]["name"] for event in names[1:]}
    slices = {
        (event["name"], lanes[event["tid"]], event["ts"], event["ts"] + event["dur"])
        for event in trace_events(graph, "X")
    }
    report = json.loads(Path("plan.json").read_text(encoding="utf-8"))
    assert slices == {(op["name"], op["unit"], op["start"], op["end"]) for op in report["ops"]}
    live = [event["args"]["live bytes"] for event in trace_events(graph, "C")]
    assert (max(live), live[-1]) == (report["pools"][0]["peak"], 0)


def test_trace_keeps_async_ops_off_their_workers():
    graph = {"workers": 1, "ops": [{"name": name, "async": True, "cycles": 9} for name in "ab"]}
    assert [event["dur"] for event in trace_events(graph, "X")] == [0, 0]
    assert [event["ts"] for event in trace_events(graph, "e")] == [9, 9]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1400,1400"
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver
        assert driver.get_log("browser") == []


def settle(browser):
    browser.execute_async_script("requestAnimationFrame(arguments[0])")


def open_page(browser, graph, *flags):
    schedc(write_graph(graph), "--html", "plan.html", *flags)
    browser.get(Path("plan.html").resolve().as_uri())
    settle(browser)


def text_of(browser, identifier):
    return browser.find_element(By.ID, identifier).text


def find_and_pick(browser, name):
    browser.find_element(By.ID, "search").send_keys(Keys.ESCAPE, name, Keys.ENTER)
    settle(browser)


def click_on(browser, name):
    """Clicks the middle of the box that the timeline drew for an op."""
    x, y = browser.execute_script(
        """const box = panels[0].targets.find((target) => target.subject.name === arguments[0]);
           const page = panels[0].canvas.getBoundingClientRect();
           return [page.left + box.left + box.width / 2, page.top + box.top + box.height / 2];""",
        name,
    )
    actions = ActionChains(browser)
    actions.w3c_actions.pointer_action.move_to_location(int(x), int(y)).click()
    actions.perform()


@pytest.mark.external
class TestPage:
    def test_figures_selection_and_zoom(self, browser):
        open_page(browser, DEMO)
        assert "5 cycles\nmeets its lower bound" in text_of(browser, "figures")
        assert "36 bytes" in text_of(browser, "figures")
        click_on(browser, "n3")
        assert "n1WAR on sid_1" in text_of(browser, "details")
        assert "sid_4writes 4 bytes at arena + " in text_of(browser, "details")
        browser.find_element(By.XPATH, "//button[.='+']").click()
        assert browser.execute_script("return time.span") == 2.5

    def test_names_stay_text(self, browser):
        open_page(browser, HOSTILE)
        for name in NAMES:
            find_and_pick(browser, name)
            assert browser.find_element(By.CSS_SELECTOR, "#details h2").text == name
        assert browser.find_elements(By.TAG_NAME, "img") == []
        assert "Memory: </style>" in text_of(browser, "panels")

    def test_a_frame_of_a_large_plan_draws_no_more_boxes_than_pixels(self, browser):
        buffers = [{"name": f"t{index}", "size": 64} for index in range(36_000)]
        ops = [
            {
                "name": f"op{index}",
                "reads": [f"t{index - 4}"][: index // 4],
                "writes": [f"t{index}"],
            }
            for index in range(36_000)
        ]
        open_page(browser, {"buffers": buffers, "ops": ops}, "--effort", "fast")
        assert max(browser.execute_script("return panels.map((p) => p.targets.length)")) < 12_000
        find_and_pick(browser, "op20000")
        click_on(browser, "op20004")
        assert "op20000RAW on t20000" in text_of(browser, "details")

    @pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
    def test_each_example_shows_what_it_has(self, browser, example):
        open_page(browser, example, "--report", "plan.json")
        report = json.loads(Path("plan.json").read_text(encoding="utf-8"))
        page = text_of(browser, "panels")
        assert ("spill or reload" in page) == (report["spills"] > 0)
        assert ("up to its deadline" in page) == ("syncs" in report)
        assert ("Systolic array" in page) == ("nest" in report)
        assert browser.get_log("browser") == []
