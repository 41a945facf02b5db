/* Prints the tables that tell an engine where to start and in what order to go on. */
#include "base/sort.h"
#include "emit/tables/print.h"

/* A step that calls nothing takes no time, and must not hold back what follows it. */
static uint64_t rank_key(const Plan *plan, const Step *step) {
    if (step->kind == STEP_JOIN || step->kind == STEP_DROP) {
        return 0;
    }
    int64_t priority = step->op == NO_ID ? 0 : plan->graph->ops.items[step->op].priority;
    return (uint64_t)((int64_t)INT32_MAX + 1 - priority);
}

StepId *steps_by_rank(const Tables *tables) {
    const Plan *plan = tables->plan;
    Keyed *keyed = NEW_ARRAY(tables->region, Keyed, plan->steps.count);
    StepId *steps = NEW_ARRAY(tables->region, StepId, plan->steps.count);
    for (StepId id = 0; id < plan->steps.count; id++) {
        keyed[id] =
            (Keyed){tables->has_priorities ? rank_key(plan, &plan->steps.items[id]) : 0, id};
    }
    sort_keyed(keyed, plan->steps.count);
    for (uint32_t rank = 0; rank < plan->steps.count; rank++) {
        steps[rank] = keyed[rank].id;
    }
    return steps;
}

static void print_roots(const Tables *tables, const StepId *by_rank, FILE *out) {
    tables_print(
        tables, out,
        "\n/* The steps that wait for nothing. */\nstatic const SchedcStep $_order[] = {\n");
    for (uint32_t rank = 0; rank < tables->plan->steps.count; rank++) {
        if (tables->arrivals[by_rank[rank]] == 0) {
            PRINT(out, "    ", tables->step_ids[by_rank[rank]], ",\n");
        }
    }
    fputs("    SCHEDC_END,\n};\n", out);
}

static void print_ranks(Tables *tables, const StepId *by_rank, FILE *out) {
    uint32_t count = tables->plan->steps.count;
    const char **ranks = NEW_ARRAY(tables->region, const char *, count);
    fputs("\n/* Of the ready steps, the first here runs first. */\nenum {\n", out);
    for (uint32_t rank = 0; rank < count; rank++) {
        ranks[rank] = tables_symbol(tables, "rank", tables->step_names[by_rank[rank]]);
        PRINT(out, "    ", ranks[rank], ",\n");
    }
    tables_print(tables, out, "};\n\nstatic const SchedcRank $_ranks[] = {\n");
    for (uint32_t rank = 0; rank < count; rank++) {
        PRINT(out, "    SCHEDC_RANK(", tables->step_ids[by_rank[rank]], ", ", ranks[rank], "),\n");
    }
    fputs("};\n", out);
}

static void print_levels(const Tables *tables, const StepId *by_rank, FILE *out) {
    const Plan *plan = tables->plan;
    Keyed *levels = NEW_ARRAY(tables->region, Keyed, plan->steps.count);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < plan->steps.count; rank++) {
        const Step *step = &plan->steps.items[by_rank[rank]];
        if (step->kind != STEP_JOIN && step->kind != STEP_DROP) {
            levels[count++] = (Keyed){step->depth, by_rank[rank]};
        }
    }
    sort_keyed(levels, count);
    tables_print(tables, out, "\nstatic const SchedcStep $_order[] = {\n");
    for (uint32_t i = 0; i < count; i++) {
        PRINT(out, i && levels[i].key != levels[i - 1].key ? "    SCHEDC_BARRIER,\n    " : "    ",
              tables->step_ids[levels[i].id], ",\n");
    }
    fputs("    SCHEDC_END,\n};\n", out);
}

static void print_lane(const Tables *tables, const LaneList *list, const char *const *lane_ids,
                       FILE *out) {
    static const char *const ACTIONS[] = {
        [LANE_RUN] = "SCHEDC_RUN", [LANE_POST] = "SCHEDC_POST", [LANE_AWAIT] = "SCHEDC_AWAIT"};
    for (uint32_t i = 0; i < list->count; i++) {
        LaneEntry entry = list->items[i];
        const char *step = tables->step_ids[entry.step];
        if (entry.action == LANE_WAIT) {
            PRINT(out, "    {SCHEDC_WAIT_ON(", lane_ids[tables->plan->steps.items[entry.step].lane],
                  "), ", step, "},\n");
        } else {
            PRINT(out, "    {", ACTIONS[entry.action], ", ", step, "},\n");
        }
    }
    fputs("    {SCHEDC_END, 0},\n};\n", out);
}

/* Empty lanes are left out. */
static void print_lanes(Tables *tables, FILE *out) {
    const Plan *plan = tables->plan;
    uint32_t count = plan_lane_count(plan);
    const char **ids = NEW_ARRAY(tables->region, const char *, count);
    const char **lists = NEW_ARRAY(tables->region, const char *, count);
    fputs("\nenum {\n", out);
    for (LaneId lane = 0; lane < count; lane++) {
        if (plan->lanes->lists[lane].count) {
            const char *name = plan_lane_name(tables->region, plan, lane);
            ids[lane] = tables_symbol(tables, "lane", name);
            lists[lane] = tables_symbol(tables, "list", name);
            fprintf(out, "    %s,\n", ids[lane]);
        }
    }
    fputs("};\n", out);
    for (LaneId lane = 0; lane < count; lane++) {
        if (ids[lane]) {
            fprintf(out, "\nstatic const SchedcLaneEntry %s[] = {\n", lists[lane]);
            print_lane(tables, &plan->lanes->lists[lane], ids, out);
        }
    }
    tables_print(tables, out, "\nstatic const SchedcLaneEntry *const $_lanes[] = {\n");
    for (LaneId lane = 0; lane < count; lane++) {
        if (ids[lane]) {
            fprintf(out, "    [%s] = %s,\n", ids[lane], lists[lane]);
        }
    }
    fputs("};\n", out);
}

void print_order(Tables *tables, const StepId *by_rank, FILE *out) {
    if (tables->engine == ENGINE_LEVELS) {
        print_levels(tables, by_rank, out);
    } else if (tables->engine != ENGINE_LANES) {
        print_roots(tables, by_rank, out);
        if (tables->has_priorities) {
            print_ranks(tables, by_rank, out);
        }
    } else if (tables->used_lane_count) {
        print_lanes(tables, out);
    }
}
