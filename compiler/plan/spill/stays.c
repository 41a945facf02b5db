#include "plan/spill/stays.h"

#include <inttypes.h>

#include "base/bisect.h"
#include "plan/pack/pack.h"

enum { PACKING_STEPS = 1 << 21 };

typedef struct {
    Region *region;
    const Problem *problem;
    Itinerary *itinerary;
    uint32_t *near, *far; /* by tile: its current stays, or NO_ID */
} Tracer;

static uint32_t open_stay(Tracer *tracer, TileId tile, PoolId pool, Bytes offset) {
    Itinerary *itinerary = tracer->itinerary;
    TileStay stay = {.tile = tile, .address = {pool, offset}, .first = NO_ID, .last = NO_ID};
    VEC_PUSH(tracer->region, &itinerary->stays, stay);
    return itinerary->stays.count - 1;
}

static uint32_t touch_stay(Tracer *tracer, uint32_t id, const Action *action) {
    TileStay *stay = &tracer->itinerary->stays.items[id];
    stay->last = tracer->itinerary->steps.count;
    stay->first = min_u32(stay->first, stay->last);
    stay->end = max_u64(stay->end, action->end);
    return id;
}

static void trace_call(Tracer *tracer, const Action *action) {
    const Problem *problem = tracer->problem;
    OpId op = problem->nodes.items[action->subject].op;
    for (uint32_t i = 0; i < problem->graph->ops.items[op].touches.count; i++) {
        uint32_t slot = problem->flow->first_slot[op] + i;
        TileId tile = problem->slot_tiles[slot];
        if (tile != NO_ID) {
            tracer->itinerary->slot_stays[slot] = touch_stay(tracer, tracer->near[tile], action);
        }
    }
}

static void trace_move(Tracer *tracer, const Action *action) {
    TileId tile = action->subject;
    StepId step = tracer->itinerary->steps.count;
    PoolId pool = tracer->problem->tiles.items[tile].pool;
    if (action->kind == ACTION_SPILL_IN || action->kind == ACTION_RELOAD) {
        tracer->near[tile] = open_stay(tracer, tile, pool, action->offset);
    } else if (action->kind == ACTION_SPILL_OUT) {
        tracer->far[tile] =
            open_stay(tracer, tile, tracer->problem->graph->pools.items[pool].spill.to, UNLIMITED);
    }
    tracer->itinerary->near_stays[step] = touch_stay(tracer, tracer->near[tile], action);
    if (action->kind == ACTION_SPILL_IN || action->kind == ACTION_SPILL_OUT) {
        tracer->itinerary->far_stays[step] = touch_stay(tracer, tracer->far[tile], action);
    }
}

static void trace_actions(Tracer *tracer, const ActionVec *actions) {
    for (uint32_t i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i];
        if (action->kind == ACTION_PLACE) {
            uint32_t stay = tracer->near[action->subject];
            tracer->itinerary->stays.items[stay].address.offset = action->offset;
            continue;
        }
        if (action->kind == ACTION_CALL) {
            trace_call(tracer, action);
        } else {
            trace_move(tracer, action);
        }
        VEC_PUSH(tracer->region, &tracer->itinerary->steps, *action);
    }
}

/* With `floors`, bytes are reused only where that can delay nothing. */
static PackResult pack_stays(Region *region, const Tracer *tracer, const IdVec *ids, Bytes capacity,
                             const Cycles *floors) {
    uint32_t step_count = tracer->itinerary->steps.count;
    PackItem *items = NEW_ARRAY(region, PackItem, ids->count);
    PackPiece *pieces = NEW_ARRAY(region, PackPiece, ids->count);
    for (uint32_t i = 0; i < ids->count; i++) {
        const TileStay *stay = &tracer->itinerary->stays.items[ids->items[i]];
        const Tile *tile = &tracer->problem->tiles.items[stay->tile];
        Bytes align = tracer->problem->graph->pools.items[stay->address.pool].align;
        bool is_pinned = stay->address.pool == tile->pool && tile->pin != UNLIMITED;
        uint64_t last = stay->last == NO_ID ? 0 : stay->last + 2;
        last = max_u64(last, floors ? bisect(floors, 0, step_count, stay->end) + 1 : 1);
        items[i] = (PackItem){i, 1, max_u64(align, tile->align), is_pinned, tile->pin};
        pieces[i] = (PackPiece){stay->from_start || stay->first == NO_ID ? 0 : stay->first + 1,
                                stay->to_end ? step_count + 2 : last, 0, tile->size};
    }
    return pack(region, &(PackProblem){items, pieces, ids->count, ids->count, capacity, 0,
                                       PACKING_STEPS, NULL});
}

/* The contest's memory outside the caches has no addresses, so reuse there must add no edge. */
static void line_up_stays(const Tracer *tracer, const IdVec *ids) {
    Bytes next = 0;
    for (uint32_t i = 0; i < ids->count; i++) {
        TileStay *stay = &tracer->itinerary->stays.items[ids->items[i]];
        stay->address.offset = next;
        next += tracer->problem->tiles.items[stay->tile].size;
    }
}

static bool pack_pool(const Tracer *tracer, PoolId id, const IdVec *ids, const Cycles *floors,
                      Diag *diag) {
    const Problem *problem = tracer->problem;
    const Pool *pool = &problem->graph->pools.items[id];
    Bytes capacity = problem->options->order_only ? UNLIMITED : pool->capacity;
    if (problem->graph->npu && pool->spill.to == NO_ID && capacity == UNLIMITED) {
        line_up_stays(tracer, ids);
        return true;
    }
    PackResult result = pack_stays(tracer->region, tracer, ids, capacity, floors);
    if (result.height > capacity) {
        result = pack_stays(tracer->region, tracer, ids, capacity, NULL);
    }
    for (uint32_t i = 0; i < ids->count; i++) {
        tracer->itinerary->stays.items[ids->items[i]].address.offset = result.origins[i];
    }
    if (result.height > capacity) {
        diag_error(diag, pool->position,
                   "pool '%s' holds %" PRIu64
                   " bytes, but with what is spilled into it needs %" PRIu64
                   " in the best plan that was found",
                   pool->name, capacity, result.height);
    }
    return result.height <= capacity;
}

static bool pack_the_rest(const Tracer *tracer, Diag *diag) {
    const Itinerary *itinerary = tracer->itinerary;
    uint32_t pool_count = tracer->problem->graph->pools.count, count = itinerary->steps.count;
    Cycles *floors = NEW_ARRAY(tracer->region, Cycles, count);
    for (StepId step = count; step-- > 0;) {
        Cycles start = itinerary->steps.items[step].start;
        floors[step] = step + 1 < count ? min_u64(start, floors[step + 1]) : start;
    }
    IdVec *unplaced = NEW_ARRAY(tracer->region, IdVec, pool_count);
    for (uint32_t id = 0; id < itinerary->stays.count; id++) {
        const TileStay *stay = &itinerary->stays.items[id];
        if (stay->address.offset == UNLIMITED) {
            VEC_PUSH(tracer->region, &unplaced[stay->address.pool], id);
        }
    }
    bool fits = true;
    for (PoolId pool = 0; pool < pool_count; pool++) {
        fits &= unplaced[pool].count == 0 || pack_pool(tracer, pool, &unplaced[pool], floors, diag);
    }
    return fits;
}

/* Where a tile is until an action says otherwise. */
static Bytes first_offset(const Problem *problem, const Tile *tile) {
    if (tile->is_tracked && !problem->options->order_only) {
        return tile->from_start ? tile->start : tile->pin == UNLIMITED ? 0 : tile->pin;
    }
    return tile->size > 0 ? UNLIMITED : tile->pin == UNLIMITED ? 0 : tile->pin;
}

bool find_stays(Region *region, const Problem *problem, const ActionVec *actions,
                Itinerary *itinerary, Diag *diag) {
    uint32_t tile_count = problem->tiles.count;
    *itinerary = (Itinerary){.near_stays = region_no_ids(region, actions->count),
                             .far_stays = region_no_ids(region, actions->count),
                             .slot_stays = region_no_ids(region, problem->slot_count)};
    Tracer tracer = {region, problem, itinerary, region_no_ids(region, tile_count),
                     region_no_ids(region, tile_count)};
    for (TileId id = 0; id < tile_count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        tracer.near[id] = open_stay(&tracer, id, tile->pool, first_offset(problem, tile));
        itinerary->stays.items[id].from_start = tile->from_start;
    }
    trace_actions(&tracer, actions);
    for (TileId id = 0; id < tile_count; id++) {
        itinerary->stays.items[tracer.near[id]].to_end = problem->tiles.items[id].to_end;
    }
    return pack_the_rest(&tracer, diag);
}
