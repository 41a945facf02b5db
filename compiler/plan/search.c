#include "plan/search.h"

#include "base/progress.h"
#include "plan/build.h"
#include "plan/choose/offer.h"
#include "plan/choose/on_time.h"
#include "plan/choose/overflow.h"
#include "plan/choose/previous.h"
#include "plan/choose/stages.h"
#include "plan/deadline/deadline.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "plan/spill/spill.h"
#include "plan/timeline/timeline.h"

static bool declares_storage(const Graph *graph) {
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        if ((buffer->pinned || buffer->root != id) &&
            (buffer->role == ROLE_TEMP || buffer->role == ROLE_SCRATCH)) {
            return true;
        }
    }
    return false;
}

static bool meets_bounds(const Planner *planner, const Candidate *best) {
    bool meets = best && (planner->net.is_serial || best->time <= planner->time_bound);
    for (PoolId pool = 0; meets && pool < planner->flow->graph->pools.count; pool++) {
        meets = best->layout.pools[pool].size <= planner->bounds[pool].size;
    }
    return meets;
}

/* `--replan` must not lose to the storage that it replaces, which may have come from a good planner
 * and be hard to find again. It may even share padding, or lay one op's operands over each other,
 * as no replanning does, and so get below the bounds. */
static void try_declared_storage(Planner *replanner) {
    const Graph *graph = replanner->flow->graph;
    const Flow *flow =
        declares_storage(graph) ? depend(replanner->region, graph, false, &(Diag){0}) : NULL;
    if (!flow) {
        return;
    }
    Planner *planner =
        planner_new(replanner->region, flow, replanner->options, replanner->shortlist);
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        replanner->bounds[pool].size =
            min_u64(replanner->bounds[pool].size, planner->bounds[pool].size);
    }
    if (!planner_cannot_fit(planner) &&
        !meets_bounds(replanner, shortlist_best(replanner->shortlist))) {
        run_stages(planner);
    }
}

static Plan *take_plan(const Planner *planner, Candidate *chosen) {
    Plan *plan = chosen->plan;
    chosen->plan = NULL;
    plan->makespan_lower_bound = planner->time_bound;
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        PoolUse *use = &plan->pools[pool];
        use->proved_least = planner->bounds[pool].size == use->size;
        use->lower_bound = min_u64(planner->bounds[pool].size, use->size);
    }
    return plan;
}

static Plan *made_afresh(const Request *request, Plan *plan, const char *kind) {
    if (plan && request->previous) {
        diag_note(request->diag, NO_POSITION, "--previous is not used: %s is always made afresh",
                  kind);
    }
    return plan;
}

static Plan *plan_with_spills(const Request *request, const Flow *flow, Diag *diag) {
    return made_afresh(request, plan_spill(flow, &request->options, diag),
                       flow->graph->npu              ? "an NPU kernel's plan"
                       : request->options.order_only ? "an order alone"
                                                     : "a plan that spills");
}

/* What fits is late, but spills may free the bytes that let more run at once. */
static Plan *mend_late_plan(const Request *request, const Flow *flow, const Plan *late) {
    Plan *plan = graph_can_spill(flow->graph) ? plan_with_spills(request, flow, &(Diag){0}) : NULL;
    if (!plan) {
        report_late_plan(late, request->diag);
    }
    return plan;
}

static Plan *conclude(const Request *request, Planner *planner) {
    const Shortlist *shortlist = planner->shortlist;
    Candidate *best = shortlist_best(shortlist);
    if (best) {
        candidate_loosen(planner, best);
    }
    Candidate *familiar =
        request->previous ? follow_previous(planner, request->previous, best) : NULL;
    progress_clear();
    if (familiar) {
        Plan *plan = take_plan(planner, familiar);
        candidate_free(familiar);
        return plan;
    }
    if (best) {
        return take_plan(planner, best);
    }
    if (shortlist->late) {
        return mend_late_plan(request, planner->flow, shortlist->late->plan);
    }
    if (graph_can_spill(request->graph)) {
        return plan_with_spills(request, planner->flow, request->diag);
    }
    report_overflow(planner, shortlist->nearest_miss, request->diag);
    return NULL;
}

static Plan *search_flow(Region *region, const Request *request, const Flow *flow,
                         const Schedule *on_time) {
    Shortlist shortlist = {.region = region, .objective = request->options.objective};
    Planner *planner = planner_new(region, flow, &request->options, &shortlist);
    if (!graph_can_spill(flow->graph) || !planner_cannot_fit(planner)) {
        if (on_time) {
            offer_on_time(planner, on_time);
        }
        run_stages(planner);
        if (on_time) {
            search_on_time(planner);
        }
        if (request->options.replan) {
            try_declared_storage(planner);
        }
    }
    Plan *plan = conclude(request, planner);
    shortlist_free(&shortlist);
    return plan;
}

/* A timeline has no buffers, and its schedule's times are final. */
static Plan *plan_timeline(Region *region, const Request *request, const Flow *flow,
                           const Schedule *schedule) {
    Plan *plan = plan_build(flow, &request->options, schedule,
                            NEW_ARRAY(region, Address, flow->groups.count));
    plan_syncs(plan);
    plan_finish(plan);
    return made_afresh(request, plan, "a timeline's plan");
}

static Plan *plan_flow(Region *region, const Request *request, const Flow *flow) {
    if (flow->graph->npu || request->options.order_only) {
        return plan_with_spills(request, flow, request->diag);
    }
    if (!has_deadlines(flow->graph)) {
        return search_flow(region, request, flow, NULL);
    }
    const Schedule *on_time = schedule_deadlines(region, flow, &request->options, request->diag);
    if (!on_time) {
        return NULL;
    }
    return flow->graph->timeline ? plan_timeline(region, request, flow, on_time)
                                 : search_flow(region, request, flow, on_time);
}

Plan *plan_search(const Request *request) {
    Region *region = region_new();
    const Flow *flow = depend(region, request->graph, request->options.replan, request->diag);
    Plan *plan = flow ? plan_flow(region, request, flow) : NULL;
    progress_clear();
    region_free(region);
    return plan;
}
