#include "plan/choose/balance.h"

#include <math.h>

#include "plan/choose/by_levels.h"
#include "plan/choose/fastest.h"
#include "plan/choose/offer.h"

enum {
    LEAST_PROBES = 4,
    MOST_PROBES = 10,
    PATIENCE = 3,
    MOST_OFFERS = 8,
    MOST_VARIANTS = 16,
    MARGIN_ROUNDS = 5
};

/* Schedules with ever lower peaks, all of them fast enough. */
typedef struct {
    Planner *planner;
    VEC(Draft) drafts;
    Cycles fastest;
    uint64_t steps_spent;
    Bytes smallest; /* of the placed plans that are fast enough */
} Descent;

static const Draft *lowest(const Descent *descent) {
    return &descent->drafts.items[descent->drafts.count - 1];
}

static void add_draft(Descent *descent, Draft draft) {
    descent->fastest = min_u64(descent->fastest, draft.schedule.makespan);
    VEC_PUSH(descent->planner->region, &descent->drafts, draft);
}

static bool probe(Descent *descent, Load limit, uint64_t steps) {
    Squeeze squeeze = {limit, time_allowed(descent->fastest), lowest(descent)->schedule.order,
                       steps, .needs_goal = true};
    Draft draft = find_fastest_within(descent->planner, squeeze, &descent->steps_spent);
    bool found = draft.schedule.makespan <= squeeze.goal &&
                 load_total(&draft.peak) < load_total(&lowest(descent)->peak);
    if (found) {
        add_draft(descent, draft);
    }
    return found;
}

/* Where between the lowest draft and the highest limit that has failed the next probe goes. */
typedef enum { AIM_LOWEST, AIM_BETWEEN, AIM_JUST_UNDER } Aim;

static Bytes aim_between(Aim aim, Bytes low, Bytes high) {
    Bytes middle = (Bytes)sqrt((double)low * (double)high);
    return aim == AIM_LOWEST       ? low
           : aim == AIM_JUST_UNDER ? high
                                   : min_u64(max_u64(middle, low), high);
}

/* It lowers the accounts that `mask` names. False if none has room. */
static bool find_limit(const Descent *descent, Load low, uint32_t mask, Aim aim, Load *limit) {
    bool has_room = false;
    *limit = lowest(descent)->peak;
    load_raise(limit, &descent->planner->lean.peak);
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        Bytes high = lowest(descent)->peak.bytes[account];
        if ((mask >> account & 1) && high > low.bytes[account]) {
            limit->bytes[account] = aim_between(aim, low.bytes[account], high - 1);
            has_room = true;
        }
    }
    return has_room;
}

/* Tries the least peak, then bisects. Peaks often come in only a few sizes, so after some failures
 * it asks for just the next size down; if that fails too, nothing lies between. */
static void descend(Descent *descent, uint32_t mask, uint64_t steps) {
    Planner *planner = descent->planner;
    Load low = planner_lean(planner)->peak;
    uint32_t probes = planner_passes(planner, LEAST_PROBES, MOST_PROBES);
    uint64_t end = descent->steps_spent + steps;
    uint32_t failures = 0;
    Load limit;
    for (uint32_t round = 0; round < probes; round++) {
        Aim aim = round == 0 ? AIM_LOWEST : failures == PATIENCE ? AIM_JUST_UNDER : AIM_BETWEEN;
        if (!find_limit(descent, low, mask, aim, &limit)) {
            return;
        }
        uint64_t left = end - min_u64(end, descent->steps_spent);
        if (probe(descent, limit, left / (round == 0 ? 8 : 3))) {
            failures -= aim == AIM_JUST_UNDER;
        } else if (aim == AIM_JUST_UNDER) {
            return;
        } else {
            failures++;
            for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
                low.bytes[account] = limit.bytes[account] + 1;
            }
        }
    }
}

static void lower_peaks(Descent *descent, uint64_t steps) {
    Planner *planner = descent->planner;
    Load floor = planner_floor(planner);
    if (load_within(&lowest(descent)->peak, &floor)) {
        return;
    }
    uint32_t count = planner->accounts.count;
    bool one_by_one = count > 1 && planner_passes(planner, 0, MOST_PROBES) >= MOST_PROBES;
    descend(descent, UINT32_MAX, one_by_one ? steps / 2 : steps);
    for (uint32_t account = 0; one_by_one && account < count; account++) {
        descend(descent, 1U << account, steps / 2 / count);
    }
}

/* Another schedule within a draft's peak, and the fastest that can be found there. */
static Draft polish(Descent *descent, const Draft *draft, uint64_t steps) {
    Planner *planner = descent->planner;
    Squeeze squeeze = {draft->peak, planner->time_bound, draft->schedule.order, .steps = steps};
    load_raise(&squeeze.limit, &planner_lean(planner)->peak);
    return find_fastest_within(planner, squeeze, &descent->steps_spent);
}

/* The smallest of the ways to place it that are fast enough. */
static Verdict offer_draft(Descent *descent, const Draft *draft, uint64_t steps) {
    Planner *planner = descent->planner;
    Offer timed = {&draft->schedule, REUSE_IN_TIME, .pack_steps = steps};
    Verdict verdict = offer(planner, timed);
    bool has_passes = planner_passes(planner, 0, 2) >= 2;
    bool is_late = verdict.time > time_allowed(descent->fastest);
    if (verdict.fits && planner->net.handover > 0 &&
        (is_late || (has_passes && verdict.time > draft->schedule.makespan))) {
        timed.reuse = REUSE_AFTER_HANDOVER;
        Verdict roomy = offer(planner, timed);
        verdict = is_late ? roomy : verdict;
    }
    return verdict;
}

static void note_verdict(Descent *descent, Verdict verdict, Budget *budget) {
    budget_spend(budget, verdict.steps + 50 * net_size(&descent->planner->net));
    bool is_fast_enough = verdict.time <= time_allowed(descent->fastest) ||
                          descent->planner->options->mode == MODE_LEVELS;
    if (verdict.fits && is_fast_enough) {
        descent->smallest = min_u64(descent->smallest, verdict.size);
    }
}

/* The lowest draft may have packed badly, as rigid groups can make it. Others as low may not. */
static void offer_variants(Descent *descent, Budget budget) {
    Planner *planner = descent->planner;
    Squeeze squeeze = {.limit = lowest(descent)->peak,
                       .goal = time_allowed(descent->fastest),
                       .steps = budget.left / 8};
    Bytes least = planner_least_size(planner, squeeze.limit);
    uint32_t rounds = planner->options->keep_order ? 0 : planner_passes(planner, 0, MOST_VARIANTS);
    bool goes_on = descent->smallest > least;
    Draft draft = *lowest(descent);
    for (uint32_t round = 0; round < rounds && budget.left > 0 && goes_on; round++) {
        load_raise(&squeeze.limit, &planner_lean(planner)->peak);
        if (round > 0 && !find_another_within(planner, squeeze, &budget, &draft)) {
            continue;
        }
        Offer variant = {&draft.schedule, round == 0 ? REUSE_IN_ORDER : REUSE_IN_TIME,
                         .pack_steps = squeeze.steps / 2};
        Verdict verdict = offer(planner, variant);
        note_verdict(descent, verdict, &budget);
        if (verdict.size <= least && verdict.time <= squeeze.goal) {
            goes_on = verdict.time > lowest(descent)->schedule.makespan;
            squeeze.goal = verdict.time - goes_on;
        }
    }
}

/* Places the lowest draft, then any others from `first` on that could come out smaller than what it
 * has. Returns whether a plan that is fast enough fits. */
static bool offer_drafts(Descent *descent, uint32_t first) {
    Planner *planner = descent->planner;
    uint32_t offers = planner_passes(planner, 1, MOST_OFFERS);
    Budget budget = {planner->steps / 4};
    descent->smallest = UNLIMITED;
    for (uint32_t left = descent->drafts.count; left-- > first && offers > 0;) {
        const Draft *draft = &descent->drafts.items[left];
        if (load_total(&draft->peak) < descent->smallest &&
            draft->schedule.makespan <= time_allowed(descent->fastest)) {
            note_verdict(descent, offer_draft(descent, draft, budget.left / 2), &budget);
            offers--;
        }
    }
    uint64_t unspent = planner->steps / 2 - min_u64(planner->steps / 2, descent->steps_spent);
    offer_variants(descent, (Budget){budget.left + unspent / 2});
    return descent->smallest != UNLIMITED;
}

/* The live bytes fitted but their packing did not: lets the addresses add waits, and asks for an
 * ever larger margin. If that gives a draft that fits, the descent starts again from it. */
static bool restart_with_margin(Descent *descent) {
    Planner *planner = descent->planner;
    Draft draft = descent->drafts.items[0];
    uint32_t rounds = min_u32(planner_passes(planner, 1, MARGIN_ROUNDS), MARGIN_ROUNDS);
    uint64_t steps = planner->steps / 16;
    for (uint32_t round = 0; round < rounds; round++) {
        offer(planner, (Offer){&draft.schedule, REUSE_IN_ORDER, .pack_steps = steps / 2});
        Squeeze squeeze = {draft.peak, planner->time_bound, draft.schedule.order, .steps = steps};
        for (uint32_t account = 0; account < planner->accounts.count; account++) {
            Bytes *bytes = &squeeze.limit.bytes[account];
            Bytes margin = divide_up(*bytes, UINT64_C(4) << rounds >> round);
            *bytes -= planner->limit.bytes[account] == UNLIMITED ? 0 : margin;
        }
        load_raise(&squeeze.limit, &planner_leanest(planner)->peak);
        if (load_within(&draft.peak, &squeeze.limit)) {
            return false;
        }
        draft = find_fastest_within(planner, squeeze, &descent->steps_spent);
        if (draft.schedule.makespan > time_allowed(shortlist_fastest(planner->shortlist))) {
            return false;
        }
        if (offer_draft(descent, &draft, steps / 2).fits) {
            *descent =
                (Descent){.planner = planner, .fastest = shortlist_fastest(planner->shortlist)};
            add_draft(descent, draft);
            return true;
        }
    }
    return false;
}

/* The fastest schedule whose live bytes are within the capacities. False if there is none, or
 * if a graph too large for many tries has its plan by levels already. */
static bool start_descent(Descent *descent) {
    Planner *planner = descent->planner;
    bool has_memory = planner->accounts.count > 0;
    Draft draft = find_fastest(planner, has_memory ? planner->steps / 4 : planner->steps);
    if (planner->options->mode == MODE_LEVELS && !planner->options->keep_order &&
        offer_levelled(planner, draft.schedule.order) && planner_passes(planner, 0, 1) == 0) {
        return false;
    }
    if (!load_within(&draft.peak, &planner->limit)) {
        if (!load_within(&planner_lean(planner)->peak, &planner->limit) &&
            (planner_cannot_fit(planner) ||
             !load_within(&planner_leanest(planner)->peak, &planner->limit))) {
            return false;
        }
        Squeeze squeeze = {planner->limit, draft.schedule.makespan, draft.schedule.order,
                           .steps = planner->steps / 3};
        draft = find_fastest_within(planner, squeeze, &descent->steps_spent);
    }
    add_draft(descent, draft);
    return true;
}

static void find_lower_drafts(Descent *descent, uint64_t steps) {
    Planner *planner = descent->planner;
    lower_peaks(descent, steps);
    if (descent->drafts.count > 1 && lowest(descent)->schedule.makespan > planner->time_bound &&
        planner_passes(planner, 0, 2) >= 2) {
        Draft faster = polish(descent, lowest(descent), steps / 4);
        if (faster.schedule.makespan < lowest(descent)->schedule.makespan) {
            add_draft(descent, faster);
        }
    }
}

void offer_balanced(Planner *planner) {
    Descent descent = {.planner = planner, .fastest = UNLIMITED};
    if (!start_descent(&descent)) {
        return;
    }
    find_lower_drafts(&descent, planner->steps / 2 - descent.steps_spent / 2);
    if (offer_drafts(&descent, 0) ||
        (descent.drafts.count > 1 &&
         offer_draft(&descent, &descent.drafts.items[0], planner->steps / 16).fits)) {
        return;
    }
    if (shortlist_fastest(planner->shortlist) > time_allowed(descent.fastest) &&
        planner->shortlist->nearest_miss && restart_with_margin(&descent)) {
        find_lower_drafts(&descent, planner->steps / 8);
        offer_drafts(&descent, 1);
    }
}
