#include "plan/choose/stages.h"

#include "plan/choose/balance.h"
#include "plan/choose/offer.h"
#include "plan/choose/priorities.h"
#include "plan/choose/smallest.h"

static bool follows_priorities(const Planner *planner) {
    return planner->net.has_priorities && !planner->options->keep_order;
}

/* The `peak` objective takes whatever speed the least memory allows. */
static void offer_faster_at_same_size(Planner *planner, const Candidate *smallest) {
    uint32_t pool_count = planner->flow->graph->pools.count;
    Bytes *capacities = planner->capacities;
    Load limit = planner->limit;
    planner->capacities = NEW_ARRAY(planner->region, Bytes, pool_count);
    for (PoolId pool = 0; pool < pool_count; pool++) {
        planner->capacities[pool] = smallest->layout.pools[pool].size;
    }
    planner->limit = planner_limit(planner, planner->capacities);
    planner->steps /= 2;
    offer_balanced(planner);
    planner->steps *= 2;
    planner->capacities = capacities;
    planner->limit = limit;
}

static void search_accounts(Planner *planner) {
    bool wants_peak = planner->options->objective == OBJECTIVE_PEAK;
    if (planner_cannot_fit(planner) || planner->net.is_serial) {
        offer_smallest(planner);
    } else if (wants_peak) {
        offer_smallest(planner);
        const Candidate *smallest = shortlist_best(planner->shortlist);
        if (smallest && smallest->time > planner->time_bound) {
            offer_faster_at_same_size(planner, smallest);
        }
    } else {
        offer_balanced(planner);
        if (!shortlist_best(planner->shortlist) || planner->shortlist->nearest_miss) {
            offer_smallest(planner);
        }
    }
}

/* Counts a group that has a choice in a pool with no capacity if it accepts one, so that the limits
 * bind only what must be there, and otherwise where the best layout so far has it. */
static void settle_pools(Planner *planner, const Layout *layout) {
    const Flow *flow = planner->flow;
    PoolId *pools = NEW_ARRAY(planner->region, PoolId, flow->groups.count);
    for (GroupId group = 0; group < flow->groups.count; group++) {
        IdVec choices = group_pools(flow, group);
        pools[group] = layout->origins[group].pool;
        for (uint32_t left = choices.count; left-- > 0;) {
            bool has_room = planner->capacities[choices.items[left]] == UNLIMITED;
            pools[group] = has_room ? choices.items[left] : pools[group];
        }
    }
    planner_set_pools(planner, pools, true);
}

void run_stages(Planner *planner) {
    const Shortlist *shortlist = planner->shortlist;
    if (follows_priorities(planner)) {
        offer_by_priority(planner);
        if (shortlist_best(shortlist) && planner->options->objective != OBJECTIVE_PEAK) {
            return;
        }
    }
    search_accounts(planner);
    if (planner->has_pool_choices && shortlist->nearest_miss && !planner_cannot_fit(planner)) {
        const Candidate *best = shortlist_best(shortlist);
        best = best ? best : shortlist->nearest_miss;
        if (best->flow == planner->flow) {
            settle_pools(planner, &best->layout);
            search_accounts(planner);
        }
    }
}

void offer_on_time(Planner *planner, const Schedule *schedule) {
    static const Reuse WAYS[] = {REUSE_IN_ORDER, REUSE_IN_TIME, REUSE_AFTER_HANDOVER, REUSE_NEVER};
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        Verdict verdict =
            offer(planner, (Offer){schedule, WAYS[way], .pack_steps = planner->steps / 16});
        if (!verdict.fits ||
            (verdict.time <= schedule->makespan && shortlist_best(planner->shortlist))) {
            return;
        }
    }
}
