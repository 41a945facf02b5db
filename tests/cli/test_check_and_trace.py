"""SCHEDC_CHECK, the trace recorder, and planning from what it records."""

import json
from pathlib import Path
from statistics import median

import pytest

from support.programs import buffer, build_main, generate, op, run_main
from support.tools import plan, refusal, run

# Every operand is 16 bytes, so the plan leaves no gap between them.
CHECKED = {
    "name": "g",
    "buffers": [
        buffer("in", 16, "input"), buffer("out", 16, "output"), buffer("memory", 16, "state"),
        buffer("temp", 16), buffer("wide", 32), buffer("half", 16, alias="wide", offset=0),
    ],
    "ops": [
        op("first", ["in", "memory"], ["temp", "memory"], scratch=16),
        op("fill", [], ["wide"], parts=2, scratch=16),
        op("fold", ["wide"], ["half"]),
        op("last", ["temp", "half"], ["out"], **{"async": True}),
    ],
}
CHECKED_MAIN = """
static const char *target;
static int offset;
static void slip(const char *name, char *bytes) { if (!strcmp(name, target)) bytes[offset] = 0; }
int32_t first(char *in, char *temp, char *memory, char *scratch) {
    for (int i = 0; i < 16; i++) temp[i] = scratch[i] = (char)(in[i] + memory[i]++);
    EXPECT(memory == g_memory_ptr(NULL) && (uintptr_t)temp % 16 == 0);
    slip("in", in); slip("temp", temp); slip("memory", memory); slip("scratch", scratch);
    return 0;
}
int32_t fill(char *wide, char *scratch, int32_t part, int32_t parts) {
    memset(wide + 16 * part, part + parts, 16);
    if (part == 0) slip("part", scratch);
    return 0;
}
int32_t fold(char *wide, char *half) {
    for (int i = 0; i < 16; i++) half[i] = (char)(wide[i] + wide[16 + i]);
    slip("half", half);
    return 0;
}
int32_t last(char *temp, char *half, char *out, void *token) {
    for (int i = 0; i < 16; i++) out[i] = (char)(temp[i] + half[i]);
    slip("out", out); slip("read", temp);
    schedc_complete(token, !strcmp(target, "status") * 4);
    return 0;
}
int main(int count, char **words) {
    SchedcWorkers workers;
    EXPECT(schedc_workers_start(&workers, 2) == 0);
    for (int i = 1; i < count; i += 2) {
        char in[16], out[16] = {0};
        target = words[i];
        offset = atoi(words[i + 1]);
        g_reset(NULL);
        int32_t result = g_run(&workers, &(g_io){memset(in, 1, 16), out});
        const SchedcFailure *failure = g_failure(NULL);
        const char *buffer = failure->buffer ? failure->buffer : "-";
        if (result) printf("%d %s %s\\n", result, failure->op, buffer);
        else printf("%d\\n", out[15]);
    }
    schedc_workers_stop(&workers);
}
"""
SLIPS = {
    "none 0": "6",
    "temp 16": "-9 first temp",
    "temp -1": "-9 first temp",
    "temp 200": "-9 first temp",
    "scratch 16": "-9 first first.scratch",
    "memory 16": "-9 first memory",
    "in 15": "-10 first in",
    "part 16": "-9 fill fill.scratch",
    "half 16": "-10 fold wide",
    "out 16": "-9 last out",
    "read 3": "-10 last temp",
    "status 0": "-1 last -",
    "temp 15": "5",
}
TRACED = {
    "name": "g",
    "workers": 2,
    "ops": [
        op('slow"\\卷', fn="rest", args=[20000]), op("quick", fn="rest", args=[0], cycles=1000),
        op("halves", fn="rest", args=[1000], parts=2), op("later", **{"async": True}),
    ],
}
TRACED_MAIN = """
#include "schedc_trace.h"
static pthread_t thread;
int32_t rest(int32_t time) { return time ? usleep((useconds_t)time) : 0; }
static void *finish(void *token) { usleep(3000); schedc_complete(token, 0); return NULL; }
int32_t later(void *token) { return pthread_create(&thread, NULL, finish, token); }
static void drop(void *context, const char *text) { (void)context; (void)text; }
int main(void) {
    static SchedcEvent events[33];
    SchedcWorkers workers;
    EXPECT(schedc_workers_start(&workers, 2) == 0 && schedc_recorder_start(events, 33, NULL) == 0);
    for (int run = 0; run < 3; run++) EXPECT(!g_run(&workers, NULL) && !pthread_join(thread, NULL));
    EXPECT(schedc_recorder_save("trace.json") == 0 && schedc_recorder_save("no/folder") == -1);
    EXPECT(schedc_recorder_start(events, 4, NULL) == 0);
    EXPECT(!g_run(&workers, NULL) && !pthread_join(thread, NULL));
    printf("%u", schedc_recorder_write(drop, NULL));
    schedc_workers_stop(&workers);
}
"""


def test_a_checked_build_names_the_kernel_and_the_buffer():
    program = build_main(CHECKED_MAIN, generate(CHECKED), flags=["-DSCHEDC_CHECK"])
    result = run(program, *" ".join(SLIPS).split())
    assert dict(zip(SLIPS, result.stdout.splitlines())) == SLIPS
    assert "op 'first' wrote into 'in', which it only reads" in result.stderr


def test_pinned_scratch_may_start_at_an_operand_or_lie_over_one():
    source = generate({
        "name": "g",
        "buffers": [buffer("x", 32, offset=0), buffer("y", 1, "output")],
        "ops": [op("fill", [], ["x"], scratch=[{"offset": 32, "size": 1}]),
                op("use", ["x"], ["y"], scratch=[{"offset": 16, "size": 32}])],
    })
    run_main("""
        static int first = 16;
        int32_t fill(char *x, char *base) { memset(x, 1, 32); return base[32] = 0; }
        int32_t use(char *x, char *y, char *base) {
            *y = x[31];
            base[first] = base[47] = 2;
            return 0;
        }
        int main(void) {
            char y;
            EXPECT(g_run(NULL, &(g_io){&y}) == 0 && y == 1);
            first = 15;
            EXPECT(g_run(NULL, &(g_io){&y}) == SCHEDC_ERROR_READ_ONLY);
        }""", source, flags=["-DSCHEDC_CHECK"])


def costs(report):
    return {entry["name"]: entry["end"] - entry["start"] for entry in report["ops"]}


@pytest.mark.threads
def test_a_recorded_trace_gives_the_plan_its_costs():
    assert run_main(TRACED_MAIN, generate(TRACED), flags=["-DSCHEDC_TRACE"]).stdout == "7"
    events = json.loads(Path("trace.json").read_text(encoding="utf-8"))["traceEvents"]
    assert sorted(event["ph"] for event in events) == ["X"] * 15 + ["b"] * 3 + ["e"] * 3
    assert {event["tid"] for event in events} == {1, 2}
    measured = costs(plan(TRACED, "--profile", "trace.json"))
    for name in ('slow"\\卷', "quick"):
        microseconds = median(event["dur"] for event in events if event["name"] == name)
        assert measured[name] == max(round(1000 * microseconds), 1)
    assert measured["later"] >= 3e6, "an async op lasts until its completion, which sleeps first"


def test_hooks_compile_out():
    main = "int32_t a(void) { return 0; } int main(void) { return g_run(NULL, NULL); }"
    program = build_main(main, generate({"name": "g", "ops": [op("a")]}))
    assert "schedc_trace" not in run("nm", program).stdout


def call(name, duration, schedule="g"):
    return {"name": name, "cat": schedule, "ph": "X", "ts": 0, "dur": duration}


def test_a_profile_takes_medians_and_scales_what_it_lacks():
    events = [call("a", 0.3), call("a", 90), call("a", 0.2), call("b", 7, "other"), call("gone", 1)]
    Path("trace.json").write_text(json.dumps(events))
    graph = {"name": "g", "ops": [op("a", cycles=3), op("b", cycles=5)]}
    assert costs(plan(graph, "--profile", "trace.json")) == {"a": 300, "b": 500}


@pytest.mark.parametrize("trace, message", [
    ({"ops": []}, "a profile is a Chrome trace"),
    ([call("gone", 1), 5, {"ph": "X"}], "no call of any op"),
    ([call("a", -1)], "'dur' must be"),
])
def test_a_useless_profile_is_refused(trace, message):
    Path("trace.json").write_text(json.dumps(trace))
    errors = refusal({"name": "g", "ops": [op("a")]}, "--profile", "trace.json")
    assert message in errors and errors.startswith("trace.json:1:")
