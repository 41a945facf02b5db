#include "emit/tables/context.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/arith.h"
#include "base/identifier.h"

/* What follows `NAME_` in the names that every schedule defines. */
static const char *const FIXED_NAMES[] = {
    "io",           "control",        "instance",     "schedule",      "run",
    "run_instance", "reset",          "failure",      "set_pool",      "address",
    "ops",          "buffers",        "order",        "ranks",         "lanes",
    "states",       "static_control", "static_pools", "static_memory", "touches",
    "check",        "call_nothing"};

void tables_print(const Tables *tables, FILE *out, const char *format, ...) {
    size_t marks = 0;
    for (const char *letter = format; *letter; letter++) {
        marks += *letter == '$' || *letter == '@';
    }
    char *filled =
        region_alloc(tables->region, strlen(format) + marks * strlen(tables->prefix) + 1, 1);
    for (char *end = filled; *format; format++) {
        if (*format == '$' || *format == '@') {
            end = stpcpy(end, *format == '$' ? tables->prefix : tables->upper_prefix);
        } else {
            *end++ = *format;
        }
    }
    va_list arguments;
    va_start(arguments, format);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* checked where it was written */
    vfprintf(out, filled, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
}

const char *tables_symbol(Tables *tables, const char *kind, const char *name) {
    const char *word = word_from(tables->region, name);
    return symbols_claim(&tables->symbols,
                         JOIN(tables->region, tables->prefix, "_", kind, "_", word));
}

/* A buffer whose name is already an identifier has the first claim to it. */
static const char **public_words(Tables *tables, Symbols *scope, const IdVec *buffers,
                                 const char *(*spell)(Region *, const char *)) {
    const char **words = NEW_ARRAY(tables->region, const char *, buffers->count);
    for (int exact = 1; exact >= 0; exact--) {
        for (uint32_t i = 0; i < buffers->count; i++) {
            const char *name = tables->graph->buffers.items[buffers->items[i]].name;
            const char *word = words[i] ? NULL : spell(tables->region, name);
            if (word && (!exact || strcmp(word, name) == 0)) {
                words[i] = symbols_claim(scope, word);
            }
        }
    }
    return words;
}

static void name_accessors(Tables *tables) {
    const Graph *graph = tables->graph;
    IdVec buffers = {0};
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        Role role = graph->buffers.items[id].role;
        if (graph_is_pooled(graph, id) && role != ROLE_TEMP && role != ROLE_SCRATCH) {
            VEC_PUSH(tables->region, &buffers, id);
        }
    }
    const char **words =
        public_words(tables, &(Symbols){.region = tables->region}, &buffers, word_from);
    for (uint32_t i = 0; i < buffers.count; i++) {
        const char *function = region_printf(tables->region, "%s_%s_ptr", tables->prefix, words[i]);
        Accessor accessor = {symbols_claim(&tables->symbols, function), buffers.items[i],
                             tables->plan->homes[buffers.items[i]]};
        VEC_PUSH(tables->region, &tables->accessors, accessor);
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* With `includes`, the user's own headers would already have shown a clash. */
static bool is_runtime_name(const char *fn) {
    return starts_with(fn, "schedc_") || starts_with(fn, "Schedc") || starts_with(fn, "SCHEDC_") ||
           strcmp(fn, "OpMetadata") == 0 || strcmp(fn, "RuntimeState") == 0 ||
           strcmp(fn, "StaticSchedule") == 0;
}

static bool check_kernel_name(Tables *tables, uint32_t own_count, const char *fn, Position position,
                              Diag *diag) {
    uint32_t holder = names_find(&tables->symbols.taken, fn);
    if (holder < own_count || strcmp(fn, "main") == 0 ||
        (!tables->graph->has_includes && is_runtime_name(fn))) {
        diag_error(diag, position, "a kernel cannot be named '%s', which the program needs", fn);
        diag_note(diag, NO_POSITION, "give it another 'fn'");
        return false;
    }
    if (holder == NO_ID) {
        symbols_claim(&tables->symbols, fn);
    }
    return true;
}

/* Public names are fixed first, then the kernels' own; every other name gives way to those. */
static bool claim_names(Tables *tables, Diag *diag) {
    const Graph *graph = tables->graph;
    for (size_t i = 0; i < COUNT_OF(FIXED_NAMES); i++) {
        symbols_claim(&tables->symbols,
                      region_printf(tables->region, "%s_%s", tables->prefix, FIXED_NAMES[i]));
    }
    name_accessors(tables);
    uint32_t own_count = tables->symbols.last_suffix.count;
    bool usable = true;
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        usable &= check_kernel_name(tables, own_count, op->fn, op->position, diag);
    }
    for (PoolId id = 0; id < graph->pools.count; id++) {
        const Pool *pool = &graph->pools.items[id];
        usable &= !pool->spill.fn ||
                  check_kernel_name(tables, own_count, pool->spill.fn, pool->position, diag);
    }
    return usable;
}

static void name_pools(Tables *tables) {
    Region *region = tables->region;
    Symbols macros = {.region = region}, members = {.region = region};
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const char *name = tables->graph->pools.items[pool].name;
        const char *word = word_from(region, name);
        const char *macro = symbols_claim(&macros, upper_case(region, word));
        Base base = {.buffer = NO_ID,
                     .member = symbols_claim(&members, region_printf(region, "pool_%s", word)),
                     .id = tables_symbol(tables, "pool", name),
                     .macro = region_printf(region, "%s_%s", tables->upper_prefix, macro),
                     .memory = tables_symbol(tables, "memory", name),
                     .align = tables->plan->pools[pool].align};
        VEC_PUSH(region, &tables->bases, base);
    }
}

/* A field cannot have the name of a macro of the runtime or of the generated header. */
static const char *field_from(Region *region, const char *name) {
    const char *field = identifier_from(region, name);
    return starts_with(field, "SCHEDC_") ? region_printf(region, "%s_", field) : field;
}

static Symbols header_macros(const Tables *tables) {
    static const char *const ENDINGS[] = {"GEN_H", "LAYOUT", "EXTERNAL_POOLS"};
    Symbols macros = {.region = tables->region};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        symbols_claim(&macros,
                      region_printf(tables->region, "%s_%s", tables->upper_prefix, ENDINGS[i]));
    }
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const char *macro = tables->bases.items[pool].macro;
        symbols_claim(&macros, region_printf(tables->region, "%s_SIZE", macro));
        symbols_claim(&macros, region_printf(tables->region, "%s_ALIGN", macro));
    }
    return macros;
}

static void name_caller_buffers(Tables *tables) {
    const Graph *graph = tables->graph;
    IdVec roots = {0};
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (graph->buffers.items[id].root == id && !graph_is_pooled(graph, id)) {
            VEC_PUSH(tables->region, &roots, id);
        }
    }
    Symbols scope = header_macros(tables);
    const char **members = public_words(tables, &scope, &roots, field_from);
    for (uint32_t i = 0; i < roots.count; i++) {
        const Buffer *buffer = &graph->buffers.items[roots.items[i]];
        Base base = {.buffer = roots.items[i],
                     .member = members[i],
                     .id = tables_symbol(tables, "io", buffer->name),
                     .align = 1,
                     .written = role_is_final(buffer->role)};
        tables->base_of[roots.items[i]] = tables->bases.count;
        VEC_PUSH(tables->region, &tables->bases, base);
    }
    /* An alias can be aligned only if its root is. */
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        if (!graph_is_pooled(graph, id) && buffer->align &&
            buffer->root_offset % buffer->align == 0) {
            Base *base = &tables->bases.items[tables->base_of[buffer->root]];
            base->align = max_u64(base->align, buffer->align);
        }
    }
}

const char *tables_place(Tables *tables, const Operand *operand) {
    const Buffer *buffer = &tables->graph->buffers.items[operand->buffer];
    Address address = operand->address;
    Place place = {NULL, address.pool == NO_ID ? tables->base_of[buffer->root] : address.pool,
                   address.offset};
    uint32_t id = tables->first_place[operand->buffer];
    if (id == NO_ID) {
        tables->first_place[operand->buffer] = tables->places.count;
    } else if (tables->places.items[id].base != place.base ||
               tables->places.items[id].offset != place.offset) {
        const char *key = region_printf(tables->region, "%u %u %" PRIu64, operand->buffer,
                                        place.base, place.offset);
        id = names_add(tables->region, &tables->later_places, key, tables->places.count);
    }
    if (id != NO_ID) {
        return tables->places.items[id].macro;
    }
    place.macro = tables_symbol(tables, "at", buffer->name);
    VEC_PUSH(tables->region, &tables->places, place);
    return place.macro;
}

/* A join is named for the first call that it leads to, since a count would shift. */
static void name_joins(Tables *tables) {
    const Plan *plan = tables->plan;
    for (StepId id = plan->steps.count; id-- > 0;) {
        if (plan->steps.items[id].kind == STEP_JOIN && dag_successor_count(&plan->dag, id)) {
            StepId next = plan->dag.successors[plan->dag.first_successor[id]];
            const char *name = tables->step_names[next];
            tables->step_names[id] = plan->steps.items[next].kind == STEP_JOIN
                                         ? name
                                         : region_printf(tables->region, "%s.join", name);
        }
    }
}

static void name_steps(Tables *tables) {
    const Plan *plan = tables->plan;
    tables->step_names = plan_step_names(tables->region, plan);
    tables->step_ids = NEW_ARRAY(tables->region, const char *, plan->steps.count);
    name_joins(tables);
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        const char *name = tables->step_names[id];
        if (step->kind == STEP_CALL && tables->graph->ops.items[step->op].parts > 1) {
            name = region_printf(tables->region, "%s_part%u", name, step->part);
        }
        tables->step_ids[id] = tables_symbol(tables, "op", name);
    }
}

static void survey_steps(Tables *tables) {
    const Plan *plan = tables->plan;
    tables->arrivals = NEW_ARRAY(tables->region, uint32_t, plan->steps.count);
    for (uint32_t i = 0; i < plan->dag.edge_count; i++) {
        const Edge *edge = &plan->dag.edges[i];
        tables->arrivals[edge->to] += step_is_async(plan, &plan->steps.items[edge->from]) ? 2 : 1;
        tables->wide_counters |= tables->arrivals[edge->to] > UINT16_MAX;
    }
    for (StepId id = 0; id < plan->steps.count; id++) {
        tables->token_count += step_is_async(plan, &plan->steps.items[id]);
    }
    const Op *ops = tables->graph->ops.items;
    for (OpId id = 1; id < tables->graph->ops.count; id++) {
        tables->has_priorities |= ops[id].priority != ops[0].priority;
    }
    for (LaneId lane = 0; plan->lanes && lane < plan_lane_count(plan); lane++) {
        tables->used_lane_count += plan->lanes->lists[lane].count > 0;
    }
}

static Engine choose_engine(const Tables *tables) {
    if (tables->plan->options.mode != MODE_DATAFLOW) {
        return tables->plan->options.mode == MODE_LANES ? ENGINE_LANES : ENGINE_LEVELS;
    }
    bool ordered = tables->token_count > 0 || tables->has_priorities;
    return ordered ? ENGINE_ORDERED : ENGINE_DATAFLOW;
}

Tables *tables_new(Region *region, const Plan *plan, Diag *diag) {
    const Graph *graph = plan->graph;
    Tables *tables = NEW(region, Tables);
    *tables = (Tables){.region = region,
                       .plan = plan,
                       .graph = graph,
                       .prefix = identifier_from(region, graph->name),
                       .symbols = {.region = region},
                       .base_of = region_no_ids(region, graph->buffers.count),
                       .first_place = region_no_ids(region, graph->buffers.count)};
    tables->upper_prefix = upper_case(region, tables->prefix);
    if (strcmp(tables->upper_prefix, "SCHEDC") == 0) {
        diag_error(diag, graph->position, "'%s' is the runtime's own prefix", graph->name);
        diag_note(diag, NO_POSITION, "give the description another 'name'");
        return NULL;
    }
    if (!claim_names(tables, diag)) {
        return NULL;
    }
    name_pools(tables);
    name_caller_buffers(tables);
    name_steps(tables);
    survey_steps(tables);
    tables->engine = choose_engine(tables);
    return tables;
}
