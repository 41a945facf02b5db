/* Each method of sequencing on its own, against dynamic programming over every subset of jobs. */
#include "base/random.h"
#include "plan/sequence/stretch.h"
#include "unit/unit.h"

enum { JOBS = 10, FAMILIES = 7, HORIZON = 4000, AMPLE_STEPS = 100000, HEURISTIC_STEPS = 50000 };

typedef struct {
    Job jobs[JOBS];
    Span busy[JOBS];
    Cycles switch_cycles;
} Problem;

static Problem random_problem(Random *random) {
    Problem problem = {.switch_cycles = 3 * (Cycles)random_below(random, 4)};
    uint32_t spread = 1 + 4 * random_below(random, 4);
    Cycles free_from[FAMILIES] = {0}, now = 40;
    for (uint32_t i = 0; i < JOBS; i++) {
        uint32_t family = random_below(random, FAMILIES);
        Cycles length = 5 + random_below(random, spread);
        now += random_below(random, 2 * spread + 10) + problem.switch_cycles / 2;
        now = max_u64(now, free_from[family] + length);
        problem.jobs[i] = (Job){free_from[family], now, length, UNLIMITED, NOT_STARTED, family, i};
        problem.busy[i] = (Span){now, now + 1 + random_below(random, 4)};
        now = free_from[family] = problem.busy[i].end;
    }
    return problem;
}

/* HORIZON when it is late. */
static Cycles end_from(const Problem *problem, const Job *job, Cycles start) {
    start = max_u64(start, job->release);
    for (uint32_t i = 0; i < JOBS; i++) {
        if (problem->busy[i].start < start + job->length && start < problem->busy[i].end) {
            start = problem->busy[i].end;
        }
    }
    return start + job->length <= job->deadline ? start + job->length : HORIZON;
}

static bool is_possible(const Problem *problem) {
    static Cycles ends[1 << JOBS][JOBS]; /* of a subset, by its last job */
    Cycles best = HORIZON;
    for (uint32_t set = 1; set < 1 << JOBS; set++) {
        best = HORIZON;
        for (uint32_t bits = set; bits; bits &= bits - 1) {
            int last = __builtin_ctz(bits);
            uint32_t rest = set & ~(1U << last);
            Cycles start = rest ? HORIZON : 0;
            for (uint32_t others = rest; others; others &= others - 1) {
                int before = __builtin_ctz(others);
                bool switches = problem->jobs[before].family != problem->jobs[last].family;
                start =
                    min_u64(start, ends[rest][before] + (switches ? problem->switch_cycles : 0));
            }
            ends[set][last] =
                start < HORIZON ? end_from(problem, &problem->jobs[last], start) : HORIZON;
            best = min_u64(best, ends[set][last]);
        }
    }
    return best < HORIZON;
}

static bool is_on_time(const Problem *problem, const Stretch *stretch, const uint32_t *order) {
    Cycles end = 0;
    uint32_t seen = 0;
    const Job *last = NULL;
    for (uint32_t i = 0; i < stretch->count; i++) {
        const Job *job = &problem->jobs[stretch->windows[order[i]].job];
        end = end_from(problem, job,
                       end + (last && last->family != job->family ? problem->switch_cycles : 0));
        seen |= 1U << order[i];
        last = job;
    }
    return end < HORIZON && seen + 1 == 1U << stretch->count;
}

typedef struct {
    uint32_t possible, by_greed, by_beam, by_repair;
} Tally;

static bool branching_succeeds(Region *region, const Problem *problem, const Stretch *stretch,
                               Tally *tally) {
    uint32_t order[JOBS];
    Verdict verdict = order_exactly(stretch, AMPLE_STEPS, order);
    CHECK(verdict != VERDICT_UNKNOWN);
    if (verdict == VERDICT_SCHEDULED) {
        const uint32_t *greedy = order_greedily(region, stretch);
        const uint32_t *beam = beam_run(beam_new(region, stretch, greedy), HEURISTIC_STEPS);
        const uint32_t *repaired = repair_run(repair_new(region, stretch, greedy), HEURISTIC_STEPS);
        CHECK(is_on_time(problem, stretch, order));
        CHECK(!beam || is_on_time(problem, stretch, beam));
        CHECK(!repaired || is_on_time(problem, stretch, repaired));
        tally->possible++;
        tally->by_greed += is_on_time(problem, stretch, greedy);
        tally->by_beam += beam != NULL;
        tally->by_repair += repaired != NULL;
    }
    return verdict == VERDICT_SCHEDULED;
}

TEST(sequence, every_method_agrees_with_dynamic_programming) {
    enum { CASES = 2000 };
    Random random = {8};
    Tally tally = {0};
    for (uint32_t index = 0; index < CASES; index++) {
        Region *region = region_new();
        Problem problem = random_problem(&random);
        Calendar calendar = calendar_new(region, problem.busy, JOBS, problem.switch_cycles);
        JobVec jobs = {problem.jobs, JOBS, JOBS};
        Cutting cutting = cut_stretches(region, &calendar, jobs);
        bool found = cutting.misfit == NO_ID;
        for (uint32_t i = 0; i < cutting.stretches.count; i++) {
            found &= branching_succeeds(region, &problem, &cutting.stretches.items[i], &tally);
        }
        CHECK_EQUAL(found, is_possible(&problem));
        CHECK(!found || !find_overload(&calendar, jobs, 1, NULL));
        region_free(region);
    }
    CHECK(tally.by_greed < tally.possible - CASES / 20);
    CHECK(tally.by_beam > tally.possible - CASES / 200);
    CHECK(tally.by_repair > tally.possible - CASES / 200);
}
