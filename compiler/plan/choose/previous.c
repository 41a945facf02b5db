#include "plan/choose/previous.h"

#include "base/sort.h"
#include "plan/choose/offer.h"
#include "plan/choose/recall.h"
#include "plan/deadline/deadline.h"
#include "plan/order/dispatch.h"
#include "plan/order/repair.h"
#include "plan/order/schedule.h"
#include "plan/place/keep.h"

enum { TOLERANCE_DIVISOR = 20 };

/* Where new tasks go in the old order. */
typedef enum { NEW_TASKS_EARLY, NEW_TASKS_LATE } Insertion;

typedef struct {
    Region *scratch;
    Planner *planner;
    Recall recall;
    Bytes *ceilings; /* by pool */
    Cycles slowest;
    bool follows_priorities;
} Follower;

static uint64_t with_tolerance(uint64_t figure) {
    return figure + figure / TOLERANCE_DIVISOR;
}

/* A new task with key 0 runs as soon as it is ready; otherwise it waits until it is needed. */
static uint64_t *find_keys(const Follower *follower, Insertion insertion) {
    const Net *net = &follower->planner->net;
    uint64_t *keys = NEW_ARRAY(follower->scratch, uint64_t, net->count);
    for (TaskId task = net->count; task-- > 0;) {
        StepId step = follower->recall.steps[task];
        uint64_t needed = UNLIMITED;
        FOR_EACH_IN(next, net->after, task) {
            needed = min_u64(needed, keys[*next] | 1);
        }
        bool is_source = net->before.first[task] == net->before.first[task + 1];
        bool waits = net->work[task].lane != NO_ID && (insertion == NEW_TASKS_LATE || is_source);
        keys[task] = step != NO_ID ? 2 * (uint64_t)step + 4 : waits ? max_u64(needed, 3) - 2 : 0;
    }
    return keys;
}

static TaskId *merge_orders(const Follower *follower, Insertion insertion) {
    const Net *net = &follower->planner->net;
    const uint64_t *keys = find_keys(follower, insertion);
    uint32_t *waits = net_count_waits(follower->scratch, net);
    TaskId *order = NEW_ARRAY(follower->scratch, TaskId, net->count);
    Heap ready = {0};
    for (TaskId task = 0; task < net->count; task++) {
        if (waits[task] == 0) {
            heap_push(follower->scratch, &ready, keys[task], task);
        }
    }
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = order[place] = heap_pop(&ready).id;
        FOR_EACH_IN(next, net->after, task) {
            if (--waits[*next] == 0) {
                heap_push(follower->scratch, &ready, keys[*next], *next);
            }
        }
    }
    return order;
}

/* The old order with the new tasks in it, changed only where it would need too much memory. */
static Schedule old_schedule(const Follower *follower, Insertion insertion) {
    const Planner *planner = follower->planner;
    const Net *net = &planner->net;
    if (planner->options->keep_order) {
        return schedule_in_order(follower->scratch, net, net_listed_order(follower->scratch, net),
                                 NULL);
    }
    TaskId *order = merge_orders(follower, insertion);
    if (!planner->has_pool_choices) {
        order_repair(net, &planner->accounts, order, planner_limit(planner, follower->ceilings),
                     &(Budget){planner->steps / 16});
    }
    return follower->follows_priorities
               ? dispatch(follower->scratch, net, order, NULL)
               : schedule_in_order(follower->scratch, net, order, follower->recall.workers);
}

static Candidate *try_keeping(const Follower *follower, const Schedule *schedule, Keeping keeping) {
    const Planner *planner = follower->planner;
    Candidate *candidate = candidate_new(planner, schedule);
    candidate->lifetimes = lifetimes_of_schedule(candidate->region, planner->flow,
                                                 &candidate->schedule, REUSE_IN_ORDER);
    PlaceRequest request = candidate_request(planner, candidate, planner->steps / 64);
    request.capacities = follower->ceilings;
    candidate->layout = place_keeping(candidate->region, &request, keeping);
    if (candidate->layout.excess == 0) {
        candidate_finish(candidate, planner->options);
        if (candidate->time <= follower->slowest && first_late_op(candidate->plan) == NO_ID) {
            return candidate;
        }
    }
    candidate_free(candidate);
    return NULL;
}

/* From the fewest changes to the most. With a margin, new addresses seldom add a wait. */
static Candidate *try_ever_more_changes(const Follower *follower) {
    static const uint32_t REACHES[] = {0, 1, 2, 4, 8, 16, 64};
    const Planner *planner = follower->planner;
    Schedule schedules[] = {old_schedule(follower, NEW_TASKS_EARLY),
                            old_schedule(follower, NEW_TASKS_LATE)};
    uint32_t margin = planner->net.is_serial ? 0 : 2 * min_u32(planner->net.lane_count, 8);
    uint32_t ways = margin ? 4 : 2;
    uint32_t tries = planner_passes(planner, ways, ways * COUNT_OF(REACHES));
    Candidate *found = NULL;
    for (uint32_t round = 0; !found && round < tries && round / ways < COUNT_OF(REACHES); round++) {
        Keeping keeping = {follower->recall.origins, REACHES[round / ways],
                           round % ways < 2 ? margin : 0};
        found = try_keeping(follower, &schedules[round % 2], keeping);
    }
    return found;
}

static bool is_same_plan(const Candidate *fresh, const Plan *previous) {
    const Flow *flow = fresh->flow;
    Region *scratch = region_new();
    Recall recall = recall_plan(scratch, flow, previous);
    bool is_same = true;
    for (StepId id = 0; is_same && id < fresh->plan->steps.count; id++) {
        const Step *step = &fresh->plan->steps.items[id];
        is_same = step->kind != STEP_CALL ||
                  (recall.steps[flow->first_task[step->op] + step->part] == id &&
                   previous->steps.items[id].lane == step->lane);
    }
    for (GroupId group = 0; is_same && group < flow->groups.count; group++) {
        Address old = recall.origins[group];
        Address now = fresh->layout.origins[group];
        is_same =
            flow->groups.items[group].pinned || (old.pool == now.pool && old.offset == now.offset);
    }
    region_free(scratch);
    return is_same;
}

Candidate *follow_previous(Planner *planner, const Plan *previous, const Candidate *fresh) {
    if (fresh && is_same_plan(fresh, previous)) {
        return NULL;
    }
    Region *scratch = region_new();
    uint32_t pool_count = planner->flow->graph->pools.count;
    Follower follower = {.scratch = scratch,
                         .planner = planner,
                         .recall = recall_plan(scratch, planner->flow, previous),
                         .ceilings = COPY_ARRAY(scratch, planner->capacities, pool_count),
                         .follows_priorities =
                             planner->net.has_priorities && fresh && !fresh->breaks_priorities,
                         .slowest = fresh ? with_tolerance(fresh->time) : UNLIMITED};
    for (PoolId pool = 0; fresh && pool < pool_count; pool++) {
        follower.ceilings[pool] =
            min_u64(follower.ceilings[pool], with_tolerance(fresh->layout.pools[pool].size));
    }
    Candidate *found = try_ever_more_changes(&follower);
    region_free(scratch);
    return found;
}
