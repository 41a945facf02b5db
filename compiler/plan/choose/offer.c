#include "plan/choose/offer.h"

#include "plan/build.h"
#include "plan/choose/reassign.h"
#include "plan/deadline/deadline.h"
#include "plan/finish.h"
#include "plan/order/levels.h"
#include "plan/order/schedule.h"
#include "plan/place/keep.h"
#include "plan/place/loosen.h"

Candidate *candidate_new(const Planner *planner, const Schedule *schedule) {
    Region *region = region_new();
    Candidate *candidate = NEW(region, Candidate);
    *candidate = (Candidate){.region = region,
                             .flow = planner->flow,
                             .schedule = schedule_copy(region, schedule, &planner->net),
                             .overwrites = planner->overwrites,
                             .time = UNLIMITED};
    schedule_number_parts(&candidate->schedule, &planner->net);
    return candidate;
}

PlaceRequest candidate_request(const Planner *planner, const Candidate *candidate, uint64_t steps) {
    return (PlaceRequest){.flow = planner->flow,
                          .lifetimes = &candidate->lifetimes,
                          .overwrites = candidate->overwrites,
                          .capacities = planner->capacities,
                          .is_hurried = planner_is_overdrawn(planner),
                          .budget = steps};
}

void candidate_finish(Candidate *candidate, const Options *options) {
    plan_free(candidate->plan);
    Plan *plan = candidate->plan =
        plan_build(candidate->flow, options, &candidate->schedule, candidate->layout.origins);
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        plan->pools[pool].size = candidate->layout.pools[pool].size;
        plan->pools[pool].align = candidate->layout.pools[pool].align;
    }
    plan_finish(plan);
    candidate->time = options->mode == MODE_LEVELS ? time_by_levels(plan) : plan->makespan;
}

static Verdict judge_layout(const Planner *planner, const Layout *layout) {
    Verdict verdict = {.fits = layout->excess == 0, .time = UNLIMITED, .steps = layout->steps};
    for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
        Bytes size = align_up(layout->pools[pool].size, planner->accounts.granules[pool]);
        verdict.size += size;
    }
    return verdict;
}

/* Groups that are tied together can pack worse than they would apart, most of all around a pin. */
static bool may_gain_apart(const Planner *planner, const Layout *layout) {
    bool has_slack = layout->excess > 0 || layout->demoted > 0;
    for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
        const PoolLayout *use = &layout->pools[pool];
        has_slack |= use->size > use->peak + use->peak / 16;
    }
    return has_slack && planner->overwrites.count > 0 && planner_passes(planner, 1, 2) >= 2;
}

static void place_candidate(const Planner *planner, Candidate *candidate, const Offer *offer) {
    PlaceRequest request = candidate_request(planner, candidate, offer->pack_steps);
    request.packs_freely = offer->packs_freely;
    Layout tied = candidate->layout = place(candidate->region, &request);
    planner->shortlist->placing_steps += tied.steps;
    if (!may_gain_apart(planner, &tied)) {
        return;
    }
    request.overwrites = (OverwriteVec){0};
    request.budget /= 4;
    Layout apart = place(candidate->region, &request);
    planner->shortlist->placing_steps += apart.steps;
    if (apart.excess != tied.excess ? apart.excess < tied.excess
                                    : apart.demoted <= tied.demoted && apart.size < tied.size) {
        candidate->layout = apart;
        candidate->overwrites = request.overwrites;
    }
}

/* With the order given and nothing else to choose, the packer's bounds hold for every plan. */
static void raise_bounds(Planner *planner, const Layout *layout, Reuse reuse) {
    if (planner->options->keep_order && (planner->net.is_serial || reuse == REUSE_IN_ORDER) &&
        !planner->has_pool_choices && planner->overwrites.count == 0) {
        for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
            PoolBound *bound = &planner->bounds[pool];
            bound->size = max_u64(bound->size, layout->pools[pool].lower_bound);
        }
    }
}

/* Takes over a changed copy's plan, or frees it. */
static void adopt_if(bool is_better, Candidate *candidate, const Candidate *changed) {
    plan_free(is_better ? candidate->plan : changed->plan);
    *candidate = is_better ? *changed : *candidate;
}

/* Reused bytes have added edges that the lanes were not chosen for. The edges guard only the bytes
 * that ops touch, so in a new order a few values may overlap, and have to move. */
static void try_new_lanes(const Planner *planner, Candidate *candidate) {
    if (planner->options->keep_order || planner->options->mode == MODE_LEVELS ||
        (planner->net.has_priorities && !candidate->breaks_priorities) ||
        candidate->plan->makespan <= candidate->schedule.makespan) {
        return;
    }
    Region *region = candidate->region;
    Candidate faster = *candidate;
    faster.plan = NULL;
    faster.is_reassigned = true;
    faster.schedule = schedule_new(region, &planner->net);
    if (!reassign(&faster.schedule, planner->flow, candidate->plan, planner->steps / 64)) {
        return;
    }
    schedule_number_parts(&faster.schedule, &planner->net);
    faster.lifetimes =
        lifetimes_of_schedule(region, planner->flow, &faster.schedule, REUSE_IN_ORDER);
    PlaceRequest request = candidate_request(planner, &faster, 0);
    faster.layout =
        place_keeping(region, &request, (Keeping){.origins = candidate->layout.origins});
    if (faster.layout.excess == 0 && faster.layout.size <= candidate->layout.size) {
        candidate_finish(&faster, planner->options);
        adopt_if(faster.time < candidate->time && first_late_op(faster.plan) == NO_ID, candidate,
                 &faster);
    }
}

Verdict offer(Planner *planner, Offer offer) {
    Candidate *candidate = candidate_new(planner, offer.schedule);
    candidate->breaks_priorities = planner->net.has_priorities && !offer.follows_priorities;
    candidate->lifetimes =
        lifetimes_of_schedule(candidate->region, planner->flow, &candidate->schedule, offer.reuse);
    place_candidate(planner, candidate, &offer);
    raise_bounds(planner, &candidate->layout, offer.reuse);
    Verdict verdict = judge_layout(planner, &candidate->layout);
    if (verdict.fits) {
        candidate_finish(candidate, planner->options);
        try_new_lanes(planner, candidate);
        verdict.time = candidate->time;
    }
    shortlist_add(planner->shortlist, candidate);
    return verdict;
}

void candidate_loosen(const Planner *planner, Candidate *candidate) {
    if (planner->net.is_serial || candidate->is_reassigned || candidate->flow != planner->flow) {
        return;
    }
    Region *scratch = region_new();
    Ancestry ancestry = ancestry_new(scratch, &planner->net);
    PlaceRequest request = candidate_request(planner, candidate, planner->steps / 8);
    Candidate looser = *candidate;
    looser.plan = NULL;
    if (ancestry.words > 0 && loosen(candidate->region, &request, &ancestry, &looser.layout)) {
        candidate_finish(&looser, planner->options);
        adopt_if(looser.time <= candidate->time && first_late_op(looser.plan) == NO_ID, candidate,
                 &looser);
    }
    region_free(scratch);
}
