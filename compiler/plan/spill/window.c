#include "plan/spill/window.h"

#include <string.h>

/* How much of the time owed for returns counts in `pace`: some of it will overlap other work. */
static const double OWED_WEIGHT = 0.75;

static Machine machine_new(Region *region, const Problem *problem) {
    uint32_t pool_count = problem->graph->pools.count;
    Machine machine = {.caches = NEW_ARRAY(region, Cache, pool_count),
                       .live = NEW_ARRAY(region, Bytes, pool_count),
                       .lanes = NEW_ARRAY(region, LaneState, problem->lane_count)};
    for (PoolId pool = 0; pool < pool_count; pool++) {
        machine.caches[pool] = cache_new(region, &problem->pools[pool]);
    }
    return machine;
}

static void machine_copy(Machine *to, const Machine *from, const Problem *problem) {
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        cache_copy(&to->caches[pool], &from->caches[pool]);
        to->live[pool] = from->live[pool];
    }
    memcpy(to->lanes, from->lanes, problem->lane_count * sizeof(LaneState));
    to->cost = from->cost;
}

Window *window_new(Region *region, const Leads *leads) {
    const Problem *problem = leads->problem;
    Window *window = NEW(region, Window);
    *window = (Window){.region = region,
                       .problem = problem,
                       .leads = leads,
                       .turns = NEW_ARRAY(region, Turn, problem->nodes.count),
                       .run_in = NEW_ARRAY(region, uint32_t, problem->nodes.count),
                       .machine = machine_new(region, problem),
                       .settled = machine_new(region, problem),
                       .tiles = NEW_ARRAY(region, TileState, problem->tiles.count),
                       .beyond = NEW_ARRAY(region, uint32_t, problem->tiles.count),
                       .is_doomed = NEW_ARRAY(region, bool, problem->tiles.count),
                       .saved_in = NEW_ARRAY(region, uint32_t, problem->tiles.count),
                       .prospects = NEW_ARRAY(region, Prospect, problem->uses.count),
                       .node_ends = NEW_ARRAY(region, Cycles, problem->nodes.count),
                       .forecast = forecast_new(region, problem)};
    return window;
}

/* Lists the nodes of the window's leads before `end`, and returns where they end in `turns`. */
static uint32_t list_turns(Window *window, uint32_t end) {
    const Draft *draft = window->draft;
    uint32_t stamp = ++window->try_count, turn = window->first_turn;
    for (uint32_t place = window->first; place < end; place++) {
        LeadId lead = draft->order[place];
        FOR_EACH_IN(node, window->leads->nodes[draft->policy.reverses], lead) {
            if (window->run_in[*node] < stamp) {
                window->run_in[*node] = stamp;
                window->turns[turn++] = (Turn){*node, window->leads->served[lead]};
            }
        }
    }
    return turn;
}

/* Each tile's `upcoming` goes from its first use after the turns to its first among them. */
static void link_uses(Window *window, uint32_t end_turn) {
    const Problem *problem = window->problem;
    for (uint32_t turn = end_turn; turn-- > window->first_turn;) {
        const Node *node = &problem->nodes.items[window->turns[turn].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            TileState *state = &window->tiles[problem->uses.items[use].tile];
            window->prospects[use] = (Prospect){.next = state->upcoming, .until = AFTER_THE_RUN};
            state->upcoming = turn;
        }
    }
}

static void place_initial_tile(Window *window, TileId id) {
    const Tile *tile = &window->problem->tiles.items[id];
    Cache *cache = &window->machine.caches[tile->pool];
    window->tiles[id].offset = tile->start;
    window->tiles[id].content = CONTENT_CHANGED;
    window->tiles[id].is_resident = true;
    window->machine.live[tile->pool] += tile->size;
    if (!window->problem->options->order_only) {
        cache_take(cache, cache_find(cache, tile->start), tile->start, tile->size, id);
    }
}

static void reset_machine(Window *window) {
    const Problem *problem = window->problem;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        cache_clear(&window->machine.caches[pool], problem->pools[pool].capacity);
        window->machine.live[pool] = 0;
    }
    memset(window->machine.lanes, 0, problem->lane_count * sizeof(LaneState));
    window->machine.cost = (Cost){0};
}

/* Starts again, with an empty window before the first lead, and with all turns listed and linked.
 */
static void rewind_window(Window *window, const Draft *draft, const float *lane_weights) {
    const Problem *problem = window->problem;
    window->draft = draft;
    window->lane_weights = lane_weights;
    window->first = window->end = window->first_turn = window->end_turn = window->try_count = 0;
    window->actions.count = window->saved.count = 0;
    window->fault_node = NO_ID;
    memset(window->run_in, 0, problem->nodes.count * sizeof *window->run_in);
    reset_machine(window);
    for (TileId id = 0; id < problem->tiles.count; id++) {
        uint32_t last = problem->tiles.items[id].to_end ? AFTER_THE_RUN : NEVER;
        window->tiles[id] = (TileState){.upcoming = last, .until = last, .last_use = NO_ID};
    }
    link_uses(window, list_turns(window, window->leads->count));
    for (TileId id = 0; id < problem->tiles.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        window->beyond[id] = window->tiles[id].upcoming;
        window->saved_in[id] = 0;
        window->is_doomed[id] = false;
        if (tile->from_start && tile->is_tracked && window->beyond[id] != NEVER) {
            place_initial_tile(window, id);
        }
    }
    machine_copy(&window->settled, &window->machine, problem);
    window->steps += problem->nodes.count / 4;
}

static void restore(Window *window) {
    machine_copy(&window->machine, &window->settled, window->problem);
    for (uint32_t i = 0; i < window->saved.count; i++) {
        window->tiles[window->saved.items[i].id] = window->saved.items[i].state;
    }
}

static void save_tile(Window *window, TileId id) {
    if (window->saved_in[id] != window->try_count) {
        window->saved_in[id] = window->try_count;
        window->tiles[id].upcoming = window->beyond[id];
        VEC_PUSH(window->region, &window->saved, (SavedTile){id, window->tiles[id]});
    }
}

static void save_tiles(Window *window) {
    const Problem *problem = window->problem;
    window->saved.count = 0;
    for (uint32_t turn = window->first_turn; turn < window->end_turn; turn++) {
        const Node *node = &problem->nodes.items[window->turns[turn].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            save_tile(window, problem->uses.items[use].tile);
        }
    }
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        const Cache *cache = &window->machine.caches[pool];
        for (uint32_t i = 0; i < cache->count; i++) {
            if (cache->segments[i].owner != NO_ID) {
                save_tile(window, cache->segments[i].owner);
            }
        }
    }
}

/* Changes inside the window leave the turns after it where rewind_window found them, so the links
 * that it made there still hold. */
void window_extend(Window *window, uint32_t end) {
    const Problem *problem = window->problem;
    restore(window);
    uint32_t end_turn = list_turns(window, end);
    for (uint32_t turn = window->end_turn; turn < end_turn; turn++) {
        const Node *node = &problem->nodes.items[window->turns[turn].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            TileId tile = problem->uses.items[use].tile;
            window->beyond[tile] = window->prospects[use].next;
            window->is_doomed[tile] =
                window->prospects[use].leaves || window->prospects[use].was_forced;
        }
    }
    window->end = end;
    window->end_turn = end_turn;
    save_tiles(window);
}

/* Runs the window's turns, which are listed and linked, up to `stop_turn`. */
static Cost run_turns(Window *window, uint32_t stop_turn, Bytes most_bytes) {
    uint32_t length = window->end_turn - window->first_turn;
    window->steps += 4 + (length + window->saved.count / 4) / 3;
    if (window->problem->options->order_only) {
        measure_peak(window, stop_turn);
        return window->machine.cost;
    }
    Cost expected = forecast_spills(window);
    if (expected.bytes > most_bytes) {
        return COST_REJECTED;
    }
    simulate(window, stop_turn);
    window->steps +=
        (2 * (uint64_t)(stop_turn - window->first_turn) + window->problem->lane_count) / 3;
    Cost cost = window->machine.cost;
    cost.pressure = expected.pressure;
    if (!window->records) {
        add_debts(window, &cost);
    }
    for (LaneId lane = 0; lane < window->problem->lane_count; lane++) {
        LaneState state = window->machine.lanes[lane];
        cost.pace += window->lane_weights[lane] *
                     ((double)(int64_t)state.free + OWED_WEIGHT * (double)(int64_t)state.owed);
    }
    return cost;
}

/* Runs the window up to the lead at `stop`, with foresight to its end. */
static Cost run(Window *window, uint32_t stop, Bytes most_bytes) {
    restore(window);
    link_uses(window, list_turns(window, window->end));
    return run_turns(window, stop < window->end ? list_turns(window, stop) : window->end_turn,
                     most_bytes);
}

Cost window_try_whole(Window *window, const Draft *draft, const float *lane_weights,
                      Bytes most_bytes) {
    const Problem *problem = window->problem;
    rewind_window(window, draft, lane_weights);
    window->end = window->leads->count;
    window->end_turn = problem->nodes.count;
    for (TileId id = 0; id < problem->tiles.count; id++) {
        SavedTile saved = {id, window->tiles[id]};
        if (saved.state.upcoming < AFTER_THE_RUN || saved.state.is_resident) {
            saved.state.upcoming = saved.state.until;
            VEC_PUSH(window->region, &window->saved, saved);
        }
    }
    return run_turns(window, window->end_turn, most_bytes);
}

Cost window_try(Window *window, Bytes most_bytes) {
    return run(window, window->end, most_bytes);
}

void window_rehearse(Window *window, const Draft *draft, const float *lane_weights) {
    window_try_whole(window, draft, lane_weights, UNLIMITED);
    restore(window);
    window->end = window->end_turn = window->saved.count = 0;
}

Cost window_settle(Window *window, uint32_t first) {
    window->records = true;
    Cost cost = run(window, first, UNLIMITED);
    window->records = false;
    uint32_t end_turn = list_turns(window, first);
    for (uint32_t turn = window->first_turn; turn < end_turn; turn++) {
        window->run_in[window->turns[turn].node] = NEVER;
    }
    window->first = first;
    window->first_turn = end_turn;
    window->saved.count = 0;
    machine_copy(&window->settled, &window->machine, window->problem);
    return cost;
}

void window_note_fault(Window *window, NodeId node, PoolId pool) {
    window->machine.cost.faults += window->machine.cost.faults < UINT32_MAX - 1;
    if (window->records && window->fault_node == NO_ID) {
        window->fault_node = node;
        window->fault_pool = pool;
    }
}
