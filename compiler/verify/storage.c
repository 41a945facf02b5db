/* Checks each address on its own: its pool, bounds, pin and alignment, and that a buffer's home is
 * where the steps find it. */
#include <inttypes.h>

#include "base/arith.h"
#include "model/report.h"
#include "verify/check.h"

/* A buffer that is spilled, or freed by --replan and written again, can have several addresses. */
typedef struct {
    bool at_home, away;
} Visits;

typedef struct {
    Check *check;
    bool *spilled;  /* by root */
    Visits *visits; /* by buffer; by root when it is spilled */
    bool *faulty;   /* by buffer: it has had its message */
} Storage;

static void check_pool(Check *check, PoolId id) {
    const Pool *pool = &check->graph->pools.items[id];
    const PoolUse *use = &check->plan->pools[id];
    if (use->size > pool->capacity && !check->plan->options.order_only) {
        diag_error(check->diag, pool->position,
                   "pool '%s' takes %" PRIu64 " bytes, but its capacity is %" PRIu64, pool->name,
                   use->size, pool->capacity);
    }
    if (!is_power_of_two(use->align) || use->align < pool->align) {
        diag_error(check->diag, pool->position,
                   "pool '%s' is aligned to %" PRIu64 ", which is no power of two from %" PRIu64,
                   pool->name, use->align, pool->align);
    }
    if (use->lower_bound > use->size) {
        diag_error(check->diag, pool->position,
                   "pool '%s' takes %" PRIu64 " bytes, less than its lower bound of %" PRIu64,
                   pool->name, use->size, use->lower_bound);
    }
}

void check_pools(Check *check, Region *scratch) {
    (void)scratch;
    for (PoolId pool = 0; pool < check->graph->pools.count; pool++) {
        check_pool(check, pool);
    }
}

static bool accepts_pool(const Buffer *root, PoolId pool) {
    for (uint32_t i = 0; i < root->pools.count; i++) {
        if (root->pools.items[i] == pool) {
            return true;
        }
    }
    return false;
}

/* The largest power of two, up to `align`, that divides the offset. */
static Bytes alignment_at(Bytes offset, Bytes align) {
    return UINT64_C(1) << __builtin_ctzll(offset | align);
}

/* What the declared storage guarantees, and so what a kernel may rely on. */
static Bytes needed_alignment(const Check *check, BufferId id, PoolId pool) {
    const Buffer *buffer = check_buffer(check, id);
    const Buffer *root = graph_root(check->graph, id);
    Bytes origin = max_u64(check->graph->pools.items[pool].align, root->align);
    Bytes offset = buffer->root_offset + (root->pinned ? root->pin : 0);
    return buffer->size == 0 ? 1 : max_u64(buffer->align, alignment_at(offset, origin));
}

/* Each of these returns what is wrong, to follow "is at ADDRESS, ", or NULL. */
static const char *find_bounds_fault(Check *check, Address address, Bytes size) {
    Bytes pool_size = check->plan->pools[address.pool].size;
    return address.offset + size <= pool_size
               ? NULL
               : region_printf(check->region,
                               "so its %" PRIu64 " bytes pass the pool's size of %" PRIu64, size,
                               pool_size);
}

static const char *find_address_fault(Check *check, BufferId id, Address address) {
    const Buffer *buffer = check_buffer(check, id);
    const Buffer *root = graph_root(check->graph, id);
    if (address.pool == NO_ID) {
        return root->pools.count                       ? "but it must be in a pool"
               : address.offset != buffer->root_offset ? "at an offset that is not its own"
                                                       : NULL;
    }
    if (!accepts_pool(root, address.pool)) {
        return "but it may not live in that pool";
    }
    if (check_keeps_pin(check, id) && address.offset != root->pin + buffer->root_offset) {
        return region_printf(check->region, "but it is pinned at %" PRIu64,
                             root->pin + buffer->root_offset);
    }
    Bytes align = needed_alignment(check, id, address.pool);
    if (alignment_at(address.offset, check->plan->pools[address.pool].align) < align) {
        return region_printf(check->region, "which is not aligned to %" PRIu64, align);
    }
    return find_bounds_fault(check, address, graph_footprint(check->graph, id));
}

/* The copy that a spill keeps in another pool. */
static const char *find_backing_fault(Check *check, const Operand *backing, Address moved) {
    if (moved.pool == NO_ID || backing->address.pool == NO_ID ||
        backing->address.pool != check->graph->pools.items[moved.pool].spill.to) {
        return "but its pool does not spill there";
    }
    return find_bounds_fault(check, backing->address,
                             graph_footprint(check->graph, backing->buffer));
}

static const char *find_home_fault(Storage *storage, const Operand *operand) {
    Check *check = storage->check;
    const Buffer *buffer = check_buffer(check, operand->buffer);
    Address home = home_address(check->plan, operand->buffer);
    bool spilled = storage->spilled[buffer->root];
    Visits *visits = &storage->visits[spilled ? buffer->root : operand->buffer];
    if (same_address(operand->address, home)) {
        visits->at_home = true;
        return NULL;
    }
    if (home.pool != NO_ID &&
        (spilled || (check->plan->options.replan && buffer->role == ROLE_TEMP))) {
        visits->away = true;
        return NULL;
    }
    return region_printf(check->region, "but the list of buffers has it at %s",
                         check_address_name(check, home));
}

static void check_step_addresses(Storage *storage, StepId id) {
    Check *check = storage->check;
    const Step *step = check_step(check, id);
    const Operand *operands = step_operands(check->plan, step);
    const Operand *moved = step_runs_op(step) ? NULL : moved_operand(check->plan, step);
    for (const Operand *operand = operands; operand != operands + step->operand_count; operand++) {
        bool is_backing = moved && operand != moved;
        const char *fault = is_backing
                                ? find_backing_fault(check, operand, moved->address)
                                : find_address_fault(check, operand->buffer, operand->address);
        fault = fault || is_backing ? fault : find_home_fault(storage, operand);
        if (fault && !storage->faulty[operand->buffer]) {
            storage->faulty[operand->buffer] = true;
            buffer_fault(check, operand->buffer, "is at %s for %s, %s",
                         check_address_name(check, operand->address), check_step_name(check, id),
                         fault);
        }
    }
}

/* `origins` has, by root, where the first of its names with a home puts its first byte. */
static const char *find_alias_fault(const Storage *storage, BufferId id, Address *origins) {
    Check *check = storage->check;
    const Buffer *buffer = check_buffer(check, id);
    Address home = check->plan->homes[id];
    Address origin = {home.pool, home.offset - buffer->root_offset};
    if (origins[buffer->root].pool == NO_ID) {
        origins[buffer->root] = origin;
    }
    bool may_part = buffer->role == ROLE_TEMP &&
                    (storage->spilled[buffer->root] || check->plan->options.replan);
    return may_part || same_address(origins[buffer->root], origin)
               ? NULL
               : region_printf(check->region, "apart from the other names for the bytes of '%s'",
                               check_buffer(check, buffer->root)->name);
}

static void check_homes(Storage *storage, Region *scratch) {
    Check *check = storage->check;
    const Graph *graph = check->graph;
    Address *origins = COPY_ARRAY(scratch, check->plan->homes, graph->buffers.count);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        Role role = graph->buffers.items[id].role;
        Address home = home_address(check->plan, id);
        const char *fault = NULL;
        if (home.pool != NO_ID) {
            /* A temp's home matters only to the steps that touch it, which are checked apart. */
            fault = role == ROLE_TEMP ? NULL : find_address_fault(check, id, home);
            fault = fault ? fault : find_alias_fault(storage, id, origins);
        } else if (graph_is_pooled(graph, id) && (role_is_initial(role) || role_is_final(role))) {
            storage->faulty[id] = true;
            buffer_fault(check, id, "has no address in its pool");
        }
        if (fault) {
            storage->faulty[id] = true;
            buffer_fault(check, id, "is at %s, %s", check_address_name(check, home), fault);
        }
    }
}

static void check_placement_bounds(Storage *storage) {
    Check *check = storage->check;
    for (uint32_t i = 0; i < check->plan->placements.count; i++) {
        const Placement *placement = &check->plan->placements.items[i];
        const char *fault = find_bounds_fault(check, placement->address, placement->size);
        const Buffer *root = graph_root(check->graph, placement->buffer);
        Bytes room = graph_footprint(check->graph, root->root);
        if (!fault && root->role != ROLE_SCRATCH && placement->size > room) {
            fault = "which is larger than itself";
        } else if (!fault && root->role != ROLE_SCRATCH && check_keeps_pin(check, root->root) &&
                   placement->address.pool == root->pools.items[0] &&
                   placement->address.offset - root->pin > room - placement->size) {
            fault = "away from its pin";
        }
        if (fault && !storage->faulty[placement->buffer]) {
            buffer_fault(check, placement->buffer, "has a placement at %s, %s",
                         check_address_name(check, placement->address), fault);
        }
    }
}

/* In a pool that spills, a temp that is wholly rewritten can also move, with no step to mark it. */
static bool *find_spilled(const Check *check, Region *scratch) {
    const Graph *graph = check->graph;
    bool *spilled = NEW_ARRAY(scratch, bool, graph->buffers.count);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        for (uint32_t i = 0; buffer->role == ROLE_TEMP && i < buffer->pools.count; i++) {
            spilled[id] |= graph->pools.items[buffer->pools.items[i]].spill.to != NO_ID;
        }
    }
    for (StepId id = 0; id < check->plan->steps.count; id++) {
        const Step *step = check_step(check, id);
        if (step->kind != STEP_CALL && step->kind != STEP_JOIN) {
            spilled[check_buffer(check, moved_operand(check->plan, step)->buffer)->root] = true;
        }
    }
    return spilled;
}

static const bool *find_kept_pins(const Check *check) {
    const Plan *plan = check->plan;
    bool *kept = NEW_ARRAY(check->region, bool, check->graph->buffers.count);
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        kept[id] = check_buffer(check, id)->pinned;
    }
    for (uint32_t i = 0; plan->options.replan && i < plan->operands.count; i++) {
        const Operand *operand = &plan->operands.items[i];
        const Buffer *root = graph_root(check->graph, operand->buffer);
        if (root->pinned && (root->role == ROLE_TEMP || root->role == ROLE_SCRATCH) &&
            operand->address.pool == root->pools.items[0]) {
            Bytes pin = root->pin + check_buffer(check, operand->buffer)->root_offset;
            kept[root->root] &= operand->address.offset == pin;
        }
    }
    return kept;
}

void check_storage(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    uint32_t buffer_count = check->graph->buffers.count;
    Storage storage = {.check = check,
                       .spilled = find_spilled(check, scratch),
                       .visits = NEW_ARRAY(scratch, Visits, buffer_count),
                       .faulty = NEW_ARRAY(scratch, bool, buffer_count)};
    check->keeps_pin = find_kept_pins(check);
    check_homes(&storage, scratch);
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (step_leads(check_step(check, id)) && check_step(check, id)->operand_count) {
            check_step_addresses(&storage, id);
        }
    }
    for (BufferId id = 0; id < buffer_count; id++) {
        if (storage.visits[id].away && !storage.visits[id].at_home && !storage.faulty[id]) {
            buffer_fault(check, id, "is listed at %s, where no step has it",
                         check_address_name(check, plan->homes[id]));
        }
    }
    check_placement_bounds(&storage);
}
