"""What a program sees of the runtime: order, overlap, failures, and the life of a pool."""

import pytest

from support.examples import MODES
from support.programs import generate, op, run_main
from support.shapes import skips
from support.tools import ROOT, SANITIZE

pytestmark = pytest.mark.threads

PAIR = {"name": "pair", "workers": 2, "ops": [op(name, fn="meet", cycles=100) for name in "ab"]}

# Returns 0 once the other op is running too, or at once while `is_quick`.
MEET = """
static int arrivals, is_quick;
int32_t meet(void) {
    if (is_quick) return 0;
    int goal = (__atomic_fetch_add(&arrivals, 1, __ATOMIC_SEQ_CST) | 1) + 1;
    for (int tries = 0; __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) < goal; tries++) {
        if (tries > 100000) return 1;
        usleep(100);
    }
    return 0;
}
static SchedcWorkers workers;
"""

# Starts `workers` with the caller alone, and returns a thread of the program's once it has joined.
TASK = """
static void *task(void *unused) { schedc_worker_main(&workers); return unused; }
static pthread_t start_with_a_task(void) {
    pthread_t thread;
    EXPECT(schedc_workers_start(&workers, 1) == 0);
    EXPECT(!pthread_create(&thread, NULL, task, NULL));
    while (schedc_workers_count(&workers) < 2) usleep(100);
    return thread;
}
"""
LOG = """
static char trail[64];
static int length;
int32_t note(int32_t letter) {
    trail[__atomic_fetch_add(&length, 1, __ATOMIC_SEQ_CST)] = (char)letter;
    return 0;
}
static SchedcWorkers workers;
"""


def noting(name, **more):
    return op(name, fn="note", args=[ord(name)], **more)


def in_each_mode(graph):
    return [generate(graph | {"name": mode}, "--mode", mode) for mode in MODES]


def test_independent_ops_overlap_in_every_mode_on_one_pool():
    run_main(MEET + """int main(void) {
        EXPECT(schedc_workers_start(&workers, 2) == 0 && schedc_workers_count(&workers) == 2);
        for (int run = 0; run < 3; run++) {
            EXPECT(!dataflow_run(&workers, NULL) && !levels_run(&workers, NULL));
            EXPECT(!lanes_run(&workers, NULL));
        }
        schedc_workers_stop(&workers);
        schedc_workers_stop(&workers);
        EXPECT(lanes_run(&workers, NULL) == SCHEDC_ERROR_WORKERS);
        EXPECT(schedc_workers_start(&workers, 0) == SCHEDC_ERROR_WORKERS);
    }""", *in_each_mode(PAIR))


def test_helpers_join_a_long_run_after_many_tiny_ones():
    run_main(MEET + """int main(void) {
        EXPECT(schedc_workers_start(&workers, 2) == 0);
        for (int phase = 0; phase < 6; phase++) {
            is_quick = phase % 2 == 0;
            for (int run = 0; run < (is_quick ? 3000 : 1); run++) {
                EXPECT(!dataflow_run(&workers, NULL) && !levels_run(&workers, NULL));
            }
        }
        schedc_workers_stop(&workers);
    }""", *in_each_mode(PAIR))


def test_the_pace_follows_the_costs():
    run_main("""
        #include "ports/pthreads_pace.h"
        static const StaticSchedule SCHEDULE = {.step_count = 100, .rounds = 1};
        static SchedcPace pace = {.schedule = &SCHEDULE};
        static SchedcUpsets upsets;
        /* The time taken over the best possible, in two simulated seconds. */
        static double regret(int64_t alone, int64_t together, uint32_t preemptions) {
            int64_t spent = 0, runs = 0;
            for (; spent < 2000000000; runs++) {
                int64_t elapsed = pace.alone ? alone : together;
                spent += elapsed;
                upsets.preemptions += pace.alone ? 0 : preemptions;
                if (schedc_pace_wants_time(&pace) && schedc_pace_add(&pace, elapsed)) {
                    schedc_pace_close(&pace, upsets);
                }
            }
            return (double)spent / (double)(runs * (alone < together ? alone : together));
        }
        int main(void) {
            EXPECT(regret(4000000, 1000000, 0) == 1);
            EXPECT(regret(1500, 9000, 0) < 1.1);
            EXPECT(regret(100000, 55000, 0) < 1.03);
            EXPECT(regret(1000000, 3000000, 1) < 1.15);
            EXPECT(regret(1000000, 550000, 0) < 1.1);
            EXPECT(regret(1500, 9000, 0) < 1.2);
        }""", flags=["-O1"])


def test_priority_orders_ready_ops_and_levels_keep_their_depths():
    graph = {"workers": 1, "ops": [
        noting("a", priority=-1), noting("b"), noting("c", priority=5),
        noting("d", priority=9, after=["c"]), noting("e", priority=2),
    ]}
    printed = run_main(LOG + """int main(void) {
        EXPECT(schedc_workers_start(&workers, 1) == 0);
        EXPECT(!dataflow_run(NULL, NULL) && !note(' '));
        EXPECT(!dataflow_run(&workers, NULL) && !note(' '));
        EXPECT(!lanes_run(&workers, NULL) && !note(' ') && !levels_run(&workers, NULL));
        schedc_workers_stop(&workers);
        puts(trail);
    }""", *in_each_mode(graph)).stdout
    assert printed.split() == ["cdeba", "cdeba", "cdeba", "cebad"]


@pytest.mark.skipif("thread" in SANITIZE, reason="ThreadSanitizer holds signals back")
def test_an_async_op_holds_no_worker_and_a_signal_can_end_it():
    graph = {"workers": 1, "units": [{"name": "dma"}], "ops": [
        op("start", cycles=100, unit="dma", priority=1, **{"async": True}), op("arm"),
        noting("z", after=["start"]),
    ]}
    printed = run_main(LOG + """
        #include <signal.h>
        static void *volatile pending;
        static void on_alarm(int number) { (void)number; note('i'); schedc_complete(pending, 0); }
        int32_t start(void *token) { pending = token; return note('s'); }
        int32_t arm(void) { note('a'); ualarm(2000, 0); return 0; }
        int main(void) {
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
            EXPECT(schedc_workers_start(&workers, 1) == 0);
            EXPECT(!dataflow_run(NULL, NULL) && !note(' '));
            EXPECT(!dataflow_run(&workers, NULL) && !note(' '));
            EXPECT(!levels_run(&workers, NULL) && !note(' ') && !lanes_run(&workers, NULL));
            schedc_workers_stop(&workers);
            puts(trail);
        }""", *in_each_mode(graph)).stdout
    assert [trail.replace("as", "sa") for trail in printed.split()] == ["saiz"] * 4


def test_more_arrivals_than_16_bits_count():
    graph = {"name": "g", "ops": [
        op("piece", parts=33000, args=["$token"], **{"async": True}), op("last", after=["piece"]),
    ]}
    run_main("""
        static int pieces;
        int32_t piece(void *token) { pieces++; schedc_complete(token, 0); return 0; }
        int32_t last(void) { return pieces % 33000; }
        int main(void) {
            SchedcWorkers workers;
            EXPECT(g_schedule.wide_counters && schedc_workers_start(&workers, 1) == 0);
            EXPECT(g_run(&workers, NULL) == 0 && g_run(&workers, NULL) == 0 && pieces == 66000);
            schedc_workers_stop(&workers);
        }""", generate(graph, "--effort", "fast"))


def test_tasks_of_the_program_join_in():
    run_main(MEET + TASK + """
        int main(void) {
            pthread_t thread = start_with_a_task();
            EXPECT(pair_run(&workers, NULL) == 0);
            schedc_workers_stop(&workers);
            return pthread_join(thread, NULL);
        }""", generate(PAIR, "--mode", "lanes"))


def test_a_task_leaves_the_workers_memory_alone_after_the_stop():
    """The window is a few instructions wide, so it takes ThreadSanitizer to see a fault."""
    run_main("""
        static void *task(void *workers) { schedc_worker_main(workers); return NULL; }
        int main(void) {
            SchedcWorkers *workers = malloc(sizeof *workers);
            pthread_t thread;
            EXPECT(schedc_workers_start(workers, 1) == 0);
            EXPECT(!pthread_create(&thread, NULL, task, workers));
            while (schedc_workers_count(workers) < 2) usleep(100);
            schedc_workers_stop(workers);
            free(workers);
            return pthread_join(thread, NULL);
        }""")


def test_runs_take_turns_and_a_kernel_may_run_another_schedule():
    outer = generate({"name": "outer", "ops": [op("a", fn="nested"), op("b")]})
    inner = generate({"name": "inner", "ops": [op("c", fn="count"), op("d", fn="b")]})
    run_main("""
        static SchedcWorkers workers;
        static int runs;
        int32_t b(void) { return 0; }
        int32_t count(void) { runs++; return 0; }
        int32_t nested(void) { return inner_run(&workers, NULL); }
        static void *drive(void *unused) {
            for (int run = 0; run < 500; run++) EXPECT(outer_run(&workers, NULL) == 0);
            return unused;
        }
        int main(void) {
            pthread_t thread;
            EXPECT(schedc_workers_start(&workers, 3) == 0);
            EXPECT(!pthread_create(&thread, NULL, drive, NULL));
            drive(NULL);
            EXPECT(pthread_join(thread, NULL) == 0 && runs == 1000);
            schedc_workers_stop(&workers);
        }""", outer, inner)


def test_idle_workers_sleep():
    run_main(MEET + """
        #include <sys/resource.h>
        static long switches(void) {
            struct rusage usage;
            getrusage(RUSAGE_SELF, &usage);
            return usage.ru_nvcsw;
        }
        int main(void) {
            is_quick = 1;
            EXPECT(schedc_workers_start(&workers, 2) == 0);
            for (int run = 0; run < 2000; run++) EXPECT(pair_run(&workers, NULL) == 0);
            usleep(100000);
            long switches_before = switches();
            clock_t before = clock();
            usleep(100000);
            EXPECT(clock() - before < CLOCKS_PER_SEC / 100 && switches() - switches_before < 30);
            schedc_workers_stop(&workers);
        }""", generate(PAIR))


def test_hundreds_of_spare_workers_do_not_wake_each_other():
    run_main(MEET + """
        #include <sys/resource.h>
        int main(void) {
            struct rusage usage;
            is_quick = 1;
            EXPECT(schedc_workers_start(&workers, 200) == 0);
            for (int run = 0; run < 10; run++) EXPECT(pair_run(&workers, NULL) == 0);
            EXPECT(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_nvcsw < 200 * 10 * 5);
            schedc_workers_stop(&workers);
        }""", generate(PAIR, "--mode", "lanes"))


def test_a_helper_can_join_a_lone_run_at_any_step():
    graph = skips(24)
    for index, row in enumerate(graph["ops"]):
        inputs = [int(name[1:]) for name in row["reads"]]
        row.update(fn="step", args=[index, *(inputs + [-1, -1])[:2]])
    run_main("""
        static int runs[24], run, slow = -1;
        int32_t step(int32_t op, int32_t left, int32_t right) {
            if (op == slow) usleep(2500);
            EXPECT((left < 0 || runs[left] == run) && (right < 0 || runs[right] == run));
            return ++runs[op] != run;
        }
        int main(void) {
            SchedcWorkers workers;
            EXPECT(schedc_workers_start(&workers, 3) == 0);
            for (run = 1; run <= 48 * 500; run++) {
                slow = run % 500 ? -1 : run / 500 % 24;
                EXPECT(shape_run(&workers, NULL) == 0);
                for (int op = 0; op < 24; op++) EXPECT(runs[op] == run);
            }
            schedc_workers_stop(&workers);
        }""", generate(graph, "--effort", "fast"))


ONE_CORE = """
#include <sched.h>
#include <sys/resource.h>
static void keep_to_one_core(void) {
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET((size_t)sched_getcpu(), &core);
    EXPECT(sched_setaffinity(0, sizeof core, &core) == 0);
}
"""


def test_reserves_stay_asleep_while_the_regulars_suffice():
    run_main(MEET + ONE_CORE + """int main(void) {
        struct rusage before, after;
        is_quick = 1;
        keep_to_one_core();
        EXPECT(schedc_workers_start(&workers, 300) == 0);
        schedc_workers_pace(&workers, 0);
        getrusage(RUSAGE_SELF, &before);
        for (int run = 0; run < 50; run++) EXPECT(pair_run(&workers, NULL) == 0 && !usleep(100));
        getrusage(RUSAGE_SELF, &after);
        EXPECT(after.ru_nvcsw - before.ru_nvcsw < 50 * 300 / 2);
        schedc_workers_stop(&workers);
    }""", generate(PAIR))


def test_reserves_join_when_every_regular_is_blocked():
    graph = {"workers": 20, "ops": [op(f"op{i}", fn="gather") for i in range(20)]}
    ordered = {"name": "ordered", "ops": [*graph["ops"][1:], op("op0", fn="gather", priority=1)]}
    run_main(ONE_CORE + """
        static int arrivals;
        int32_t gather(void) {
            int goal = __atomic_fetch_add(&arrivals, 1, __ATOMIC_SEQ_CST) / 20 * 20 + 20;
            while (__atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) < goal) usleep(1000);
            return 0;
        }
        int main(void) {
            SchedcWorkers workers;
            keep_to_one_core();
            EXPECT(schedc_workers_start(&workers, 24) == 0);
            schedc_workers_pace(&workers, 0);
            for (int run = 0; run < 3; run++) {
                EXPECT(!dataflow_run(&workers, NULL) && !levels_run(&workers, NULL));
                EXPECT(!lanes_run(&workers, NULL) && !ordered_run(&workers, NULL));
            }
            schedc_workers_stop(&workers);
        }""", *in_each_mode(graph), generate(ordered))


def test_a_task_or_a_run_that_races_with_the_stop_returns():
    run_main(MEET + """
        static void *task(void *unused) { schedc_worker_main(&workers); return unused; }
        static void *drive(void *unused) {
            int32_t result;
            while ((result = pair_run(&workers, NULL)) == 0) usleep(1);
            EXPECT(result == SCHEDC_ERROR_WORKERS);
            return unused;
        }
        int main(void) {
            is_quick = 1;
            for (unsigned trial = 0; trial < 100; trial++) {
                pthread_t late, driver;
                EXPECT(schedc_workers_start(&workers, 2) == 0);
                EXPECT(!pthread_create(&driver, NULL, drive, NULL));
                EXPECT(!pthread_create(&late, NULL, task, NULL));
                if (trial % 2) usleep(trial);
                schedc_workers_stop(&workers);
                EXPECT(!pthread_join(late, NULL) && !pthread_join(driver, NULL));
            }
        }""", generate(PAIR, "--mode", "lanes"))


def test_a_cancelled_task_serves_until_the_stop_and_a_kernel_may_set_the_pace():
    run_main("""
        static SchedcWorkers workers;
        int32_t meet(void) { schedc_workers_pace(&workers, 0); return 0; }
        """ + TASK + """
        int main(void) {
            pthread_t thread = start_with_a_task();
            EXPECT(!pthread_cancel(thread) && !usleep(20000) && pair_run(&workers, NULL) == 0);
            schedc_workers_stop(&workers);
            return pthread_join(thread, NULL);
        }""", generate(PAIR, "--mode", "lanes"))


def test_a_thread_that_cannot_start_is_an_error():
    run_main("""
        #include <errno.h>
        static int allowed, joined;
        int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
        int __real_pthread_join(pthread_t, void **);
        int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *how,
                                  void *(*body)(void *), void *with) {
            return allowed-- > 0 ? __real_pthread_create(thread, how, body, with) : EAGAIN;
        }
        int __wrap_pthread_join(pthread_t thread, void **result) {
            int status = __real_pthread_join(thread, result);
            joined++;
            return status;
        }
        int main(void) {
            SchedcWorkers workers;
            for (int threads = 0; threads <= 3; threads++) {
                allowed = threads;
                joined = 0;
                int32_t result = schedc_workers_start(&workers, 4);
                EXPECT(result == (threads < 3 ? SCHEDC_ERROR_WORKERS : 0) && joined == threads % 3);
                EXPECT(schedc_workers_count(&workers) == (threads < 3 ? 0u : 4u));
                schedc_workers_stop(&workers);
            }
        }""", flags=["-Wl,--wrap=pthread_create,--wrap=pthread_join"])


def test_a_mode_that_is_not_linked_is_refused_on_several_workers():
    flags = ["-DSCHEDC_ENGINES=SCHEDC_LANES", ROOT / "runtime/schedc_team.c"]
    run_main(MEET + """int main(void) {
        EXPECT(schedc_workers_start(&workers, 2) == 0 && lanes_run(&workers, NULL) == 0);
        EXPECT(dataflow_run(&workers, NULL) == SCHEDC_ERROR_MODE);
        schedc_workers_stop(&workers);
    }""", *in_each_mode(PAIR), flags=flags)
