/* Which change would help most. Each is planned, so every figure is that of a real plan. */
#include "base/arith.h"
#include "cli/explain/explain.h"
#include "cli/job.h"

enum {
    FULL_EFFORT_STEPS = 200, /* larger graphs are tried at fast effort */
    OPS_TRIED = 3,
    POOLS_TRIED = 6,
    GAIN_SCALE = 1000000,
};

/* What a change is for. Any other gain that it brings alone is only the search's luck. */
typedef enum { AIM_TIME = 1, AIM_MEMORY = 2, AIM_EITHER = 3 } Aim;

typedef struct {
    const char *change;
    Cycles makespan;
    Bytes memory, traffic;
} Outcome;

typedef struct {
    const Explanation *explanation;
    const Graph *graph;
    Options options;
    Graph changed; /* has pools and ops of its own; each trial undoes what it did to them */
    Outcome baseline;
    VEC(Outcome) outcomes; /* of the changes that help */
    uint32_t trial_count;
} Adviser;

static Outcome outcome_of(const Plan *plan) {
    Outcome outcome = {.makespan = plan->makespan, .traffic = plan->traffic};
    for (PoolId pool = 0; pool < plan->graph->pools.count; pool++) {
        outcome.memory += plan->pools[pool].size;
    }
    return outcome;
}

/* Leaves the outcome alone when there is no such plan. */
static void plan_outcome(const Adviser *adviser, Options options, Outcome *outcome) {
    Plan *plan = plan_and_verify(
        &(Request){.graph = &adviser->changed, .options = options, .diag = &(Diag){0}});
    if (plan) {
        *outcome = outcome_of(plan);
        plan_free(plan);
    }
}

static void try_change(Adviser *adviser, Aim aim, Options options, const char *change) {
    const Outcome *base = &adviser->baseline;
    Outcome outcome = *base;
    plan_outcome(adviser, options, &outcome);
    outcome.change = change;
    adviser->trial_count++;
    if ((aim & AIM_TIME && outcome.makespan < base->makespan) ||
        (aim & AIM_MEMORY && (outcome.memory < base->memory || outcome.traffic < base->traffic))) {
        VEC_PUSH(adviser->explanation->region, &adviser->outcomes, outcome);
    }
}

static void try_options(Adviser *adviser) {
    Region *region = adviser->explanation->region;
    const Options base = adviser->options;
    Options options = base;
    if (!base.replan) {
        options.replan = true;
        try_change(adviser, AIM_EITHER, options, "--replan");
    }
    options = base;
    options.keep_order = false;
    options.workers = base.keep_order ? 1 : min_u32(2 * base.workers, WORKER_LIMIT);
    try_change(adviser, AIM_EITHER, options,
               base.keep_order ? "--workers 1 instead of --keep-order"
                               : region_printf(region, "--workers %u", options.workers));
    for (Objective objective = OBJECTIVE_TIME; objective <= OBJECTIVE_TRAFFIC; objective++) {
        options = base;
        options.objective = objective;
        if (objective != base.objective &&
            (objective != OBJECTIVE_TRAFFIC || adviser->baseline.traffic)) {
            try_change(adviser, AIM_EITHER, options,
                       region_printf(region, "--objective %s", OBJECTIVE_NAMES[objective]));
        }
    }
}

static void try_capacities(Adviser *adviser) {
    const Explanation *explanation = adviser->explanation;
    for (PoolId id = 0, tried = 0; id < adviser->graph->pools.count && tried < POOLS_TRIED; id++) {
        Pool *pool = &adviser->changed.pools.items[id];
        if (pool->capacity < TOTAL_LIMIT / 2 &&
            explanation->plan->pools[id].size > pool->capacity / 2) {
            pool->capacity *= 2;
            try_change(adviser, AIM_EITHER, adviser->options,
                       region_printf(explanation->region, "double the capacity of %s",
                                     sheet_quote(explanation->sheet, pool->name)));
            *pool = adviser->graph->pools.items[id];
            tried++;
        }
    }
}

static void try_op(Adviser *adviser, Aim aim, OpId id, Op changed, const char *before,
                   const char *after) {
    const Explanation *explanation = adviser->explanation;
    adviser->changed.ops.items[id] = changed;
    try_change(adviser, aim, adviser->options,
               region_printf(explanation->region, "%s %s%s", before,
                             sheet_quote(explanation->sheet, changed.name), after));
    adviser->changed.ops.items[id] = adviser->graph->ops.items[id];
}

static void try_faster_op(Adviser *adviser, OpId id) {
    Op op = adviser->graph->ops.items[id];
    if (adviser->options.workers > 1 && op.parts == 1 && op.unit == NO_ID &&
        op.scratch.count == 0 && !op.async && !op.reloadable) {
        op.parts = adviser->options.workers;
        try_op(adviser, AIM_TIME, id, op, "split",
               region_printf(adviser->explanation->region, " into %u parts", op.parts));
    } else {
        op.cycles = divide_up(op.cycles, 2);
        try_op(adviser, AIM_TIME, id, op, "halve the cycles of", "");
    }
}

static void try_critical_ops(Adviser *adviser) {
    const Explanation *explanation = adviser->explanation;
    bool *listed = NEW_ARRAY(explanation->region, bool, adviser->graph->ops.count);
    VEC(Keyed) ops = {0};
    for (uint32_t i = 0; i < explanation->critical_path.count; i++) {
        const Step *step = explained_step(explanation, explanation->critical_path.items[i]);
        if (step->kind == STEP_CALL && step->cycles > 1 && !listed[step->op]) {
            listed[step->op] = true;
            VEC_PUSH(explanation->region, &ops, (Keyed){TOTAL_LIMIT - step->cycles, step->op});
        }
    }
    sort_keyed(ops.items, ops.count);
    for (uint32_t i = 0; i < min_u32(ops.count, OPS_TRIED); i++) {
        try_faster_op(adviser, ops.items[i].id);
    }
}

/* The largest pooled buffer that the op touches in just this way, or NO_ID. */
static BufferId largest_touch(const Graph *graph, const Op *op, Access access) {
    BufferId largest = NO_ID;
    for (uint32_t i = 0; i < op->touches.count; i++) {
        Touch touch = op->touches.items[i];
        const Buffer *buffer = &graph->buffers.items[touch.buffer];
        if (touch.access == access && buffer->role != ROLE_SCRATCH &&
            graph_is_pooled(graph, touch.buffer) &&
            (largest == NO_ID || buffer->size > graph->buffers.items[largest].size)) {
            largest = touch.buffer;
        }
    }
    return largest;
}

static void try_in_place(Adviser *adviser, StepId peak) {
    const Explanation *explanation = adviser->explanation;
    if (peak >= explanation->plan->steps.count ||
        explained_step(explanation, peak)->kind != STEP_CALL) {
        return;
    }
    OpId id = explained_step(explanation, peak)->op;
    Op op = adviser->graph->ops.items[id];
    InPlace pair = {largest_touch(adviser->graph, &op, ACCESS_WRITE),
                    largest_touch(adviser->graph, &op, ACCESS_READ)};
    if (pair.written != NO_ID && pair.read != NO_ID && op.in_place.count == 0) {
        op.in_place.items = &pair;
        op.in_place.count = 1;
        try_op(adviser, AIM_MEMORY, id, op, "let",
               region_printf(explanation->region, " write %s in place of %s",
                             quote_buffer(explanation, pair.written),
                             quote_buffer(explanation, pair.read)));
    }
}

/* In millionths; negative for a loss, and no worse than losing it all. */
static int64_t gain(uint64_t old, uint64_t new) {
    double share = old ? ((double)old - (double)new) / (double)old : -(double)(new > 0);
    return (int64_t)(GAIN_SCALE * (share < -1 ? -1 : share));
}

static const char *describe_figure(const Sheet *sheet, uint64_t old, uint64_t new) {
    return old == new ? "same" : sheet_change(sheet, old, new);
}

static void print_outcomes(const Adviser *adviser) {
    Sheet *sheet = adviser->explanation->sheet;
    const Outcome *base = &adviser->baseline;
    VEC(Keyed) ranks = {0};
    for (uint32_t i = 0; i < adviser->outcomes.count; i++) {
        const Outcome *outcome = &adviser->outcomes.items[i];
        int64_t total = gain(base->makespan, outcome->makespan) +
                        gain(base->memory, outcome->memory) + gain(base->traffic, outcome->traffic);
        VEC_PUSH(sheet->region, &ranks, (Keyed){(uint64_t)(3 * (int64_t)GAIN_SCALE - total), i});
    }
    sort_keyed(ranks.items, ranks.count);
    Table table = table_new(sheet, base->traffic ? "llll" : "lll",
                            CELLS("change", "makespan", "all pools", "traffic"));
    for (uint32_t i = 0; i < ranks.count; i++) {
        const Outcome *outcome = &adviser->outcomes.items[ranks.items[i].id];
        table_row(&table,
                  CELLS(outcome->change, describe_figure(sheet, base->makespan, outcome->makespan),
                        describe_figure(sheet, base->memory, outcome->memory),
                        describe_figure(sheet, base->traffic, outcome->traffic)));
    }
    table_print(&table);
    sheet_paragraph(sheet, "%u of the %u changes tried would help. Each was planned at %s effort.",
                    ranks.count, adviser->trial_count, EFFORT_NAMES[adviser->options.effort]);
}

void explain_advice(const Explanation *explanation, bool is_stored) {
    const Plan *plan = explanation->plan;
    const Graph *graph = plan->graph;
    Adviser adviser = {explanation, graph, plan->options, *graph, .baseline = outcome_of(plan)};
    adviser.changed.pools.items =
        COPY_ARRAY(explanation->region, graph->pools.items, graph->pools.count);
    adviser.changed.ops.items = COPY_ARRAY(explanation->region, graph->ops.items, graph->ops.count);
    bool is_small = plan->steps.count <= FULL_EFFORT_STEPS && plan->options.effort != EFFORT_FAST;
    adviser.options.effort = is_small ? EFFORT_DEFAULT : EFFORT_FAST;
    sheet_heading(explanation->sheet, "What would help");
    if (is_stored || adviser.options.effort != plan->options.effort) {
        plan_outcome(&adviser, adviser.options, &adviser.baseline);
    }
    try_options(&adviser);
    try_capacities(&adviser);
    /* A nest's ops are not the user's to change, nor are an NPU kernel's operands. */
    if (!graph->nest) {
        try_critical_ops(&adviser);
    }
    for (PoolId pool = 0; pool < min_u32(graph->pools.count, POOLS_TRIED); pool++) {
        if (explanation->peaks[pool].bytes && !graph->nest && !graph->npu) {
            try_in_place(&adviser, explanation->peaks[pool].step);
        }
    }
    print_outcomes(&adviser);
}
