#include "plan/spill/problem.h"

#include "base/sort.h"
#include "plan/depend/overwrites.h"
#include "plan/spill/dues.h"
#include "plan/spill/tiles.h"

typedef VEC(Keyed) KeyedVec;

/* Pins first, then the strictest alignment and the largest size: so they also pack tightest. */
static uint64_t placing_rank(const Tile *tile) {
    uint64_t size = min_u64(tile->size, (UINT64_C(1) << 56) - 1);
    uint64_t align = (uint64_t)__builtin_ctzll(tile->align);
    return tile->pin != UNLIMITED ? 0 : ~(align << 56 | size);
}

/* `kinds` is by tile: 0, or one more than the current op's UseKind. */
static void add_uses(Region *region, Problem *problem, OpId id, uint8_t *kinds, KeyedVec *found) {
    const Op *op = &problem->graph->ops.items[id];
    found->count = 0;
    for (uint32_t i = 0; i < op->touches.count; i++) {
        TileId tile = problem->slot_tiles[problem->flow->first_slot[id] + i];
        if (tile == NO_ID || !problem->tiles.items[tile].is_tracked) {
            continue;
        }
        if (kinds[tile] == 0) {
            VEC_PUSH(region, found, (Keyed){placing_rank(&problem->tiles.items[tile]), tile});
            kinds[tile] = 1 + USE_READS;
        }
        if (op->touches.items[i].access & ACCESS_WRITE) {
            kinds[tile] = 1 + (problem->tiles.items[tile].loader == id ? USE_LOADS : USE_WRITES);
        }
    }
    sort_keyed(found->items, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        TileId tile = found->items[i].id;
        const Tile *used = &problem->tiles.items[tile];
        VEC_PUSH(region, &problem->uses,
                 (TileUse){tile, (UseKind)(kinds[tile] - 1), NO_ID, used->pool, used->size});
        kinds[tile] = 0;
    }
}

static void add_nodes(Region *region, Problem *problem) {
    const Flow *flow = problem->flow;
    problem->node_of_task = NEW_ARRAY(region, NodeId, flow->tasks.count);
    uint8_t *kinds = NEW_ARRAY(region, uint8_t, problem->tiles.count);
    KeyedVec found = {0};
    for (TaskId id = 0; id < flow->tasks.count; id++) {
        const Task *task = &flow->tasks.items[id];
        if (task->op == NO_ID || task->part == 0) {
            Node node = {.first_use = problem->uses.count, .lane = NO_ID, .op = task->op};
            if (task->op != NO_ID) {
                const Op *op = &problem->graph->ops.items[task->op];
                problem->has_in_place |= op->in_place.count > 0;
                node.cycles = op->cycles;
                node.is_plain = op->parts == 1 && !op->async;
                node.lane = lane_of_unit(problem, task->unit);
                add_uses(region, problem, task->op, kinds, &found);
            }
            node.use_end = problem->uses.count;
            VEC_PUSH(region, &problem->nodes, node);
        }
        problem->node_of_task[id] = problem->nodes.count - 1;
    }
}

static void rank_operands(const Graph *graph, OpId id, uint32_t *ranks, bool clears) {
    for (uint32_t i = 0; id != NO_ID && i < graph->ops.items[id].touches.count; i++) {
        BufferId buffer = graph->ops.items[id].touches.items[i].buffer;
        ranks[graph->buffers.items[buffer].root] = clears ? NO_ID : i;
    }
}

/* Operand order is part of the graph, as ids are not, so it is what breaks ties between inputs. */
static void add_edges(Region *region, Problem *problem) {
    const NodeId *node_of = problem->node_of_task;
    const Flow *flow = problem->flow;
    const Graph *graph = problem->graph;
    uint32_t *ranks = region_no_ids(region, graph->buffers.count);
    NodeId *seen_by = region_no_ids(region, problem->nodes.count);
    ListsBuilder before = {0};
    KeyedVec found = {0};
    TaskId task = 0;
    for (NodeId node = 0; node < problem->nodes.count; node++) {
        uint32_t edge = flow->dag.first_edge[task];
        while (task < flow->tasks.count && node_of[task] == node) {
            task++;
        }
        rank_operands(graph, problem->nodes.items[node].op, ranks, false);
        for (found.count = 0; edge < flow->dag.first_edge[task]; edge++) {
            NodeId from = node_of[flow->dag.edges[edge].from];
            BufferId buffer = flow->dag.edges[edge].buffer;
            if (from != node && seen_by[from] != node) {
                uint32_t rank = buffer == NO_ID ? NO_ID : ranks[graph->buffers.items[buffer].root];
                seen_by[from] = node;
                VEC_PUSH(region, &found, (Keyed){rank, from});
            }
        }
        rank_operands(graph, problem->nodes.items[node].op, ranks, true);
        sort_keyed(found.items, found.count);
        for (uint32_t i = 0; i < found.count; i++) {
            VEC_PUSH(region, &before.items, found.items[i].id);
        }
        lists_end_one(region, &before);
    }
    problem->before = lists_built(region, &before);
    problem->after =
        lists_inverted(region, problem->before, problem->nodes.count, problem->nodes.count);
}

/* The node's use of a tile that is just this slot's buffer, or NO_ID. */
static UseId find_whole_use(const Problem *problem, const Node *node, Slot slot) {
    for (UseId use = node->first_use; use < node->use_end; use++) {
        const Tile *tile = &problem->tiles.items[problem->uses.items[use].tile];
        if (tile->group == slot.group && tile->low == slot.offset && tile->pin == UNLIMITED &&
            problem->flow->groups.items[slot.group].value_count == 1) {
            return use;
        }
    }
    return NO_ID;
}

/* Only whole tiles of one shape change hands, and a donor is brought in before its heir. */
static void add_donor(Problem *problem, const Node *node, const Overwrite *overwrite) {
    UseId read = find_whole_use(problem, node, overwrite->read_slot);
    UseId written = find_whole_use(problem, node, overwrite->written_slot);
    if (!overwrite->usable || read == NO_ID || written == NO_ID) {
        return;
    }
    TileUse *uses = problem->uses.items;
    const Tile *old = &problem->tiles.items[uses[read].tile];
    const Tile *new = &problem->tiles.items[uses[written].tile];
    if (read < written && old->pool == new->pool && old->size == new->size &&
        old->align == new->align) {
        uses[written].donor = read;
    }
}

Problem *problem_new(Region *region, const Flow *flow, const Options *options,
                     bool takes_last_pools) {
    Problem *problem = NEW(region, Problem);
    *problem = (Problem){.flow = flow,
                         .graph = flow->graph,
                         .options = options,
                         .lane_count = options->workers + flow->graph->units.count,
                         .takes_last_pools = takes_last_pools,
                         .keeps_far_copies = flow->graph->npu == NULL};
    cut_tiles(region, problem);
    add_nodes(region, problem);
    add_edges(region, problem);
    problem->dues = dues_new(region, problem);
    OverwriteVec overwrites =
        options->order_only ? (OverwriteVec){0} : find_overwrites(region, flow);
    for (uint32_t i = 0; i < overwrites.count; i++) {
        const Overwrite *overwrite = &overwrites.items[i];
        NodeId node = problem->node_of_task[flow->first_task[overwrite->op]];
        add_donor(problem, &problem->nodes.items[node], overwrite);
    }
    return problem;
}
