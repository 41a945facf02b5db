#include "plan/choose/by_levels.h"

Verdict offer_levelling(Planner *planner, Levelling levelling) {
    Region *scratch = region_new();
    Schedule schedule = levelling_schedule(scratch, &planner->net, levelling);
    Verdict verdict =
        offer(planner, (Offer){&schedule, REUSE_BY_START, .pack_steps = planner->steps / 16});
    region_free(scratch);
    return verdict;
}

/* Doubles the width until the levels take no longer than `goal`. False if none does. */
static bool widen(const Net *net, Levelling *levelling, Cycles goal) {
    while (levelling->width < net->count && levelling_time(net, *levelling) > goal) {
        levelling->width *= 2;
    }
    return levelling->width < net->count;
}

/* A plan's depths come from its edges, so it can be slower than the levels that it was placed
 * for. It then gets wider ones. Returns whether a plan fits and meets the goal. */
static bool offer_narrow_levels(Planner *planner, Cycles goal) {
    Levelling narrow = {planner_lean(planner)->order, planner->net.workers, .longest_first = true};
    for (uint32_t left = planner_passes(planner, 2, 4);
         left > 0 && widen(&planner->net, &narrow, goal); left--) {
        Verdict verdict = offer_levelling(planner, narrow);
        if (!verdict.fits || verdict.time <= goal) {
            return verdict.fits;
        }
        narrow.width *= left > 2 ? 2 : 4;
    }
    return false;
}

bool offer_levelled(Planner *planner, const TaskId *fast_order) {
    Levelling widest = {fast_order, planner->net.count, .longest_first = true};
    Cycles goal = time_allowed(levelling_time(&planner->net, widest));
    bool fits = planner->accounts.count > 0 && offer_narrow_levels(planner, goal);
    if (!fits || planner_passes(planner, 0, 2) >= 2) {
        fits |= offer_levelling(planner, widest).fits;
    }
    return fits;
}
