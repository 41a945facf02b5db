#include "plan/choose/fastest.h"

#include "plan/order/anneal.h"
#include "plan/order/branch.h"
#include "plan/order/dispatch.h"
#include "plan/order/insertion.h"
#include "plan/order/repair.h"
#include "plan/order/replay.h"
#include "plan/order/seeds.h"
#include "plan/order/time_bound.h"

/* For each unit of a net's size. */
enum { DISPATCH_STEPS = 10, GUIDE_STEPS = 15 };

enum { SHORTEST_REACH = 64 };
static const double REACH_SHARE = 0.8;

static void keep_faster(Schedule *best, Schedule other) {
    if (other.makespan < best->makespan) {
        *best = other;
    }
}

/* Without handovers any free worker will do, so each task can take the one that made its input. */
static Draft finish_draft(Planner *planner, Schedule schedule) {
    const Net *net = &planner->net;
    Draft draft = {schedule_copy(planner->region, &schedule, net),
                   schedule_peak(net, &planner->accounts, &schedule)};
    if (net->handover == 0 && net->workers > 1) {
        schedule_gather_chains(&draft.schedule, net);
    }
    return draft;
}

/* The exact search often ends the matter, so it has a short turn before the long local one. */
static void improve_small(Planner *planner, Schedule *best, uint64_t steps) {
    const Net *net = &planner->net;
    Region *scratch = region_new();
    Net crowded = net_with_crowding(scratch, net);
    planner->time_bound = tighten_makespan_bound(&crowded, planner->time_bound, best->makespan);
    for (uint64_t share = steps / 16; share > 0 && share <= steps / 2; share *= 7) {
        if (net->handover == 0 && search_branches(&crowded, best, planner->time_bound, share)) {
            planner->time_bound = best->makespan;
        }
        search_insertions(net, best, planner->time_bound, share, planner->seed++);
    }
    region_free(scratch);
}

static void improve(Planner *planner, Schedule *best, uint64_t steps) {
    const Net *net = &planner->net;
    bool is_small = net->count <= SMALL_NET_LIMIT;
    search_insertions(net, best, planner->time_bound, is_small ? steps / 64 : steps / 4,
                      planner->seed++);
    if (is_small && best->makespan > planner->time_bound) {
        improve_small(planner, best, steps / 4 * 3);
    }
    Annealing annealing = {net, &planner->accounts, NO_LIMIT, planner->time_bound, planner->seed++};
    anneal(&annealing, best, &(Budget){is_small ? steps / 4 : steps / 4 * 3});
}

Draft find_fastest(Planner *planner, uint64_t steps) {
    const Net *net = &planner->net;
    Region *scratch = region_new();
    const TaskId *listed = net_listed_order(scratch, net);
    Schedule best;
    if (planner->options->keep_order) {
        best = schedule_in_order(scratch, net, listed, NULL);
    } else {
        best = dispatch(scratch, net, critical_first(scratch, net), NULL);
        if (net->handover > 0) {
            const LaneId *first_worker = NEW_ARRAY(scratch, LaneId, net->count);
            Schedule alone = schedule_in_order(scratch, net, best.order, first_worker);
            schedule_sort(&alone, net);
            keep_faster(&best, alone);
        }
        improve(planner, &best, steps);
    }
    Draft draft = finish_draft(planner, best);
    planner->unlimited_peak = load_total(&draft.peak);
    region_free(scratch);
    return draft;
}

/* Left alone, the critical path runs far ahead until it holds all the spare bytes, and the rest
 * then run one at a time. What it holds grows about evenly with its reach, up to the peak that it
 * has with no limit. A short reach would only be in the way, and gives 0. */
static uint32_t affordable_reach(const Planner *planner, const Load *limit) {
    Bytes least = load_total(&planner->lean.peak), allowed = load_total(limit);
    if (allowed <= least || allowed >= planner->unlimited_peak) {
        return 0;
    }
    double share = (double)(allowed - least) / (double)(planner->unlimited_peak - least);
    uint32_t reach = (uint32_t)(REACH_SHARE * share * planner->net.count);
    return reach < SHORTEST_REACH ? 0 : reach;
}

static bool got_further(const Attempt *left, const Attempt *right) {
    return left->started_count != right->started_count
               ? left->started_count > right->started_count
               : left->schedule.makespan < right->schedule.makespan;
}

/* Where the critical path sets the pace it is the best guide to what runs first, and where the
 * amount of work does, the lean order is. A schedule that would end after `give_up` is dropped. */
static Schedule dispatch_within(Region *scratch, Planner *planner, const Squeeze *squeeze,
                                Cycles give_up, Budget *budget) {
    const Net *net = &planner->net;
    MemoryGuard guard = {&planner->accounts, squeeze->limit,
                         .safe_order = planner_lean(planner)->order};
    bool first_by_path = planner->prefers_critical_path;
    Attempt best = {.schedule.makespan = UNLIMITED};
    for (uint32_t tries = 0; tries < 2 && best.schedule.makespan > squeeze->goal; tries++) {
        bool by_path = first_by_path != (tries == 1);
        guard.reach = by_path ? affordable_reach(planner, &squeeze->limit) : 0;
        const TaskId *preference =
            by_path ? critical_first(scratch, net)
                    : urgent_first(scratch, net, guard.safe_order, squeeze->goal);
        Attempt found = dispatch_by(scratch, net, preference, &guard, give_up);
        budget_spend(budget, DISPATCH_STEPS * net_size(net));
        if (got_further(&found, &best)) {
            best = found;
            planner->prefers_critical_path = by_path;
        }
        if (budget->left == 0 && planner->has_tried_both) {
            break;
        }
        planner->has_tried_both |= tries == 1 && !load_within(&squeeze->limit, &planner->lean.peak);
    }
    return best.schedule;
}

/* The guide may hold the gains of earlier searches, which a repair keeps. */
static void follow_guide(Region *scratch, const Planner *planner, const Squeeze *squeeze,
                         Budget *budget, Schedule *best) {
    const Net *net = &planner->net;
    TaskId *order = COPY_ARRAY(scratch, squeeze->guide, net->count);
    MemoryGuard guard = {&planner->accounts, squeeze->limit, .safe_order = order};
    Budget share = budget_split(budget, budget->left / 8);
    if (order_repair(net, guard.accounts, order, guard.limit, &share) == REPAIR_DONE) {
        keep_faster(best, replay_order(scratch, net, guard.accounts, guard.limit, order));
    } else {
        guard.safe_order = planner->lean.order;
    }
    keep_faster(best, dispatch(scratch, net, order, &guard));
    budget->left += share.left;
    budget_spend(budget, GUIDE_STEPS * net_size(net));
}

static Schedule search_within(Region *scratch, Planner *planner, const Squeeze *squeeze,
                              Budget *budget) {
    const Net *net = &planner->net;
    if (planner->options->keep_order) {
        return replay_order(scratch, net, &planner->accounts, squeeze->limit, squeeze->guide);
    }
    bool can_mend = budget->left > (DISPATCH_STEPS + GUIDE_STEPS) * net_size(net);
    Cycles give_up = squeeze->needs_goal && !can_mend ? squeeze->goal : UNLIMITED;
    Schedule best = dispatch_within(scratch, planner, squeeze, give_up, budget);
    if (best.makespan > squeeze->goal && budget->left > GUIDE_STEPS * net_size(net)) {
        follow_guide(scratch, planner, squeeze, budget, &best);
    }
    if (best.makespan != UNLIMITED) {
        Annealing annealing = {net, &planner->accounts, squeeze->limit, squeeze->goal,
                               planner->seed++};
        anneal(&annealing, &best, budget);
    }
    return best;
}

Draft find_fastest_within(Planner *planner, Squeeze squeeze, uint64_t *steps_spent) {
    Region *scratch = region_new();
    Budget budget = {squeeze.steps};
    Schedule best = search_within(scratch, planner, &squeeze, &budget);
    *steps_spent += squeeze.steps - budget.left;
    Draft draft =
        best.makespan == UNLIMITED ? (Draft){.schedule = best} : finish_draft(planner, best);
    region_free(scratch);
    return draft;
}

bool find_another_within(Planner *planner, Squeeze squeeze, Budget *budget, Draft *draft) {
    const Net *net = &planner->net;
    Region *scratch = region_new();
    Budget share = budget_split(budget, squeeze.steps);
    MemoryGuard guard = {&planner->accounts, squeeze.limit,
                         .safe_order = planner_lean(planner)->order};
    const TaskId *preference =
        order_on_demand(scratch, net, &planner->accounts, &(Random){planner->seed++});
    Schedule found = dispatch(scratch, net, preference, &guard);
    Annealing annealing = {net, &planner->accounts, squeeze.limit, squeeze.goal, planner->seed++};
    anneal(&annealing, &found, &share);
    budget->left += share.left;
    bool is_fast_enough = found.makespan <= squeeze.goal;
    if (is_fast_enough) {
        *draft = finish_draft(planner, found);
    }
    region_free(scratch);
    return is_fast_enough;
}
