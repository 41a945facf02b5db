/* Checks that every index is in range and every step has the operands of its kind, so that later
 * checks can follow them, and that each part of each op is called exactly once. */
#include "base/arith.h"
#include "model/report.h"
#include "verify/check.h"

static bool address_is_valid(const Check *check, Address address) {
    return (address.pool == NO_ID || address.pool < check->graph->pools.count) &&
           address.offset <= TOTAL_LIMIT;
}

static bool operands_are_valid(const Check *check) {
    for (uint32_t i = 0; i < check->plan->operands.count; i++) {
        const Operand *operand = &check->plan->operands.items[i];
        if (operand->buffer >= check->graph->buffers.count || operand->access < ACCESS_READ ||
            operand->access > ACCESS_UPDATE || !address_is_valid(check, operand->address)) {
            return false;
        }
    }
    return true;
}

static bool homes_are_valid(const Check *check) {
    for (BufferId buffer = 0; buffer < check->graph->buffers.count; buffer++) {
        if (!address_is_valid(check, check->plan->homes[buffer])) {
            return false;
        }
    }
    return true;
}

static bool pools_are_valid(const Check *check) {
    Bytes total = 0;
    for (PoolId pool = 0; pool < check->graph->pools.count; pool++) {
        total = saturating_add(total, check->plan->pools[pool].size);
    }
    return total <= 2 * TOTAL_LIMIT;
}

static bool placements_are_valid(const Check *check) {
    const Plan *plan = check->plan;
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        const Placement *placement = &plan->placements.items[i];
        if (placement->buffer >= check->graph->buffers.count || placement->size > TOTAL_LIMIT ||
            placement->address.pool == NO_ID || !address_is_valid(check, placement->address) ||
            (placement->first != NO_ID && placement->first >= plan->steps.count) ||
            (placement->last != NO_ID && placement->last >= plan->steps.count)) {
            return false;
        }
    }
    return true;
}

static bool starts_are_valid(const uint32_t *starts, const Dag *dag) {
    for (StepId step = 0; starts && step < dag->step_count; step++) {
        if (starts[step] > starts[step + 1]) {
            return false;
        }
    }
    return starts && starts[0] == 0 && starts[dag->step_count] == dag->edge_count;
}

/* The tables are printed from the successors, so these must say just what the edges say. */
static bool dag_is_valid(const Check *check, Region *scratch, const Dag *dag) {
    if (dag->step_count != check->plan->steps.count || !starts_are_valid(dag->first_edge, dag) ||
        !starts_are_valid(dag->first_successor, dag)) {
        return false;
    }
    uint32_t *next = COPY_ARRAY(scratch, dag->first_successor, dag->step_count);
    for (StepId step = 0; step < dag->step_count; step++) {
        for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
            const Edge *edge = &dag->edges[i];
            if (edge->to != step || edge->from >= step || edge->kind > EDGE_AFTER ||
                (edge->buffer != NO_ID && edge->buffer >= check->graph->buffers.count) ||
                (i > dag->first_edge[step] && edge[-1].from >= edge->from) ||
                next[edge->from] == dag->first_successor[edge->from + 1] ||
                dag->successors[next[edge->from]++] != step) {
                return false;
            }
        }
    }
    return true;
}

static bool options_are_valid(const Options *options) {
    return options->workers >= 1 && options->workers <= WORKER_LIMIT &&
           (options->workers == 1 || !options->keep_order) && options->mode <= MODE_LANES &&
           options->objective <= OBJECTIVE_TRAFFIC && options->effort <= EFFORT_MAX &&
           (!options->order_only || options->objective == OBJECTIVE_PEAK);
}

/* The name of the first list that is malformed, or NULL. */
static const char *find_malformed_list(const Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    return !options_are_valid(&plan->options)            ? "options"
           : !operands_are_valid(check)                  ? "operands"
           : !homes_are_valid(check)                     ? "buffers"
           : !pools_are_valid(check)                     ? "pools"
           : !placements_are_valid(check)                ? "placements"
           : !dag_is_valid(check, scratch, &plan->dag)   ? "waits"
           : !dag_is_valid(check, scratch, &plan->links) ? "edges"
                                                         : NULL;
}

static bool follows_touches(const Op *op, const Step *step, const Operand *operands) {
    for (uint32_t i = 0; i < min_u32(step->operand_count, op->touches.count); i++) {
        if (operands[i].buffer != op->touches.items[i].buffer ||
            operands[i].access != op->touches.items[i].access) {
            return false;
        }
    }
    return step->operand_count == op->touches.count;
}

static bool is_move(const Step *step, const Operand *operands) {
    if (step->operand_count != (step->kind == STEP_DROP ? 1 : 2)) {
        return false;
    }
    bool takes = operands[0].access == ACCESS_UPDATE ||
                 (step->kind == STEP_SPILL_IN && operands[0].access == ACCESS_READ);
    return takes && (step->kind == STEP_DROP || (operands[1].access == ACCESS_WRITE &&
                                                 operands[1].buffer == operands[0].buffer));
}

static bool shares_operands(const Plan *plan, const Step *step, const Step *lead) {
    if (step->operand_count != lead->operand_count) {
        return false;
    }
    const Operand *own = step_operands(plan, step);
    const Operand *theirs = step_operands(plan, lead);
    for (uint32_t i = 0; own != theirs && i < step->operand_count; i++) {
        if (own[i].buffer != theirs[i].buffer || own[i].access != theirs[i].access ||
            !same_address(own[i].address, theirs[i].address)) {
            return false;
        }
    }
    return true;
}

static bool step_is_valid(const Check *check, const Step *step) {
    const Plan *plan = check->plan;
    bool is_join = step->kind == STEP_JOIN;
    if (step->kind > STEP_RELOAD ||
        (uint64_t)step->first_operand + step->operand_count > plan->operands.count ||
        (is_join ? step->lane != NO_ID : step->lane >= plan_lane_count(plan)) ||
        (step_runs_op(step) ? step->op >= check->graph->ops.count : step->op != NO_ID) ||
        (step->part != 0 && step->kind != STEP_CALL) || step->start > TOTAL_LIMIT ||
        step->cycles > TOTAL_LIMIT || (step->epoch != 0 && !check->graph->timeline)) {
        return false;
    }
    if (step_runs_op(step)) {
        return true;
    }
    return is_join ? step->operand_count == 0 : is_move(step, step_operands(plan, step));
}

static void op_fault(Check *check, OpId id, const char *fault) {
    const Op *op = &check->graph->ops.items[id];
    diag_error(check->diag, op->position, "'%s' %s", op->name, fault);
}

/* What is wrong with a call or a reload, or NULL. `calls` counts the op's parts so far. */
static const char *find_call_fault(const Check *check, const Step *step, uint32_t calls) {
    const Op *op = &check->graph->ops.items[step->op];
    if (step->kind == STEP_RELOAD && !(op->reloadable && op->writes.count == 1 && op->parts == 1)) {
        return "is called again to reload a buffer, which it cannot do";
    }
    if (step->kind == STEP_CALL && (step->part != calls || calls >= op->parts)) {
        return op->parts == 1 ? "is called more than once"
                              : "does not have each of its parts once, in rising order";
    }
    if (step->part > 0) {
        const Step *lead = check_step(check, check->first_part[step->op]);
        return shares_operands(check->plan, step, lead) ? NULL : "has parts whose operands differ";
    }
    return follows_touches(op, step, step_operands(check->plan, step))
               ? NULL
               : "is not given the buffers that it reads and writes";
}

static void record_part(Check *check, StepId id) {
    const Step *step = check_step(check, id);
    if (step->part == 0) {
        check->first_part[step->op] = id;
    } else {
        check->next_part[check->last_part[step->op]] = id;
    }
    check->last_part[step->op] = id;
}

/* `calls` gets each op's number of parts, or NO_ID after a fault. */
static void check_steps(Check *check, uint32_t *calls) {
    for (StepId id = 0; id < check->plan->steps.count; id++) {
        const Step *step = check_step(check, id);
        if (!step_is_valid(check, step)) {
            diag_error(check->diag, check->graph->position,
                       "step %u of the plan does not have the fields of its kind", id + 1);
        } else if (step_runs_op(step) && calls[step->op] != NO_ID) {
            const char *fault = find_call_fault(check, step, calls[step->op]);
            if (fault) {
                op_fault(check, step->op, fault);
                calls[step->op] = NO_ID;
            } else if (step->kind == STEP_CALL) {
                record_part(check, id);
                calls[step->op]++;
            }
        }
    }
}

void check_shape(Check *check, Region *scratch) {
    const Graph *graph = check->graph;
    const char *malformed = find_malformed_list(check, scratch);
    if (malformed) {
        diag_error(check->diag, graph->position, "the plan's %s are out of range or out of order",
                   malformed);
        return;
    }
    check->first_part = NEW_ARRAY(check->region, StepId, graph->ops.count);
    check->last_part = NEW_ARRAY(check->region, StepId, graph->ops.count);
    check->next_part = region_no_ids(check->region, check->plan->steps.count);
    uint32_t *calls = NEW_ARRAY(scratch, uint32_t, graph->ops.count);
    check_steps(check, calls);
    for (OpId op = 0; op < graph->ops.count; op++) {
        if (calls[op] < graph->ops.items[op].parts) {
            op_fault(check, op, calls[op] ? "lacks some of its parts" : "is never called");
        }
    }
}
