/* When the results of some calls can be used. A result takes a handover to reach another worker
 * than the one that made it, so only one worker can have them all sooner than the others. */
#ifndef SCHEDC_PLAN_ORDER_ARRIVAL_H
#define SCHEDC_PLAN_ORDER_ARRIVAL_H

#include "base/arith.h"
#include "model/plan.h"

typedef struct {
    Cycles end;       /* on a unit */
    Cycles at_home;   /* on the worker `home` */
    Cycles elsewhere; /* on another */
    LaneId home;
} Arrival;

/* At one time for every lane. */
static inline Arrival arrival_at(Cycles time) {
    return (Arrival){time, time, time, NO_ID};
}

static inline Arrival arrival_from_worker(LaneId worker, Cycles end, Cycles handover) {
    return (Arrival){end, end, end + handover, worker};
}

static inline Cycles arrival_at_worker(const Arrival *arrival, LaneId worker) {
    return worker == arrival->home ? arrival->at_home : arrival->elsewhere;
}

static inline void arrival_add(Arrival *all, const Arrival *one) {
    LaneId home = one->elsewhere > all->elsewhere ? one->home : all->home;
    all->at_home = max_u64(arrival_at_worker(all, home), arrival_at_worker(one, home));
    all->elsewhere = max_u64(all->elsewhere, one->elsewhere);
    all->end = max_u64(all->end, one->end);
    all->home = home;
}

#endif
