/* A kernel may rely on how its operands overlap, and on their not overlapping. So within one step,
 * two operands share bytes just as they do in the declared storage, unless `in_place` allows it. */
#include "base/arith.h"
#include "model/report.h"
#include "verify/check.h"

typedef struct {
    Check *check;
    Region *scratch;
    StepId id;
    const Op *op; /* NULL for a copy */
    const Operand *operands;
    uint32_t *pairs;   /* by written buffer: its place in the `in_place` that last named it */
    VEC(Keyed) sorted; /* the operands that have bytes, by where they start */
} Call;

typedef Extent ExtentOf(const Check *check, const Operand *operand);

static Extent declared_extent(const Check *check, const Operand *operand) {
    return layout_declared(&check->layout, operand->buffer);
}

/* Pins are the user's own, and may sit in each other's padding. */
static Extent placed_extent(const Check *check, const Operand *operand) {
    return check_keeps_pin(check, operand->buffer)
               ? layout_bytes(&check->layout, operand->buffer, operand->address)
               : layout_footprint(&check->layout, operand);
}

/* Operands with the same shift are as far apart as they were declared. */
static Bytes shift_of(const Check *check, const Operand *operand) {
    return placed_extent(check, operand).start - declared_extent(check, operand).start;
}

static bool is_scratch_range(const Check *check, const Operand *operand) {
    const Buffer *buffer = check_buffer(check, operand->buffer);
    return buffer->role == ROLE_SCRATCH && buffer->pinned;
}

static void sort_operands(Call *call, ExtentOf *extent_of) {
    call->sorted.count = 0;
    for (uint32_t i = 0; i < check_step(call->check, call->id)->operand_count; i++) {
        if (check_buffer(call->check, call->operands[i].buffer)->size > 0) {
            Keyed entry = {extent_of(call->check, &call->operands[i]).start, i};
            VEC_PUSH(call->scratch, &call->sorted, entry);
        }
    }
    sort_keyed(call->sorted.items, call->sorted.count);
}

static const Operand *sorted_operand(const Call *call, uint32_t index) {
    return &call->operands[call->sorted.items[index].id];
}

/* Where the run of sorted operands that overlap one another, from `first`, ends. */
static uint32_t cluster_end(const Call *call, ExtentOf *extent_of, uint32_t first) {
    Bytes reach = extent_of(call->check, sorted_operand(call, first)).end;
    uint32_t end = first + 1;
    for (; end < call->sorted.count && call->sorted.items[end].key < reach; end++) {
        reach = max_u64(reach, extent_of(call->check, sorted_operand(call, end)).end);
    }
    return end;
}

static void pair_fault(const Call *call, const Operand *one, const Operand *other,
                       const char *fault) {
    Check *check = call->check;
    step_fault(check, call->id, "has '%s' at %s and '%s' at %s, %s",
               check_buffer(check, one->buffer)->name, check_address_name(check, one->address),
               check_buffer(check, other->buffer)->name, check_address_name(check, other->address),
               fault);
}

static void check_still_together(Call *call) {
    sort_operands(call, declared_extent);
    for (uint32_t first = 0, end = 0; first < call->sorted.count; first = end) {
        end = cluster_end(call, declared_extent, first);
        const Operand *lead = sorted_operand(call, first);
        for (uint32_t i = first + 1; i < end; i++) {
            if (shift_of(call->check, sorted_operand(call, i)) != shift_of(call->check, lead)) {
                pair_fault(call, lead, sorted_operand(call, i), "so they lose their overlap");
                return;
            }
        }
    }
}

static bool may_take_place(const Call *call, const Operand *written, const Operand *read) {
    const Buffer *taker = check_buffer(call->check, written->buffer);
    const Buffer *taken = check_buffer(call->check, read->buffer);
    if (!call->op || !same_address(written->address, read->address) ||
        read->access != ACCESS_READ || (taken->role != ROLE_TEMP && taken->role != ROLE_INPUT) ||
        (call->op->parts > 1 ? taken->size != taker->size : taken->size < taker->size)) {
        return false;
    }
    uint32_t pair = call->pairs[written->buffer];
    return pair < call->op->in_place.count &&
           call->op->in_place.items[pair].written == written->buffer &&
           call->op->in_place.items[pair].read == read->buffer;
}

static bool overlap_as_declared(const Check *check, const Operand *one, const Operand *other) {
    bool same_root =
        check_buffer(check, one->buffer)->root == check_buffer(check, other->buffer)->root;
    return (same_root && shift_of(check, one) == shift_of(check, other)) ||
           (check_keeps_pin(check, one->buffer) && check_keeps_pin(check, other->buffer)) ||
           (is_scratch_range(check, one) && is_scratch_range(check, other));
}

static void check_still_apart(Call *call) {
    sort_operands(call, placed_extent);
    for (uint32_t first = 0, end = 0; first < call->sorted.count; first = end) {
        end = cluster_end(call, placed_extent, first);
        const Operand *lead = sorted_operand(call, first);
        for (uint32_t i = first + 1; i < end; i++) {
            const Operand *other = sorted_operand(call, i);
            bool in_place = end - first == 2 && (may_take_place(call, lead, other) ||
                                                 may_take_place(call, other, lead));
            if (!in_place && !overlap_as_declared(call->check, lead, other)) {
                pair_fault(call, lead, other, "so they share bytes that they may not");
                return;
            }
        }
    }
}

/* The kernel finds each range at its declared offset from one base. */
static void check_scratch_ranges(Call *call) {
    const Check *check = call->check;
    const Operand *lead = NULL;
    for (uint32_t i = 0; i < check_step(check, call->id)->operand_count; i++) {
        const Operand *range = &call->operands[i];
        if (!is_scratch_range(check, range)) {
            continue;
        }
        lead = lead ? lead : range;
        Bytes distance =
            check_buffer(check, range->buffer)->pin - check_buffer(check, lead->buffer)->pin;
        if (!same_address(range->address,
                          (Address){lead->address.pool, lead->address.offset + distance})) {
            pair_fault(call, lead, range, "so they lose their distance");
            return;
        }
    }
}

void check_operands(Check *check, Region *scratch) {
    Call call = {.check = check,
                 .scratch = scratch,
                 .pairs = NEW_ARRAY(scratch, uint32_t, check->graph->buffers.count)};
    for (call.id = 0; call.id < check->plan->steps.count; call.id++) {
        const Step *step = check_step(check, call.id);
        if (!step_leads(step) || step->operand_count < 2) {
            continue;
        }
        call.op = step_runs_op(step) ? &check->graph->ops.items[step->op] : NULL;
        call.operands = step_operands(check->plan, step);
        for (uint32_t i = 0; call.op && i < call.op->in_place.count; i++) {
            call.pairs[call.op->in_place.items[i].written] = i;
        }
        check_still_apart(&call);
        if (call.op) {
            check_still_together(&call);
            check_scratch_ranges(&call);
        }
    }
}
