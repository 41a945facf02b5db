/* Prints the static instance, and the functions that a program calls. */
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

static void print_static_instance(const Tables *tables, FILE *out) {
    tables_print(tables, out, "\nstatic $_control $_static_control;\n#ifndef @_EXTERNAL_POOLS\n");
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
    tables_print(tables, out,
                 "#endif\n"
                 "\nstatic $_control *$_control_of($_instance *instance) {\n"
                 "    return instance ? &instance->control : &$_static_control;\n"
                 "}\n");
}

/* A pool of no bytes need not be supplied. */
static void print_pool_of(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "\nstatic void *$_pool_of($_instance *instance, uint32_t pool) {\n"
                 "#ifdef @_EXTERNAL_POOLS\n");
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        if (tables->plan->pools[pool].size == 0) {
            tables_print(tables, out,
                         "    if (pool == %s) {\n        return $_control_of(instance);\n    }\n",
                         tables->bases.items[pool].id);
        }
    }
    tables_print(
        tables, out,
        "    return pool < @_POOLS ? $_control_of(instance)->pools[pool] : NULL;\n#else\n");
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        fprintf(out, "    if (pool == %s) {\n        return instance ? instance->%s : %s;\n    }\n",
                base->id, base->member, base->memory);
    }
    fputs("    return NULL;\n#endif\n}\n", out);
}

static void print_clear_state(const Tables *tables, FILE *out) {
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
    tables_print(tables, out,
                 "%s\nstatic void $_clear_state($_instance *instance, uint32_t pool) {\n",
                 count ? "};\n" : "");
    if (count) {
        tables_print(tables, out,
                     "    schedc_zero_extents($_states, sizeof $_states / sizeof *$_states, pool,\n"
                     "                        $_pool_of(instance, pool));\n}\n");
    } else {
        fputs("    (void)instance;\n    (void)pool;\n}\n", out);
    }
}

static void print_first_use(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "\n/* Start-up code may not have zeroed the sections that hold state. */\n"
                 "static void $_first_use($_instance *instance) {\n"
                 "    static unsigned char used;\n"
                 "    if (!instance && !used) {\n"
                 "        used = 1;\n"
                 "        for (uint32_t pool = 0; pool < @_POOLS; pool++) {\n"
                 "            $_clear_state(NULL, pool);\n"
                 "        }\n"
                 "    }\n"
                 "}\n");
}

static void print_run(const Tables *tables, const char *first_use, FILE *out) {
    tables_print(
        tables, out,
        "\nint32_t $_run_instance($_instance *instance, SchedcWorkers *workers, const $_io *io) {\n"
        "    void *pools[@_POOLS];\n"
        "    const SchedcRequest request = {&$_schedule, &$_control_of(instance)->state, pools, io};\n"
        "%s"
        "    for (uint32_t pool = 0; pool < @_POOLS; pool++) {\n"
        "        pools[pool] = $_pool_of(instance, pool);\n"
        "    }\n"
        "    return schedc_run(workers, &request);\n"
        "}\n"
        "\nint32_t $_run(SchedcWorkers *workers, const $_io *io) {\n"
        "    return $_run_instance(NULL, workers, io);\n"
        "}\n"
        "\nconst SchedcFailure *$_failure($_instance *instance) {\n"
        "    return &$_control_of(instance)->state.failure;\n"
        "}\n",
        first_use);
}

static void print_memory_functions(const Tables *tables, const char *first_use, FILE *out) {
    tables_print(tables, out,
                 "\nvoid $_reset($_instance *instance) {\n"
                 "#ifdef @_EXTERNAL_POOLS\n"
                 "    schedc_zero($_control_of(instance), offsetof($_control, pools));\n"
                 "#else\n"
                 "    schedc_zero($_control_of(instance), sizeof($_control));\n"
                 "#endif\n"
                 "    for (uint32_t pool = 0; pool < @_POOLS; pool++) {\n"
                 "        $_clear_state(instance, pool);\n"
                 "    }\n"
                 "}\n"
                 "\nvoid *$_address($_instance *instance, uint32_t pool, size_t offset) {\n"
                 "    unsigned char *memory = $_pool_of(instance, pool);\n"
                 "%s"
                 "    return memory ? memory + offset : NULL;\n"
                 "}\n",
                 first_use);
}

static void print_set_pool(const Tables *tables, const char *first_use, FILE *out) {
    tables_print(tables, out,
                 "\n#ifdef @_EXTERNAL_POOLS\n"
                 "int32_t $_set_pool($_instance *instance, uint32_t pool, void *memory,"
                 " size_t size) {\n"
                 "    int32_t refusal = SCHEDC_ERROR_POOL;\n%s",
                 first_use);
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        fprintf(out,
                "    if (pool == %s) {\n"
                "        refusal = schedc_check_pool(memory, size, %s_SIZE, %s_ALIGN);\n    }\n",
                base->id, base->macro, base->macro);
    }
    tables_print(tables, out,
                 "    if (!refusal) {\n"
                 "        $_control_of(instance)->pools[pool] = memory;\n"
                 "        $_clear_state(instance, pool);\n"
                 "    }\n"
                 "    return refusal;\n"
                 "}\n"
                 "#endif\n");
}

void print_accessor(const Tables *tables, const Accessor *accessor, FILE *out) {
    /* A buffer with no address is one that no op touches and that has no bytes. */
    PoolId pool = accessor->address.pool == NO_ID ? 0 : accessor->address.pool;
    fprintf(out,
            "void *%s(%s_instance *instance) { return %s_address(instance, %s, %" PRIu64 "); }\n",
            accessor->function, tables->prefix, tables->prefix, tables->bases.items[pool].id,
            accessor->address.offset);
}

void print_api(Tables *tables, FILE *out) {
    const char *first_use = "";
    print_static_instance(tables, out);
    print_pool_of(tables, out);
    print_clear_state(tables, out);
    if (has_state_in_section(tables)) {
        print_first_use(tables, out);
        first_use = region_printf(tables->region, "    %s_first_use(instance);\n", tables->prefix);
    }
    print_run(tables, first_use, out);
    print_memory_functions(tables, first_use, out);
    print_set_pool(tables, first_use, out);
    for (uint32_t i = 0; tables->accessors.count <= FEW_FUNCTIONS && i < tables->accessors.count;
         i++) {
        fputs(i ? "" : "\n", out);
        print_accessor(tables, &tables->accessors.items[i], out);
    }
}
