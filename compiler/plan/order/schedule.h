/* Making, copying and tidying Schedules. */
#ifndef SCHEDC_PLAN_ORDER_SCHEDULE_H
#define SCHEDC_PLAN_ORDER_SCHEDULE_H

#include "plan/order/net.h"

Schedule schedule_new(Region *region, const Net *net);
void schedule_assign(Schedule *to, const Schedule *from, const Net *net);
Schedule schedule_copy(Region *region, const Schedule *from, const Net *net);

/* By task: its place in the order. */
uint32_t *order_places(Region *region, const TaskId *order, uint32_t count);

/* Puts a legal order in order of start, which keeps it legal. */
void schedule_sort(Schedule *schedule, const Net *net);

/* Lets an op's parts trade places so that they rise, after which their times may be a cycle out.
 * On a unit, it puts them all where the first is. */
void schedule_number_parts(Schedule *schedule, const Net *net);

/* Starts each task as early as it can, with every lane running its tasks in the given order.
 * `workers` is by task, or NULL; a task for which it has none takes the worker that starts it
 * first. */
Schedule schedule_in_order(Region *region, const Net *net, const TaskId *order,
                           const LaneId *workers);

/* Keeps the times, which must allow for no handovers, and chooses the workers afresh. */
void schedule_gather_chains(Schedule *schedule, const Net *net);

/* The worker that can start a task first, not before `now`. Of equals it takes the one that made
 * the task's last input, which saves a wait between lanes. */
static inline LaneId soonest_worker(const Net *net, const Cycles *lane_free, const Arrival *arrival,
                                    Cycles now) {
    LaneId home = arrival->home;
    Cycles floor = max_u64(now, arrival->elsewhere);
    Cycles best = home == NO_ID ? UNLIMITED : max_u64(lane_free[home], arrival->at_home);
    LaneId chosen = home;
    for (LaneId lane = 0; lane < net->workers && best > floor; lane++) {
        if (lane_free[lane] < best) {
            best = lane_free[lane];
            chosen = lane;
        }
    }
    return chosen;
}

#endif
