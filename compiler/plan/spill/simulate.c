/* Runs a window's nodes in order. Each step starts as early as its lane, its predecessors and the
 * vacating of its addresses allow, as plan_finish will find. */
#include "plan/spill/dues.h"
#include "plan/spill/spots.h"

/* A node that is getting its operands. */
typedef struct {
    NodeId id;
    const Node *node, *lead;
    uint32_t now;
    Cycles start; /* as far as is known */
} Pending;

/* The worker that falls free last without delaying the step, or else first. */
static LaneId choose_worker(Window *window, Cycles ready) {
    const LaneState *lanes = window->machine.lanes;
    LaneId best = 0;
    for (LaneId lane = 1; lane < window->problem->options->workers; lane++) {
        Cycles free = lanes[lane].free, best_free = lanes[best].free;
        if (best_free > ready ? free < best_free : free <= ready && free > best_free) {
            best = lane;
        }
    }
    window->steps += window->problem->options->workers / 32;
    return best;
}

static inline Cycles lane_free_at(Window *window, LaneId lane, Cycles ready) {
    return lane == NO_ID
               ? 0
               : window->machine.lanes[lane == ANY_WORKER ? choose_worker(window, ready) : lane]
                     .free;
}

/* `action` has the lane that it wants and the time that it is ready. Returns its end. */
static inline Cycles run_step(Window *window, Action action, Cycles cycles, bool holds_lane) {
    if (action.lane == ANY_WORKER) {
        action.lane = choose_worker(window, action.start);
    }
    LaneState *lane = &window->machine.lanes[action.lane];
    action.start = max_u64(action.start, lane->free);
    action.end = action.start + cycles;
    lane->free = holds_lane ? action.end : action.start;
    window->machine.cost.cycles = max_u64(window->machine.cost.cycles, action.end);
    window_record(window, action);
    return action.end;
}

/* The step that brings a tile back, and the account where it is owed until then. */
typedef struct {
    ActionKind kind;
    LaneId lane;
    Cycles cycles, *owed;
} Return;

static Return return_of(Window *window, const Tile *tile, Content content) {
    Return back = content == CONTENT_LOADED
                      ? (Return){ACTION_RELOAD, tile->reload_lane, tile->reload_cycles, NULL}
                      : (Return){ACTION_SPILL_IN, window->problem->pools[tile->pool].in_lane,
                                 tile->copy_cycles, NULL};
    back.owed = &window->machine.lanes[back.lane == ANY_WORKER ? 0 : back.lane].owed;
    return back;
}

static inline void vacate(Window *window, TileId id) {
    TileState *state = &window->tiles[id];
    PoolId pool = window->problem->tiles.items[id].pool;
    cache_release(&window->machine.caches[pool], state->offset, state->idle);
    state->is_resident = false;
}

static void spill(Window *window, TileId id) {
    const Tile *tile = &window->problem->tiles.items[id];
    TileState *state = &window->tiles[id];
    if (state->content != CONTENT_NONE) {
        bool writes_back = state->content == CONTENT_CHANGED;
        Action action = {.kind = writes_back ? ACTION_SPILL_OUT : ACTION_DROP,
                         .subject = id,
                         .lane = window->problem->pools[tile->pool].out_lane,
                         .start = state->idle};
        state->idle = run_step(window, action, writes_back ? tile->copy_cycles : 0, true);
        window->machine.cost.bytes += leaving_traffic(tile, state->content);
        state->content = (uint8_t)content_after_leaving(window->problem, state->content);
        Return back = return_of(window, tile, state->content);
        *back.owed += back.cycles;
    }
    vacate(window, id);
}

static void force_out(Window *window, const Pending *pending, TileId id) {
    const Tile *tile = &window->problem->tiles.items[id];
    if (!tile->can_leave && window->tiles[id].content != CONTENT_NONE) {
        window_note_fault(window, pending->id, tile->pool);
    }
    if (window->tiles[id].last_use != NO_ID) {
        window->prospects[window->tiles[id].last_use].was_forced = true;
    }
    spill(window, id);
}

static Spot find_room(Window *window, const Pending *pending, const Wish *wish) {
    Spot spot = wish->is_tight ? (Spot){0, NO_ID} : choose_free_spot(window, wish);
    if (spot.segment != NO_ID) {
        return spot;
    }
    spot = choose_spot_to_clear(window, wish);
    if (spot.segment == NO_ID) {
        return spot;
    }
    const Segment *segments = window->machine.caches[wish->tile->pool].segments;
    for (uint32_t i = spot.segment; segments[i].offset < spot.offset + wish->tile->size; i++) {
        if (segments[i].owner != NO_ID) {
            force_out(window, pending, segments[i].owner);
        }
    }
    return wish->is_tight ? spot : choose_free_spot(window, wish);
}

static bool bring(Window *window, Pending *pending, UseId use, bool is_tight) {
    TileId id = window->problem->uses.items[use].tile;
    const Tile *tile = &window->problem->tiles.items[id];
    TileState *state = &window->tiles[id];
    Wish wish = {.tile = tile,
                 .now = pending->now,
                 .until = window->prospects[use].until,
                 .ready = pending->start,
                 .place = window->draft->hints[use].place,
                 .is_tight = is_tight};
    Return back = {.cycles = pending->node == pending->lead ? 0 : pending->node->cycles};
    if (state->content != CONTENT_NONE) {
        back = return_of(window, tile, state->content);
        wish.ready = max_u64(state->idle, lane_free_at(window, back.lane, state->idle));
    }
    Cycles due = max_u64(pending->start, lane_free_at(window, pending->lead->lane, pending->start));
    wish.needed = max_u64(wish.ready, due - min_u64(due, back.cycles + back.cycles / 4));
    wish.scale = 1 + back.cycles + pending->lead->cycles;
    Spot spot = find_room(window, pending, &wish);
    if (spot.segment == NO_ID) {
        return false;
    }
    Cycles vacated =
        cache_take(&window->machine.caches[tile->pool], spot.segment, spot.offset, tile->size, id);
    Action action = {ACTION_PLACE, id, 0, back.lane, spot.offset, max_u64(vacated, state->idle), 0};
    if (back.owed) {
        action.kind = back.kind;
        *back.owed -= back.cycles;
        vacated = run_step(window, action, back.cycles, true);
    } else {
        window_record(window, action);
    }
    state->offset = spot.offset;
    state->arrived = state->idle = vacated;
    state->until = wish.until;
    state->is_resident = window->prospects[use].was_placed = true;
    pending->start = max_u64(pending->start, vacated);
    return true;
}

/* The operands that are there leave no hole for another, so all of them are placed afresh. */
static void repack(Window *window, Pending *pending, PoolId pool) {
    const Problem *problem = window->problem;
    for (UseId use = pending->node->first_use; use < pending->node->use_end; use++) {
        TileId id = problem->uses.items[use].tile;
        const Tile *tile = &problem->tiles.items[id];
        if (tile->pool == pool && window->tiles[id].is_resident && tile->pin == UNLIMITED) {
            force_out(window, pending, id);
        }
    }
    for (UseId use = pending->node->first_use; use < pending->node->use_end; use++) {
        TileId id = problem->uses.items[use].tile;
        if (problem->tiles.items[id].pool == pool && !window->tiles[id].is_resident &&
            !inherits(window, use) && !bring(window, pending, use, true)) {
            window_note_fault(window, pending->id, pool);
        }
    }
}

/* The heir takes the address once every other user of the donor has ended. */
static bool inherit(Window *window, Pending *pending, UseId use) {
    const Problem *problem = window->problem;
    TileId id = problem->uses.items[use].tile;
    TileId donor = problem->uses.items[problem->uses.items[use].donor].tile;
    const Tile *tile = &problem->tiles.items[id];
    TileState *old = &window->tiles[donor], *state = &window->tiles[id];
    if (!old->is_resident) {
        return false;
    }
    Cache *cache = &window->machine.caches[tile->pool];
    cache->segments[cache_find(cache, old->offset)].owner = id;
    window->machine.live[tile->pool] -= tile->size;
    old->is_resident = false;
    state->is_resident = true;
    state->offset = old->offset;
    state->until = window->prospects[use].until;
    state->arrived = state->idle = old->idle;
    pending->start = max_u64(pending->start, old->idle);
    window_record(window, (Action){.kind = ACTION_PLACE, .subject = id, .offset = state->offset});
    return true;
}

static inline void gather_operands(Window *window, Pending *pending) {
    const Problem *problem = window->problem;
    const Node *node = pending->node;
    for (UseId use = node->first_use; use < node->use_end; use++) {
        pending->start =
            max_u64(pending->start, window->tiles[problem->uses.items[use].tile].arrived);
    }
    for (UseId use = node->first_use; use < node->use_end; use++) {
        TileId id = problem->uses.items[use].tile;
        if (!window->tiles[id].is_resident && !inherits(window, use) &&
            !bring(window, pending, use, false)) {
            repack(window, pending, problem->tiles.items[id].pool);
        }
    }
    for (UseId use = node->first_use; problem->has_in_place && use < node->use_end; use++) {
        if (inherits(window, use) && !inherit(window, pending, use)) {
            window_note_fault(window, pending->id,
                              problem->tiles.items[problem->uses.items[use].tile].pool);
        }
    }
}

static inline Cycles run_calls(Window *window, const Pending *pending) {
    const Node *node = pending->node;
    Action action = {ACTION_CALL, pending->id, 0, node->lane, 0, pending->start, 0};
    if (node->is_plain) {
        return run_step(window, action, node->cycles, true);
    }
    Cycles end = pending->start;
    const Op *op = node->op == NO_ID ? NULL : &window->problem->graph->ops.items[node->op];
    for (; op && action.part < op->parts; action.part++) {
        bool holds_lane = !op->async || node->lane != ANY_WORKER;
        end = max_u64(end, run_step(window, action, op_part_cycles(op, action.part), holds_lane));
    }
    window->steps += action.part / 4;
    return end;
}

static inline void release_operands(Window *window, const Node *node, uint32_t now, Cycles end) {
    for (UseId id = node->first_use; id < node->use_end; id++) {
        TileUse use = window->problem->uses.items[id];
        TileState *state = &window->tiles[use.tile];
        state->idle = max_u64(state->idle, end);
        state->upcoming = window->prospects[id].next;
        state->last_use = id;
        state->last_turn = now;
        if (!state->is_resident) {
            continue; /* it has an heir, or there was a fault */
        }
        const Tile *tile = &window->problem->tiles.items[use.tile];
        window->machine.live[tile->pool] += state->content == CONTENT_NONE ? tile->size : 0;
        state->content = (uint8_t)content_after(use.kind, state->content);
        if (state->upcoming == NEVER) {
            window->machine.live[tile->pool] -= tile->size;
            vacate(window, use.tile);
        } else if (window->prospects[id].leaves) {
            spill(window, use.tile);
        }
    }
}

void add_debts(Window *window, Cost *cost) {
    for (uint32_t i = 0; i < window->saved.count; i++) {
        TileId id = window->saved.items[i].id;
        const TileState *state = &window->tiles[id];
        if (state->is_resident && window->is_doomed[id]) {
            const Tile *tile = &window->problem->tiles.items[id];
            Return back = return_of(window, tile, state->content);
            cost->debt += leaving_traffic(tile, state->content);
            *back.owed += back.cycles;
        }
    }
}

void simulate(Window *window, uint32_t end_turn) {
    const Problem *problem = window->problem;
    const Dues *dues = problem->dues;
    for (uint32_t i = 0; i < window->early_leavers.count; i++) {
        spill(window, window->early_leavers.items[i]);
    }
    for (uint32_t now = window->first_turn; now < end_turn; now++) {
        Turn turn = window->turns[now];
        Pending pending = {turn.node, &problem->nodes.items[turn.node],
                           &problem->nodes.items[turn.lead], now,
                           dues ? dues->releases[turn.node] : 0};
        FOR_EACH_IN(earlier, problem->before, turn.node) {
            pending.start = max_u64(pending.start, window->node_ends[*earlier]);
        }
        pending.start =
            max_u64(pending.start, lane_free_at(window, pending.node->lane, pending.start));
        gather_operands(window, &pending);
        Cycles end = window->node_ends[turn.node] = run_calls(window, &pending);
        if (dues && end > dues->latest_ends[turn.node]) {
            Cycles *lateness = &window->machine.cost.lateness;
            *lateness = saturating_add(*lateness, end - dues->latest_ends[turn.node]);
        }
        release_operands(window, pending.node, now, end);
    }
}
