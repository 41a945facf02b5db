#include "plan/choose/priorities.h"

#include "plan/choose/fastest.h"
#include "plan/choose/offer.h"
#include "plan/order/dispatch.h"
#include "plan/order/seeds.h"

enum { FIXED_PREFERENCES = 4, MOST_PREFERENCES = 64 };

static const TaskId *choose_preference(Region *region, Planner *planner, uint32_t round) {
    const Net *net = &planner->net;
    switch (round) {
    case 0:
        return planner_lean(planner)->order;
    case 1:
        return critical_first(region, net);
    case 2:
        return net_listed_order(region, net);
    case 3:
        return find_fastest(planner, planner->steps / 8).schedule.order;
    default:
        return order_on_demand(region, net, &planner->accounts, &(Random){planner->seed++});
    }
}

static bool is_leaner(const Planner *planner, const Draft *left, const Draft *right) {
    return peak_is_lower(&left->peak, &right->peak, &planner->limit) ||
           (!peak_is_lower(&right->peak, &left->peak, &planner->limit) &&
            left->schedule.makespan < right->schedule.makespan);
}

/* The one with the lowest peak among those that end by `slowest`. */
static const Draft *leanest_by(const Planner *planner, const Draft *drafts, uint32_t count,
                               Cycles slowest) {
    const Draft *best = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (drafts[i].schedule.makespan <= slowest &&
            (!best || is_leaner(planner, &drafts[i], best))) {
            best = &drafts[i];
        }
    }
    return best;
}

static void offer_in_time(Planner *planner, const Draft *draft) {
    Offer timed = {&draft->schedule, REUSE_IN_TIME, .follows_priorities = true,
                   .pack_steps = planner->steps / 8};
    if (offer(planner, timed).time > draft->schedule.makespan && planner->net.handover > 0) {
        timed.reuse = REUSE_AFTER_HANDOVER;
        offer(planner, timed);
    }
}

void offer_by_priority(Planner *planner) {
    const Net *net = &planner->net;
    Region *scratch = region_new();
    uint32_t count = planner_passes(planner, FIXED_PREFERENCES, MOST_PREFERENCES);
    Draft *drafts = NEW_ARRAY(scratch, Draft, count + 1);
    for (uint32_t round = 0; round < count; round++) {
        drafts[round].schedule =
            dispatch(scratch, net, choose_preference(scratch, planner, round), NULL);
    }
    if (net->handover > 0 && net->lane_count == net->workers) {
        Net alone = net_new(scratch, planner->flow, 1);
        drafts[count++].schedule = dispatch(scratch, &alone, planner_lean(planner)->order, NULL);
    }
    Cycles fastest = UNLIMITED;
    for (uint32_t i = 0; i < count; i++) {
        drafts[i].peak = schedule_peak(net, &planner->accounts, &drafts[i].schedule);
        fastest = min_u64(fastest, drafts[i].schedule.makespan);
    }
    const Draft *quick = leanest_by(planner, drafts, count, time_allowed(fastest));
    const Draft *lean = leanest_by(planner, drafts, count, UNLIMITED);
    offer_in_time(planner, quick);
    if (lean != quick &&
        (planner->options->objective == OBJECTIVE_PEAK || !shortlist_best(planner->shortlist))) {
        offer_in_time(planner, lean);
    }
    region_free(scratch);
}
