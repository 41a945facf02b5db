#include "verify/verify.h"

#include "model/report.h"
#include "verify/check.h"
#include "verify/timeline.h"

static void cut(Region *scratch, CutVec *cuts, Extent extent) {
    VEC_PUSH(scratch, cuts, extent.start);
    VEC_PUSH(scratch, cuts, extent.end);
}

static void cut_buffer(const Check *check, Region *scratch, CutVec *cuts, Operand operand) {
    Extent bytes = layout_bytes(&check->layout, operand.buffer, operand.address);
    Extent footprint = layout_footprint(&check->layout, &operand);
    cut(scratch, cuts, footprint);
    if (bytes.end != footprint.end) {
        VEC_PUSH(scratch, cuts, bytes.end);
    }
    if (operand.address.pool != NO_ID && check_keeps_pin(check, operand.buffer)) {
        Bytes size = graph_footprint(check->graph, operand.buffer);
        cut(scratch, cuts, check_held_bytes(check, operand.buffer, operand.address, size));
    }
}

static bool is_at_home(const Plan *plan, const Operand *operand) {
    return same_address(operand->address, home_address(plan, operand->buffer));
}

static Grid cut_memory(const Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    CutVec cuts = {0};
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        cut_buffer(check, scratch, &cuts, (Operand){id, ACCESS_READ, home_address(plan, id)});
    }
    for (uint32_t i = 0; i < plan->operands.count; i++) {
        if (!is_at_home(plan, &plan->operands.items[i])) {
            cut_buffer(check, scratch, &cuts, plan->operands.items[i]);
        }
    }
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[i];
        cut(scratch, &cuts,
            check_held_bytes(check, placement->buffer, placement->address, placement->size));
    }
    return grid_new(check->region, cuts);
}

void map_memory(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    check->layout = layout_new(check->region, plan);
    check->grid = cut_memory(check, scratch);
    check->homes = NEW_ARRAY(check->region, Cells, check->graph->buffers.count);
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        Operand at_home = {id, ACCESS_READ, home_address(plan, id)};
        check->homes[id] = grid_cells(&check->grid, layout_footprint(&check->layout, &at_home));
    }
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
static Stage *const STAGES[] = {check_shape, check_storage, map_memory,   check_operands,
                                check_bytes, check_order,   check_timing, check_placements,
                                check_links, check_timeline};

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
