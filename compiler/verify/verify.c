#include "verify/verify.h"

#include "model/report.h"
#include "verify/check.h"
#include "verify/timeline.h"

/* The ends that the buffer has there, apart from those of its footprint. */
static void cut_within(const Check *check, Region *scratch, ExtentVec *cuts, Operand operand) {
    Extent bytes = layout_bytes(&check->layout, operand.buffer, operand.address);
    if (bytes.end != layout_footprint(&check->layout, &operand).end) {
        VEC_PUSH(scratch, cuts, bytes);
    }
    if (operand.address.pool != NO_ID && check_keeps_pin(check, operand.buffer)) {
        Bytes size = graph_footprint(check->graph, operand.buffer);
        VEC_PUSH(scratch, cuts, check_held_bytes(check, operand.buffer, operand.address, size));
    }
}

static Operand at_home(const Plan *plan, BufferId buffer) {
    return (Operand){buffer, ACCESS_READ, home_address(plan, buffer)};
}

/* Each buffer's footprint at its home comes first. */
static ExtentVec list_cuts(const Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    ExtentVec cuts = {0};
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        Operand home = at_home(plan, id);
        VEC_PUSH(scratch, &cuts, layout_footprint(&check->layout, &home));
    }
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        cut_within(check, scratch, &cuts, at_home(plan, id));
    }
    for (uint32_t i = 0; i < plan->operands.count; i++) {
        Operand operand = plan->operands.items[i];
        if (!same_address(operand.address, home_address(plan, operand.buffer))) {
            VEC_PUSH(scratch, &cuts, layout_footprint(&check->layout, &operand));
            cut_within(check, scratch, &cuts, operand);
        }
    }
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[i];
        Extent held =
            check_held_bytes(check, placement->buffer, placement->address, placement->size);
        Operand operand = at_home(plan, placement->buffer);
        Extent home = layout_footprint(&check->layout, &operand);
        if (held.start != home.start || held.end != home.end) {
            VEC_PUSH(scratch, &cuts, held);
        }
    }
    return cuts;
}

static void map_memory(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    uint32_t buffer_count = check->graph->buffers.count;
    check->layout = layout_new(check->region, plan);
    check->homes = NEW_ARRAY(check->region, Cells, buffer_count);
    check->grid = grid_new(check->region, list_cuts(check, scratch), check->homes, buffer_count);
    check->footprints = NEW_ARRAY(check->region, Cells, plan->operands.count);
    for (uint32_t i = 0; i < plan->operands.count; i++) {
        const Operand *operand = &plan->operands.items[i];
        check->footprints[i] =
            check_cells(check, operand->buffer, layout_footprint(&check->layout, operand));
    }
}

static void check_timeline(Check *check, Region *scratch) {
    (void)scratch;
    if (check->graph->timeline) {
        verify_timeline(check->plan, check->diag);
    }
}

typedef void Stage(Check *check, Region *scratch);

/* The first stage that fails is the last to run, so that one mistake is not told many ways. */
static Stage *const STAGES[] = {check_shape,      check_pools, check_storage, map_memory,
                                check_operands,   check_bytes, check_order,   check_timing,
                                check_placements, check_links, check_timeline};

bool verify_plan(const Plan *plan, Diag *diag) {
    uint32_t errors = diag->error_count;
    Check check = {.region = region_new(), .plan = plan, .graph = plan->graph, .diag = diag};
    for (size_t i = 0; i < COUNT_OF(STAGES) && diag->error_count == errors; i++) {
        Region *scratch = region_new();
        STAGES[i](&check, scratch);
        region_free(scratch);
    }
    region_free(check.region);
    return diag->error_count == errors;
}
