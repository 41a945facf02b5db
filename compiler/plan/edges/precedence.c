#include "plan/edges/precedence.h"

#include "plan/edges/conflict.h"
#include "plan/edges/reduce.h"

enum {
    JOIN_SLACK = 8, /* a join costs a step at run time, so it must save more edges than this */
    SIMPLIFY_ROUNDS = 4,
};

/* Where edges reach an actor and where they leave it: its own node, or joins around its parts. */
typedef struct {
    StepId entry, exit;
} Gates;

typedef struct {
    Region *region;
    const Sequence *sequence;
    Conflicts conflicts;
    uint32_t *first_call, *last_call; /* by op */
    StepId *call_nodes, *join_nodes;
    Gates *gates; /* by actor */
    IdVec items;
    EdgeVec edges;
} Weaver;

static StepId add_node(Weaver *weaver, uint32_t item) {
    VEC_PUSH(weaver->region, &weaver->items, item);
    return weaver->items.count - 1;
}

static void add_edge(Weaver *weaver, Edge edge) {
    if (edge.from < edge.to) {
        VEC_PUSH(weaver->region, &weaver->edges, edge);
    }
}

static void find_calls(Weaver *weaver) {
    const Sequence *sequence = weaver->sequence;
    weaver->first_call = region_no_ids(weaver->region, sequence->graph->ops.count);
    weaver->last_call = region_no_ids(weaver->region, sequence->graph->ops.count);
    for (uint32_t call = 0; call < sequence->call_count; call++) {
        OpId op = sequence->ops[call];
        if (op != NO_ID) {
            weaver->last_call[op] = call;
            if (weaver->first_call[op] == NO_ID) {
                weaver->first_call[op] = call;
            }
        }
    }
}

static void number_call(Weaver *weaver, uint32_t call) {
    OpId op = weaver->sequence->ops[call];
    uint32_t first = op == NO_ID ? call : weaver->first_call[op];
    uint32_t last = op == NO_ID ? call : weaver->last_call[op];
    Gates *gates = &weaver->gates[first];
    if (first == last) {
        gates->entry = gates->exit = weaver->call_nodes[call] = add_node(weaver, call);
        return;
    }
    if (call == first) {
        gates->entry = add_node(weaver, NO_ID);
    }
    weaver->call_nodes[call] = add_node(weaver, call);
    if (call == last) {
        gates->exit = add_node(weaver, NO_ID);
    }
}

static void number_nodes(Weaver *weaver) {
    const IdVec *join_actors = &weaver->conflicts.join_actors;
    uint32_t call_count = weaver->sequence->call_count;
    weaver->call_nodes = NEW_ARRAY(weaver->region, StepId, call_count);
    weaver->gates = NEW_ARRAY(weaver->region, Gates, call_count);
    weaver->join_nodes = NEW_ARRAY(weaver->region, StepId, join_actors->count);
    for (uint32_t call = 0, join = 0; call < call_count; call++) {
        for (; join < join_actors->count && join_actors->items[join] == call; join++) {
            weaver->join_nodes[join] = add_node(weaver, NO_ID);
        }
        number_call(weaver, call);
    }
}

static Gates gates_of(const Weaver *weaver, Party party) {
    const UseVec *uses = &weaver->sequence->uses;
    if (party < uses->count) {
        return weaver->gates[uses->items[party].actor];
    }
    StepId node = weaver->join_nodes[party - uses->count];
    return (Gates){node, node};
}

static void add_conflict_edges(Weaver *weaver) {
    const UseVec *uses = &weaver->sequence->uses;
    for (uint32_t i = 0; i < weaver->conflicts.list.count; i++) {
        Conflict conflict = weaver->conflicts.list.items[i];
        BufferId buffer = conflict.from < uses->count ? uses->items[conflict.from].buffer : NO_ID;
        add_edge(weaver, (Edge){gates_of(weaver, conflict.from).exit,
                                gates_of(weaver, conflict.to).entry, conflict.kind, buffer});
    }
}

/* A part's own edges have the least kind and no buffer, so that a path through them keeps its own.
 */
static void add_op_edges(Weaver *weaver, uint32_t call, OpId op) {
    Gates gates = weaver->gates[weaver->first_call[op]];
    add_edge(weaver, (Edge){gates.entry, weaver->call_nodes[call], EDGE_RAW, NO_ID});
    add_edge(weaver, (Edge){weaver->call_nodes[call], gates.exit, EDGE_RAW, NO_ID});
    const IdVec *after = &weaver->sequence->graph->ops.items[op].after;
    for (uint32_t i = 0; call == weaver->first_call[op] && i < after->count; i++) {
        uint32_t earlier = weaver->first_call[after->items[i]];
        if (earlier != NO_ID) {
            add_edge(weaver, (Edge){weaver->gates[earlier].exit, gates.entry, EDGE_AFTER, NO_ID});
        }
    }
}

static Web weave(Region *region, const Sequence *sequence) {
    Weaver weaver = {.region = region_new(), .sequence = sequence};
    Segments segments = segments_find(weaver.region, &sequence->uses);
    weaver.conflicts = conflicts_find(weaver.region, &sequence->uses, &segments);
    find_calls(&weaver);
    number_nodes(&weaver);
    add_conflict_edges(&weaver);
    for (uint32_t call = 0; call < sequence->call_count; call++) {
        if (sequence->ops[call] != NO_ID) {
            add_op_edges(&weaver, call, sequence->ops[call]);
        }
    }
    for (uint32_t i = 0; i < sequence->extra.count; i++) {
        Edge edge = sequence->extra.items[i];
        edge.from = weaver.call_nodes[edge.from];
        edge.to = weaver.call_nodes[edge.to];
        add_edge(&weaver, edge);
    }
    Web web = {dag_new(region, weaver.items.count, weaver.edges.items, weaver.edges.count),
               COPY_ARRAY(region, weaver.items.items, weaver.items.count)};
    region_free(weaver.region);
    return web;
}

/* A web in a region of its own, so that each stage can free the one before. */
typedef struct {
    Region *region;
    Web web;
} Stage;

static Web reduced(Region *region, const Web *web) {
    return (Web){reduce_edges(region, &web->dag),
                 COPY_ARRAY(region, web->items, web->dag.step_count)};
}

static void reduce_stage(Stage *stage) {
    Region *region = region_new();
    Web web = reduced(region, &stage->web);
    region_free(stage->region);
    *stage = (Stage){region, web};
}

/* False if no join goes. */
static bool dissolve_stage(Stage *stage) {
    Region *region = region_new();
    Web web = dissolve_joins(region, &stage->web, JOIN_SLACK);
    bool has_changed = web.dag.step_count < stage->web.dag.step_count;
    region_free(has_changed ? stage->region : region);
    *stage = has_changed ? (Stage){region, web} : *stage;
    return has_changed;
}

/* Dropping implied edges leaves joins that no longer pay, and dissolving those reveals more. */
Web precedence_find(Region *region, const Sequence *sequence) {
    Stage stage = {.region = region_new()};
    stage.web = weave(stage.region, sequence);
    dissolve_stage(&stage);
    for (int round = 1; round < SIMPLIFY_ROUNDS && stage.web.dag.step_count > sequence->call_count;
         round++) {
        reduce_stage(&stage);
        if (!dissolve_stage(&stage)) {
            break;
        }
    }
    Web web = reduced(region, &stage.web);
    region_free(stage.region);
    return web;
}
