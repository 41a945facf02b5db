/* The critical path: the chain of steps, each held back by the one before, that ends the run. */
#include <inttypes.h>

#include "base/arith.h"
#include "base/text.h"
#include "cli/explain/explain.h"
#include "model/report.h"
#include "model/timeline.h"

/* When `later` can start, as far as `earlier` is concerned. */
static Cycles ready_time(const Plan *plan, const Step *earlier, const Step *later) {
    bool is_handed_over = earlier->lane != later->lane && later->kind != STEP_JOIN &&
                          !lane_is_unit(plan, earlier->lane) && !lane_is_unit(plan, later->lane);
    return step_end(earlier) + (is_handed_over ? plan->graph->handover_cycles : 0);
}

/* A join's blocker stands for it. Of equal causes an edge is named, since no worker can lift it. */
static Blocker find_blocker(const Plan *plan, const Blocker *blockers, StepId id, StepId occupant) {
    const Step *steps = plan->steps.items;
    Blocker blocker = {NO_ID, false};
    Cycles ready = 0;
    for (uint32_t i = plan->dag.first_edge[id]; i < plan->dag.first_edge[id + 1]; i++) {
        StepId from = plan->dag.edges[i].from;
        from = steps[from].kind == STEP_JOIN ? blockers[from].step : from;
        if (from != NO_ID && ready_time(plan, &steps[from], &steps[id]) >= ready) {
            ready = ready_time(plan, &steps[from], &steps[id]);
            blocker.step = from;
        }
    }
    if (occupant != NO_ID && step_end(&steps[occupant]) > ready &&
        step_end(&steps[occupant]) <= steps[id].start) {
        ready = step_end(&steps[occupant]);
        blocker = (Blocker){occupant, true};
    }
    bool is_released_later =
        steps[id].op != NO_ID && plan->graph->ops.items[steps[id].op].release > ready;
    return is_released_later ? (Blocker){NO_ID, false} : blocker;
}

static const Blocker *find_blockers(Region *region, const Plan *plan) {
    Blocker *blockers = NEW_ARRAY(region, Blocker, plan->steps.count);
    StepId *occupants = region_no_ids(region, plan_lane_count(plan));
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        blockers[id] =
            find_blocker(plan, blockers, id, step->lane == NO_ID ? NO_ID : occupants[step->lane]);
        if (step_holds_lane(plan, step)) {
            occupants[step->lane] = id;
        }
    }
    return blockers;
}

void find_critical_path(Explanation *explanation) {
    const Plan *plan = explanation->plan;
    explanation->blockers = find_blockers(explanation->region, plan);
    StepId last = NO_ID;
    for (StepId id = 0; id < plan->steps.count && !plan->graph->timeline; id++) {
        const Step *step = &plan->steps.items[id];
        last = step->kind != STEP_JOIN && step_end(step) == plan->makespan ? id : last;
    }
    IdVec backwards = {0};
    for (StepId id = last; id != NO_ID; id = explanation->blockers[id].step) {
        VEC_PUSH(explanation->region, &backwards, id);
    }
    while (backwards.count) {
        VEC_PUSH(explanation->region, &explanation->critical_path,
                 backwards.items[--backwards.count]);
    }
}

/* A flag for each step of the path: it is among the longest, as many as a table shows. */
static const bool *choose_rows(const Explanation *explanation) {
    const IdVec *path = &explanation->critical_path;
    Keyed *by_cost = NEW_ARRAY(explanation->region, Keyed, path->count);
    for (uint32_t i = 0; i < path->count; i++) {
        by_cost[i] = (Keyed){TOTAL_LIMIT - explained_step(explanation, path->items[i])->cycles, i};
    }
    sort_keyed(by_cost, path->count);
    bool *shown = NEW_ARRAY(explanation->region, bool, path->count);
    for (uint32_t i = 0; i < min_u32(path->count, explanation->sheet->row_limit); i++) {
        shown[by_cost[i].id] = true;
    }
    return shown;
}

static void print_path(const Explanation *explanation) {
    Sheet *sheet = explanation->sheet;
    const IdVec *path = &explanation->critical_path;
    const bool *shown = choose_rows(explanation);
    Table table =
        table_new(sheet, "rrlll", CELLS("start", "cycles", "op", "cause", "why no sooner"));
    for (uint32_t i = 0; i < path->count; i++) {
        const Step *step = explained_step(explanation, path->items[i]);
        if (shown[i]) {
            Reason reason = reason_for_start(explanation, path->items[i]);
            table_row(&table,
                      CELLS(sheet_number(sheet, step->start), sheet_number(sheet, step->cycles),
                            sheet_name(sheet, explanation->labels[path->items[i]]),
                            CAUSE_NAMES[reason.cause], reason.text));
        }
    }
    table_print(&table);
    if (table.row_count < path->count) {
        sheet_paragraph(sheet, "These are the longest %u of its %u steps; --all shows the rest.",
                        table.row_count, path->count);
    }
}

static void print_causes(const Explanation *explanation) {
    Sheet *sheet = explanation->sheet;
    uint32_t counts[CAUSE_COUNT] = {0};
    Cycles cycles[CAUSE_COUNT] = {0};
    Cycles previous_end = 0;
    for (uint32_t i = 0; i < explanation->critical_path.count; i++) {
        StepId id = explanation->critical_path.items[i];
        Cause cause = reason_for_start(explanation, id).cause;
        counts[cause]++;
        cycles[cause] += step_end(explained_step(explanation, id)) - previous_end;
        previous_end = step_end(explained_step(explanation, id));
    }
    Table table = table_new(sheet, "lrr", CELLS("cause", "steps", "cycles"));
    for (Cause cause = CAUSE_NONE; cause < CAUSE_COUNT; cause++) {
        if (counts[cause]) {
            table_row(&table, CELLS(CAUSE_NAMES[cause], sheet_number(sheet, counts[cause]),
                                    sheet_number(sheet, cycles[cause])));
        }
    }
    table_print(&table);
}

/* A timeline's events are fixed, so what is tight there is a LOAD with little slack. */
static void print_tightest_loads(const Explanation *explanation) {
    const Plan *plan = explanation->plan;
    Sheet *sheet = explanation->sheet;
    VEC(Keyed) loads = {0};
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL && timeline_is_load(plan->graph->timeline, step->op)) {
            VEC_PUSH(explanation->region, &loads, (Keyed){plan->timeline->slack[step->op], id});
        }
    }
    sort_keyed(loads.items, loads.count);
    sheet_heading(sheet, "LOADs, least slack first");
    Table table = table_new(sheet, "rrrl", CELLS("slack", "epoch", "start", "op"));
    for (uint32_t i = 0; i < loads.count; i++) {
        const Step *step = &plan->steps.items[loads.items[i].id];
        table_row(&table, CELLS(sheet_number(sheet, loads.items[i].key),
                                sheet_number(sheet, step->epoch), sheet_number(sheet, step->start),
                                sheet_name(sheet, explanation->labels[loads.items[i].id])));
    }
    table_print(&table);
}

void explain_critical_path(const Explanation *explanation) {
    const Plan *plan = explanation->plan;
    if (plan->timeline) {
        print_tightest_loads(explanation);
        return;
    }
    sheet_heading(explanation->sheet, "Critical path");
    sheet_paragraph(explanation->sheet,
                    "The makespan is %" PRIu64 " on %u worker%s, and its lower bound is %" PRIu64
                    ".",
                    plan->makespan, plan->options.workers, plural(plan->options.workers),
                    plan->makespan_lower_bound);
    print_path(explanation);
    print_causes(explanation);
}
