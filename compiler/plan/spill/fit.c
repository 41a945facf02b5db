#include "plan/spill/fit.h"

#include <inttypes.h>

#include "base/sort.h"
#include "plan/pack/pack.h"

enum { NAMES_SHOWN = 8, START_PACKING_STEPS = 1 << 20 };

/* Tiles that a message lists. */
typedef struct {
    const char *text;
    uint32_t count;
    Bytes size;
} Roll;

static void add_to_roll(Region *region, Roll *roll, const Problem *problem, const Tile *tile) {
    roll->size += tile->size;
    if (roll->count < NAMES_SHOWN) {
        roll->text = region_printf(region, "%s%s'%s' (%" PRIu64 ")", roll->text,
                                   roll->count ? ", " : "", tile_name(problem, tile), tile->size);
    } else if (roll->count == NAMES_SHOWN) {
        roll->text = region_printf(region, "%s and more", roll->text);
    }
    roll->count++;
}

static Roll roll_of_operands(Region *region, const Problem *problem, NodeId id, PoolId pool) {
    const Node *node = &problem->nodes.items[id];
    Roll roll = {.text = ""};
    for (UseId use = node->first_use; use < node->use_end; use++) {
        const Tile *tile = &problem->tiles.items[problem->uses.items[use].tile];
        if (tile->pool == pool) {
            add_to_roll(region, &roll, problem, tile);
        }
    }
    return roll;
}

static void note_what_stays(Region *region, const Problem *problem, PoolId id, Diag *diag) {
    const Pool *pool = &problem->graph->pools.items[id];
    Roll lasting = {.text = ""}, pinned = lasting, nameless = lasting;
    for (TileId tile_id = 0; tile_id < problem->tiles.count; tile_id++) {
        const Tile *tile = &problem->tiles.items[tile_id];
        Roll *roll = tile->to_end             ? &lasting
                     : tile->pin != UNLIMITED ? &pinned
                     : tile->cover == NO_ID   ? &nameless
                                              : NULL;
        if (roll && tile->pool == id && tile->is_tracked) {
            add_to_roll(region, roll, problem, tile);
        }
    }
    if (pool->spill.to == NO_ID) {
        diag_note(diag, pool->position, "pool '%s' has no 'spill'", pool->name);
    } else if (!problem->pools[id].can_spill) {
        diag_note(diag, pool->position, "it cannot spill into '%s', which may have to spill too",
                  problem->graph->pools.items[pool->spill.to].name);
    } else if (lasting.count) {
        diag_note(diag, pool->position, "state and outputs are never spilled: %s", lasting.text);
    }
    if (pinned.count) {
        diag_note(diag, pool->position, "pins keep their addresses unless you pass --replan: %s",
                  pinned.text);
    }
    if (nameless.count) {
        diag_note(diag, pool->position, "aliases that no one name covers are never spilled: %s",
                  nameless.text);
    }
}

void report_no_room(const Problem *problem, NodeId node, PoolId id, Diag *diag) {
    Region *region = region_new();
    const Op *op = &problem->graph->ops.items[problem->nodes.items[node].op];
    const Pool *pool = &problem->graph->pools.items[id];
    const char *operands = roll_of_operands(region, problem, node, id).text;
    if (problem->options->order_only) {
        diag_error(diag, op->position,
                   "found no order that keeps one buffer at a time in '%s': op '%s' needs %s",
                   pool->name, op->name, operands);
    } else {
        diag_error(diag, op->position,
                   "found no room in pool '%s' (%" PRIu64 " bytes) for the operands of op '%s': %s",
                   pool->name, pool->capacity, op->name, operands);
        note_what_stays(region, problem, id, diag);
    }
    region_free(region);
}

static void check_sizes(const Problem *problem, Diag *diag) {
    for (TileId id = 0; id < problem->flow->groups.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        const Pool *pool = &problem->graph->pools.items[tile->pool];
        const Buffer *root = &problem->graph->buffers.items[problem->flow->groups.items[id].root];
        Bytes end = tile->size + (tile->pin == UNLIMITED ? 0 : tile->pin);
        if (end > pool->capacity) {
            diag_error(diag, root->position,
                       "buffer '%s' needs %" PRIu64 " bytes, but pool '%s' holds %" PRIu64,
                       tile_name(problem, tile), end, pool->name, pool->capacity);
        }
    }
}

/* `sums` is by pool, and is left zeroed. */
static void check_operands(Region *region, const Problem *problem, NodeId id, Bytes *sums,
                           Diag *diag) {
    const Node *node = &problem->nodes.items[id];
    for (UseId use = node->first_use; use < node->use_end; use++) {
        const Tile *tile = &problem->tiles.items[problem->uses.items[use].tile];
        sums[tile->pool] += problem->uses.items[use].donor == NO_ID ? tile->size : 0;
    }
    for (UseId use = node->first_use; use < node->use_end; use++) {
        PoolId pool_id = problem->tiles.items[problem->uses.items[use].tile].pool;
        const Pool *pool = &problem->graph->pools.items[pool_id];
        if (sums[pool_id] > pool->capacity) {
            const Op *op = &problem->graph->ops.items[node->op];
            diag_error(diag, op->position,
                       "the operands of op '%s' need %" PRIu64 " bytes together, but pool '%s' "
                       "holds %" PRIu64 ": %s",
                       op->name, sums[pool_id], pool->name, pool->capacity,
                       roll_of_operands(region, problem, id, pool_id).text);
            if (op->in_place.count > 0) {
                diag_note(diag, op->position,
                          "in a plan that spills, 'in_place' needs two unpinned buffers of one "
                          "size that are written once and have no aliases");
            }
        }
        sums[pool_id] = 0;
    }
}

/* State and outputs are never spilled, so they are pinned together at the top, around the user's
 * pins, where they split no hole. State, which is there throughout, goes highest. */
static void pin_lasting_tiles(Region *region, Problem *problem, PoolId pool, const IdVec *ids) {
    Tile *tiles = problem->tiles.items;
    VEC(Keyed) pins = {0}, lasting = {0};
    for (uint32_t i = 0; i < ids->count; i++) {
        const Tile *tile = &tiles[ids->items[i]];
        if (tile->pin != UNLIMITED) {
            VEC_PUSH(region, &pins, (Keyed){~(tile->pin + tile->size), ids->items[i]});
        } else if (tile->to_end) {
            VEC_PUSH(region, &lasting,
                     (Keyed){(uint64_t)!tile->from_start << 63 | ~tile->align >> 1, ids->items[i]});
        }
    }
    sort_keyed(pins.items, pins.count);
    sort_keyed(lasting.items, lasting.count);
    Bytes top = problem->pools[pool].capacity;
    for (uint32_t i = 0, pin = 0; i < lasting.count && tiles[lasting.items[i].id].size <= top;) {
        Tile *tile = &tiles[lasting.items[i].id];
        Bytes offset = align_down(top - tile->size, tile->align);
        if (pin < pins.count && ~pins.items[pin].key > offset) {
            top = min_u64(top, tiles[pins.items[pin++].id].pin);
        } else {
            top = tile->pin = offset;
            i++;
        }
    }
}

static void place_early_tiles(Region *region, Problem *problem, PoolId pool, const IdVec *tiles,
                              Diag *diag) {
    PackItem *items = NEW_ARRAY(region, PackItem, tiles->count);
    PackPiece *pieces = NEW_ARRAY(region, PackPiece, tiles->count);
    Roll roll = {.text = ""};
    pin_lasting_tiles(region, problem, pool, tiles);
    for (uint32_t i = 0; i < tiles->count; i++) {
        const Tile *tile = &problem->tiles.items[tiles->items[i]];
        items[i] = (PackItem){i, 1, tile->align, tile->pin != UNLIMITED, tile->pin};
        pieces[i] = (PackPiece){!tile->from_start, tile->from_start && !tile->to_end ? 1 : 2, 0,
                                tile->size};
        add_to_roll(region, &roll, problem, tile);
    }
    const Pool *declared = &problem->graph->pools.items[pool];
    PackResult result =
        pack(region, &(PackProblem){items, pieces, tiles->count, tiles->count, declared->capacity,
                                    declared->capacity, START_PACKING_STEPS, NULL});
    if (result.height > declared->capacity) {
        diag_error(diag, declared->position,
                   "pool '%s' holds %" PRIu64 " bytes, but its state, inputs, outputs and pins "
                   "need %" PRIu64 " in the best layout that was found: %s",
                   declared->name, declared->capacity, result.height, roll.text);
    }
    for (uint32_t i = 0; i < tiles->count; i++) {
        Tile *tile = &problem->tiles.items[tiles->items[i]];
        tile->start = result.origins[i];
        tile->pin = tile->to_end ? tile->start : tile->pin;
    }
}

bool check_fit(Region *region, Problem *problem, Diag *diag) {
    uint32_t earlier_errors = diag->error_count, pool_count = problem->graph->pools.count;
    if (problem->options->order_only) {
        return true;
    }
    check_sizes(problem, diag);
    if (diag->error_count != earlier_errors) {
        return false;
    }
    Bytes *sums = NEW_ARRAY(region, Bytes, pool_count);
    for (NodeId node = 0; node < problem->nodes.count && !diag_is_full(diag); node++) {
        check_operands(region, problem, node, sums, diag);
    }
    IdVec *early = NEW_ARRAY(region, IdVec, pool_count);
    for (TileId id = 0; id < problem->tiles.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        if (tile->is_tracked && (tile->from_start || tile->to_end || tile->pin != UNLIMITED)) {
            VEC_PUSH(region, &early[tile->pool], id);
        }
    }
    for (PoolId pool = 0; pool < pool_count; pool++) {
        if (early[pool].count > 0) {
            place_early_tiles(region, problem, pool, &early[pool], diag);
        }
    }
    return diag->error_count == earlier_errors;
}
