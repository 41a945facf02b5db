/* Two sweeps. The first takes one lane at a time, looks through joins, and keeps the needs that the
 * lane's own earlier needs do not cover. The second follows plan order with a vector clock for each
 * lane, and drops the waits that are implied by way of a third lane. */
#include "plan/lanes.h"

#include "base/arith.h"
#include "base/sort.h"

/* Past this many clock entries, waits are no longer checked for being implied by other lanes'. */
enum { CLOCK_BUDGET = 1 << 26 };

typedef struct {
    uint32_t first, count; /* in `Sweep.needs`: waits, latest step first, and then awaits */
} NeedRange;

typedef struct {
    Plan *plan;
    Region *scratch;
    uint32_t lane_count;
    LaneList needs;
    NeedRange *needs_of; /* by step */
    bool *is_needed;     /* by step: some other lane may wait for it */

    /* The first sweep. A mark holds the lane that last set it, and so needs no clearing. */
    LaneId *seen_by;    /* by step: a join looked through, or an async step awaited */
    LaneId *known_by;   /* by lane */
    StepId *known;      /* by lane: its latest step that is waited for */
    StepId *wanted_for; /* by lane: the step on whose behalf `known` last rose */
    IdVec wanted, awaited, joins;

    /* The second. Entry l of a clock is 1 more than the latest step of lane l known to be done. */
    uint32_t **clock;          /* by lane */
    const uint32_t **snapshot; /* by lane: a copy of its clock, if still current */
    const uint32_t **clock_at; /* by step */
    uint64_t budget;
} Sweep;

static LaneId lane_of(const Sweep *sweep, StepId step) {
    return sweep->plan->steps.items[step].lane;
}

static void want(Sweep *sweep, StepId waiter, StepId step) {
    LaneId lane = lane_of(sweep, waiter), other = lane_of(sweep, step);
    if (other == NO_ID || step_is_async(sweep->plan, &sweep->plan->steps.items[step])) {
        if (sweep->seen_by[step] == lane) {
            return;
        }
        sweep->seen_by[step] = lane;
        IdVec *list = other == NO_ID ? &sweep->joins : &sweep->awaited;
        VEC_PUSH(sweep->scratch, list, step);
    }
    if (other == NO_ID || other == lane ||
        (sweep->known_by[other] == lane && sweep->known[other] >= step)) {
        return;
    }
    sweep->known_by[other] = lane;
    sweep->known[other] = step;
    if (sweep->wanted_for[other] != waiter) {
        sweep->wanted_for[other] = waiter;
        VEC_PUSH(sweep->scratch, &sweep->wanted, other);
    }
}

static void want_predecessors(Sweep *sweep, StepId waiter, StepId step) {
    const Dag *dag = &sweep->plan->dag;
    for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
        want(sweep, waiter, dag->edges[i].from);
    }
}

/* Latest first, because only a later step's clock can cover an earlier one. */
static void record_waits(Sweep *sweep, Keyed *order) {
    for (uint32_t i = 0; i < sweep->wanted.count; i++) {
        StepId step = sweep->known[sweep->wanted.items[i]];
        order[i] = (Keyed){NO_ID - step, step};
    }
    sort_keyed(order, sweep->wanted.count);
    for (uint32_t i = 0; i < sweep->wanted.count; i++) {
        sweep->is_needed[order[i].id] = true;
        VEC_PUSH(sweep->scratch, &sweep->needs, (LaneEntry){LANE_WAIT, order[i].id});
    }
}

static void find_needs_of(Sweep *sweep, StepId step, Keyed *order) {
    sweep->wanted.count = sweep->awaited.count = 0;
    want_predecessors(sweep, step, step);
    while (sweep->joins.count) {
        want_predecessors(sweep, step, sweep->joins.items[--sweep->joins.count]);
    }
    uint32_t first = sweep->needs.count;
    record_waits(sweep, order);
    for (uint32_t i = 0; i < sweep->awaited.count; i++) {
        VEC_PUSH(sweep->scratch, &sweep->needs, (LaneEntry){LANE_AWAIT, sweep->awaited.items[i]});
    }
    sweep->needs_of[step] = (NeedRange){first, sweep->needs.count - first};
}

static void find_needs(Sweep *sweep) {
    uint32_t step_count = sweep->plan->steps.count;
    Keyed *by_lane = NEW_ARRAY(sweep->scratch, Keyed, step_count);
    Keyed *order = NEW_ARRAY(sweep->scratch, Keyed, sweep->lane_count);
    for (StepId step = 0; step < step_count; step++) {
        by_lane[step] = (Keyed){lane_of(sweep, step), step};
    }
    sort_keyed(by_lane, step_count);
    for (uint32_t i = 0; i < step_count && by_lane[i].key != NO_ID; i++) {
        find_needs_of(sweep, by_lane[i].id, order);
    }
}

static bool spend_on_clock(Sweep *sweep) {
    bool affordable = sweep->budget >= sweep->lane_count;
    sweep->budget -= affordable ? sweep->lane_count : 0;
    return affordable;
}

/* Returns false if the lane already knows that the step is done. */
static bool learn(Sweep *sweep, LaneId lane, StepId step) {
    if (!sweep->clock[lane] && spend_on_clock(sweep)) {
        sweep->clock[lane] = NEW_ARRAY(sweep->scratch, uint32_t, sweep->lane_count);
    }
    uint32_t *clock = sweep->clock[lane];
    if (!clock) {
        return true;
    }
    if (clock[lane_of(sweep, step)] > step) {
        return false;
    }
    if (sweep->clock_at[step] && spend_on_clock(sweep)) {
        for (LaneId other = 0; other < sweep->lane_count; other++) {
            clock[other] = max_u32(clock[other], sweep->clock_at[step][other]);
        }
    }
    clock[lane_of(sweep, step)] = step + 1;
    sweep->snapshot[lane] = NULL;
    return true;
}

static void keep_clock(Sweep *sweep, LaneId lane, StepId step) {
    if (sweep->clock[lane] && !sweep->snapshot[lane] && spend_on_clock(sweep)) {
        sweep->snapshot[lane] = COPY_ARRAY(sweep->scratch, sweep->clock[lane], sweep->lane_count);
    }
    sweep->clock_at[step] = sweep->snapshot[lane];
}

static void list_steps(Sweep *sweep, LaneList *lists, bool *is_posted) {
    Region *region = sweep->plan->region;
    for (StepId step = 0; step < sweep->plan->steps.count; step++) {
        LaneId lane = lane_of(sweep, step);
        if (lane == NO_ID) {
            continue;
        }
        for (uint32_t i = 0; i < sweep->needs_of[step].count; i++) {
            LaneEntry need = sweep->needs.items[sweep->needs_of[step].first + i];
            if (need.action == LANE_WAIT) {
                if (!learn(sweep, lane, need.step)) {
                    continue;
                }
                is_posted[need.step] = true;
            }
            VEC_PUSH(region, &lists[lane], need);
        }
        VEC_PUSH(region, &lists[lane], (LaneEntry){LANE_RUN, step});
        if (sweep->is_needed[step]) {
            keep_clock(sweep, lane, step);
        }
    }
}

static void mark_posts(const Sweep *sweep, LaneList *lists, const bool *is_posted) {
    for (LaneId lane = 0; lane < sweep->lane_count; lane++) {
        for (uint32_t i = 0; i < lists[lane].count; i++) {
            LaneEntry *entry = &lists[lane].items[i];
            if (entry->action == LANE_RUN && is_posted[entry->step]) {
                entry->action = LANE_POST;
            }
        }
    }
}

/* A run ends when every lane has, so each lane sees out the async steps that no other awaits. */
static void await_the_rest(const Sweep *sweep, LaneList *lists) {
    const Plan *plan = sweep->plan;
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step_is_async(plan, step) && sweep->seen_by[id] == NO_ID) {
            VEC_PUSH(plan->region, &lists[step->lane], (LaneEntry){LANE_AWAIT, id});
        }
    }
}

void plan_lanes(Plan *plan) {
    if (plan->options.mode != MODE_LANES) {
        return;
    }
    Region *scratch = region_new();
    uint32_t steps = plan->steps.count, lanes = plan_lane_count(plan);
    Sweep sweep = {.plan = plan,
                   .scratch = scratch,
                   .lane_count = lanes,
                   .needs = {NEW_ARRAY(scratch, LaneEntry, steps), 0, steps},
                   .needs_of = NEW_ARRAY(scratch, NeedRange, steps),
                   .is_needed = NEW_ARRAY(scratch, bool, steps),
                   .seen_by = region_no_ids(scratch, steps),
                   .known_by = region_no_ids(scratch, lanes),
                   .known = region_no_ids(scratch, lanes),
                   .wanted_for = region_no_ids(scratch, lanes),
                   .clock = NEW_ARRAY(scratch, uint32_t *, lanes),
                   .snapshot = NEW_ARRAY(scratch, const uint32_t *, lanes),
                   .clock_at = NEW_ARRAY(scratch, const uint32_t *, steps),
                   .budget = CLOCK_BUDGET};
    LanePlan *result = NEW(plan->region, LanePlan);
    result->lists = NEW_ARRAY(plan->region, LaneList, lanes);
    bool *is_posted = NEW_ARRAY(scratch, bool, steps);
    find_needs(&sweep);
    list_steps(&sweep, result->lists, is_posted);
    mark_posts(&sweep, result->lists, is_posted);
    await_the_rest(&sweep, result->lists);
    plan->lanes = result;
    region_free(scratch);
}
