#include "plan/choose/smallest.h"

#include "plan/choose/offer.h"
#include "plan/order/repair.h"
#include "plan/order/schedule.h"
#include "plan/order/seeds.h"

enum { MOST_ORDERS = 48 };

/* The best placement so far, and what is left to spend on others. */
typedef struct {
    Planner *planner;
    Verdict best;
    Budget budget;
    Random random;
    bool packs_freely;
} Contest;

static void offer_order(Contest *contest, const TaskId *order, uint64_t pack_steps) {
    Planner *planner = contest->planner;
    Region *scratch = region_new();
    Schedule schedule = schedule_in_order(scratch, &planner->net, order, NULL);
    Verdict verdict = offer(planner, (Offer){&schedule, REUSE_IN_ORDER, .pack_steps = pack_steps,
                                             .packs_freely = contest->packs_freely});
    budget_spend(&contest->budget, verdict.steps + 50 * net_size(&planner->net));
    if (verdict.fits != contest->best.fits ? verdict.fits : verdict.size < contest->best.size) {
        contest->best = verdict;
    }
    region_free(scratch);
}

static bool is_settled(const Contest *contest) {
    const Planner *planner = contest->planner;
    return contest->best.size <= planner_least_size(planner, planner->lean.peak) &&
           (contest->best.fits || planner_cannot_fit(planner));
}

/* Another order with the least peak, or at times with a higher one that may yet pack lower. */
static void try_another_order(Contest *contest, uint32_t round) {
    Planner *planner = contest->planner;
    Region *scratch = region_new();
    TaskId *order =
        round == 0 ? net_listed_order(scratch, &planner->net)
                   : order_on_demand(scratch, &planner->net, &planner->accounts, &contest->random);
    Load limit = planner->lean.peak;
    Bytes waste = contest->best.size - min_u64(contest->best.size, load_total(&limit) + 1);
    for (uint32_t account = 0; round % 2 == 0 && account < planner->accounts.count; account++) {
        limit.bytes[account] += waste / planner->accounts.count;
    }
    Budget share = budget_split(&contest->budget, contest->budget.left / 8);
    RepairOutcome outcome = order_repair(&planner->net, &planner->accounts, order, limit, &share);
    contest->budget.left += share.left;
    if (outcome == REPAIR_DONE) {
        offer_order(contest, order, contest->budget.left / 16);
    }
    region_free(scratch);
}

/* Capacities steer only its last try, so that what `peak` finds without one also fits within it. */
void offer_smallest(Planner *planner) {
    const LeanOrder *lean = planner_leanest(planner);
    Contest contest = {.planner = planner,
                       .best = {.size = UNLIMITED},
                       .budget = {planner->steps / 2},
                       .packs_freely = !planner->has_pool_choices};
    bool has_one_order = planner->options->keep_order;
    offer_order(&contest, lean->order, contest.budget.left / (has_one_order ? 1 : 2));
    uint32_t rounds = has_one_order ? 0 : planner_passes(planner, 0, MOST_ORDERS);
    for (uint32_t round = 0; round < rounds && contest.budget.left > 0 && !is_settled(&contest);
         round++) {
        try_another_order(&contest, round);
    }
    if (!contest.best.fits && contest.packs_freely && !planner_cannot_fit(planner) &&
        load_within(&lean->peak, &planner->limit)) {
        contest.packs_freely = false;
        offer_order(&contest, lean->order, planner->steps / 2);
    }
}
