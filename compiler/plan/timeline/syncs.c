/* The master's waits, which are known only once every LOAD has its place. The steps may come from a
 * report that is yet to be verified, so nothing here relies on them. */
#include "base/arith.h"
#include "model/timeline.h"
#include "plan/timeline/timeline.h"

static const Event *event_of_step(const Plan *plan, const Step *step) {
    const Timeline *timeline = plan->graph->timeline;
    bool is_sound = step->kind == STEP_CALL && step->op < plan->graph->ops.count &&
                    step->epoch < timeline->epoch_count;
    return is_sound ? timeline_event(timeline, step->op) : NULL;
}

/* When the master and the last slave are ready for the sync that ends an epoch. */
typedef struct {
    Cycles master, slaves;
} Readiness;

static void count_ready(const Timeline *timeline, Readiness *ready, BoardId board, Cycles end) {
    Cycles *latest = board == timeline->master ? &ready->master : &ready->slaves;
    *latest = max_u64(*latest, saturating_add(end, timeline->boards.items[board].sync_cycles));
}

typedef enum { EVENTS_ALONE, EVERY_STEP } Counted;

static bool is_counted(const Event *event, const Step *step, Counted counted) {
    return event && (counted == EVERY_STEP || step->op == event->op);
}

static Sync *find_syncs(const Plan *plan, Counted counted) {
    const Timeline *timeline = plan->graph->timeline;
    Readiness idle = {0};
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        count_ready(timeline, &idle, board, 0);
    }
    Readiness *ready = NEW_ARRAY(plan->region, Readiness, timeline->epoch_count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        const Event *event = event_of_step(plan, step);
        if (is_counted(event, step, counted)) {
            count_ready(timeline, &ready[step->epoch], event->board, step_end(step));
        }
    }
    Sync *syncs = NEW_ARRAY(plan->region, Sync, timeline->epoch_count);
    for (uint32_t epoch = 0; epoch + 1 < timeline->epoch_count; epoch++) {
        Cycles master = max_u64(ready[epoch].master, idle.master);
        Cycles slaves = max_u64(ready[epoch].slaves, idle.slaves);
        syncs[epoch] = (Sync){master, max_u64(slaves, master) - master + timeline->sync_margin};
    }
    return syncs;
}

static Cycles *find_epoch_starts(const Plan *plan, const Sync *syncs) {
    uint32_t epoch_count = plan->graph->timeline->epoch_count;
    Cycles *starts = NEW_ARRAY(plan->region, Cycles, epoch_count);
    for (uint32_t epoch = 1; epoch < epoch_count; epoch++) {
        starts[epoch] = starts[epoch - 1] + sync_trigger(syncs[epoch - 1]);
    }
    return starts;
}

/* No LOAD outlasts its PLAY. */
static Cycles last_event_end(const Timeline *timeline, const Cycles *starts) {
    Cycles end = starts[timeline->epoch_count - 1];
    for (EventId id = 0; id < timeline->events.count; id++) {
        const Event *event = &timeline->events.items[id];
        end = max_u64(end, starts[event->epoch] + event->at + event->cycles);
    }
    return end;
}

void plan_syncs(Plan *plan) {
    const Timeline *timeline = plan->graph->timeline;
    const Sync *syncs = find_syncs(plan, EVERY_STEP);
    const Cycles *starts = find_epoch_starts(plan, syncs);
    Cycles *slack = NEW_ARRAY(plan->region, Cycles, plan->graph->ops.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        const Event *event = event_of_step(plan, step);
        if (event && step->op == event->load_op) {
            slack[step->op] =
                starts[event->epoch] + event->at - starts[step->epoch] - step_end(step);
        }
    }
    TimelinePlan *result = NEW(plan->region, TimelinePlan);
    *result = (TimelinePlan){syncs, slack};
    plan->timeline = result;
    plan->fixed_times = true;
    plan->makespan = last_event_end(timeline, starts);
    plan->makespan_lower_bound =
        last_event_end(timeline, find_epoch_starts(plan, find_syncs(plan, EVENTS_ALONE)));
}
