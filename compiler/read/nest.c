#include "read/nest.h"

#include <string.h>

#include "base/arith.h"
#include "base/identifier.h"
#include "model/nest.h"
#include "read/fields.h"
#include "read/nest/parser.h"

enum { NAME_LENGTH_LIMIT = 63 };

static const Shape NEST = {"a nest",
                           3,
                           {"loops", "arrays", "statement", "space", "array_part", "latency",
                            "simd", "slots", "max_pes", "max_bytes", "tune_for"}};
static const Shape LOOP = {"a loop", 2, {"name", "extent"}};
static const Shape ARRAY = {"an array", 3, {"name", "type", "shape"}};

typedef struct {
    Region *region;
    Diag *diag;
    Statement *statement;
    NestRequest *request;
    NameTable loop_names, array_names;
} NestReader;

/* The number of items, or 0 when there are too few or too many. */
static uint32_t count_items(Diag *diag, const Node *list, uint32_t least, uint32_t most) {
    uint32_t count = field_list(diag, list);
    if (list && list->kind == NODE_LIST && (count < least || count > most)) {
        diag_error(diag, node_position(list), "'%s' must have from %u to %u items, not %u",
                   node_key(list), least, most, count);
        return 0;
    }
    return count;
}

static void read_count(Diag *diag, const Node *node, uint64_t most, int64_t *count) {
    uint64_t number = 0;
    if (field_integer(diag, node, 1, most, &number)) {
        *count = (int64_t)number;
    }
}

/* Loops and arrays share one set of names, as they would in C. */
static const char *read_new_name(NestReader *reader, const Node *node, NameTable *names) {
    const char *name = "";
    if (!field_name(reader->diag, node, reader->region, &name)) {
        return name;
    }
    if (!has_identifier_form(name) || strlen(name) > NAME_LENGTH_LIMIT) {
        diag_error(reader->diag, node_position(node),
                   "the statement cannot name '%s': use up to %d letters, digits and underscores, "
                   "not led by a digit",
                   name, NAME_LENGTH_LIMIT);
    } else if (names_find(&reader->loop_names, name) != NO_ID ||
               names_add(reader->region, names, name, names->count) != NO_ID) {
        diag_error(reader->diag, node_position(node), "a loop or an array is already named '%s'",
                   name);
    }
    return name;
}

static void read_loops(NestReader *reader, const Node *list) {
    uint64_t iterations = 1;
    uint32_t count = count_items(reader->diag, list, 1, NEST_LOOP_LIMIT);
    for (uint32_t index = 0; index < count; index++) {
        const Node *node = &list->items[index];
        Loop loop = {.extent = 1};
        if (field_object(reader->diag, node, &LOOP)) {
            loop.name = read_new_name(reader, tree_member(node, "name"), &reader->loop_names);
            read_count(reader->diag, tree_member(node, "extent"), NEST_EXTENT_LIMIT, &loop.extent);
        }
        iterations = saturating_mul(iterations, (uint64_t)loop.extent);
        VEC_PUSH(reader->region, &reader->statement->loops, loop);
    }
    if (iterations > NEST_ITERATION_LIMIT) {
        diag_error(reader->diag, node_position(list),
                   "the loops run more than the limit of 2^44 iterations");
    }
}

static void read_shape(Diag *diag, const Node *list, Array *array) {
    array->rank = count_items(diag, list, 0, NEST_RANK_LIMIT);
    array->elements = 1;
    for (uint32_t dimension = 0; dimension < array->rank; dimension++) {
        read_count(diag, &list->items[dimension], NEST_EXTENT_LIMIT, &array->shape[dimension]);
        array->elements = saturating_mul(array->elements, (uint64_t)array->shape[dimension]);
    }
    if (array->elements > NEST_ELEMENT_LIMIT) {
        diag_error(diag, node_position(list), "'%s' has more than the limit of 2^40 elements",
                   array->name);
    }
}

static void read_arrays(NestReader *reader, const Node *list) {
    uint32_t count = count_items(reader->diag, list, 1, NEST_ARRAY_LIMIT);
    for (uint32_t index = 0; index < count; index++) {
        const Node *node = &list->items[index];
        Array array = {.position = node_position(node)};
        uint32_t type = SCALAR_INT32;
        if (field_object(reader->diag, node, &ARRAY)) {
            array.name = read_new_name(reader, tree_member(node, "name"), &reader->array_names);
            field_choice(reader->diag, tree_member(node, "type"), SCALAR_NAMES,
                         COUNT_OF(SCALAR_NAMES), &type);
            read_shape(reader->diag, tree_member(node, "shape"), &array);
        }
        array.type = (Scalar)type;
        VEC_PUSH(reader->region, &reader->statement->arrays, array);
    }
}

static void read_statement(NestReader *reader, const Node *node) {
    const char *text = NULL;
    if (field_text(reader->diag, node, &text)) {
        parse_statement(&(Parser){.region = reader->region,
                                  .diag = reader->diag,
                                  .statement = reader->statement,
                                  .loop_names = &reader->loop_names,
                                  .array_names = &reader->array_names,
                                  .node = node});
    }
}

static void read_space(NestReader *reader, const Node *list) {
    Space *space = &reader->request->space;
    uint32_t count = count_items(reader->diag, list, 1, NEST_SPACE_LIMIT);
    for (uint32_t index = 0; index < count; index++) {
        const Node *node = &list->items[index];
        LoopId loop = NO_ID;
        if (!field_reference(reader->diag, node, &reader->loop_names, "loop", &loop)) {
            continue;
        }
        if (space_dimension(space, loop) != NO_ID) {
            diag_error(reader->diag, node_position(node), "'space' names '%s' twice", node->text);
        }
        reader->request->space_positions[space->count] = node_position(node);
        space->loops[space->count++] = loop;
    }
}

static void read_tile_sizes(NestReader *reader, const Node *map, int64_t *sizes) {
    if (!field_map(reader->diag, map)) {
        return;
    }
    for (uint32_t index = 0; index < map->count && !diag_is_full(reader->diag); index++) {
        const Node *member = &map->items[index];
        LoopId loop = names_find(&reader->loop_names, node_key(member));
        if (loop == NO_ID) {
            report_unknown_name(reader->diag, node_key_position(member), &reader->loop_names,
                                "loop", node_key(member));
        } else {
            read_count(reader->diag, member, NEST_EXTENT_LIMIT, &sizes[loop]);
            reader->request->part_positions[loop] = node_position(member);
        }
    }
}

static Position position_of(const Node *nest, const char *key) {
    const Node *member = tree_member(nest, key);
    return member ? node_position(member) : node_key_position(nest);
}

static void read_request(NestReader *reader, const Node *nest) {
    Diag *diag = reader->diag;
    NestRequest *request = reader->request;
    *request = (NestRequest){.slots = 2,
                             .position = node_key_position(nest),
                             .max_pes_position = position_of(nest, "max_pes"),
                             .max_bytes_position = position_of(nest, "max_bytes")};
    read_space(reader, tree_member(nest, "space"));
    read_tile_sizes(reader, tree_member(nest, "latency"), request->latency);
    read_tile_sizes(reader, tree_member(nest, "array_part"), request->array_part);
    read_count(diag, tree_member(nest, "simd"), NEST_SIMD_LIMIT, &request->simd);
    field_integer32(diag, tree_member(nest, "slots"), 1, 2, &request->slots);
    field_integer(diag, tree_member(nest, "max_pes"), 1, TOTAL_LIMIT, &request->max_pes);
    field_integer(diag, tree_member(nest, "max_bytes"), 1, TOTAL_LIMIT, &request->max_bytes);
    uint32_t target = TARGET_TABLES;
    field_choice(diag, tree_member(nest, "tune_for"), NEST_TARGET_NAMES,
                 COUNT_OF(NEST_TARGET_NAMES), &target);
    request->target = (NestTarget)target;
}

/* The nest's tables may run several times over, which other ops would not expect. */
static void check_alone(const Graph *graph, const Node *nest, Diag *diag) {
    const char *other = graph->timeline        ? "timeline"
                        : graph->ops.count     ? "ops"
                        : graph->buffers.count ? "buffers"
                                               : NULL;
    if (other) {
        diag_error(diag, node_key_position(nest),
                   "a description with a 'nest' cannot also have '%s'; give the nest a file of "
                   "its own, and call its run function from a kernel",
                   other);
    }
}

bool read_nest(Graph *graph, const Node *nest, Diag *diag) {
    uint32_t earlier_errors = diag->error_count;
    Nest *result = NEW(graph->region, Nest);
    NestReader reader = {.region = graph->region,
                         .diag = diag,
                         .statement = &result->statement,
                         .request = &result->request};
    check_alone(graph, nest, diag);
    if (!field_object(diag, nest, &NEST)) {
        return false;
    }
    uint32_t errors_before_names = diag->error_count;
    read_loops(&reader, tree_member(nest, "loops"));
    read_arrays(&reader, tree_member(nest, "arrays"));
    if (diag->error_count == errors_before_names && reader.loop_names.count &&
        reader.array_names.count) {
        read_statement(&reader, tree_member(nest, "statement"));
        read_request(&reader, nest);
    }
    graph->nest = result;
    return diag->error_count == earlier_errors;
}
