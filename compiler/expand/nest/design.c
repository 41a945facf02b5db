/* What follows from a design's space loops and tile sizes: the PEs, and each group's windows,
 * buffers and memory traffic. */
#include <stdlib.h>

#include "base/arith.h"
#include "expand/nest/steps.h"

enum { CELL_CAP = 1 << 30 }; /* over any limit, and safe to multiply by sizes and counts */

static uint64_t extent_of(const Nest *nest, LoopId loop) {
    return (uint64_t)nest->statement.loops.items[loop].extent;
}

static void count_tiles(const Nest *nest, Design *design) {
    design->tile_count = 1;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        uint64_t tiles = divide_up(extent_of(nest, loop), (uint64_t)design->array_part[loop]);
        design->tiles[loop] = (int64_t)tiles;
        design->tile_count *= tiles;
    }
    design->pes[1] = 1;
    for (uint32_t dimension = 0; dimension < design->space.count; dimension++) {
        LoopId loop = design->space.loops[dimension];
        uint64_t part = min_u64((uint64_t)design->array_part[loop], extent_of(nest, loop));
        design->pes[dimension] = divide_up(part, (uint64_t)design->share[loop]);
    }
}

static bool spreads_reduction(const Nest *nest, const Space *space) {
    return loop_is_in(nest->reductions, space->loops[0]) ||
           (space->count == 2 && loop_is_in(nest->reductions, space->loops[1]));
}

/* A PE that keeps its results turns to another of them at each step, which hides the adder's
 * latency. One that passes them on finishes each before the next. */
static uint32_t step_rank(const Nest *nest, const Design *design, LoopId loop) {
    if (nest->update == UPDATE_RECURRENCE) {
        return 0;
    }
    if (loop_is_in(nest->reductions, loop)) {
        return spreads_reduction(nest, &design->space) ? 3 : 0;
    }
    return space_dimension(&design->space, loop) == NO_ID ? 1 : 2;
}

static void order_steps(const Nest *nest, Design *design) {
    uint32_t placed = 0;
    for (uint32_t rank = 0; rank <= 3; rank++) {
        for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
            if (step_rank(nest, design, loop) == rank) {
                design->step_order[placed++] = loop;
            }
        }
    }
}

static void shape_window(const Nest *nest, const Design *design, const ReferenceGroup *group,
                         Route *route) {
    route->cells = 1;
    for (uint32_t index = 0; index < group->axes.count; index++) {
        const Axis *axis = &group->axes.items[index];
        route->shape[index] = 1 + axis->halo;
        for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
            route->shape[index] += llabs(axis->factors[loop]) * (design->share[loop] - 1);
        }
        route->cells =
            min_u64(CELL_CAP, saturating_mul(route->cells, (uint64_t)route->shape[index]));
    }
}

/* A PE that waits for its neighbour's edge cannot also take operands from it step by step. */
static bool flows_along(const Nest *nest, const Design *design, uint32_t group,
                        uint32_t dimension) {
    if (dimension >= design->space.count) {
        return false;
    }
    LoopId loop = design->space.loops[dimension];
    if (group >= nest_operand_count(nest)) {
        return loop_is_in(nest->reductions, loop);
    }
    return !loop_is_in(nest->groups.items[group].loops, loop) &&
           !nest_has_edges(nest, &design->space, dimension);
}

static uint32_t count_kept_loops(const Nest *nest, const Design *design, LoopSet used) {
    uint32_t count = nest->statement.loops.count;
    uint32_t kept = 0;
    for (; kept < count; kept++) {
        LoopId loop = nest->tile_order[count - 1 - kept];
        if (loop_is_in(used, loop) && design->tiles[loop] > 1) {
            break;
        }
    }
    return kept;
}

/* True when the PEs want each cell of a window for one unbroken run of steps. */
static bool is_used_in_one_pass(const Nest *nest, const Design *design,
                                const ReferenceGroup *group) {
    bool is_repeating = false;
    for (uint32_t index = 0; index < nest->statement.loops.count; index++) {
        LoopId loop = design->step_order[index];
        if (design_steps(nest, design, loop) == 1) {
            continue;
        }
        if (is_repeating && loop_is_in(group->loops, loop)) {
            return false;
        }
        is_repeating |= !loop_is_in(group->loops, loop);
    }
    return true;
}

/* The one module of a group that crosses a 1-D array needs no buffer if it would only pass data
 * on. Partial results then go to memory after every tile. */
static bool can_stream(const Nest *nest, const Design *design, const ReferenceGroup *group,
                       const Route *route) {
    if (design->space.count != 1 || !route->flows[0] || !group_is_plain(group)) {
        return false;
    }
    return group->outward || (route_period(nest, route, design->tiles) == 1 &&
                              is_used_in_one_pass(nest, design, group));
}

/* The shares, not counting empty ones, that a loop's iterations fall into. */
static uint64_t count_shares(const Nest *nest, const Design *design, LoopId loop) {
    uint64_t extent = extent_of(nest, loop);
    uint64_t part = (uint64_t)design->array_part[loop];
    uint64_t share = (uint64_t)design->share[loop];
    return extent / part * divide_up(part, share) + divide_up(extent % part, share);
}

/* The sum of the axis's length over all windows that differ along it, ragged ones included. */
static uint64_t total_length(const Nest *nest, const Design *design, const Axis *axis) {
    uint64_t windows = 1;
    uint64_t length = 1 + (uint64_t)axis->halo;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        if (axis->factors[loop] != 0) {
            uint64_t shares = count_shares(nest, design, loop);
            uint64_t reach =
                (uint64_t)llabs(axis->factors[loop]) * (extent_of(nest, loop) - shares);
            length = saturating_add(saturating_mul(length, shares), saturating_mul(reach, windows));
            windows *= shares;
        }
    }
    return length;
}

/* How many times a window is moved because of a loop that it does not use. */
static uint64_t count_copies(const Nest *nest, const Design *design, const Route *route,
                             LoopId loop, bool is_kept) {
    uint32_t dimension = space_dimension(&design->space, loop);
    if (dimension == NO_ID || route->flows[dimension]) {
        return is_kept ? 1 : (uint64_t)design->tiles[loop];
    }
    return is_kept ? design->pes[dimension] : count_shares(nest, design, loop);
}

static uint64_t count_traffic(const Nest *nest, const Design *design, const ReferenceGroup *group,
                              const Route *route) {
    uint64_t traffic = 1;
    for (uint32_t index = 0; index < group->axes.count; index++) {
        Axis axis = group->axes.items[index];
        axis.halo = group->outward ? 0 : axis.halo;
        traffic = saturating_mul(traffic, total_length(nest, design, &axis));
    }
    for (uint32_t index = 0; index < nest->statement.loops.count; index++) {
        LoopId loop = nest->tile_order[index];
        if (!loop_is_in(group->loops, loop)) {
            bool is_kept = index + route->kept_loops >= nest->statement.loops.count;
            traffic = saturating_mul(traffic, count_copies(nest, design, route, loop, is_kept));
        }
    }
    return traffic;
}

static void route_group(const Nest *nest, Design *design, uint32_t index) {
    const ReferenceGroup *group = &nest->groups.items[index];
    Route *route = &design->routes[index];
    bool is_written = index >= nest_operand_count(nest);
    shape_window(nest, design, group, route);
    uint64_t holders = 1;
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        route->flows[dimension] = flows_along(nest, design, index, dimension);
        holders *= route->flows[dimension] ? 1 : design->pes[dimension];
    }
    route->holders = (uint32_t)min_u64(holders, 1U << 20);
    bool is_recurrent = is_written && nest->update == UPDATE_RECURRENCE;
    route->kept_loops = is_recurrent ? 0 : count_kept_loops(nest, design, group->loops);
    bool is_moved_once = route_period(nest, route, design->tiles) == design->tile_count;
    route->slots = is_written && !route_flows(route) ? 0 : is_moved_once ? 1 : nest->request.slots;
    if (can_stream(nest, design, group, route)) {
        route->slots = route->kept_loops = 0;
    }
    route->traffic = count_traffic(nest, design, group, route);
}

uint32_t table_slots(const Nest *nest, const Design *design, uint32_t group, uint32_t slots) {
    const Route *route = &design->routes[group];
    if (group == nest_old_values(nest)) {
        return 0;
    }
    bool is_in_pe = group == nest_results(nest) && !route_flows(route);
    return is_in_pe || route_period(nest, route, design->tiles) == design->tile_count ? 1 : slots;
}

void derive_design(const Nest *nest, Design *design) {
    count_tiles(nest, design);
    order_steps(nest, design);
    design->bytes = 0;
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        route_group(nest, design, group);
        const Route *route = &design->routes[group];
        bool is_in_pe = group == nest_results(nest) && !route_flows(route);
        design->bytes +=
            window_bytes(nest, design, group) * route->holders * (is_in_pe ? 1 : route->slots);
    }
    design->blocking = choose_blocking(nest, design);
}
