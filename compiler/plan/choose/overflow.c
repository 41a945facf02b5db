#include "plan/choose/overflow.h"

#include <inttypes.h>

#include "base/sort.h"

enum { LISTED_BUFFERS = 12 };

static bool is_in_pool(const Candidate *miss, ValueId value, PoolId pool) {
    return miss->layout.origins[miss->flow->values.items[value].group].pool == pool;
}

static uint32_t find_peak_place(Region *scratch, const Candidate *miss, PoolId pool) {
    const Flow *flow = miss->flow;
    Bundles bundles = bundle_groups(scratch, flow, &miss->lifetimes, miss->overwrites);
    const Address *origins = bundle_origins(scratch, flow, &bundles, &miss->layout);
    return find_peak(&bundles, bundles_by_pool(scratch, flow, &bundles, origins), pool).place;
}

static void list_live_buffers(Region *scratch, const Candidate *miss, PoolId pool, uint32_t place,
                              Diag *diag) {
    const Flow *flow = miss->flow;
    VEC(Keyed) live = {0};
    for (ValueId value = 0; value < flow->values.count; value++) {
        if (is_in_pool(miss, value, pool) && flow->values.items[value].size > 0 &&
            lives_meet(miss->lifetimes.values[value], (Life){place, place + 1})) {
            VEC_PUSH(scratch, &live, (Keyed){~flow->values.items[value].size, value});
        }
    }
    sort_keyed(live.items, live.count);
    Bytes rest = 0;
    for (uint32_t i = 0; i < live.count; i++) {
        const Value *value = &flow->values.items[live.items[i].id];
        const Buffer *buffer = &flow->graph->buffers.items[value->buffer];
        if (i < LISTED_BUFFERS) {
            diag_note(diag, buffer->position, "'%s' is live then: %" PRIu64 " bytes", buffer->name,
                      value->size);
        } else {
            rest += value->size;
        }
    }
    if (live.count > LISTED_BUFFERS) {
        diag_note(diag, NO_POSITION, "and %u smaller buffers: %" PRIu64 " bytes",
                  live.count - LISTED_BUFFERS, rest);
    }
}

static void note_peak(const Candidate *miss, PoolId pool, Diag *diag) {
    const Flow *flow = miss->flow;
    Region *scratch = region_new();
    uint32_t place = find_peak_place(scratch, miss, pool);
    for (uint32_t next = place; next < flow->tasks.count; next++) {
        OpId op = flow->tasks.items[miss->schedule.order[next]].op;
        if (op != NO_ID) {
            diag_note(diag, flow->graph->ops.items[op].position,
                      "at the peak, %" PRIu64 " bytes are live while '%s' runs",
                      miss->layout.pools[pool].peak, flow->graph->ops.items[op].name);
            break;
        }
    }
    list_live_buffers(scratch, miss, pool, place, diag);
    region_free(scratch);
}

static void note_pins(const Candidate *miss, PoolId pool, Diag *diag) {
    const Flow *flow = miss->flow;
    for (GroupId id = 0; id < flow->groups.count; id++) {
        const Group *group = &flow->groups.items[id];
        Bytes end = group->pin + group_extent(flow, id);
        if (group->pinned && miss->layout.origins[id].pool == pool &&
            end > flow->graph->pools.items[pool].capacity) {
            const Buffer *root = &flow->graph->buffers.items[group->root];
            diag_note(diag, root->position, "'%s' is pinned so that it ends at byte %" PRIu64,
                      root->name, end);
            return;
        }
    }
}

static void note_proof(const Planner *planner, PoolId pool, Diag *diag) {
    const Options *options = planner->options;
    Bytes bound = planner->bounds[pool].size;
    if (bound > planner->flow->graph->pools.items[pool].capacity) {
        diag_note(diag, NO_POSITION, "proved impossible: %s needs at least %" PRIu64 " bytes",
                  options->keep_order ? "the listed order" : "every order", bound);
    } else if (planner_cannot_fit(planner)) {
        diag_note(diag, NO_POSITION, "another pool is too small in every order; this one may fit");
    } else {
        diag_note(diag, NO_POSITION,
                  "no plan that fits was found within the budget, but one may exist: the lower "
                  "bound is %" PRIu64 " bytes%s",
                  bound, options->effort == EFFORT_MAX ? "" : "; try --effort max");
    }
}

void report_overflow(const Planner *planner, const Candidate *miss, Diag *diag) {
    const Graph *graph = miss->flow->graph;
    for (PoolId id = 0; id < graph->pools.count; id++) {
        const Pool *pool = &graph->pools.items[id];
        Bytes size = miss->layout.pools[id].size;
        if (size > pool->capacity) {
            diag_error(diag, pool->position.source ? pool->position : graph->position,
                       "the plan does not fit pool '%s': it needs %" PRIu64 " bytes, %" PRIu64
                       " more than the capacity of %" PRIu64,
                       pool->name, size, size - pool->capacity, pool->capacity);
            note_proof(planner, id, diag);
            note_pins(miss, id, diag);
            note_peak(miss, id, diag);
        }
    }
}
