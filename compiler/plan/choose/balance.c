#include "plan/choose/balance.h"

#include "plan/choose/fastest.h"
#include "plan/choose/levels.h"
#include "plan/choose/offer.h"

enum { MOST_PROBES = 8, MOST_OFFERS = 8, MARGIN_ROUNDS = 5 };

/* Schedules with ever lower peaks, all of them fast enough. */
typedef struct {
    Planner *planner;
    VEC(Draft) drafts;
    Cycles fastest;
    uint64_t steps_spent;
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
                       steps};
    Draft draft = find_fastest_within(descent->planner, squeeze, &descent->steps_spent);
    bool found = draft.schedule.makespan <= squeeze.goal &&
                 load_total(&draft.peak) < load_total(&lowest(descent)->peak);
    if (found) {
        add_draft(descent, draft);
    }
    return found;
}

/* The limit for a probe, `eighths` of the way from `low` to just under the lowest draft, in the
 * accounts that `mask` names. False if there is no room between them. */
static bool limit_between(const Descent *descent, Load low, uint32_t mask, uint32_t eighths,
                          Load *limit) {
    bool has_room = false;
    *limit = lowest(descent)->peak;
    load_raise(limit, &descent->planner->lean.peak);
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        Bytes high = lowest(descent)->peak.bytes[account];
        if ((mask >> account & 1) && high > low.bytes[account]) {
            Bytes room = high - 1 - low.bytes[account];
            limit->bytes[account] = high - 1 - room / 8 * (8 - eighths) - (eighths ? 0 : room % 8);
            has_room = true;
        }
    }
    return has_room;
}

/* Tries the least peak, then bisects. Peaks come in a few sizes, so once a probe has failed, every
 * other one asks for just the next size down; if that fails too, nothing lies between. */
static void descend(Descent *descent, uint32_t mask, uint64_t steps) {
    Planner *planner = descent->planner;
    Load low = planner_lean(planner)->peak;
    uint32_t probes = planner_passes(planner, 3, MOST_PROBES);
    uint64_t end = descent->steps_spent + steps;
    uint32_t failures = 0;
    Load limit;
    for (uint32_t round = 0; round < probes; round++) {
        uint32_t eighths = round == 0 ? 0 : failures == 3 ? 8 : 4;
        if (!limit_between(descent, low, mask, eighths, &limit)) {
            return;
        }
        uint64_t left = end - min_u64(end, descent->steps_spent);
        if (probe(descent, limit, left / (round == 0 ? 8 : 3))) {
            failures -= eighths == 8;
        } else if (eighths == 8) {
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
    Squeeze squeeze = {draft->peak, planner->time_bound, draft->schedule.order, steps};
    load_raise(&squeeze.limit, &planner_lean(planner)->peak);
    return find_fastest_within(planner, squeeze, &descent->steps_spent);
}

/* The smallest of the ways to place it that are fast enough. */
static Verdict offer_draft(Descent *descent, const Draft *draft, uint64_t steps) {
    Planner *planner = descent->planner;
    Offer timed = {&draft->schedule, REUSE_IN_TIME, false, steps};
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

/* Places the lowest draft, then any others that could come out smaller than what it has. Returns
 * whether a plan that is fast enough fits. */
static bool offer_drafts(Descent *descent) {
    Planner *planner = descent->planner;
    uint32_t offers = planner_passes(planner, 1, MOST_OFFERS);
    Budget budget = {planner->steps / 4};
    Bytes smallest = UNLIMITED;
    for (uint32_t left = descent->drafts.count; left-- > 0 && offers > 0;) {
        const Draft *draft = &descent->drafts.items[left];
        if (load_total(&draft->peak) >= smallest ||
            draft->schedule.makespan > time_allowed(descent->fastest)) {
            continue;
        }
        Verdict verdict = offer_draft(descent, draft, budget.left / 2);
        budget_spend(&budget, verdict.steps);
        offers--;
        if (verdict.time <= time_allowed(descent->fastest) ||
            planner->options->mode == MODE_LEVELS) {
            smallest = verdict.fits ? min_u64(smallest, verdict.size) : smallest;
        }
    }
    return smallest != UNLIMITED;
}

/* The live bytes fitted but their packing did not: lets the addresses add waits, and asks for an
 * ever larger margin, until something fits. */
static void offer_with_margins(Descent *descent) {
    Planner *planner = descent->planner;
    Draft draft = *lowest(descent);
    uint32_t rounds = planner_passes(planner, 1, MARGIN_ROUNDS);
    uint64_t steps = planner->steps / 16;
    for (uint32_t round = 0; round < rounds; round++) {
        offer(planner, (Offer){&draft.schedule, REUSE_IN_ORDER, false, steps / 2});
        Squeeze squeeze = {draft.peak, planner->time_bound, draft.schedule.order, steps};
        for (uint32_t account = 0; account < planner->accounts.count; account++) {
            Bytes *bytes = &squeeze.limit.bytes[account];
            uint32_t shift = 2 + min_u32(rounds - 1 - round, MARGIN_ROUNDS);
            *bytes -= planner->limit.bytes[account] == UNLIMITED ? 0 : *bytes >> shift;
        }
        load_raise(&squeeze.limit, &planner_lean(planner)->peak);
        draft = find_fastest_within(planner, squeeze, &descent->steps_spent);
        if (draft.schedule.makespan >= shortlist_fastest(planner->shortlist) ||
            offer_draft(descent, &draft, steps / 2).fits) {
            return;
        }
    }
}

/* The fastest schedule whose live bytes are within the capacities. False if there is none. */
static bool start_descent(Descent *descent) {
    Planner *planner = descent->planner;
    bool has_memory = planner->accounts.count > 0;
    Draft draft = find_fastest(planner, has_memory ? planner->steps / 4 : planner->steps);
    if (planner->options->mode == MODE_LEVELS && !planner->options->keep_order) {
        Schedule levels = schedule_by_levels(planner->region, &planner->net, draft.schedule.order);
        offer(planner, (Offer){&levels, REUSE_BY_START, false, planner->steps / 16});
    }
    if (!load_within(&draft.peak, &planner->limit)) {
        if (!load_within(&planner_lean(planner)->peak, &planner->limit) &&
            (planner_cannot_fit(planner) ||
             !load_within(&planner_leanest(planner)->peak, &planner->limit))) {
            return false;
        }
        Squeeze squeeze = {planner->limit, draft.schedule.makespan, draft.schedule.order,
                           planner->steps / 3};
        draft = find_fastest_within(planner, squeeze, &descent->steps_spent);
    }
    add_draft(descent, draft);
    return true;
}

void offer_balanced(Planner *planner) {
    Descent descent = {.planner = planner, .fastest = UNLIMITED};
    if (!start_descent(&descent)) {
        return;
    }
    lower_peaks(&descent, planner->steps / 2 - descent.steps_spent / 2);
    if (descent.drafts.count > 1 && lowest(&descent)->schedule.makespan > planner->time_bound &&
        planner_passes(planner, 0, 2) >= 2) {
        Draft faster = polish(&descent, lowest(&descent), planner->steps / 8);
        if (faster.schedule.makespan < lowest(&descent)->schedule.makespan) {
            add_draft(&descent, faster);
        }
    }
    if (!offer_drafts(&descent)) {
        Verdict verdict = offer_draft(&descent, &descent.drafts.items[0], planner->steps / 16);
        if (!verdict.fits) {
            offer_with_margins(&descent);
        }
    }
}
