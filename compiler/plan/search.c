#include "plan/search.h"

#include <inttypes.h>

#include "plan/build.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "plan/order/dispatch.h"
#include "plan/order/schedule.h"
#include "plan/place/place.h"

static Plan *plan_schedule(Region *region, const Request *request, const Flow *flow,
                           const Schedule *schedule) {
    const Graph *graph = request->graph;
    Bytes *capacities = NEW_ARRAY(region, Bytes, graph->pools.count);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        capacities[pool] = graph->pools.items[pool].capacity;
    }
    Lifetimes lifetimes = lifetimes_of_schedule(region, flow, schedule, REUSE_IN_TIME);
    Layout layout = place(region, &(PlaceRequest){flow, &lifetimes, find_overwrites(region, flow),
                                                  capacities, NULL, 1000000});
    if (layout.excess > 0) {
        diag_error(request->diag, graph->position, "the pools are %" PRIu64 " bytes too small",
                   layout.excess);
        return NULL;
    }
    Plan *plan = plan_build(flow, &request->options, schedule, layout.origins);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        plan->pools[pool] = layout.pools[pool];
        plan->pools[pool].lower_bound = 0;
    }
    plan_finish(plan);
    return plan;
}

Plan *plan_search(const Request *request) {
    Region *region = region_new();
    const Flow *flow = depend(region, request->graph, request->options.replan, request->diag);
    Plan *plan = NULL;
    if (flow) {
        Net net = net_new(region, flow, request->options.workers);
        Schedule schedule =
            request->options.keep_order
                ? schedule_in_order(region, &net, net_listed_order(region, &net), NULL)
                : dispatch(region, &net, critical_first(region, &net), NULL);
        schedule_number_parts(&schedule, &net);
        plan = plan_schedule(region, request, flow, &schedule);
    }
    region_free(region);
    return plan;
}
