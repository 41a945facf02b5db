/* Lower bounds on the makespan. They hold for every plan, whatever its memory. */
#ifndef SCHEDC_PLAN_ORDER_TIME_BOUND_H
#define SCHEDC_PLAN_ORDER_TIME_BOUND_H

#include "plan/order/net.h"

/* From the critical path and from each lane's work, added up over the stages of the graph. */
Cycles makespan_bound(const Net *net);

/* What follows takes time cubic in the tasks, and is meant for this many at most. */
enum { SMALL_NET_LIMIT = 128 };

/* The net with heads and tails that allow for the number of workers. */
Net net_with_crowding(Region *region, const Net *net);

/* Raises a bound towards a makespan that has been reached, by finding intervals of time that would
 * have to hold more work than the workers can do. */
Cycles tighten_makespan_bound(const Net *net, Cycles bound, Cycles reached);

#endif
