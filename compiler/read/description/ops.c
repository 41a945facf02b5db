/* Ops, all but their `args`. */
#include "read/description/reader.h"

static const Shape OP = {"an op",
                         1,
                         {"name", "fn", "reads", "writes", "cycles", "args", "scratch", "in_place",
                          "parts", "async", "after", "unit", "priority", "returns", "release",
                          "deadline", "reloadable"}};
static const Shape SCRATCH_RANGE = {"a scratch range", 2, {"offset", "size"}};

static void report_forbidden_write(Reader *reader, const Op *op, BufferId id, const Node *node) {
    const Buffer *buffer = &reader->graph->buffers.items[id];
    const Buffer *root = graph_root(reader->graph, id);
    const char *role = root->role == ROLE_CONST ? "const buffer" : "input";
    if (buffer == root) {
        diag_error(reader->diag, node_position(node), "op '%s' writes the %s '%s'", op->name, role,
                   root->name);
    } else {
        diag_error(reader->diag, node_position(node),
                   "op '%s' writes '%s', an alias of the %s '%s'", op->name, buffer->name, role,
                   root->name);
    }
    diag_note(reader->diag, root->position,
              "inputs and constants are never written; the role 'inout' allows it");
}

static void read_operands(Reader *reader, OpId id, const Node *list, Access access) {
    Op *op = &reader->graph->ops.items[id];
    uint32_t count = field_list(reader->diag, list);
    IdVec buffers = {NEW_ARRAY(reader->graph->region, BufferId, count), 0, count};
    for (uint32_t i = 0; i < count; i++) {
        BufferId buffer = scope_find(reader, &reader->buffers, &list->items[i]);
        if (buffer == NO_ID) {
            continue;
        }
        buffers.items[buffers.count++] = buffer;
        Listed *listed = &reader->listed[buffer];
        *(access == ACCESS_READ ? &listed->reader : &listed->writer) = id + 1;
        listed->as_number = list->items[i].kind == NODE_NUMBER ? id + 1 : listed->as_number;
        Role role = reader->graph->buffers.items[buffer].role;
        if (access == ACCESS_WRITE && (role == ROLE_INPUT || role == ROLE_CONST)) {
            report_forbidden_write(reader, op, buffer, &list->items[i]);
        }
    }
    *(access == ACCESS_READ ? &op->reads : &op->writes) = buffers;
    bool is_whole = buffers.count == count && (!list || list->kind == NODE_LIST);
    reader->operands_are_sure &= is_whole;
    reader->may_lack_writes |= access == ACCESS_WRITE && !is_whole;
}

static void read_after(Reader *reader, OpId id, const Node *list) {
    Op *op = &reader->graph->ops.items[id];
    uint32_t count = field_list(reader->diag, list);
    for (uint32_t i = 0; i < count; i++) {
        OpId other = scope_find(reader, &reader->ops, &list->items[i]);
        Position position = node_position(&list->items[i]);
        if (other < id) {
            VEC_PUSH(reader->graph->region, &op->after, other);
        } else if (other == id) {
            diag_error(reader->diag, position, "op '%s' cannot come after itself", op->name);
        } else if (other != NO_ID) {
            const Op *later = &reader->graph->ops.items[other];
            diag_error(reader->diag, position, "op '%s' is 'after' op '%s', which is listed later",
                       op->name, later->name);
            diag_note(reader->diag, later->position, "ops run as listed, so list '%s' before '%s'",
                      later->name, op->name);
        }
    }
}

static void read_in_place_pair(Reader *reader, OpId id, const Node *pair) {
    Op *op = &reader->graph->ops.items[id];
    BufferId written =
        scope_find_name(reader, &reader->buffers, node_key(pair), node_key_position(pair));
    BufferId read = scope_find(reader, &reader->buffers, pair);
    if (written == NO_ID || read == NO_ID || !reader->operands_are_sure) {
        return;
    }
    if (reader->listed[written].writer != id + 1) {
        diag_error(reader->diag, node_key_position(pair),
                   "op '%s' does not write '%s'; 'in_place' takes {written: read} pairs", op->name,
                   node_key(pair));
    } else if (reader->listed[read].reader != id + 1) {
        diag_error(reader->diag, node_position(pair),
                   "op '%s' does not read '%s'; 'in_place' takes {written: read} pairs", op->name,
                   pair->text);
    } else if (written != read) { /* an updated buffer is in place already */
        VEC_PUSH(reader->graph->region, &op->in_place, (InPlace){written, read});
    }
}

static void read_scratch_ranges(Reader *reader, OpId id, const Node *list) {
    const Op *op = &reader->graph->ops.items[id];
    if (op->parts > 1 && list->count > 0) {
        diag_error(reader->diag, node_key_position(list),
                   "op '%s' has 'parts', which cannot share pinned 'scratch' ranges; give a size",
                   op->name);
    }
    for (uint32_t i = 0; i < list->count; i++) {
        const Node *range = &list->items[i];
        Bytes offset = 0, size = 0;
        field_object(reader->diag, range, &SCRATCH_RANGE);
        field_integer(reader->diag, tree_member(range, "offset"), 0, TOTAL_LIMIT, &offset);
        field_integer(reader->diag, tree_member(range, "size"), 0, TOTAL_LIMIT, &size);
        graph_add_scratch_range(reader->graph, id, offset, size, node_position(range));
    }
}

static void read_scratch(Reader *reader, OpId id, const Node *node) {
    Bytes size = 0;
    if (node->kind == NODE_LIST) {
        read_scratch_ranges(reader, id, node);
    } else if (node->kind == NODE_OBJECT) {
        report_wrong_value(reader->diag, node, "a size, or a list of {offset, size} ranges");
    } else if (field_integer(reader->diag, node, 0, TOTAL_LIMIT, &size) && size > 0) {
        graph_add_scratch(reader->graph, id, size);
    }
}

/* Reports name buffers by name alone, so scratch cannot share one with a declared buffer. */
static void check_scratch_names(Reader *reader, const Op *op) {
    const Buffer *buffers = reader->graph->buffers.items;
    for (uint32_t i = 0; i < op->scratch.count; i++) {
        BufferId other = names_find(&reader->buffers.names, buffers[op->scratch.items[i]].name);
        if (other != NO_ID) {
            diag_error(reader->diag, buffers[other].position,
                       "the name '%s' is taken by the scratch of op '%s'; rename the buffer",
                       buffers[other].name, op->name);
        }
    }
}

static void check_reloadable(Reader *reader, const Op *op, const Node *node) {
    if (op->writes.count != 1) {
        diag_error(reader->diag, node_key_position(node),
                   "op '%s' is 'reloadable', so it must write exactly one buffer", op->name);
        return;
    }
    for (uint32_t i = 0; i < op->reads.count; i++) {
        const Buffer *buffer = &reader->graph->buffers.items[op->reads.items[i]];
        if ((buffer->role != ROLE_INPUT && buffer->role != ROLE_CONST) ||
            graph_is_pooled(reader->graph, op->reads.items[i])) {
            diag_error(reader->diag, node_key_position(node),
                       "op '%s' is 'reloadable', but '%s' may change before a second call; it can "
                       "read only constants and the caller's inputs",
                       op->name, buffer->name);
            return;
        }
    }
}

static void read_call(Reader *reader, const Node *entry, Op *op) {
    static const char *const RESULTS[] = {"void", "status", "int32_t"};
    Diag *diag = reader->diag;
    field_identifier(diag, tree_member(entry, "fn"), reader->graph->region, &op->fn);
    op->has_parts = field_integer32(diag, tree_member(entry, "parts"), 1, PART_LIMIT, &op->parts);
    field_bool(diag, tree_member(entry, "async"), &op->async);
    uint32_t result;
    op->returns_void =
        field_choice(diag, tree_member(entry, "returns"), RESULTS, COUNT_OF(RESULTS), &result) &&
        result == 0;
}

static void read_timing(Reader *reader, const Node *entry, Op *op) {
    Diag *diag = reader->diag;
    field_integer(diag, tree_member(entry, "cycles"), 0, TOTAL_LIMIT, &op->cycles);
    field_integer(diag, tree_member(entry, "release"), 0, TOTAL_LIMIT, &op->release);
    field_integer(diag, tree_member(entry, "deadline"), 0, TOTAL_LIMIT, &op->deadline);
    op->unit = scope_find(reader, &reader->units, tree_member(entry, "unit"));
    int64_t priority = 0;
    field_signed(diag, tree_member(entry, "priority"), INT32_MIN, INT32_MAX, &priority);
    op->priority = (int32_t)priority;
}

static void read_op(Reader *reader, OpId id, const Node *entry) {
    Op *op = &reader->graph->ops.items[id];
    read_call(reader, entry, op);
    read_operands(reader, id, tree_member(entry, "reads"), ACCESS_READ);
    read_operands(reader, id, tree_member(entry, "writes"), ACCESS_WRITE);
    read_timing(reader, entry, op);
    read_after(reader, id, tree_member(entry, "after"));
    const Node *in_place = tree_member(entry, "in_place"), *scratch = tree_member(entry, "scratch");
    uint32_t pair_count = field_map(reader->diag, in_place) ? in_place->count : 0;
    for (uint32_t i = 0; i < pair_count; i++) {
        read_in_place_pair(reader, id, &in_place->items[i]);
    }
    if (scratch) {
        read_scratch(reader, id, scratch);
    }
    read_args(reader, id, entry);
    check_scratch_names(reader, op);
    const Node *reloadable = tree_member(entry, "reloadable");
    if (field_bool(reader->diag, reloadable, &op->reloadable) && op->reloadable &&
        reader->operands_are_sure) {
        check_reloadable(reader, op, reloadable);
    }
}

void read_ops(Reader *reader, const Node *root) {
    uint32_t count = scope_open(reader, &reader->ops, root, "ops");
    bool *is_well_formed = NEW_ARRAY(reader->scratch, bool, count);
    for (OpId id = 0; id < count; id++) {
        uint32_t errors_before = reader->diag->error_count;
        Position position;
        const char *name = scope_declare(reader, &reader->ops, id, &OP, &position);
        graph_add_op(reader->graph, name, position);
        is_well_formed[id] = reader->diag->error_count == errors_before;
    }
    reader->listed = NEW_ARRAY(reader->scratch, Listed, reader->graph->buffers.count);
    for (OpId id = 0; id < count; id++) {
        const Node *entry = &reader->ops.list->items[id];
        reader->operands_are_sure = is_well_formed[id];
        reader->may_lack_writes |= !is_well_formed[id] && !tree_member(entry, "writes");
        read_op(reader, id, entry);
    }
}
