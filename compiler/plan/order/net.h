/* A Flow's tasks and edges in the form that the schedulers walk, forwards or backwards. */
#ifndef SCHEDC_PLAN_ORDER_NET_H
#define SCHEDC_PLAN_ORDER_NET_H

#include "base/arith.h"
#include "base/lists.h"
#include "model/flow.h"
#include "plan/order/arrival.h"

/* A unit runs an op's parts back to back, so the first stands for all and the rest are as joins. */
typedef struct {
    Cycles cycles;
    Cycles hold; /* how long it keeps its lane: an async call keeps a worker for no time */
    Cycles release;
    LaneId lane; /* its unit's, ANY_WORKER, or NO_ID for a join */
    int32_t priority;
} Work;

#define ANY_WORKER (NO_ID - 1)

typedef struct {
    const Flow *flow;
    uint32_t count, workers, lane_count;
    Cycles handover;
    const Work *work;
    Lists before, after;
    const Cycles *head; /* the longest path up to the task's start, releases aside */
    const Cycles *tail; /* the longest path from its end */
    bool has_priorities, has_releases;
    bool is_serial; /* every order takes the same time */
} Net;

Net net_new(Region *region, const Flow *flow, uint32_t workers);

/* With every edge turned round, and no releases. */
Net net_reversed(Region *region, const Net *net);

/* By task: how many come directly before it. */
uint32_t *net_count_waits(Region *region, const Net *net);

/* 0, 1, 2 and so on: the listed order. */
TaskId *net_listed_order(Region *region, const Net *net);

/* Every task, those with the longest path still to run first. */
TaskId *critical_first(Region *region, const Net *net);

/* Every task in the given order, paced to end at `end`, except that one whose path would then end
 * later is brought forward. */
TaskId *urgent_first(Region *region, const Net *net, const TaskId *order, Cycles end);

Cycles net_mean_cycles(const Net *net);

static inline uint64_t net_size(const Net *net) {
    return (uint64_t)net->count + net->before.first[net->count] +
           net->flow->first_task_value[net->count];
}

/* Steps of roughly 10 ns that a search may still take. */
typedef struct {
    uint64_t left;
} Budget;

static inline void budget_spend(Budget *budget, uint64_t steps) {
    budget->left -= min_u64(budget->left, steps);
}

/* Takes up to `steps` for one job. Add back what the job leaves. */
static inline Budget budget_split(Budget *budget, uint64_t steps) {
    Budget share = {min_u64(steps, budget->left)};
    budget->left -= share.left;
    return share;
}

static inline Arrival arrival_of_call(const Net *net, LaneId lane, Cycles end) {
    return lane < net->workers ? arrival_from_worker(lane, end, net->handover) : arrival_at(end);
}

static inline Cycles arrival_on(const Net *net, const Arrival *arrival, LaneId lane) {
    return lane < net->workers ? arrival_at_worker(arrival, lane) : arrival->end;
}

/* Of all that a task waits for. `sent` is by task; a join's entry is what it waited for. */
static inline Arrival net_arrival(const Net *net, const Arrival *sent, TaskId task) {
    Arrival all = arrival_at(net->work[task].release);
    FOR_EACH_IN(input, net->before, task) {
        arrival_add(&all, &sent[*input]);
    }
    return all;
}

#endif
