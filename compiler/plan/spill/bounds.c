#include "plan/spill/bounds.h"

#include <string.h>

enum { PROBES = 24 }; /* each takes a pass over the graph */
enum { SIDE_BEFORE = 1, SIDE_AFTER = 2, SIDE_BOTH = 3 };

/* The longest paths to each task's start and from its end. A rewritten buffer can move, so only the
 * edges for data and for `after` are sure to remain. */
static void measure_paths(const Flow *flow, Cycles *heads, Cycles *tails) {
    const Dag *dag = &flow->dag;
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        const Edge *edge = &dag->edges[i];
        if (edge->kind == EDGE_RAW || edge->kind == EDGE_AFTER) {
            heads[edge->to] =
                max_u64(heads[edge->to], heads[edge->from] + flow->tasks.items[edge->from].cycles);
        }
    }
    for (uint32_t i = dag->edge_count; i-- > 0;) {
        const Edge *edge = &dag->edges[i];
        if (edge->kind == EDGE_RAW || edge->kind == EDGE_AFTER) {
            tails[edge->from] =
                max_u64(tails[edge->from], tails[edge->to] + flow->tasks.items[edge->to].cycles);
        }
    }
}

/* A lane's work, after the soonest that any of it can start and before the least that must follow.
 * The workers count as one lane that is as many times faster. */
static Cycles bound_cycles(Region *scratch, const Problem *problem) {
    typedef struct {
        Cycles busy, head, tail;
    } LaneWork;
    const Flow *flow = problem->flow;
    Cycles *heads = NEW_ARRAY(scratch, Cycles, flow->tasks.count);
    Cycles *tails = NEW_ARRAY(scratch, Cycles, flow->tasks.count);
    LaneWork *works = NEW_ARRAY(scratch, LaneWork, problem->lane_count);
    measure_paths(flow, heads, tails);
    Cycles bound = 0;
    for (TaskId id = 0; id < flow->tasks.count; id++) {
        const Task *task = &flow->tasks.items[id];
        bound = max_u64(bound, heads[id] + task->cycles + tails[id]);
        if (task->op != NO_ID && (task->unit != NO_ID || !flow->graph->ops.items[task->op].async)) {
            LaneWork *work = &works[task->unit == NO_ID ? 0 : lane_of_unit(problem, task->unit)];
            work->head = work->busy ? min_u64(work->head, heads[id]) : heads[id];
            work->tail = work->busy ? min_u64(work->tail, tails[id]) : tails[id];
            work->busy += task->cycles;
        }
    }
    for (LaneId lane = 0; lane < problem->lane_count; lane++) {
        Cycles busy = divide_up(works[lane].busy, lane == 0 ? problem->options->workers : 1);
        bound = max_u64(bound, works[lane].head + busy + works[lane].tail);
    }
    return bound;
}

/* Other tiles may be partly dead, or let an op write in place, and so take less in another plan. */
static bool tile_is_whole(const Problem *problem, const Tile *tile) {
    const Group *group = &problem->flow->groups.items[tile->group];
    const Value *values = problem->flow->values.items;
    return !problem->has_in_place && !group->pinned && group->value_count == 1 &&
           !values[group->first_value].solid && values[group->first_value].size == tile->size &&
           problem->graph->buffers.items[group->root].pools.count == 1;
}

/* Marks the nodes that come no later than `probe` in every order, and those no sooner. */
static void mark_sides(const Problem *problem, NodeId probe, uint8_t *sides) {
    bool is_fixed = problem->options->keep_order && problem->graph->units.count == 0;
    memset(sides, 0, problem->nodes.count);
    sides[probe] = SIDE_BOTH;
    for (NodeId node = probe; node-- > 0;) {
        FOR_EACH_IN(later, problem->after, node) {
            sides[node] |= sides[*later] & SIDE_BEFORE;
        }
        sides[node] |= is_fixed ? SIDE_BEFORE : 0;
    }
    for (NodeId node = probe + 1; node < problem->nodes.count; node++) {
        FOR_EACH_IN(earlier, problem->before, node) {
            sides[node] |= sides[*earlier] & SIDE_AFTER;
        }
        sides[node] |= is_fixed ? SIDE_AFTER : 0;
    }
}

/* A tile that is used on both sides of the probe is live there. What does not fit must be brought
 * back. */
static void bound_at(Region *scratch, const Problem *problem, const uint8_t *sides,
                     SpillBounds *bounds) {
    uint8_t *tile_sides = NEW_ARRAY(scratch, uint8_t, problem->tiles.count);
    Bytes *live = NEW_ARRAY(scratch, Bytes, problem->graph->pools.count);
    for (NodeId id = 0; id < problem->nodes.count; id++) {
        const Node *node = &problem->nodes.items[id];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            tile_sides[problem->uses.items[use].tile] |= sides[id];
        }
    }
    for (TileId id = 0; id < problem->tiles.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        live[tile->pool] +=
            tile_sides[id] == SIDE_BOTH && tile_is_whole(problem, tile) ? tile->size : 0;
    }
    Bytes peak = 0, excess = 0;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        peak += problem->pools[pool].is_single ? 0 : live[pool];
        excess += live[pool] - min_u64(live[pool], problem->graph->pools.items[pool].capacity);
    }
    bounds->peak = max_u64(bounds->peak, peak);
    bounds->traffic = problem->options->order_only ? 0 : max_u64(bounds->traffic, excess);
}

static void bound_operands(Region *scratch, const Problem *problem, Bytes *most) {
    Bytes *sums = NEW_ARRAY(scratch, Bytes, problem->graph->pools.count);
    for (NodeId id = 0; id < problem->nodes.count; id++) {
        const Node *node = &problem->nodes.items[id];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            const Tile *tile = &problem->tiles.items[problem->uses.items[use].tile];
            sums[tile->pool] += tile_is_whole(problem, tile) ? tile->size : 0;
            most[tile->pool] = max_u64(most[tile->pool], sums[tile->pool]);
        }
        for (UseId use = node->first_use; use < node->use_end; use++) {
            sums[problem->tiles.items[problem->uses.items[use].tile].pool] = 0;
        }
    }
}

SpillBounds find_spill_bounds(Region *region, const Problem *problem) {
    Region *scratch = region_new();
    SpillBounds bounds = {.cycles = bound_cycles(scratch, problem),
                          .operands = NEW_ARRAY(region, Bytes, problem->graph->pools.count)};
    bound_operands(scratch, problem, bounds.operands);
    uint8_t *sides = NEW_ARRAY(scratch, uint8_t, problem->nodes.count);
    uint32_t probes = min_u32(PROBES, problem->nodes.count);
    for (uint64_t probe = 1; probe <= probes; probe++) {
        mark_sides(problem, (NodeId)(probe * problem->nodes.count / probes - 1), sides);
        bound_at(scratch, problem, sides, &bounds);
    }
    region_free(scratch);
    return bounds;
}
