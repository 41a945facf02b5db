#include "emit/review/diff.h"

#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "base/text.h"
#include "emit/labels.h"
#include "model/report.h"

typedef struct {
    const Plan *plan;
    const char **labels;
    NameTable ops;     /* to their first parts */
    NameTable moves;   /* spills and the like, to their steps */
    NameTable buffers; /* those that have a home */
} Side;

typedef struct {
    Sheet *sheet;
    Side old, new;
    bool differs;
} Diff;

FigureVec diff_figures(Region *region, const Plan *old, const Plan *new) {
    FigureVec figures = {0};
    NameTable pools = {0};
    VEC_PUSH(region, &figures, (Figure){"makespan", false, old->makespan, new->makespan});
    VEC_PUSH(region, &figures, (Figure){"traffic", false, old->traffic, new->traffic});
    for (int is_new = 0; is_new < 2; is_new++) {
        const Plan *plan = is_new ? new : old;
        for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
            const char *name = plan->graph->pools.items[pool].name;
            if (names_add(region, &pools, name, figures.count) == NO_ID) {
                VEC_PUSH(region, &figures, (Figure){name, true, 0, 0});
            }
            Figure *figure = &figures.items[names_find(&pools, name)];
            *(is_new ? &figure->new : &figure->old) = plan->pools[pool].size;
        }
    }
    return figures;
}

const char *figure_title(const Sheet *sheet, const Figure *figure) {
    return figure->is_pool
               ? region_printf(sheet->region, "pool %s", sheet_quote(sheet, figure->name))
               : figure->name;
}

static const char *step_name(const Side *side, StepId id) {
    return op_label(side->plan, side->labels, id);
}

static const char *edge_buffer(const Side *side, const Edge *edge) {
    return edge->buffer == NO_ID ? NULL : side->plan->graph->buffers.items[edge->buffer].name;
}

static Side index_side(Region *region, const Plan *plan) {
    Side side = {.plan = plan, .labels = step_labels(region, plan)};
    for (StepId id = 0; id < plan->steps.count; id++) {
        StepKind kind = plan->steps.items[id].kind;
        if (kind != STEP_JOIN) {
            names_add(region, kind == STEP_CALL ? &side.ops : &side.moves, step_name(&side, id),
                      id);
        }
    }
    for (BufferId id = 0; id < plan->graph->buffers.count; id++) {
        if (plan->homes[id].pool != NO_ID) {
            names_add(region, &side.buffers, plan->graph->buffers.items[id].name, id);
        }
    }
    return side;
}

static void add_figure(Diff *diff, Table *table, const char *title, uint64_t old, uint64_t new) {
    const Sheet *sheet = diff->sheet;
    diff->differs |= old != new;
    table_row(table, CELLS(title, sheet_number(sheet, old), sheet_number(sheet, new),
                           sheet_change(sheet, old, new)));
}

static void print_figures(Diff *diff) {
    const Plan *old = diff->old.plan;
    const Plan *new = diff->new.plan;
    FigureVec figures = diff_figures(diff->sheet->region, old, new);
    Table table = table_new(diff->sheet, "lrrl", CELLS("figure", "old", "new", "change"));
    table.row_limit = UINT32_MAX;
    for (const Figure *figure = figures.items; figure < figures.items + figures.count; figure++) {
        add_figure(diff, &table, figure_title(diff->sheet, figure), figure->old, figure->new);
    }
    add_figure(diff, &table, "ops", diff->old.ops.count, diff->new.ops.count);
    add_figure(diff, &table, "edges", old->links.edge_count, new->links.edge_count);
    add_figure(diff, &table, "spills", plan_spill_count(old), plan_spill_count(new));
    add_figure(diff, &table, "levels", old->max_depth, new->max_depth);
    table_print(&table);
}

static void print_section(Diff *diff, const char *heading, const Table *table) {
    if (table->row_count) {
        diff->differs = true;
        sheet_heading(diff->sheet, heading);
        table_print(table);
    }
}

static void add_option(Table *table, const char *name, const char *old, const char *new) {
    if (strcmp(old, new) != 0) {
        table_row(table, CELLS(name, old, new));
    }
}

static const char *limit_text(const Sheet *sheet, uint64_t limit) {
    return limit == UNLIMITED ? "none" : sheet_number(sheet, limit);
}

static void print_options(Diff *diff) {
    static const char *const ANSWERS[] = {"no", "yes"};
    const Sheet *sheet = diff->sheet;
    const Options *old = &diff->old.plan->options;
    const Options *new = &diff->new.plan->options;
    Table table = table_new(diff->sheet, "lll", CELLS("option", "old", "new"));
    add_option(&table, "workers", sheet_number(sheet, old->workers),
               sheet_number(sheet, new->workers));
    add_option(&table, "mode", MODE_NAMES[old->mode], MODE_NAMES[new->mode]);
    add_option(&table, "objective", OBJECTIVE_NAMES[old->objective],
               OBJECTIVE_NAMES[new->objective]);
    add_option(&table, "effort", EFFORT_NAMES[old->effort], EFFORT_NAMES[new->effort]);
    add_option(&table, "replan", ANSWERS[old->replan], ANSWERS[new->replan]);
    add_option(&table, "keep order", ANSWERS[old->keep_order], ANSWERS[new->keep_order]);
    add_option(&table, "order only", ANSWERS[old->order_only], ANSWERS[new->order_only]);
    add_option(&table, "max traffic", limit_text(sheet, old->max_traffic),
               limit_text(sheet, new->max_traffic));
    print_section(diff, "Options", &table);
}

/* Which worker runs an op is only an estimate, unless the mode is lanes. */
static const char *describe_op(const Sheet *sheet, const Plan *plan, StepId id) {
    if (id == NO_ID) {
        return "";
    }
    const Step *step = &plan->steps.items[id];
    const Op *op = &plan->graph->ops.items[step->op];
    const char *text =
        region_printf(sheet->region, "%" PRIu64 " cycle%s", op->cycles, plural(op->cycles));
    if (op->parts > 1) {
        text = region_printf(sheet->region, "%s in %u parts", text, op->parts);
    }
    if (lane_is_unit(plan, step->lane) || plan->options.mode == MODE_LANES) {
        text = region_printf(sheet->region, "%s on %s", text,
                             sheet_name(sheet, plan_lane_name(sheet->region, plan, step->lane)));
    }
    return text;
}

static const char *describe_buffer(const Sheet *sheet, const Plan *plan, BufferId id) {
    if (id == NO_ID) {
        return "";
    }
    Address home = plan->homes[id];
    return region_printf(sheet->region, "%" PRIu64 " bytes at %s+%" PRIu64,
                         plan->graph->buffers.items[id].size,
                         sheet_name(sheet, plan->graph->pools.items[home.pool].name), home.offset);
}

static void add_change(Table *table, const char *name, const char *old, const char *new,
                       const char *changed) {
    if (strcmp(old, new) != 0) {
        const char *change = !*old ? "added" : !*new ? "removed" : changed;
        table_row(table, CELLS(change, sheet_name(table->sheet, name), old, new));
    }
}

/* Each of these lists what `side` has and the other lacks, and from the new side what changed. */
static void list_ops(const Diff *diff, const Side *side, Table *table) {
    for (StepId id = 0; id < side->plan->steps.count; id++) {
        const char *name = step_name(side, id);
        StepId old = names_find(&diff->old.ops, name);
        StepId new = names_find(&diff->new.ops, name);
        if (side == &diff->new ? new == id : new == NO_ID && old == id) {
            add_change(table, name, describe_op(diff->sheet, diff->old.plan, old),
                       describe_op(diff->sheet, diff->new.plan, new), "changed");
        }
    }
}

static void list_buffers(const Diff *diff, const Side *side, Table *table) {
    for (BufferId id = 0; id < side->plan->graph->buffers.count; id++) {
        const Buffer *buffer = &side->plan->graph->buffers.items[id];
        BufferId old = names_find(&diff->old.buffers, buffer->name);
        BufferId new = names_find(&diff->new.buffers, buffer->name);
        if (side == &diff->new ? new == id : new == NO_ID && old == id) {
            bool resized =
                old != NO_ID && diff->old.plan->graph->buffers.items[old].size != buffer->size;
            add_change(table, buffer->name, describe_buffer(diff->sheet, diff->old.plan, old),
                       describe_buffer(diff->sheet, diff->new.plan, new),
                       resized ? "resized" : "moved");
        }
    }
}

/* For each step, the one of its name on the other side, or NO_ID. */
static const StepId *match_steps(Region *region, const Side *side, const Side *other) {
    StepId *matches = NEW_ARRAY(region, StepId, side->plan->steps.count);
    for (StepId id = 0; id < side->plan->steps.count; id++) {
        bool is_call = side->plan->steps.items[id].kind == STEP_CALL;
        matches[id] = names_find(is_call ? &other->ops : &other->moves, step_name(side, id));
    }
    return matches;
}

static bool has_edge_like(const Side *side, Edge wanted, const char *buffer) {
    const Edge *edge =
        wanted.to == NO_ID ? NULL : find_edge(&side->plan->links, wanted.from, wanted.to);
    const char *own = edge ? edge_buffer(side, edge) : NULL;
    return edge && edge->kind == wanted.kind &&
           (own && buffer ? strcmp(own, buffer) == 0 : own == buffer);
}

static void list_edges(const Diff *diff, const Side *side, Table *table) {
    const Sheet *sheet = diff->sheet;
    const Side *other = side == &diff->new ? &diff->old : &diff->new;
    const StepId *matches = match_steps(sheet->region, side, other);
    for (uint32_t i = 0; i < side->plan->links.edge_count; i++) {
        const Edge *edge = &side->plan->links.edges[i];
        const char *buffer = edge_buffer(side, edge);
        if (!has_edge_like(other, (Edge){matches[edge->from], matches[edge->to], edge->kind, NO_ID},
                           buffer)) {
            table_row(table,
                      CELLS(side == &diff->new ? "added" : "removed",
                            sheet_name(sheet, step_name(side, edge->from)),
                            sheet_name(sheet, step_name(side, edge->to)),
                            EDGE_KIND_NAMES[edge->kind], buffer ? sheet_name(sheet, buffer) : ""));
        }
    }
}

static void print_list(Diff *diff, const char *heading, Table table,
                       void (*list)(const Diff *, const Side *, Table *)) {
    list(diff, &diff->old, &table);
    list(diff, &diff->new, &table);
    print_section(diff, heading, &table);
}

static uint32_t count_retimed(const Diff *diff) {
    uint32_t count = 0;
    for (StepId id = 0; id < diff->new.plan->steps.count; id++) {
        const Step *new = &diff->new.plan->steps.items[id];
        StepId old_id = names_find(&diff->old.ops, step_name(&diff->new, id));
        if ((new->kind == STEP_CALL) && (new->part == 0) && old_id != NO_ID) {
            const Step *old = &diff->old.plan->steps.items[old_id];
            count += old->start != new->start || old->epoch != new->epoch;
        }
    }
    return count;
}

void emit_diff(Sheet *sheet, const Plan *old, const Plan *new) {
    Diff diff = {sheet, index_side(sheet->region, old), index_side(sheet->region, new), false};
    print_figures(&diff);
    uint32_t retimed = count_retimed(&diff);
    if (retimed) {
        sheet_paragraph(sheet, "Ops that start at another time: %u.", retimed);
    }
    print_options(&diff);
    print_list(&diff, "Ops", table_new(sheet, "llll", CELLS("change", "op", "old", "new")),
               list_ops);
    print_list(&diff, "Edges",
               table_new(sheet, "lllll", CELLS("change", "from", "to", "kind", "buffer")),
               list_edges);
    if (!old->links_complete || !new->links_complete) {
        sheet_paragraph(sheet, "Edges through joins are too many to list, and are not compared.");
    }
    print_list(&diff, "Buffers", table_new(sheet, "llll", CELLS("change", "buffer", "old", "new")),
               list_buffers);
    if (!diff.differs && !retimed) {
        sheet_paragraph(sheet, "No differences.");
    }
}
