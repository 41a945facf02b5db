/* Prints the addresses, a row for each step, and the StaticSchedule that holds it all together. */
#include <inttypes.h>

#include "emit/tables/print.h"
#include "model/nest.h"

/* A longer list of successors gets a line for each. */
enum { SUCCESSORS_ON_A_LINE = 8 };

static void print_caller_buffers(const Tables *tables, FILE *out) {
    const Base *bases = tables->bases.items;
    uint32_t first = tables->graph->pools.count;
    tables_print(tables, out, "\nenum {\n    %s = @_POOLS,\n", bases[first].id);
    for (uint32_t i = first + 1; i < tables->bases.count; i++) {
        fprintf(out, "    %s,\n", bases[i].id);
    }
    tables_print(tables, out,
                 "};\n\n/* Name, size, alignment, written. */\n"
                 "static const SchedcBuffer $_buffers[] = {\n");
    for (uint32_t i = first; i < tables->bases.count; i++) {
        const Buffer *buffer = &tables->graph->buffers.items[bases[i].buffer];
        fputs("    {SCHEDC_NAME(", out);
        print_c_string(out, buffer->name);
        fprintf(out, "), %" PRIu64 ", %" PRIu64 ", %d},\n", buffer->size, bases[i].align,
                bases[i].written && buffer->size > 0);
    }
    fputs("};\n", out);
}

void print_places(Tables *tables, FILE *out) {
    const Plan *plan = tables->plan;
    if (tables_caller_buffer_count(tables)) {
        print_caller_buffers(tables, out);
    }
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        for (uint32_t i = 0; step->part == 0 && i < step->operand_count; i++) {
            tables_place(tables, &step_operands(plan, step)[i]);
        }
    }
    fputs(tables->places.count ? "\n/* Where each buffer is: a base and an offset. */\n" : "", out);
    for (uint32_t i = 0; i < tables->places.count; i++) {
        const Place *place = &tables->places.items[i];
        PRINT(out, "#define ", place->macro, " ", tables->bases.items[place->base].id, ", ",
              DECIMAL(place->offset), "\n");
    }
}

void print_step_ids(const Tables *tables, FILE *out) {
    const Plan *plan = tables->plan;
    fputs("\n/* The steps, in the order of a serial run. */\nenum {\n", out);
    for (StepId id = 0; id < plan->steps.count; id++) {
        PRINT(out, "    ", tables->step_ids[id], ",\n");
    }
    tables_print(tables, out, "    @_STEPS\n};\n");
}

/* The DAG's lists of successors, each in the order of `by_rank`. */
static const StepId *rank_successors(const Tables *tables, const StepId *by_rank) {
    const Dag *dag = &tables->plan->dag;
    if (!tables->has_priorities || tables->engine != ENGINE_ORDERED) {
        return dag->successors;
    }
    StepId *successors = NEW_ARRAY(tables->region, StepId, dag->edge_count);
    uint32_t *next = COPY_ARRAY(tables->region, dag->first_successor, dag->step_count);
    for (uint32_t rank = 0; rank < dag->step_count; rank++) {
        StepId step = by_rank[rank];
        for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
            successors[next[dag->edges[i].from]++] = step;
        }
    }
    return successors;
}

static void print_successors(const Tables *tables, const StepId *successors, uint32_t count,
                             FILE *out) {
    if (count == 1 && tables->engine == ENGINE_DATAFLOW && tables->arrivals[successors[0]] == 1) {
        PRINT(out, ", .then = ", tables->step_ids[successors[0]]);
        return;
    }
    bool wraps = count > SUCCESSORS_ON_A_LINE;
    const char *separator = wraps ? ", SCHEDC_NEXT(\n        " : ", SCHEDC_NEXT(";
    for (uint32_t i = 0; i < count; i++) {
        PRINT(out, separator, tables->step_ids[successors[i]]);
        separator = wraps ? ",\n        " : ", ";
    }
    PRINT(out, ")");
}

/* Levels and lanes need no edges, but a serial run must know when an async step is due. */
static void print_edges(const Tables *tables, const StepId *successors, StepId id, FILE *out) {
    const Plan *plan = tables->plan;
    uint32_t count = dag_successor_count(&plan->dag, id);
    if (tables->engine == ENGINE_LEVELS || tables->engine == ENGINE_LANES) {
        count = count && step_is_async(plan, &plan->steps.items[id]);
    } else if (tables->arrivals[id] > 1) {
        PRINT(out, ", .arrivals = ", DECIMAL(tables->arrivals[id]));
    }
    if (count) {
        print_successors(tables, successors + plan->dag.first_successor[id], count, out);
    }
}

static const char **print_tokens(Tables *tables, FILE *out) {
    const Plan *plan = tables->plan;
    const char **tokens = NEW_ARRAY(tables->region, const char *, plan->steps.count);
    if (tables->token_count) {
        tables_print(tables, out, "\nenum {\n    @_NO_TOKEN,\n");
        for (StepId id = 0; id < plan->steps.count; id++) {
            if (step_is_async(plan, &plan->steps.items[id])) {
                tokens[id] = tables_symbol(tables, "token", tables->step_names[id]);
                fprintf(out, "    %s,\n", tokens[id]);
            }
        }
        fputs("};\n", out);
    }
    return tokens;
}

static void print_rows(Tables *tables, const Calls *calls, const StepId *by_rank, FILE *out) {
    const char **tokens = print_tokens(tables, out);
    const StepId *successors = rank_successors(tables, by_rank);
    tables_print(tables, out, "\nstatic const OpMetadata $_ops[] = {\n");
    for (StepId id = 0; id < tables->plan->steps.count; id++) {
        PRINT(out, "    [", tables->step_ids[id], "] = {");
        print_call_fields(tables, calls, id, out);
        if (tokens[id]) {
            PRINT(out, ", .token = ", tokens[id]);
        }
        print_edges(tables, successors, id, out);
        PRINT(out, "},\n");
    }
    fputs(tables->plan->steps.count ? "};\n" : "    {.name = NULL}, /* there are none */\n};\n",
          out);
}

static bool is_chain(const Tables *tables) {
    const Dag *dag = &tables->plan->dag;
    if (tables->engine == ENGINE_LANES && tables->used_lane_count <= 1) {
        return true;
    }
    for (StepId id = 0; id + 1 < dag->step_count; id++) {
        if (!dag_successor_count(dag, id) || dag->successors[dag->first_successor[id]] != id + 1) {
            return false;
        }
    }
    return true;
}

static uint32_t count_final_arrivals(const Plan *plan) {
    uint32_t count = 0;
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (dag_successor_count(&plan->dag, id) == 0) {
            count += step_is_async(plan, &plan->steps.items[id]) ? 2 : 1;
        }
    }
    return count;
}

static void print_engine_fields(const Tables *tables, FILE *out) {
    static const char *const NAMES[] = {"DATAFLOW", "ORDERED", "LEVELS", "LANES"};
    tables_print(tables, out,
                 "    .engine = SCHEDC_%s,\n    .words_at = offsetof($_control, words),\n",
                 NAMES[tables->engine]);
    if (tables->engine != ENGINE_LANES) {
        tables_print(tables, out, "    .order = $_order,\n");
    } else if (tables->used_lane_count) {
        tables_print(tables, out, "    .lanes = $_lanes,\n    .lane_count = %u,\n",
                     tables->used_lane_count);
    }
    if (tables->engine == ENGINE_DATAFLOW || tables->engine == ENGINE_ORDERED) {
        fprintf(out, "    .goal = %u,\n", count_final_arrivals(tables->plan));
    }
    if (tables->engine == ENGINE_ORDERED && tables->has_priorities) {
        tables_print(tables, out, "    .ranks = $_ranks,\n");
    }
    if (tables->engine == ENGINE_ORDERED && tables->wide_counters) {
        fputs("    .wide_counters = 1,\n", out);
    }
    if (tables->token_count) {
        tables_print(tables, out,
                     "    .token_count = %u,\n"
                     "    .tokens_at = offsetof($_control, tokens),\n"
                     "    .trace_completion = SCHEDC_TRACE_COMPLETION,\n",
                     tables->token_count);
    }
}

/* A checked run is serial on any workers, and sees to async ops itself. */
static void print_serial_fields(const Tables *tables, FILE *out) {
    tables_print(tables, out,
                 "#ifdef SCHEDC_CHECK\n    .is_chain = 1,\n    .run_serially = $_check,\n#else\n");
    fprintf(out, "    .is_chain = %d,\n", is_chain(tables));
    if (tables->token_count) {
        fputs("    .async = &schedc_async,\n    .run_serially = schedc_run_async_serially,\n", out);
    }
    fputs("#endif\n", out);
}

static void print_buffer_fields(const Tables *tables, FILE *out) {
    uint32_t count = tables_caller_buffer_count(tables);
    tables_print(tables, out, "    .pool_count = @_POOLS,\n");
    if (count) {
        tables_print(tables, out, "    .buffers = $_buffers,\n    .buffer_count = %u,\n", count);
    }
    if (count > FEW_CALLER_BUFFERS) {
        tables_print(tables, out, "    .sorted_at = offsetof($_control, sorted),\n");
    }
    fprintf(out, "    .find_overlap = schedc_overlap_among_%s,\n",
            count > FEW_CALLER_BUFFERS ? "many" : "few");
}

static void print_assertions(const Tables *tables, FILE *out) {
    uint32_t fields = tables_caller_buffer_count(tables);
    tables_print(
        tables, out,
        "\nSCHEDC_ASSERT(@_STEPS <= SCHEDC_STEP_LIMIT, \"a step's number must fit its fields\");\n"
        "SCHEDC_ASSERT(sizeof($_io) == %u * sizeof(void *), \"the runtime reads $_io as an array\");\n"
        "SCHEDC_ASSERT(offsetof($_control, bases) == sizeof(RuntimeState),"
        " \"the bases follow the state\");\n",
        fields ? fields : 1);
}

void print_schedule(Tables *tables, const Calls *calls, FILE *out) {
    const StepId *by_rank = steps_by_rank(tables);
    print_rows(tables, calls, by_rank, out);
    print_order(tables, by_rank, out);
    print_check(tables, out);
    tables_print(tables, out,
                 "\nconst StaticSchedule $_schedule = {\n"
                 "    .name = SCHEDC_NAME(\"$\"),\n"
                 "    .ops = $_ops,\n"
                 "    .step_count = @_STEPS,\n"
                 "    .rounds = %u,\n",
                 graph_rounds(tables->graph));
    print_engine_fields(tables, out);
    print_buffer_fields(tables, out);
    print_serial_fields(tables, out);
    fputs("};\n", out);
    print_assertions(tables, out);
}
