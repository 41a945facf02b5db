#include "model/peak.h"

#include "base/arith.h"
#include "base/bisect.h"
#include "base/sort.h"
#include "model/report.h"

/* For each step, the latest start of it and those before it. */
static const Cycles *find_clock(Region *scratch, const Plan *plan) {
    Cycles *clock = NEW_ARRAY(scratch, Cycles, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        clock[id] = max_u64(plan->steps.items[id].start, id ? clock[id - 1] : 0);
    }
    return clock;
}

/* An order alone has no times, and a timeline's start again in each epoch. */
static StepId first_step_after(const Plan *plan, const Cycles *clock, StepId last) {
    StepId after = last + 1;
    Cycles end = step_end(&plan->steps.items[last]);
    if (plan->options.order_only || plan->graph->timeline || after == plan->steps.count ||
        clock[after] >= end) {
        return after;
    }
    return bisect(clock, after, plan->steps.count, end);
}

/* Of two placements that start at one address, only one counts at a time: the earlier, unless it
 * is the smaller. */
static void take_turns(Region *scratch, const Plan *plan, Stay *stays) {
    const Placement *placements = plan->placements.items;
    uint32_t count = plan->placements.count;
    Keyed *order = NEW_ARRAY(scratch, Keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (Keyed){(uint64_t)placements[i].address.pool << 32 | stays[i].first, i};
    }
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i].key = placements[order[i].id].address.offset;
    }
    sort_keyed(order, count);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t old = order[i - 1].id;
        uint32_t new = order[i].id;
        if (!same_address(placements[old].address, placements[new].address)) {
            continue;
        }
        if (placements[old].size < placements[new].size) {
            stays[old].end = max_u32(stays[old].first, min_u32(stays[old].end, stays[new].first));
        } else {
            stays[new].first = min_u32(max_u32(stays[new].first, stays[old].end), stays[new].end);
        }
    }
}

const Stay *plan_stays(Region *region, const Plan *plan) {
    Region *scratch = region_new();
    const Cycles *clock = find_clock(scratch, plan);
    Stay *stays = NEW_ARRAY(region, Stay, plan->placements.count);
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[i];
        stays[i].first = placement->first == NO_ID ? 0 : placement->first;
        stays[i].end = placement->last == NO_ID ? plan->steps.count + 1
                                                : first_step_after(plan, clock, placement->last);
    }
    take_turns(scratch, plan, stays);
    region_free(scratch);
    return stays;
}

const Peak *plan_peaks(Region *region, const Plan *plan, const Stay *stays) {
    Region *scratch = region_new();
    size_t count = 2 * (size_t)plan->placements.count;
    Keyed *events = NEW_ARRAY(scratch, Keyed, count); /* an odd key is an arrival */
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        events[2 * (size_t)i] = (Keyed){2 * (uint64_t)stays[i].first + 1, i};
        events[2 * (size_t)i + 1] = (Keyed){2 * (uint64_t)stays[i].end, i};
    }
    sort_keyed(events, count);
    Peak *peaks = NEW_ARRAY(region, Peak, plan->graph->pools.count);
    Bytes *live = NEW_ARRAY(scratch, Bytes, plan->graph->pools.count);
    for (size_t i = 0; i < count; i++) {
        const Placement *placement = &plan->placements.items[events[i].id];
        Stay stay = stays[events[i].id];
        PoolId pool = placement->address.pool;
        if (stay.first < stay.end) {
            live[pool] += events[i].key % 2 ? placement->size : 0 - placement->size;
        }
        /* Pins that overlap in part would count twice. */
        if (min_u64(live[pool], plan->pools[pool].size) > peaks[pool].bytes) {
            peaks[pool] = (Peak){min_u64(live[pool], plan->pools[pool].size), stay.first};
        }
    }
    region_free(scratch);
    return peaks;
}
