/* Lists that rise, and wait only for earlier steps, cannot deadlock. Given that, the lanes are
 * traced through the waits, a batch at a time, to see how much of each every step knows to be done.
 */
#include "verify/lanes.h"

#include "base/arith.h"

enum { BATCH = 16 };

/* For each traced lane, 1 more than its latest step that is known to be done. */
typedef struct {
    uint32_t of[BATCH];
} Knowledge;

typedef struct {
    const Plan *plan;
    Diag *diag;
    Region *scratch;
    uint32_t *position; /* by step: where in its lane's list it runs, or NO_ID */
    LaneId first_traced;
    Knowledge *known;   /* by step, once it has run. For a join: what its successors must know */
    Knowledge *reached; /* by lane: `known` after the entries read so far */
    uint32_t *cursor;   /* by lane */
    LaneId *settled_by; /* by step: the last lane to await it, or all that a join stands for */
} Audit;

static bool reject(const Audit *audit, StepId step, const char *fault) {
    diag_error(audit->diag, NO_POSITION, "internal error: in the lanes, '%s' %s",
               plan_step_names(audit->scratch, audit->plan)[step], fault);
    return false;
}

static bool is_run(LaneEntry entry) {
    return entry.action == LANE_RUN || entry.action == LANE_POST;
}

static const Step *step_at(const Audit *audit, StepId step) {
    return &audit->plan->steps.items[step];
}

static bool check_list(Audit *audit, LaneId lane) {
    const LaneList *list = &audit->plan->lanes->lists[lane];
    StepId next_run = NO_ID;
    for (uint32_t i = list->count; i-- > 0;) {
        LaneEntry entry = list->items[i];
        bool is_own = step_at(audit, entry.step)->lane == lane;
        if (entry.step >= next_run) {
            return reject(audit, entry.step, "comes before an earlier step");
        }
        if (!is_own && (is_run(entry) || next_run == NO_ID)) {
            return reject(audit, entry.step, "is in another lane's list");
        }
        if (entry.action == LANE_AWAIT && !step_is_async(audit->plan, step_at(audit, entry.step))) {
            return reject(audit, entry.step, "is awaited but is not async");
        }
        if (is_run(entry)) {
            audit->position[entry.step] = i;
            next_run = entry.step;
        }
    }
    return true;
}

static bool is_posted(const Audit *audit, StepId step) {
    return audit->position[step] != NO_ID && audit->plan->lanes->lists[step_at(audit, step)->lane]
                                                     .items[audit->position[step]]
                                                     .action == LANE_POST;
}

static void learn(Knowledge *restrict knowledge, const Knowledge *restrict more) {
    for (uint32_t slot = 0; slot < BATCH; slot++) {
        knowledge->of[slot] = max_u32(knowledge->of[slot], more->of[slot]);
    }
}

static bool covers(const Knowledge *knowledge, const Knowledge *needed) {
    uint32_t missing = 0;
    for (uint32_t slot = 0; slot < BATCH; slot++) {
        missing += knowledge->of[slot] < needed->of[slot];
    }
    return missing == 0;
}

/* In a Knowledge; BATCH or more when the step's lane is not being traced. */
static uint32_t slot_of(const Audit *audit, StepId step) {
    return step_at(audit, step)->lane - audit->first_traced;
}

static void learn_step(const Audit *audit, Knowledge *knowledge, StepId step) {
    uint32_t slot = slot_of(audit, step);
    if (slot < BATCH) {
        knowledge->of[slot] = max_u32(knowledge->of[slot], step + 1);
    }
}

/* Reads the waits that stand before a step in its list. */
static bool read_waits(Audit *audit, StepId step) {
    LaneId lane = step_at(audit, step)->lane;
    const LaneEntry *entries = audit->plan->lanes->lists[lane].items;
    for (uint32_t i = audit->cursor[lane]; i < audit->position[step]; i++) {
        StepId other = entries[i].step;
        uint32_t slot = slot_of(audit, other);
        if (entries[i].action == LANE_WAIT) {
            if (!is_posted(audit, other)) {
                return reject(audit, other, "is waited for but never posted");
            }
            learn(&audit->reached[lane], &audit->known[other]);
        } else if (slot < BATCH && audit->reached[lane].of[slot] <= other) {
            return reject(audit, other, "may be awaited before it starts");
        }
    }
    audit->cursor[lane] = audit->position[step] + 1;
    return true;
}

static Knowledge needed_by(const Audit *audit, StepId step) {
    const Dag *dag = &audit->plan->dag;
    Knowledge needed = {0};
    for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
        StepId from = dag->edges[i].from;
        if (step_at(audit, from)->kind == STEP_JOIN) {
            learn(&needed, &audit->known[from]);
        } else {
            learn_step(audit, &needed, from);
        }
    }
    return needed;
}

static bool trace_lanes(Audit *audit, LaneId first) {
    audit->first_traced = first;
    for (LaneId lane = 0; lane < plan_lane_count(audit->plan); lane++) {
        audit->reached[lane] = (Knowledge){0};
        audit->cursor[lane] = 0;
    }
    for (StepId step = 0; step < audit->plan->steps.count; step++) {
        Knowledge needed = needed_by(audit, step);
        if (step_at(audit, step)->kind == STEP_JOIN) {
            audit->known[step] = needed;
            continue;
        }
        Knowledge *reached = &audit->reached[step_at(audit, step)->lane];
        if (!read_waits(audit, step)) {
            return false;
        }
        if (!covers(reached, &needed)) {
            return reject(audit, step, "can start before a step that it needs");
        }
        learn_step(audit, reached, step);
        audit->known[step] = *reached;
    }
    return true;
}

static bool has_awaited_predecessors(Audit *audit, LaneId lane, StepId step, IdVec *stack) {
    const Dag *dag = &audit->plan->dag;
    VEC_PUSH(audit->scratch, stack, step);
    while (stack->count) {
        StepId to = stack->items[--stack->count];
        for (uint32_t i = dag->first_edge[to]; i < dag->first_edge[to + 1]; i++) {
            StepId from = dag->edges[i].from;
            if (audit->settled_by[from] == lane) {
                continue;
            }
            if (step_is_async(audit->plan, step_at(audit, from))) {
                return reject(audit, step,
                              "can start before an async step that it needs has ended");
            }
            if (step_at(audit, from)->kind == STEP_JOIN) {
                audit->settled_by[from] = lane;
                VEC_PUSH(audit->scratch, stack, from);
            }
        }
    }
    return true;
}

static bool check_awaits(Audit *audit, LaneId lane) {
    const LaneList *list = &audit->plan->lanes->lists[lane];
    IdVec stack = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        LaneEntry entry = list->items[i];
        if (entry.action == LANE_AWAIT) {
            audit->settled_by[entry.step] = lane;
        } else if (is_run(entry) && !has_awaited_predecessors(audit, lane, entry.step, &stack)) {
            return false;
        }
    }
    return true;
}

static bool check_lanes(Audit *audit) {
    const Plan *plan = audit->plan;
    for (LaneId lane = 0; lane < plan_lane_count(plan); lane++) {
        if (!check_list(audit, lane) || !check_awaits(audit, lane)) {
            return false;
        }
    }
    for (StepId step = 0; step < plan->steps.count; step++) {
        if (step_at(audit, step)->kind != STEP_JOIN && audit->position[step] == NO_ID) {
            return reject(audit, step, "never runs");
        }
        if (step_is_async(plan, step_at(audit, step)) && audit->settled_by[step] == NO_ID) {
            return reject(audit, step, "is never awaited");
        }
    }
    for (LaneId lane = 0; lane < plan_lane_count(plan); lane += BATCH) {
        if (!trace_lanes(audit, lane)) {
            return false;
        }
    }
    return true;
}

bool verify_lanes(const Plan *plan, Diag *diag) {
    if (!plan->lanes) {
        return true;
    }
    Region *scratch = region_new();
    Audit audit = {.plan = plan,
                   .diag = diag,
                   .scratch = scratch,
                   .position = region_no_ids(scratch, plan->steps.count),
                   .known = NEW_ARRAY(scratch, Knowledge, plan->steps.count),
                   .reached = NEW_ARRAY(scratch, Knowledge, plan_lane_count(plan)),
                   .cursor = NEW_ARRAY(scratch, uint32_t, plan_lane_count(plan)),
                   .settled_by = region_no_ids(scratch, plan->steps.count)};
    bool is_right = check_lanes(&audit);
    region_free(scratch);
    return is_right;
}
