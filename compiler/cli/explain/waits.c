/* What one op waits for, and the chain by which it waits for another. */
#include <inttypes.h>

#include "cli/explain/explain.h"
#include "emit/labels.h"

static bool is_part_of(const Explanation *explanation, StepId part, StepId lead) {
    const Step *step = explained_step(explanation, part);
    const Step *first = explained_step(explanation, lead);
    return part == lead ||
           (step->kind == STEP_CALL && first->kind == STEP_CALL && step->op == first->op);
}

static const char *quote_op(const Explanation *explanation, StepId lead) {
    return sheet_quote(explanation->sheet, op_label(explanation->plan, explanation->labels, lead));
}

static void add_edge_row(const Explanation *explanation, Table *table, StepId earlier,
                         StepId later) {
    Reason reason = table->row_count < table->row_limit
                        ? reason_for_edge(explanation, earlier, later)
                        : (Reason){CAUSE_NONE, ""};
    table_row(table, CELLS(sheet_name(explanation->sheet, explanation->labels[later]),
                           CAUSE_NAMES[reason.cause], reason.text));
}

static Table edge_table(const Explanation *explanation) {
    return table_new(explanation->sheet, "lll", CELLS("op", "cause", "why it waits"));
}

/* Looks back from the op's parts, through joins. */
static void list_waits(const Explanation *explanation, StepId lead, Table *table) {
    const Dag *dag = &explanation->plan->dag;
    StepId *waiter = region_no_ids(explanation->region, dag->step_count);
    for (StepId id = dag->step_count; id-- > 0;) {
        if (is_part_of(explanation, id, lead)) {
            waiter[id] = id;
        } else if (waiter[id] != NO_ID && explained_step(explanation, id)->kind != STEP_JOIN) {
            add_edge_row(explanation, table, id, waiter[id]);
            continue;
        }
        for (uint32_t i = dag->first_edge[id]; waiter[id] != NO_ID && i < dag->first_edge[id + 1];
             i++) {
            waiter[dag->edges[i].from] = waiter[id];
        }
    }
}

void explain_step(const Explanation *explanation, StepId one) {
    const Step *step = explained_step(explanation, one);
    const char *lane = plan_lane_name(explanation->region, explanation->plan, step->lane);
    bool is_critical = false;
    for (uint32_t i = 0; i < explanation->critical_path.count; i++) {
        is_critical |= is_part_of(explanation, explanation->critical_path.items[i], one);
    }
    sheet_paragraph(explanation->sheet,
                    "%s runs from %" PRIu64 " to %" PRIu64 " on %s, at depth %u.%s",
                    quote_step(explanation, one), step->start, step_end(step),
                    sheet_quote(explanation->sheet, lane), step->depth,
                    is_critical ? " It is on the critical path." : "");
    if (!explanation->plan->graph->timeline) {
        sheet_paragraph(explanation->sheet, "It starts then because it %s.",
                        reason_for_start(explanation, one).text);
    }
    Table table = edge_table(explanation);
    list_waits(explanation, one, &table);
    table_print(&table);
}

/* The steps of a path with the fewest that are not joins, last first. Empty when there is none. */
static IdVec find_chain(const Explanation *explanation, StepId earlier, StepId later) {
    const Dag *dag = &explanation->plan->dag;
    uint32_t *hops = region_no_ids(explanation->region, dag->step_count);
    StepId *previous = region_no_ids(explanation->region, dag->step_count);
    StepId last = NO_ID;
    for (StepId id = earlier; id < dag->step_count && last == NO_ID; id++) {
        hops[id] = is_part_of(explanation, id, earlier) ? 0 : NO_ID;
        bool counts = explained_step(explanation, id)->kind != STEP_JOIN;
        for (uint32_t i = dag->first_edge[id]; i < dag->first_edge[id + 1]; i++) {
            StepId from = dag->edges[i].from;
            if (hops[from] != NO_ID && hops[from] + counts < hops[id]) {
                hops[id] = hops[from] + counts;
                previous[id] = from;
            }
        }
        last = hops[id] != NO_ID && is_part_of(explanation, id, later) ? id : NO_ID;
    }
    IdVec chain = {0};
    for (StepId id = last; id != NO_ID; id = previous[id]) {
        if (explained_step(explanation, id)->kind != STEP_JOIN) {
            VEC_PUSH(explanation->region, &chain, id);
        }
    }
    return chain;
}

static void explain_independent(const Explanation *explanation, StepId earlier, StepId later) {
    const Plan *plan = explanation->plan;
    const Step *first = explained_step(explanation, earlier);
    const Step *second = explained_step(explanation, later);
    sheet_paragraph(explanation->sheet,
                    "No chain of edges joins %s and %s, so neither waits for the other.",
                    quote_op(explanation, earlier), quote_op(explanation, later));
    if (plan->options.mode == MODE_LEVELS && first->depth != second->depth) {
        sheet_paragraph(explanation->sheet,
                        "In levels mode a barrier still parts them: their depths are %u and %u.",
                        first->depth, second->depth);
    } else if (first->lane == second->lane) {
        sheet_paragraph(
            explanation->sheet, "Both are planned on %s, %s first.",
            sheet_quote(explanation->sheet, plan_lane_name(explanation->region, plan, first->lane)),
            quote_op(explanation, earlier));
    }
}

static void suggest_ways_out(const Explanation *explanation, IdVec chain) {
    bool has_cause[CAUSE_COUNT] = {false};
    for (uint32_t i = 1; i < chain.count; i++) {
        has_cause[reason_for_edge(explanation, chain.items[i], chain.items[i - 1]).cause] = true;
    }
    if (has_cause[CAUSE_DECLARED_STORAGE] && !explanation->plan->options.replan) {
        sheet_paragraph(explanation->sheet,
                        "Declared storage: the description puts both values on the same bytes. "
                        "--replan parts them, if they are temps and no data passes between them.");
    }
    if (has_cause[CAUSE_REUSE]) {
        sheet_paragraph(
            explanation->sheet,
            "Reused address: the planner put both values on the same bytes, to save memory.");
    }
}

void explain_pair(const Explanation *explanation, StepId one, StepId other) {
    StepId earlier = one < other ? one : other;
    StepId later = one < other ? other : one;
    IdVec chain = find_chain(explanation, earlier, later);
    if (chain.count == 0) {
        explain_independent(explanation, earlier, later);
        return;
    }
    sheet_paragraph(explanation->sheet, "%s waits for %s%s:", quote_op(explanation, later),
                    quote_op(explanation, earlier), chain.count > 2 ? " through this chain" : "");
    Table table = edge_table(explanation);
    for (uint32_t i = chain.count - 1; i > 0; i--) {
        add_edge_row(explanation, &table, chain.items[i], chain.items[i - 1]);
    }
    table_print(&table);
    Reason direct = reason_for_edge(explanation, earlier, later);
    if (chain.count > 2 && direct.cause == CAUSE_DATA) {
        sheet_paragraph(explanation->sheet, "It also %s. The chain implies that edge.",
                        direct.text);
    }
    suggest_ways_out(explanation, chain);
}
