#include "verify/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

const char *check_step_name(Check *check, StepId id) {
    if (!check->step_names) {
        check->step_names = plan_step_names(check->region, check->plan);
    }
    const Step *step = check_step(check, id);
    if (step->kind == STEP_CALL && check->graph->ops.items[step->op].parts > 1) {
        return region_printf(check->region, "part %u of '%s'", step->part, check->step_names[id]);
    }
    return region_printf(check->region, "'%s'", check->step_names[id]);
}

const char *check_address_name(Check *check, Address address) {
    if (address.pool == NO_ID) {
        return "the caller's memory";
    }
    return region_printf(check->region, "%s+%" PRIu64, check->graph->pools.items[address.pool].name,
                         address.offset);
}

__attribute__((format(printf, 4, 0))) static void
report(Check *check, Position position, const char *subject, const char *format, va_list values) {
    char *message = NULL;
    if (vasprintf(&message, format, values) < 0) {
        out_of_memory();
    }
    diag_error(check->diag, position, "%s %s", subject, message);
    free(message);
}

void step_fault(Check *check, StepId id, const char *format, ...) {
    const Step *step = check_step(check, id);
    Position position = check->graph->position;
    if (step_runs_op(step)) {
        position = check->graph->ops.items[step->op].position;
    } else if (step->kind != STEP_JOIN) {
        position = check_buffer(check, moved_operand(check->plan, step)->buffer)->position;
    }
    va_list values;
    va_start(values, format);
    report(check, position, check_step_name(check, id), format, values);
    va_end(values);
}

void buffer_fault(Check *check, BufferId id, const char *format, ...) {
    const Buffer *buffer = check_buffer(check, id);
    va_list values;
    va_start(values, format);
    report(check, buffer->position, region_printf(check->region, "'%s'", buffer->name), format,
           values);
    va_end(values);
}

const Operand *moved_operand(const Plan *plan, const Step *step) {
    const Operand *operand = step_operands(plan, step);
    if (step->kind == STEP_RELOAD) {
        while (operand->buffer != plan->graph->ops.items[step->op].writes.items[0]) {
            operand++;
        }
    }
    return step->kind == STEP_SPILL_IN ? operand + 1 : operand;
}

Extent check_held_bytes(const Check *check, BufferId buffer, Address address, Bytes size) {
    const Buffer *root = graph_root(check->graph, buffer);
    Bytes origin = check_keeps_pin(check, buffer) && root->role != ROLE_SCRATCH &&
                           address.pool == root->pools.items[0]
                       ? check->layout.declared[root->root] - root->pin
                       : check->layout.pools[address.pool];
    return (Extent){origin + address.offset, origin + address.offset + size};
}
