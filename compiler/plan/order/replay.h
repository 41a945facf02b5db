/* Turns an order into times under a memory limit: each task starts no earlier than the one before
 * it, as soon as its inputs, a lane and its bytes are there. Every schedule, or one as fast, is the
 * replay of some order, so a search over orders loses nothing. */
#ifndef SCHEDC_PLAN_ORDER_REPLAY_H
#define SCHEDC_PLAN_ORDER_REPLAY_H

#include "base/sort.h"
#include "plan/order/ledger.h"
#include "plan/order/schedule.h"

typedef struct {
    Cycles now;    /* the last start */
    Cycles latest; /* the last end */
    Cycles *lane_free;
    Keyed *running; /* by falling end */
    uint32_t running_count;
} Clock;

typedef struct {
    const Net *net;
    Load limit;
    Ledger ledger;
    Arrival *sent;
    Clock clock;
    TaskId *ended; /* in turn, so that they can be taken back */
    uint32_t ended_count;
} Replay;

Clock clock_new(Region *region, const Net *net);
void clock_assign(Clock *to, const Clock *from, const Net *net);

Replay replay_new(Region *region, const Net *net, const Accounts *accounts, Load limit);

/* Starts the task, at `clock.now`. False if it passes the limit even with nothing else running. */
bool replay_task(Replay *replay, TaskId task, LaneId *lane);

Schedule replay_order(Region *region, const Net *net, const Accounts *accounts, Load limit,
                      const TaskId *order);

#endif
