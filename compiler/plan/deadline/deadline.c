#include "plan/deadline/deadline.h"

#include <inttypes.h>

#include "base/sort.h"
#include "model/lanes.h"
#include "plan/deadline/tasks.h"
#include "plan/deadline/timetable.h"

bool has_deadlines(const Graph *graph) {
    bool has_any = graph->timeline != NULL;
    for (OpId op = 0; op < graph->ops.count && !has_any; op++) {
        has_any = graph->ops.items[op].deadline != UNLIMITED;
    }
    return has_any;
}

const Schedule *schedule_deadlines(Region *region, const Flow *flow, const Options *options,
                                   Diag *diag) {
    if (flow->graph->timeline) {
        return schedule_timeline(region, flow, options, diag);
    }
    Net net = net_new(region, flow, options->workers);
    TaskSet set = task_set_new(region, &net, options, task_deadlines(region, &net));
    TaskOutcome outcome = schedule_tasks(&set, deciding_allowance(options->effort));
    if (outcome.verdict != VERDICT_SCHEDULED) {
        report_tasks(&set, &outcome, diag);
        return NULL;
    }
    return COPY_ARRAY(region, &outcome.schedule, 1);
}

const Schedule *schedule_in_room(Region *region, const Net *net, const Options *options,
                                 const Room *room) {
    TaskSet set = task_set_new(region, net, options, task_deadlines(region, net));
    set.room = room;
    Allowance whole = deciding_allowance(options->effort);
    TaskOutcome outcome =
        schedule_tasks(&set, (Allowance){whole.fixed / room->share, whole.per_job / room->share});
    return outcome.verdict == VERDICT_SCHEDULED ? COPY_ARRAY(region, &outcome.schedule, 1) : NULL;
}

typedef struct {
    OpId op;
    Cycles end;
} LateOp;

static bool is_late(const Plan *plan, const Step *step, Cycles end) {
    return step->kind == STEP_CALL && end > plan->graph->ops.items[step->op].deadline;
}

/* Starts a step of a level. Whichever worker is free first takes it; a unit has one step a level.
 */
static Cycles start_in_level(Region *region, const Plan *plan, const Step *step, Heap *workers,
                             Cycles barrier) {
    Cycles start = max_u64(step->start, barrier);
    if (!lane_is_unit(plan, step->lane)) {
        Keyed worker = heap_pop(workers);
        start = max_u64(start, worker.key);
        heap_push(region, workers, start + (step_is_async(plan, step) ? 0 : step->cycles),
                  worker.id);
    }
    return start;
}

/* A plan's times leave out the barriers, so this puts them in. */
static LateOp find_late_by_levels(const Plan *plan) {
    Region *region = region_new();
    Keyed *by_depth = NEW_ARRAY(region, Keyed, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        by_depth[id] = (Keyed){plan->steps.items[id].depth, id};
    }
    sort_keyed(by_depth, plan->steps.count);
    Heap workers = {0};
    for (LaneId lane = 0; lane < plan->options.workers; lane++) {
        heap_push(region, &workers, 0, lane);
    }
    Cycles handover = plan->options.workers > 1 ? plan->graph->handover_cycles : 0;
    Cycles barrier = 0, last_end = 0;
    LateOp late = {NO_ID, 0};
    for (uint32_t i = 0; i < plan->steps.count && late.op == NO_ID; i++) {
        const Step *step = &plan->steps.items[by_depth[i].id];
        if (i > 0 && step->depth > 1 && step->depth > by_depth[i - 1].key) {
            barrier = last_end + handover;
        }
        if (step->kind != STEP_JOIN) {
            Cycles end = start_in_level(region, plan, step, &workers, barrier) + step->cycles;
            last_end = max_u64(last_end, end);
            late = is_late(plan, step, end) ? (LateOp){step->op, end} : late;
        }
    }
    region_free(region);
    return late;
}

static LateOp find_late(const Plan *plan) {
    if (plan->graph->timeline || !has_deadlines(plan->graph)) {
        return (LateOp){NO_ID, 0};
    }
    if (plan->options.mode == MODE_LEVELS) {
        return find_late_by_levels(plan);
    }
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (is_late(plan, step, step_end(step))) {
            return (LateOp){step->op, step_end(step)};
        }
    }
    return (LateOp){NO_ID, 0};
}

OpId first_late_op(const Plan *plan) {
    return find_late(plan).op;
}

void report_late_plan(const Plan *plan, Diag *diag) {
    LateOp late = find_late(plan);
    const Op *op = &plan->graph->ops.items[late.op];
    bool has_capacity = false;
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        has_capacity |= plan->graph->pools.items[pool].capacity != UNLIMITED;
    }
    diag_error(diag, op->position,
               "no plan was found that %smeets the deadline of op '%s', %" PRIu64
               "; one may still exist",
               has_capacity ? "both fits the pools and " : "", op->name, op->deadline);
    diag_note(diag, NO_POSITION, "one that was tried ends it at %" PRIu64 "%s", late.end,
              plan->options.mode == MODE_LEVELS ? ", counting the barriers of --mode levels" : "");
}
