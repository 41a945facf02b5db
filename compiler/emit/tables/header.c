/* Prints the body of sched.gen.h. */
#include <inttypes.h>

#include "base/arith.h"
#include "emit/tables/print.h"

static void print_pools(const Tables *tables, FILE *out) {
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        fprintf(out, "#define %s_SIZE %" PRIu64 "\n#define %s_ALIGN %" PRIu64 "\n", base->macro,
                tables->plan->pools[pool].size, base->macro, base->align);
    }
    fputs("\nenum {\n", out);
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        fprintf(out, "    %s,\n", tables->bases.items[pool].id);
    }
    tables_print(tables, out, "    @_POOLS\n};\n");
}

static void print_io(const Tables *tables, FILE *out) {
    fputs("\n/* The buffers that the caller owns. */\ntypedef struct {\n", out);
    for (uint32_t i = tables->graph->pools.count; i < tables->bases.count; i++) {
        const Base *base = &tables->bases.items[i];
        const Buffer *buffer = &tables->graph->buffers.items[base->buffer];
        fprintf(out, "    %svoid *%s; /* %s ", base->written ? "" : "const ", base->member,
                ROLE_NAMES[buffer->role]);
        print_c_string(out, buffer->name);
        fprintf(out, ", %" PRIu64 " bytes", buffer->size);
        if (base->align > 1) {
            fprintf(out, " aligned to %" PRIu64, base->align);
        }
        fputs(" */\n", out);
    }
    if (tables_caller_buffer_count(tables) == 0) {
        fputs("    const void *unused; /* there are none, so pass NULL */\n", out);
    }
    tables_print(tables, out, "} $_io;\n");
}

/* As each engine lays them out. */
static void print_words(const Tables *tables, FILE *out) {
    uint64_t steps = tables->plan->steps.count;
    uint64_t ready = divide_up(steps, 32);
    uint64_t words = 1;
    if (tables->engine == ENGINE_LANES) {
        fprintf(out, "    uint32_t words[%u * SCHEDC_LANE_WORDS];\n",
                max_u32(tables->used_lane_count, 1));
        return;
    }
    if (tables->engine == ENGINE_DATAFLOW) {
        words = steps;
    } else if (tables->engine == ENGINE_ORDERED) {
        words =
            ready + divide_up(ready, 32) + (tables->wide_counters ? steps : divide_up(steps, 2));
    }
    fprintf(out, "    uint32_t words[%" PRIu64 "];\n", max_u64(words, 1));
}

static void print_control(const Tables *tables, FILE *out) {
    fprintf(out,
            "\n/* What the runtime changes during a run. */\n"
            "typedef struct {\n"
            "    RuntimeState state;\n"
            "    uintptr_t bases[%u];\n",
            tables->bases.count);
    if (tables_caller_buffer_count(tables) > FEW_CALLER_BUFFERS) {
        fprintf(out, "    uint32_t sorted[%u];\n", tables_caller_buffer_count(tables));
    }
    fputs("    SCHEDC_GAP(before_words)\n", out);
    print_words(tables, out);
    if (tables->token_count) {
        fprintf(out, "    SchedcToken tokens[%u];\n", tables->token_count);
    }
    tables_print(tables, out,
                 "    SCHEDC_GAP(after_words)\n"
                 "#ifdef SCHEDC_CHECK\n"
                 "    SCHEDC_ALIGNED(8) unsigned char staging[%" PRIu64 "];\n"
                 "#endif\n"
                 "} $_control;\n",
                 check_staging_size(tables));
}

static void print_instance(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "\n/* One more copy of the schedule's memory. Zero it, or pass it to $_reset,"
                 " before use.\n * Each function below takes NULL for the static instance. */\n"
                 "typedef struct {\n"
                 "    $_control control;\n"
                 "#ifndef @_EXTERNAL_POOLS\n");
    for (PoolId pool = 0; pool < tables->graph->pools.count; pool++) {
        const Base *base = &tables->bases.items[pool];
        fprintf(out, "    SCHEDC_POOL(%s, %s_SIZE, %s_ALIGN);\n", base->member, base->macro,
                base->macro);
    }
    tables_print(tables, out, "#endif\n} $_instance;\n");
}

static void print_functions(const Tables *tables, FILE *out) {
    tables_print(
        tables, out,
        "\n/* Files that disagree on the layout of an instance do not link. */\n"
        "#if defined(SCHEDC_CHECK) && defined(@_EXTERNAL_POOLS)\n"
        "#define $_run_instance $_run_instance_checked_external\n"
        "#elif defined(SCHEDC_CHECK)\n"
        "#define $_run_instance $_run_instance_checked\n"
        "#elif defined(@_EXTERNAL_POOLS)\n"
        "#define $_run_instance $_run_instance_external\n"
        "#endif\n"
        "\nextern const StaticSchedule $_schedule;\n"
        "\n/* Return 0 or a SCHEDC_ERROR_ code. With no workers, the ops run on this thread. */\n"
        "int32_t $_run(SchedcWorkers *workers, const $_io *io);\n"
        "int32_t $_run_instance($_instance *instance, SchedcWorkers *workers, const $_io *io);\n"
        "\n/* Why the last run failed. */\n"
        "const SchedcFailure *$_failure($_instance *instance);\n"
        "\n/* Zeroes the state buffers. */\n"
        "void $_reset($_instance *instance);\n"
        "\n#ifdef @_EXTERNAL_POOLS\n"
        "/* Supplies a pool and zeroes the state in it. Returns 0 or a SCHEDC_ERROR_ code. */\n"
        "int32_t $_set_pool($_instance *instance, uint32_t pool, void *memory, size_t size);\n"
        "#endif\n"
        "\n/* A byte of a pool; NULL while that is not supplied. */\n"
        "void *$_address($_instance *instance, uint32_t pool, size_t offset);\n");
}

static void print_accessors(const Tables *tables, FILE *out) {
    fputs(tables->accessors.count ? "\n" : "", out);
    for (uint32_t i = 0; i < tables->accessors.count; i++) {
        const Accessor *accessor = &tables->accessors.items[i];
        const Buffer *buffer = &tables->graph->buffers.items[accessor->buffer];
        if (tables->accessors.count > FEW_FUNCTIONS) {
            fputs("static inline ", out);
            print_accessor(tables, accessor, out);
            continue;
        }
        fprintf(out, "void *%s(%s_instance *instance); /* %s ", accessor->function, tables->prefix,
                ROLE_NAMES[buffer->role]);
        print_c_string(out, buffer->name);
        fprintf(out, ", %" PRIu64 " bytes */\n", buffer->size);
    }
}

static Bytes largest_size(const Tables *tables) {
    Bytes largest = 0;
    for (uint32_t i = 0; i < tables->bases.count; i++) {
        BufferId buffer = tables->bases.items[i].buffer;
        largest = max_u64(largest, buffer == NO_ID ? tables->plan->pools[i].size
                                                   : tables->graph->buffers.items[buffer].size);
    }
    return largest;
}

void print_declarations(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "#if %" PRIu64 " > PTRDIFF_MAX\n"
                 "#error \"a pool or buffer of $ is too large for this target\"\n"
                 "#endif\n\n",
                 largest_size(tables));
    print_pools(tables, out);
    print_io(tables, out);
    print_control(tables, out);
    print_instance(tables, out);
    print_functions(tables, out);
    print_accessors(tables, out);
}
