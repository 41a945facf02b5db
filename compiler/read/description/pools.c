/* Units and pools. */
#include <string.h>

#include "base/arith.h"
#include "read/description/reader.h"

static const Shape UNIT = {"a unit", 1, {"name"}};
static const Shape POOL = {"a pool", 1, {"name", "capacity", "align", "section", "spill"}};
static const Shape SPILL = {
    "a spill", 1, {"to", "unit", "out_unit", "in_unit", "cycles", "cycles_per_byte", "fn"}};

static bool is_worker_name(const char *name) {
    if (strncmp(name, "worker", strlen("worker")) != 0) {
        return false;
    }
    const char *digits = name + strlen("worker");
    return *digits && digits[strspn(digits, "0123456789")] == '\0';
}

void check_unit_name(Reader *reader, const char *name, Position position) {
    if (is_worker_name(name)) {
        diag_error(reader->diag, position,
                   "a unit cannot be named '%s', which is how plans name a worker", name);
    }
}

void read_units(Reader *reader, const Node *root) {
    uint32_t count = scope_open(reader, &reader->units, root, "units");
    for (UnitId id = 0; id < count; id++) {
        Position position;
        const char *name = scope_declare(reader, &reader->units, id, &UNIT, &position);
        graph_add_unit(reader->graph, name, position);
        check_unit_name(reader, name, position);
    }
}

bool read_alignment(Reader *reader, const Node *node, Bytes *align) {
    Bytes given;
    if (!field_integer(reader->diag, node, 0, ALIGN_LIMIT, &given)) {
        return false;
    }
    if (!is_power_of_two(given)) {
        report_wrong_value(reader->diag, node, "a power of two");
        return false;
    }
    *align = given;
    return true;
}

/* Compilers paste a section's name into their assembly as it is. */
static void read_section(Reader *reader, const Node *node, Pool *pool) {
    static const char ALLOWED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-";
    if (field_name(reader->diag, node, reader->graph->region, &pool->section) &&
        pool->section[strspn(pool->section, ALLOWED)] != '\0') {
        report_wrong_value(reader->diag, node, "a section name of letters, digits and _ . $ -");
    }
}

static void read_spill_units(Reader *reader, const Node *node, Spill *spill) {
    const Node *both = tree_member(node, "unit");
    const Node *out = tree_member(node, "out_unit"), *in = tree_member(node, "in_unit");
    if (both && (out || in)) {
        diag_error(reader->diag, node_key_position(out ? out : in),
                   "'unit' already names the unit for both directions; give it, or 'out_unit' and "
                   "'in_unit'");
    }
    spill->out_unit = scope_find(reader, &reader->units, both ? both : out);
    spill->in_unit = both ? spill->out_unit : scope_find(reader, &reader->units, in);
}

static void read_spill(Reader *reader, const Node *node, Spill *spill) {
    Diag *diag = reader->diag;
    if (!field_object(diag, node, &SPILL)) {
        return;
    }
    spill->to = scope_find(reader, &reader->pools, tree_member(node, "to"));
    read_spill_units(reader, node, spill);
    spill->fixed_cycles = 1;
    field_integer(diag, tree_member(node, "cycles"), 0, TOTAL_LIMIT, &spill->fixed_cycles);
    const Node *rate = tree_member(node, "cycles_per_byte");
    if (field_real(diag, rate, &spill->cycles_per_byte) && spill->cycles_per_byte < 0) {
        report_wrong_value(diag, rate, "at least 0");
    }
    field_identifier(diag, tree_member(node, "fn"), reader->graph->region, &spill->fn);
}

static void check_spill_cycles(Reader *reader) {
    const Pool *pools = reader->graph->pools.items;
    PoolId *reached_from = region_no_ids(reader->scratch, reader->graph->pools.count);
    for (PoolId start = 0; start < reader->graph->pools.count; start++) {
        PoolId id = start;
        for (; id != NO_ID && reached_from[id] == NO_ID; id = pools[id].spill.to) {
            reached_from[id] = start;
        }
        if (id != NO_ID && reached_from[id] == start) {
            const Node *spill = tree_member(&reader->pools.list->items[id], "spill");
            diag_error(reader->diag, node_position(tree_member(spill, "to")),
                       "what pool '%s' spills would come back to it; spills must end in a pool "
                       "with no 'spill'",
                       pools[id].name);
        }
    }
}

void read_pools(Reader *reader, const Node *root) {
    Graph *graph = reader->graph;
    uint32_t count = scope_open(reader, &reader->pools, root, "pools");
    for (PoolId id = 0; id < count; id++) {
        const Node *entry = &reader->pools.list->items[id];
        Position position;
        const char *name = scope_declare(reader, &reader->pools, id, &POOL, &position);
        graph_add_pool(graph, name, position);
        Pool *pool = &graph->pools.items[id];
        field_integer(reader->diag, tree_member(entry, "capacity"), 0, TOTAL_LIMIT,
                      &pool->capacity);
        read_alignment(reader, tree_member(entry, "align"), &pool->align);
        read_section(reader, tree_member(entry, "section"), pool);
    }
    for (PoolId id = 0; id < count; id++) {
        read_spill(reader, tree_member(&reader->pools.list->items[id], "spill"),
                   &graph->pools.items[id].spill);
    }
    if (count == 0) {
        PoolId id = graph_add_pool(graph, "arena", graph->position);
        names_add(reader->scratch, &reader->pools.names, graph->pools.items[id].name, id);
    }
    check_spill_cycles(reader);
}
