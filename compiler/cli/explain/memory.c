/* What is live when a pool is fullest. */
#include <inttypes.h>

#include "cli/explain/explain.h"

static const char *name_moment(const Explanation *explanation, StepId step, const char *outside) {
    return step == NO_ID ? outside : sheet_name(explanation->sheet, explanation->labels[step]);
}

static void print_live(const Explanation *explanation, PoolId pool) {
    const Plan *plan = explanation->plan;
    Sheet *sheet = explanation->sheet;
    StepId step = explanation->peaks[pool].step;
    VEC(Keyed) live = {0};
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[i];
        if (placement->address.pool == pool && placement->size > 0 &&
            explanation->stays[i].first <= step && step < explanation->stays[i].end) {
            VEC_PUSH(explanation->region, &live, (Keyed){TOTAL_LIMIT - placement->size, i});
        }
    }
    sort_keyed(live.items, live.count);
    Table table = table_new(sheet, "rrlll", CELLS("bytes", "offset", "buffer", "from", "until"));
    for (uint32_t i = 0; i < live.count; i++) {
        const Placement *placement = &plan->placements.items[live.items[i].id];
        table_row(&table,
                  CELLS(sheet_number(sheet, placement->size),
                        sheet_number(sheet, placement->address.offset),
                        sheet_name(sheet, plan->graph->buffers.items[placement->buffer].name),
                        name_moment(explanation, placement->first, "(the start)"),
                        name_moment(explanation, placement->last, "(the end)")));
    }
    table_print(&table);
}

void explain_peak(const Explanation *explanation, PoolId id) {
    const Plan *plan = explanation->plan;
    Sheet *sheet = explanation->sheet;
    Region *region = explanation->region;
    const Pool *pool = &plan->graph->pools.items[id];
    const PoolUse *use = &plan->pools[id];
    Peak peak = explanation->peaks[id];
    sheet_heading(sheet, region_printf(region, "Pool %s", sheet_quote(sheet, pool->name)));
    sheet_paragraph(
        sheet, "It takes %" PRIu64 " bytes%s, and its lower bound is %" PRIu64 ".%s", use->size,
        pool->capacity == UNLIMITED ? "" : region_printf(region, " of %" PRIu64, pool->capacity),
        use->lower_bound, use->proved_least ? " That size is proved least." : "");
    if (peak.bytes == 0) {
        return;
    }
    sheet_paragraph(
        sheet, "At its peak, %s, %" PRIu64 " bytes are live%s:",
        peak.step < plan->steps.count
            ? region_printf(region, "when %s starts", quote_step(explanation, peak.step))
            : "throughout",
        peak.bytes,
        peak.bytes == use->size ? ""
                                : region_printf(region, ", and %" PRIu64 " are padding or gaps",
                                                use->size - peak.bytes));
    print_live(explanation, id);
}
