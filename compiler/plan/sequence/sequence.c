/* Each stretch gets the cheap methods first, and then a beam search. Whenever that is stuck, the
 * other methods each get a turn, and every turn is longer than the last. */
#include "plan/sequence/sequence.h"

#include "base/progress.h"
#include "base/sort.h"
#include "plan/sequence/stretch.h"

enum {
    FIRST_TURN_STEPS = 2000,
    FIRST_TURN_STEPS_PER_JOB = 32, /* so that a turn outweighs setting up the other methods */
    FEW_JOBS = 16,                 /* so few that branching goes before the beam */
    HEADWAY_JOBS = 64,             /* a beam that gains fewer in a turn is stuck */
    FEWEST_NEIGHBOURS = 4,
    MOST_NEIGHBOURS = 256,
    MOST_BRANCHING_STEPS = 1 << 26, /* bounds the memory for untried choices */

    /* The other methods start on the whole stretch, so in a long one a stuck beam gets more turns.
     */
    JOBS_PER_SPARE_TURN = 4096,
    MOST_SPARE_TURNS = 16,
};

typedef struct {
    Region *region;
    JobVec jobs;
    Culprits *culprits; /* or NULL */
    const Stretch *stretch;
    Cycles *starts; /* by job */

    Repair *repair;       /* NULL until it is needed */
    uint32_t repair_from; /* the jobs that the beam had placed when the repair took over */
} Solver;

static void list_jobs(const Solver *solver, const Stretch *stretch, Culprits *list) {
    for (uint32_t i = 0; list && i < stretch->count; i++) {
        VEC_PUSH(list->region, &list->jobs, solver->jobs.items[stretch->windows[i].job]);
    }
}

/* The order of the hinted starts, or NULL when no job has one. */
static const uint32_t *order_as_hinted(const Solver *solver) {
    const Stretch *stretch = solver->stretch;
    Keyed *hints = NEW_ARRAY(solver->region, Keyed, stretch->count);
    bool has_hints = false;
    for (uint32_t i = 0; i < stretch->count; i++) {
        const JobWindow *window = &stretch->windows[i];
        Cycles hint = solver->jobs.items[window->job].start;
        Cycles start = min_u64(hint, latest_start(window));
        has_hints |= hint != NOT_STARTED;
        hints[i] = (Keyed){saturating_add(start, start + (window->length > 0)), i};
    }
    if (!has_hints) {
        return NULL;
    }
    sort_keyed(hints, stretch->count);
    uint32_t *order = NEW_ARRAY(solver->region, uint32_t, stretch->count);
    for (uint32_t i = 0; i < stretch->count; i++) {
        order[i] = hints[i].id;
    }
    return order;
}

/* Takes the order if every job in it is on time. */
static bool accept_order(Solver *solver, const uint32_t *order) {
    const Stretch *stretch = solver->stretch;
    Cursor cursor = FIRST_CURSOR;
    for (uint32_t i = 0; order && i < stretch->count; i++) {
        const JobWindow *window = &stretch->windows[order[i]];
        cursor = run_after(stretch->calendar, cursor, window);
        if (cursor.time > window->deadline.time) {
            return false;
        }
        solver->starts[window->job] = cursor.time - window->length;
    }
    return order != NULL;
}

static bool is_overloaded(const Solver *solver, const Stretch *stretch) {
    Culprits all = {.region = solver->region};
    list_jobs(solver, stretch, &all);
    return find_overload(stretch->calendar, all.jobs, 1, solver->culprits);
}

/* The stretch's jobs by how far their windows reach beyond that of `focus`. */
static Keyed *rank_neighbours(const Solver *solver, uint32_t focus) {
    const Stretch *stretch = solver->stretch;
    const JobWindow *centre = &stretch->windows[focus];
    Keyed *ranks = NEW_ARRAY(solver->region, Keyed, stretch->count);
    for (uint32_t i = 0; i < stretch->count; i++) {
        const JobWindow *window = &stretch->windows[i];
        ranks[i] = (Keyed){max_u64(window->deadline.time, centre->deadline.time) -
                               min_u64(window->release.time, centre->release.time),
                           i};
    }
    sort_keyed(ranks, stretch->count);
    return ranks;
}

static Stretch part_of(const Solver *solver, const Keyed *ranks, uint32_t count) {
    Keyed *members = NEW_ARRAY(solver->region, Keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        members[i] = (Keyed){ranks[i].id, ranks[i].id};
    }
    sort_keyed(members, count);
    JobWindow *windows = NEW_ARRAY(solver->region, JobWindow, count);
    for (uint32_t i = 0; i < count; i++) {
        windows[i] = solver->stretch->windows[members[i].id];
    }
    return (Stretch){solver->stretch->calendar, windows, count};
}

/* Branching cannot exhaust a long stretch, but the few jobs around the trouble may be enough. */
static bool is_impossible_near(const Solver *solver, uint32_t focus, uint64_t steps) {
    const Keyed *ranks = rank_neighbours(solver, focus);
    uint32_t order[MOST_NEIGHBOURS];
    Verdict verdict = VERDICT_SCHEDULED;
    for (uint32_t count = FEWEST_NEIGHBOURS;
         verdict == VERDICT_SCHEDULED && count < solver->stretch->count && count <= MOST_NEIGHBOURS;
         count += count / 2) {
        Stretch part = part_of(solver, ranks, count);
        if (is_overloaded(solver, &part)) {
            return true;
        }
        verdict = order_exactly(&part, steps, order);
        list_jobs(solver, &part, verdict == VERDICT_IMPOSSIBLE ? solver->culprits : NULL);
    }
    return verdict == VERDICT_IMPOSSIBLE;
}

static Verdict branch(Solver *solver, uint64_t steps) {
    uint32_t *order = NEW_ARRAY(solver->region, uint32_t, solver->stretch->count);
    Verdict verdict = order_exactly(solver->stretch, steps, order);
    if (verdict == VERDICT_IMPOSSIBLE) {
        list_jobs(solver, solver->stretch, solver->culprits);
        return verdict;
    }
    return verdict == VERDICT_SCHEDULED && accept_order(solver, order) ? verdict : VERDICT_UNKNOWN;
}

/* Starts afresh from the beam's work whenever that has halved what was left. */
static bool repair_beam(Solver *solver, const Beam *beam, uint64_t steps) {
    uint32_t count = solver->stretch->count, length = beam_trouble(beam).length;
    if (!solver->repair || count - length < (count - solver->repair_from) / 2) {
        solver->repair =
            repair_new(solver->region, solver->stretch, beam_best(solver->region, beam));
        solver->repair_from = length;
    }
    return accept_order(solver, repair_run(solver->repair, steps));
}

/* Takes about twice `steps`. */
static Verdict try_other_methods(Solver *solver, const Beam *beam, uint64_t steps) {
    uint64_t branching = min_u64(steps / 6, MOST_BRANCHING_STEPS);
    if (is_impossible_near(solver, beam_trouble(beam).job, branching)) {
        return VERDICT_IMPOSSIBLE;
    }
    return repair_beam(solver, beam, steps + steps / 2) ? VERDICT_SCHEDULED
                                                        : branch(solver, branching);
}

static Verdict search_stretch(Solver *solver, const uint32_t *hint, uint64_t budget) {
    const Stretch *stretch = solver->stretch;
    Beam *beam = beam_new(solver->region, stretch, hint);
    uint64_t steps = FIRST_TURN_STEPS + (uint64_t)FIRST_TURN_STEPS_PER_JOB * stretch->count;
    solver->repair = NULL;
    uint32_t stuck_turns = 0;
    for (uint64_t spent = 0; spent < budget;) {
        progress_show("meeting deadlines", spent, budget);
        spent += steps;
        uint32_t reached = beam_trouble(beam).length;
        if (accept_order(solver, beam_run(beam, steps))) {
            return VERDICT_SCHEDULED;
        }
        Trouble trouble = beam_trouble(beam);
        stuck_turns =
            trouble.is_past || trouble.length >= reached + HEADWAY_JOBS ? 0 : stuck_turns + 1;
        if (stuck_turns > min_u32(stretch->count / JOBS_PER_SPARE_TURN, MOST_SPARE_TURNS)) {
            Verdict verdict = try_other_methods(solver, beam, steps);
            if (verdict != VERDICT_UNKNOWN) {
                return verdict;
            }
            spent += 2 * steps;
            steps = min_u64(2 * steps, (budget - min_u64(spent, budget)) / 3 + stretch->count);
        }
    }
    Stretch hardest = {stretch->calendar, &stretch->windows[beam_trouble(beam).job], 1};
    list_jobs(solver, &hardest, solver->culprits);
    return VERDICT_UNKNOWN;
}

static Verdict solve_stretch(Solver *solver, Allowance allowance) {
    const Stretch *stretch = solver->stretch;
    const uint32_t *hinted = order_as_hinted(solver);
    if (accept_order(solver, hinted)) {
        return VERDICT_SCHEDULED;
    }
    const uint32_t *greedy = order_greedily(solver->region, stretch);
    if (accept_order(solver, greedy)) {
        return VERDICT_SCHEDULED;
    }
    if (is_overloaded(solver, stretch)) {
        return VERDICT_IMPOSSIBLE;
    }
    Verdict verdict =
        stretch->count <= FEW_JOBS ? branch(solver, FIRST_TURN_STEPS) : VERDICT_UNKNOWN;
    if (verdict != VERDICT_UNKNOWN) {
        return verdict;
    }
    return search_stretch(solver, hinted ? hinted : greedy,
                          allowance_steps(allowance, stretch->count));
}

Verdict sequence_jobs(const Calendar *calendar, JobVec jobs, Allowance allowance,
                      Culprits *culprits) {
    Solver solver = {.region = region_new(), .jobs = jobs, .culprits = culprits};
    solver.starts = NEW_ARRAY(solver.region, Cycles, jobs.count);
    Cutting cutting = cut_stretches(solver.region, calendar, jobs);
    Verdict verdict = cutting.misfit == NO_ID ? VERDICT_SCHEDULED : VERDICT_IMPOSSIBLE;
    if (cutting.misfit != NO_ID && culprits) {
        VEC_PUSH(culprits->region, &culprits->jobs, jobs.items[cutting.misfit]);
    }
    for (uint32_t i = 0; verdict == VERDICT_SCHEDULED && i < cutting.stretches.count; i++) {
        solver.stretch = &cutting.stretches.items[i];
        verdict = solve_stretch(&solver, allowance);
    }
    for (uint32_t job = 0; verdict == VERDICT_SCHEDULED && job < jobs.count; job++) {
        jobs.items[job].start = solver.starts[job];
    }
    region_free(solver.region);
    return verdict;
}
