/* Tries a window of an order alone: no addresses, no times and no spills. */
#include <math.h>

#include "plan/spill/window.h"

/* These two return the bytes that count towards the peak. */
static Bytes enter(Window *window, NodeId node, TileId id) {
    const Tile *tile = &window->problem->tiles.items[id];
    Bytes *live = &window->machine.live[tile->pool];
    if (window->tiles[id].is_resident) {
        return 0;
    }
    window->tiles[id].is_resident = true;
    if (!window->problem->pools[tile->pool].is_single) {
        *live += tile->size;
        return tile->size;
    }
    if (++*live > 1) {
        window_note_fault(window, node, tile->pool);
    }
    return 0;
}

static Bytes leave(Window *window, UseId use) {
    const Tile *tile = &window->problem->tiles.items[window->problem->uses.items[use].tile];
    bool is_single = window->problem->pools[tile->pool].is_single;
    window->machine.live[tile->pool] -= is_single ? 1 : tile->size;
    return is_single ? 0 : tile->size;
}

static void record_calls(Window *window, NodeId id) {
    const Node *node = &window->problem->nodes.items[id];
    if (!window->records || node->op == NO_ID) {
        return;
    }
    LaneId lane = node->lane == ANY_WORKER ? 0 : node->lane;
    for (uint32_t part = 0; part < window->problem->graph->ops.items[node->op].parts; part++) {
        window_record(window, (Action){ACTION_CALL, id, part, lane, 0, 0, 0});
    }
}

static double eighth_power(double number) {
    double square = number * number;
    return square * square * square * square;
}

/* `bytes` is the peak: the window's own, unless it is being settled. `cycles` counts the nodes that
 * reach it, and `pace` is a mean of the bytes held that favours the high ones. */
void measure_peak(Window *window, uint32_t end_turn) {
    const Problem *problem = window->problem;
    Cost *cost = &window->machine.cost;
    Bytes held = 0;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        held += problem->pools[pool].is_single ? 0 : window->machine.live[pool];
    }
    *cost = window->records ? *cost : (Cost){.faults = cost->faults};
    double powers = 0;
    for (uint32_t now = window->first_turn; now < end_turn; now++) {
        NodeId id = window->turns[now].node;
        const Node *node = &problem->nodes.items[id];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            held += enter(window, id, problem->uses.items[use].tile);
        }
        cost->cycles = held > cost->bytes ? 1 : cost->cycles + (held == cost->bytes);
        cost->bytes = max_u64(cost->bytes, held);
        cost->pressure += (double)(int64_t)(held - min_u64(held, window->peak_goal));
        powers += eighth_power((double)(int64_t)held);
        for (UseId use = node->first_use; use < node->use_end; use++) {
            held -= window->prospects[use].next == NEVER ? leave(window, use) : 0;
        }
        record_calls(window, id);
    }
    cost->pace = sqrt(sqrt(sqrt(powers / (end_turn - window->first_turn + 1))));
}
