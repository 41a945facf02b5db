/* Checks that the placements, from which pictures and later plans are made, tell the truth: every
 * operand lies in live placements of its own buffer, and no two are on one byte at once. */
#include <inttypes.h>

#include "base/arith.h"
#include "verify/check.h"

/* The blend of placements of different buffers. */
#define MIXED_PLACEMENTS (NO_ID - 1)

typedef struct {
    Check *check;
    const Placement *placements;
    Canvas canvas;
    StrokeVec strokes;
    Region *scratch;
    bool *covered; /* by operand */
} Tenancy;

/* An op's scratch ranges can overlap, and then share placements. */
static BufferId owner_of(const Check *check, BufferId buffer) {
    const Buffer *entry = check_buffer(check, buffer);
    return entry->role == ROLE_SCRATCH ? NO_ID : entry->root;
}

static uint32_t first_to_end(void *context, uint32_t left, uint32_t right) {
    const Tenancy *tenancy = context;
    if (max_u32(left, right) >= MIXED_PLACEMENTS ||
        owner_of(tenancy->check, tenancy->placements[left].buffer) !=
            owner_of(tenancy->check, tenancy->placements[right].buffer)) {
        return MIXED_PLACEMENTS;
    }
    return tenancy->placements[left].last <= tenancy->placements[right].last ? left : right;
}

static Cells held_cells(const Check *check, BufferId buffer, Address address, Bytes size) {
    return check_cells(check, buffer, check_held_bytes(check, buffer, address, size));
}

/* One op can end a placement and start another on the same bytes; check_operands says when. */
static bool has_ended(const Check *check, const Placement *old, const Placement *new) {
    return old->last != NO_ID && new->first != NO_ID &&
           (old->last < new->first ||
            check_lead(check, old->last) == check_lead(check, new->first));
}

static void move_in(Tenancy *tenancy, uint32_t id) {
    Check *check = tenancy->check;
    const Placement *new = &tenancy->placements[id];
    Cells cells = held_cells(check, new->buffer, new->address, new->size);
    if (new->first != NO_ID &&new->first > new->last) {
        buffer_fault(check, new->buffer, "has a placement that ends before it starts");
    }
    canvas_list(tenancy->scratch, &tenancy->canvas, cells, &tenancy->strokes);
    for (uint32_t i = 0; i < tenancy->strokes.count; i++) {
        uint32_t old = tenancy->strokes.items[i].paint;
        if (old != NO_ID && !has_ended(check, &tenancy->placements[old], new)) {
            buffer_fault(check, new->buffer, "has a placement at %s while '%s' has one there",
                         check_address_name(check, new->address),
                         check_buffer(check, tenancy->placements[old].buffer)->name);
            break;
        }
    }
    canvas_paint(&tenancy->canvas, cells, id);
}

static bool is_held(Tenancy *tenancy, BufferId buffer, Address address, StepId until) {
    const Check *check = tenancy->check;
    if (address.pool == NO_ID || check_buffer(check, buffer)->size == 0) {
        return true;
    }
    Cells cells = held_cells(check, buffer, address, graph_footprint(check->graph, buffer));
    uint32_t id = canvas_blend(&tenancy->canvas, cells);
    return id < MIXED_PLACEMENTS && tenancy->placements[id].last >= until &&
           owner_of(check, tenancy->placements[id].buffer) == owner_of(check, buffer);
}

static void cover_operands(Tenancy *tenancy, StepId id, Access access) {
    const Check *check = tenancy->check;
    const Step *step = check_step(check, id);
    StepId until = step->kind == STEP_CALL ? check->last_part[step->op] : id;
    for (uint32_t i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step_operands(check->plan, step)[i];
        bool *covered = &tenancy->covered[step->first_operand + i];
        if (!*covered && operand->access & access) {
            *covered = is_held(tenancy, operand->buffer, operand->address, until);
        }
    }
}

static void report_uncovered(Tenancy *tenancy, StepId id) {
    Check *check = tenancy->check;
    const Step *step = check_step(check, id);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step_operands(check->plan, step)[i];
        if (!tenancy->covered[step->first_operand + i]) {
            step_fault(check, id, "uses '%s' at %s, but no placement has it there then",
                       check_buffer(check, operand->buffer)->name,
                       check_address_name(check, operand->address));
        }
    }
}

static void check_proved_sizes(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    Bytes *used = NEW_ARRAY(scratch, Bytes, check->graph->pools.count);
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        Address address = plan->placements.items[i].address;
        used[address.pool] =
            max_u64(used[address.pool], address.offset + plan->placements.items[i].size);
    }
    for (PoolId id = 0; id < check->graph->pools.count; id++) {
        const Pool *pool = &check->graph->pools.items[id];
        const PoolUse *use = &plan->pools[id];
        if ((use->proved_least ? use->size : use->lower_bound) > used[id]) {
            diag_error(check->diag, pool->position,
                       "pool '%s' is said to need more than the %" PRIu64 " bytes that are used",
                       pool->name, used[id]);
        }
    }
}

void check_placements(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    Tenancy tenancy = {.check = check,
                       .placements = plan->placements.items,
                       .scratch = scratch,
                       .covered = NEW_ARRAY(scratch, bool, plan->operands.count)};
    tenancy.canvas = canvas_new(scratch, &check->grid, first_to_end, &tenancy);
    Keyed *arrivals = NEW_ARRAY(scratch, Keyed, (size_t)plan->placements.count + 1);
    for (uint32_t i = 0; i < plan->placements.count; i++) {
        arrivals[i] = (Keyed){(uint32_t)(plan->placements.items[i].first + 1), i};
    }
    sort_keyed(arrivals, plan->placements.count);
    arrivals[plan->placements.count].key = UNLIMITED;
    for (; arrivals->key == 0; arrivals++) {
        move_in(&tenancy, arrivals->id);
    }
    for (StepId id = 0; id < plan->steps.count; id++) {
        bool leads = step_leads(check_step(check, id));
        if (leads) {
            cover_operands(&tenancy, id, ACCESS_READ); /* what it reads may be painted over next */
        }
        for (; arrivals->key == id + 1; arrivals++) {
            move_in(&tenancy, arrivals->id);
        }
        if (leads) {
            cover_operands(&tenancy, id, ACCESS_UPDATE);
            report_uncovered(&tenancy, id);
        }
    }
    check_proved_sizes(check, scratch);
}
