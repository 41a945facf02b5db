/* Cuts a Flow's groups into tiles, and decides which pools are caches.
 *
 * A group is one tile, so that aliases travel together. In a pool that spills, a temp starts a new
 * tile each time that it is wholly rewritten, so that its dead bytes are never kept or copied. */
#include "plan/spill/tiles.h"

#include "model/npu.h"

static void widen(Tile *tile, Bytes low, Bytes size) {
    Bytes high = max_u64(tile->size ? tile->low + tile->size : 0, low + size);
    if (size > 0) {
        tile->low = tile->size ? min_u64(tile->low, low) : low;
        tile->size = high - tile->low;
    }
}

static void offer_cover(const Flow *flow, Tile *tile, BufferId buffer, Bytes offset) {
    Bytes size = graph_footprint(flow->graph, buffer);
    if (tile->cover == NO_ID && offset <= tile->low && offset + size >= tile->low + tile->size) {
        tile->cover = buffer;
        tile->low = offset;
        tile->size = size;
    }
}

typedef void SlotVisitor(const Flow *flow, Tile *tile, BufferId buffer, Bytes offset);

static void widen_to_name(const Flow *flow, Tile *tile, BufferId buffer, Bytes offset) {
    widen(tile, offset, graph_footprint(flow->graph, buffer));
}

static void visit_slots(const Flow *flow, Tile *tiles, SlotVisitor *visit) {
    for (OpId id = 0; id < flow->graph->ops.count; id++) {
        const Op *op = &flow->graph->ops.items[id];
        for (uint32_t i = 0; i < op->touches.count; i++) {
            Slot slot = flow->slots[flow->first_slot[id] + i];
            if (slot.group != NO_ID) {
                visit(flow, &tiles[slot.group], op->touches.items[i].buffer, slot.offset);
            }
        }
    }
}

/* Homes come first, so that a root is the cover whenever it can be. */
static void visit_names(const Flow *flow, Tile *tiles, SlotVisitor *visit) {
    for (BufferId buffer = 0; buffer < flow->graph->buffers.count; buffer++) {
        Slot home = flow->homes[buffer];
        if (home.group != NO_ID) {
            visit(flow, &tiles[home.group], buffer, home.offset);
        }
    }
    visit_slots(flow, tiles, visit);
}

static Tile tile_of_group(const Flow *flow, GroupId id) {
    const Group *group = &flow->groups.items[id];
    Tile tile = {.pin = UNLIMITED, .loader = NO_ID, .group = id, .cover = NO_ID};
    for (uint32_t i = 0; i < group->value_count; i++) {
        const Value *value = &flow->values.items[group->first_value + i];
        widen(&tile, value->offset, value->size);
        tile.from_start |= value->from_start;
        tile.to_end |= value->to_end;
    }
    return tile;
}

/* The first pool of its list that is large enough. */
static void choose_pool(const Problem *problem, Tile *tile) {
    const Flow *flow = problem->flow;
    const Group *group = &flow->groups.items[tile->group];
    const IdVec *choices = &flow->graph->buffers.items[group->root].pools;
    const Pool *pools = flow->graph->pools.items;
    uint32_t choice = 0;
    while (choice + 1 < choices->count &&
           (problem->takes_last_pools || pools[choices->items[choice]].capacity < tile->size)) {
        choice++;
    }
    tile->pool = choices->items[choice];
    tile->align = max_u64(group->align, pools[tile->pool].align);
    if (group->pinned) {
        tile->pin = group->pin + tile->low;
    } else if (tile->low % tile->align != 0) {
        tile->size += tile->low % tile->align;
        tile->low -= tile->low % tile->align;
        tile->cover = NO_ID;
    }
}

static bool touches_overwrite(const Flow *flow, OpId id, uint32_t touch, const Tile *tile) {
    const Op *op = &flow->graph->ops.items[id];
    const Slot *slots = &flow->slots[flow->first_slot[id]];
    bool overwrites = op->touches.items[touch].access == ACCESS_WRITE &&
                      slots[touch].offset == tile->low &&
                      graph_footprint(flow->graph, op->touches.items[touch].buffer) == tile->size;
    for (uint32_t i = 0; overwrites && i < op->touches.count; i++) {
        overwrites = i == touch || slots[i].group != tile->group;
    }
    return overwrites;
}

static bool can_reload(const Graph *graph, const Op *op) {
    bool can = op->reloadable && op->parts == 1 && op->scratch.count == 0 && op->writes.count == 1;
    for (uint32_t i = 0; can && i < op->reads.count; i++) {
        can = !graph_is_pooled(graph, op->reads.items[i]);
    }
    return can;
}

static void assign_slots(Region *region, Problem *problem) {
    const Flow *flow = problem->flow;
    const Graph *graph = problem->graph;
    TileId *current = region_no_ids(region, flow->groups.count);
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        for (uint32_t i = 0; i < op->touches.count; i++) {
            GroupId group = flow->slots[flow->first_slot[id] + i].group;
            if (group == NO_ID) {
                continue;
            }
            Tile shape = problem->tiles.items[group];
            bool renews = !shape.from_start && !shape.to_end &&
                          graph->pools.items[shape.pool].spill.to != NO_ID &&
                          touches_overwrite(flow, id, i, &shape);
            if (current[group] == NO_ID) {
                current[group] = group;
            } else if (renews) {
                current[group] = problem->tiles.count;
                VEC_PUSH(region, &problem->tiles, shape);
            }
            if (renews) {
                problem->tiles.items[current[group]].loader = can_reload(graph, op) ? id : NO_ID;
            }
            problem->slot_tiles[flow->first_slot[id] + i] = current[group];
        }
    }
}

/* A pool that receives spills is packed afterwards, unless its own buffers could overflow it: then
 * it is a cache, and what would spill into it stays where it is. */
static void assign_roles(Region *region, Problem *problem) {
    const Graph *graph = problem->graph;
    Bytes *wanted = NEW_ARRAY(region, Bytes, graph->pools.count);
    bool *receives = NEW_ARRAY(region, bool, graph->pools.count);
    for (TileId id = 0; id < problem->tiles.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        wanted[tile->pool] +=
            tile->size + tile->align - 1 + (tile->pin == UNLIMITED ? 0 : tile->pin);
    }
    for (PoolId id = 0; id < graph->pools.count; id++) {
        if (graph->pools.items[id].spill.to != NO_ID) {
            receives[graph->pools.items[id].spill.to] = true;
        }
    }
    for (PoolId id = 0; id < graph->pools.count; id++) {
        const Pool *pool = &graph->pools.items[id];
        bool is_cache = receives[id] ? pool->spill.to != NO_ID && wanted[id] > pool->capacity
                                     : pool->capacity != UNLIMITED || problem->options->order_only;
        problem->pools[id] = (PoolRole){.is_cache = is_cache,
                                        .is_single = npu_pool_is_single(graph, id),
                                        .is_uniform = true,
                                        .capacity = min_u64(pool->capacity, wanted[id]),
                                        .out_lane = lane_of_unit(problem, pool->spill.out_unit),
                                        .in_lane = lane_of_unit(problem, pool->spill.in_unit)};
    }
    for (PoolId id = 0; id < graph->pools.count; id++) {
        PoolId target = graph->pools.items[id].spill.to;
        problem->pools[id].can_spill = target != NO_ID && !problem->pools[target].is_cache;
        if (problem->pools[id].is_cache) {
            problem->largest_cache = max_u64(problem->largest_cache, problem->pools[id].capacity);
        }
    }
}

static void price_moves(const Problem *problem, Tile *tile) {
    const PoolRole *role = &problem->pools[tile->pool];
    tile->is_tracked =
        role->is_cache && (tile->size > 0 || (role->is_single && problem->options->order_only));
    tile->can_leave = role->can_spill && tile->cover != NO_ID && !tile->to_end;
    tile->copy_cycles = spill_cycles(&problem->graph->pools.items[tile->pool].spill, tile->size);
    tile->reload_cycles = tile->copy_cycles;
    tile->reload_lane = role->in_lane;
    if (tile->loader != NO_ID && !problem->graph->npu) {
        const Op *loader = &problem->graph->ops.items[tile->loader];
        tile->reload_cycles = loader->cycles;
        tile->reload_lane = lane_of_unit(problem, loader->unit);
    }
}

void cut_tiles(Region *region, Problem *problem) {
    const Flow *flow = problem->flow;
    const Graph *graph = problem->graph;
    for (GroupId group = 0; group < flow->groups.count; group++) {
        VEC_PUSH(region, &problem->tiles, tile_of_group(flow, group));
    }
    visit_names(flow, problem->tiles.items, widen_to_name);
    visit_names(flow, problem->tiles.items, offer_cover);
    for (TileId id = 0; id < problem->tiles.count; id++) {
        choose_pool(problem, &problem->tiles.items[id]);
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        problem->slot_count += graph->ops.items[id].touches.count;
    }
    problem->slot_tiles = region_no_ids(region, problem->slot_count);
    problem->pools = NEW_ARRAY(region, PoolRole, graph->pools.count);
    assign_slots(region, problem);
    assign_roles(region, problem);
    Bytes *last_size = NEW_ARRAY(region, Bytes, graph->pools.count);
    for (TileId id = 0; id < problem->tiles.count; id++) {
        Tile *tile = &problem->tiles.items[id];
        PoolRole *role = &problem->pools[tile->pool];
        price_moves(problem, tile);
        role->is_uniform &= role->tile_count++ == 0 || last_size[tile->pool] == tile->size;
        last_size[tile->pool] = tile->size;
    }
}
