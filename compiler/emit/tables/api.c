/* Prints the static instance, and what the runtime needs to give a program its functions. */
#include <inttypes.h>

#include "emit/tables/print.h"

static bool is_placed_state(const Tables *tables, BufferId id) {
    const Buffer *buffer = &tables->graph->buffers.items[id];
    return buffer->role == ROLE_STATE && buffer->root == id && buffer->size > 0 &&
           tables->plan->homes[id].pool != NO_ID;
}

/* Start-up code zeroes only the sections that it knows. */
static bool has_state_in_section(const Tables *tables) {
    for (BufferId id = 0; id < tables->graph->buffers.count; id++) {
        if (is_placed_state(tables, id) &&
            tables->graph->pools.items[tables->plan->homes[id].pool].section) {
            return true;
        }
    }
    return false;
}

static void print_own_pools(const Tables *tables, FILE *out) {
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        fprintf(out, "static SCHEDC_POOL(%s, %s_SIZE, %s_ALIGN)", base->memory, base->macro,
                base->macro);
        if (tables->graph->pools.items[pool].section) {
            fputs(" SCHEDC_SECTION(", out);
            print_c_string(out, tables->graph->pools.items[pool].section);
            fputs(")", out);
        }
        fputs(";\n", out);
    }
    tables_print(tables, out, "static const SchedcPool $_static_pools[] = {\n");
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        tables_print(tables, out, "    {%s, offsetof($_instance, %s), %s_SIZE, %s_ALIGN},\n",
                     base->memory, base->member, base->macro, base->macro);
    }
}

void print_static_instance(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "\nstatic $_control $_static_control;\n"
                 "#ifdef @_EXTERNAL_POOLS\nstatic const SchedcPool $_static_pools[] = {\n");
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const char *macro = tables->bases.items[pool].macro;
        tables_print(tables, out,
                     "    SCHEDC_SUPPLIED_POOL($_static_control, %s_SIZE, %s_ALIGN),\n", macro,
                     macro);
    }
    fputs("};\n#else\n", out);
    print_own_pools(tables, out);
    fputs("};\n#endif\n", out);
}

/* Returns how many there are. */
static uint32_t print_states(const Tables *tables, FILE *out) {
    uint32_t count = 0;
    for (BufferId id = 0; id < tables->graph->buffers.count; id++) {
        if (!is_placed_state(tables, id)) {
            continue;
        }
        if (count++ == 0) {
            tables_print(tables, out, "\nstatic const SchedcExtent $_states[] = {\n");
        }
        Address home = tables->plan->homes[id];
        fprintf(out, "    {{%s, %" PRIu64 "}, %" PRIu64 "}, /* ", tables->bases.items[home.pool].id,
                home.offset, tables->graph->buffers.items[id].size);
        print_c_string(out, tables->graph->buffers.items[id].name);
        fputs(" */\n", out);
    }
    fputs(count ? "};\n" : "", out);
    return count;
}

static void print_memory(const Tables *tables, FILE *out) {
    uint32_t state_count = print_states(tables, out);
    tables_print(tables, out,
                 "\nstatic const SchedcMemory $_static_memory = {\n"
                 "    .schedule = &$_schedule,\n"
                 "    .state = &$_static_control.state,\n"
                 "    .control_size = sizeof($_control),\n"
                 "    .pools = $_static_pools,\n");
    if (state_count) {
        tables_print(tables, out, "    .states = $_states,\n    .state_count = %u,\n", state_count);
    }
    if (has_state_in_section(tables)) {
        tables_print(tables, out,
                     "#ifndef @_EXTERNAL_POOLS\n    .first_use = schedc_first_use,\n#endif\n");
    }
    fputs("};\n", out);
}

void print_accessor(const Tables *tables, const Accessor *accessor, FILE *out) {
    /* A buffer with no address is one that no op touches and that has no bytes. */
    PoolId pool = accessor->address.pool == NO_ID ? 0 : accessor->address.pool;
    fprintf(out,
            "void *%s(%s_instance *instance) { return %s_address(instance, %s, %" PRIu64 "); }\n",
            accessor->function, tables->prefix, tables->prefix, tables->bases.items[pool].id,
            accessor->address.offset);
}

void print_api(const Tables *tables, FILE *out) {
    print_memory(tables, out);
    tables_print(tables, out,
                 "\nSCHEDC_DEFINE_FUNCTIONS($)\n"
                 "#ifdef @_EXTERNAL_POOLS\nSCHEDC_DEFINE_SET_POOL($)\n#endif\n");
    for (uint32_t i = 0; tables->accessors.count <= FEW_FUNCTIONS && i < tables->accessors.count;
         i++) {
        fputs(i ? "" : "\n", out);
        print_accessor(tables, &tables->accessors.items[i], out);
    }
}
