/* Lower bounds on the makespan. They hold for every plan, whatever its memory. */
#ifndef SCHEDC_PLAN_ORDER_TIME_BOUND_H
#define SCHEDC_PLAN_ORDER_TIME_BOUND_H

#include "plan/order/net.h"

/* From the critical path and from each lane's work, added up over the stages of the graph. */
Cycles makespan_bound(const Net *net);

/* Raises a bound towards a makespan that has been reached, by finding intervals of time that would
 * have to hold more work than the workers can do. It leaves large graphs alone. */
Cycles tighten_makespan_bound(const Net *net, Cycles bound, Cycles reached);

#endif
