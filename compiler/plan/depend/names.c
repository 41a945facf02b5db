#include "plan/depend/names.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/sets.h"
#include "base/sort.h"
#include "plan/depend/serial.h"
#include "plan/edges/conflict.h"

typedef struct {
    Region *region;
    const Graph *graph;
    Diag *diag;
    UseVec uses; /* of temps. What the start writes stands for bytes that nothing wrote */
    Segments segments;
    Conflicts conflicts;
    Sets tied; /* of buffers, then of joins */
} Tracer;

static bool is_temp(const Buffer *root) {
    return root->role == ROLE_TEMP;
}

/* Buffers come before joins, so a set that has a buffer is led by one. */
static uint32_t member_of(const Tracer *tracer, Party party) {
    return party < tracer->uses.count ? tracer->uses.items[party].buffer
                                      : tracer->graph->buffers.count + (party - tracer->uses.count);
}

static void unite(const Tracer *tracer, Party left, Party right) {
    sets_unite(tracer->tied, member_of(tracer, left), member_of(tracer, right));
}

static void unite_overlapping_operands(Tracer *tracer) {
    const uint32_t *order = uses_by_address(tracer->region, &tracer->uses, &tracer->segments);
    const Span *covered = tracer->segments.covered;
    for (uint32_t i = 0, furthest = NO_ID; i < tracer->uses.count; i++) {
        uint32_t use = order[i];
        if (furthest == NO_ID ||
            tracer->uses.items[furthest].actor != tracer->uses.items[use].actor) {
            furthest = use;
        }
        if (covered[use].first < covered[furthest].end) {
            unite(tracer, furthest, use);
        }
        furthest = covered[use].end > covered[furthest].end ? use : furthest;
    }
}

static void untie_temps(Tracer *tracer, BufferId *leaders) {
    const Graph *graph = tracer->graph;
    tracer->tied =
        sets_new(tracer->region, graph->buffers.count + tracer->conflicts.join_actors.count);
    for (uint32_t i = 0; i < tracer->conflicts.list.count; i++) {
        Conflict conflict = tracer->conflicts.list.items[i];
        if (conflict.kind == EDGE_RAW) {
            unite(tracer, conflict.from, conflict.to);
        }
    }
    unite_overlapping_operands(tracer);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (is_temp(&graph->buffers.items[id])) {
            leaders[id] = sets_leader(tracer->tied, id);
        }
    }
}

static bool is_write_within(const Use *use, const Use *read) {
    return use->actor != ACTOR_START && (use->access & ACCESS_WRITE) && use->space == read->space &&
           use->begin < read->end && read->begin < use->end;
}

/* The first stretch of a read that no earlier op writes. */
static Use find_gap(const Tracer *tracer, const Use *read) {
    Region *scratch = region_new();
    Heap writes = {0};
    for (uint32_t i = 0; tracer->uses.items[i].actor < read->actor; i++) {
        if (is_write_within(&tracer->uses.items[i], read)) {
            heap_push(scratch, &writes, tracer->uses.items[i].begin, i);
        }
    }
    Use gap = *read;
    while (writes.count && writes.items[0].key <= gap.begin) {
        gap.begin = max_u64(gap.begin, tracer->uses.items[heap_pop(&writes).id].end);
    }
    gap.end = writes.count ? writes.items[0].key : read->end;
    region_free(scratch);
    return gap;
}

static void report_unwritten(const Tracer *tracer, const Use *read) {
    const Graph *graph = tracer->graph;
    const Op *op = &graph->ops.items[actor_op(graph, read->actor)];
    const Buffer *buffer = &graph->buffers.items[read->buffer];
    Use gap = find_gap(tracer, read);
    if (gap.begin == read->begin && gap.end == read->end) {
        diag_error(tracer->diag, op->position, "op '%s' reads '%s', which no earlier op writes",
                   op->name, buffer->name);
    } else {
        diag_error(tracer->diag, op->position,
                   "op '%s' reads '%s', but no earlier op writes its bytes %" PRIu64 " to %" PRIu64,
                   op->name, buffer->name, gap.begin - read->begin, gap.end - read->begin - 1);
    }
    for (const Use *use = read; use < tracer->uses.items + tracer->uses.count; use++) {
        if (use->actor > read->actor && is_write_within(use, &gap)) {
            const Op *writer = &graph->ops.items[actor_op(graph, use->actor)];
            diag_note(tracer->diag, writer->position,
                      "op '%s' writes it later; list the ops in the order in which they run",
                      writer->name);
            return;
        }
    }
    diag_note(tracer->diag, buffer->position,
              "'%s' is a temp; if it holds data before the run, give '%s' the role input, const or "
              "state",
              buffer->name, graph_root(graph, read->buffer)->name);
}

static void check_reads(const Tracer *tracer) {
    const UseVec *uses = &tracer->uses;
    size_t party_count = (size_t)uses->count + tracer->conflicts.join_actors.count;
    bool *sees_start = NEW_ARRAY(tracer->region, bool, party_count);
    bool *is_reported = NEW_ARRAY(tracer->region, bool, tracer->graph->buffers.count);
    for (uint32_t i = 0; i < tracer->conflicts.list.count && !diag_is_full(tracer->diag); i++) {
        Conflict conflict = tracer->conflicts.list.items[i];
        bool is_unwritten = conflict.from < uses->count
                                ? uses->items[conflict.from].actor == ACTOR_START
                                : sees_start[conflict.from];
        if (conflict.kind != EDGE_RAW || !is_unwritten) {
            continue;
        }
        sees_start[conflict.to] = true;
        if (conflict.to < uses->count && !is_reported[uses->items[conflict.to].buffer]) {
            is_reported[uses->items[conflict.to].buffer] = true;
            report_unwritten(tracer, &uses->items[conflict.to]);
        }
    }
}

static void check_outputs(const Tracer *tracer) {
    const Graph *graph = tracer->graph;
    bool *is_written = NEW_ARRAY(tracer->region, bool, graph->buffers.count);
    for (OpId id = 0; id < graph->ops.count; id++) {
        const IdVec *writes = &graph->ops.items[id].writes;
        for (uint32_t i = 0; i < writes->count; i++) {
            is_written[graph->buffers.items[writes->items[i]].root] = true;
        }
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        if (buffer->role == ROLE_OUTPUT && buffer->root == id && !is_written[id]) {
            diag_error(tracer->diag, buffer->position,
                       "no op writes the output '%s'; list it in an op's 'writes'", buffer->name);
        }
    }
}

static BufferId *declared_leaders(Region *region, const Graph *graph) {
    BufferId *leaders = NEW_ARRAY(region, BufferId, graph->buffers.count);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        leaders[id] = graph->buffers.items[id].root;
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        const IdVec *ranges = &graph->ops.items[id].scratch;
        for (uint32_t i = 0; i < ranges->count; i++) {
            leaders[ranges->items[i]] = ranges->items[0];
        }
    }
    return leaders;
}

const BufferId *tie_names(Region *region, const Graph *graph, bool replan, Diag *diag) {
    Tracer tracer = {.region = region_new(), .graph = graph, .diag = diag};
    tracer.uses = serial_uses(tracer.region, graph, is_temp, is_temp);
    tracer.segments = segments_find(tracer.region, &tracer.uses);
    tracer.conflicts = conflicts_find(tracer.region, &tracer.uses, &tracer.segments);
    check_reads(&tracer);
    check_outputs(&tracer);
    BufferId *leaders = declared_leaders(region, graph);
    if (replan) {
        untie_temps(&tracer, leaders);
    }
    region_free(tracer.region);
    return leaders;
}
