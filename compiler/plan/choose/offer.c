#include "plan/choose/offer.h"

#include "plan/build.h"
#include "plan/choose/levels.h"
#include "plan/choose/reassign.h"
#include "plan/deadline/deadline.h"
#include "plan/finish.h"
#include "plan/order/schedule.h"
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
    PlaceRequest request = {.flow = planner->flow,
                            .lifetimes = &candidate->lifetimes,
                            .overwrites = planner->overwrites,
                            .capacities = planner->capacities,
                            .packs_freely = offer->packs_freely,
                            .budget = offer->pack_steps};
    Layout tied = candidate->layout = place(candidate->region, &request);
    if (!may_gain_apart(planner, &tied)) {
        return;
    }
    request.overwrites = (OverwriteVec){0};
    request.budget /= 4;
    Layout apart = place(candidate->region, &request);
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

/* Reused bytes have added edges that the lanes were not chosen for. */
static void try_new_lanes(const Planner *planner, Candidate *candidate) {
    if (planner->options->keep_order || !candidate->plan || planner->options->mode == MODE_LEVELS ||
        (planner->net.has_priorities && !candidate->breaks_priorities) ||
        candidate->plan->makespan <= candidate->schedule.makespan) {
        return;
    }
    if (reassign(&candidate->schedule, planner->flow, candidate->plan, planner->steps / 64)) {
        schedule_number_parts(&candidate->schedule, &planner->net);
        candidate->is_reassigned = true;
        candidate_finish(candidate, planner->options);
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
    PlaceRequest request = {.flow = planner->flow,
                            .lifetimes = &candidate->lifetimes,
                            .overwrites = candidate->overwrites,
                            .capacities = planner->capacities,
                            .budget = planner->steps / 8};
    Candidate looser = *candidate;
    looser.plan = NULL;
    if (ancestry.words > 0 && loosen(candidate->region, &request, &ancestry, &looser.layout)) {
        candidate_finish(&looser, planner->options);
        bool is_no_worse = looser.time <= candidate->time && first_late_op(looser.plan) == NO_ID;
        plan_free(is_no_worse ? candidate->plan : looser.plan);
        *candidate = is_no_worse ? looser : *candidate;
    }
    region_free(scratch);
}
