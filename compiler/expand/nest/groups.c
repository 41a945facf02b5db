/* Reference groups, and the axes of their windows.
 *
 * A window is the bounding box of the subscripts, which gives a convolution its halo. Where that
 * box would have holes, as in A[2 * i], A[i][i] or A[64 * i + k], it is indexed by the loops. */
#include <stdlib.h>

#include "base/arith.h"
#include "base/names.h"
#include "expand/nest/steps.h"

enum { HALO_LIMIT = 16 }; /* references further apart than this get windows of their own */

static int64_t signed_divisor(int64_t left, int64_t right) {
    return (int64_t)common_divisor((uint64_t)llabs(left), (uint64_t)llabs(right));
}

static int64_t factors_divisor(const Subscript *subscript) {
    int64_t divisor = 0;
    for (LoopId loop = 0; loop < NEST_LOOP_LIMIT; loop++) {
        divisor = signed_divisor(divisor, subscript->factors[loop]);
    }
    return divisor;
}

/* True when one axis for the subscript is no larger than an axis for each of its loops. */
static bool is_own_axis(const Statement *statement, const Reference *reference,
                        uint32_t dimension) {
    const Subscript *subscript = &reference->subscripts[dimension];
    LoopSet loops = subscript_loops(subscript);
    for (uint32_t other = 0; other < NEST_RANK_LIMIT; other++) {
        if (other != dimension && (loops & subscript_loops(&reference->subscripts[other]))) {
            return false;
        }
    }
    int64_t iterations = 1;
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        iterations *= loop_is_in(loops, loop) ? statement->loops.items[loop].extent : 1;
    }
    Interval values = subscript_values(statement, subscript);
    int64_t divisor = factors_divisor(subscript);
    return divisor == 0 || __builtin_popcount(loops) == 1 ||
           (values.most - values.least) / divisor + 1 < iterations;
}

static bool can_share_windows(const Statement *statement, const Reference *leader,
                              const Reference *other) {
    if (!references_are_uniform(leader, other)) {
        return false;
    }
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        const Subscript *subscript = &leader->subscripts[dimension];
        int64_t gap = llabs(subscript->offset - other->subscripts[dimension].offset);
        int64_t divisor = factors_divisor(subscript);
        bool is_near = divisor != 0 && gap % divisor == 0 && gap / divisor <= HALO_LIMIT;
        if (gap != 0 && !(is_near && is_own_axis(statement, leader, dimension))) {
            return false;
        }
    }
    return true;
}

static const Reference *member_at(const Statement *statement, const ReferenceGroup *group,
                                  uint32_t index) {
    return &statement->references.items[group->references.items[index]];
}

static int64_t least_offset(const Statement *statement, const ReferenceGroup *group,
                            uint32_t dimension) {
    int64_t least = INT64_MAX;
    for (uint32_t index = 0; index < group->references.count; index++) {
        int64_t offset = member_at(statement, group, index)->subscripts[dimension].offset;
        least = offset < least ? offset : least;
    }
    return least;
}

/* The subscript uses a loop. `stride` is its dimension's. */
static Axis subscript_axis(const Statement *statement, const ReferenceGroup *group,
                           uint32_t dimension, int64_t stride) {
    const Subscript *subscript = &member_at(statement, group, 0)->subscripts[dimension];
    int64_t least = least_offset(statement, group, dimension);
    int64_t divisor = factors_divisor(subscript);
    for (uint32_t index = 0; index < group->references.count; index++) {
        int64_t offset = member_at(statement, group, index)->subscripts[dimension].offset;
        divisor = signed_divisor(divisor, offset - least);
    }
    divisor = divisor ? divisor : 1;
    Axis axis = {.stride = stride * divisor};
    for (LoopId loop = 0; loop < NEST_LOOP_LIMIT; loop++) {
        axis.factors[loop] = subscript->factors[loop] / divisor;
    }
    for (uint32_t index = 0; index < group->references.count; index++) {
        int64_t shift =
            (member_at(statement, group, index)->subscripts[dimension].offset - least) / divisor;
        axis.shifts[group->references.items[index]] = shift;
        axis.halo = shift > axis.halo ? shift : axis.halo;
    }
    return axis;
}

static void add_to_loop_axis(Region *region, ReferenceGroup *group, LoopId loop, int64_t stride) {
    uint32_t index = group_axis(group, loop);
    if (index == NO_ID) {
        index = group->axes.count;
        VEC_PUSH(region, &group->axes, (Axis){0});
        group->axes.items[index].factors[loop] = 1;
    }
    group->axes.items[index].stride += stride;
}

static void find_axes(Region *region, const Statement *statement, ReferenceGroup *group) {
    const Reference *leader = member_at(statement, group, 0);
    const Array *array = &statement->arrays.items[group->array];
    int64_t stride = (int64_t)array->elements;
    for (uint32_t dimension = 0; dimension < array->rank; dimension++) {
        const Subscript *subscript = &leader->subscripts[dimension];
        stride /= array->shape[dimension];
        group->base += stride * least_offset(statement, group, dimension);
        if (subscript_loops(subscript) && is_own_axis(statement, leader, dimension)) {
            Axis axis = subscript_axis(statement, group, dimension, stride);
            VEC_PUSH(region, &group->axes, axis);
            continue;
        }
        for (LoopId loop = 0; loop < statement->loops.count; loop++) {
            if (subscript->factors[loop] != 0) {
                add_to_loop_axis(region, group, loop, stride * subscript->factors[loop]);
            }
        }
    }
}

static ReferenceGroup new_group(Region *region, const Statement *statement, uint32_t reference) {
    const Reference *leader = &statement->references.items[reference];
    ReferenceGroup group = {.array = leader->array, .loops = reference_loops(leader)};
    VEC_PUSH(region, &group.references, reference);
    return group;
}

static void add_operand(Region *region, Nest *nest, uint32_t reference) {
    const Statement *statement = &nest->statement;
    for (uint32_t index = 0; index < nest->groups.count; index++) {
        ReferenceGroup *group = &nest->groups.items[index];
        if (can_share_windows(statement, member_at(statement, group, 0),
                              &statement->references.items[reference])) {
            VEC_PUSH(region, &group->references, reference);
            return;
        }
    }
    VEC_PUSH(region, &nest->groups, new_group(region, statement, reference));
}

/* The results come last but are named first, so that they keep their array's own name. */
static void name_groups(Region *region, Nest *nest) {
    NameTable taken = {0};
    for (uint32_t step = 0; step < nest->groups.count; step++) {
        uint32_t index = step == 0 ? nest_results(nest) : step - 1;
        const char *array = nest_array(nest, index)->name;
        const char *name =
            index == nest_old_values(nest) ? region_printf(region, "%s_old", array) : array;
        for (uint32_t suffix = 2; names_add(region, &taken, name, index) != NO_ID; suffix++) {
            name = region_printf(region, "%s_%u", array, suffix);
        }
        nest->groups.items[index].name = name;
    }
}

void find_groups(Region *region, Nest *nest) {
    const Statement *statement = &nest->statement;
    ReferenceGroup results = new_group(region, statement, WRITTEN_REFERENCE);
    for (uint32_t reference = 1; reference < statement->references.count; reference++) {
        if (reads_written_range(statement, reference)) {
            VEC_PUSH(region, &results.references, reference);
        } else {
            add_operand(region, nest, reference);
        }
    }
    if (nest->update == UPDATE_RECURRENCE) {
        VEC_PUSH(region, &nest->groups, results);
    }
    results.outward = true;
    VEC_PUSH(region, &nest->groups, results);
    for (uint32_t index = 0; index < nest->groups.count; index++) {
        find_axes(region, statement, &nest->groups.items[index]);
    }
    name_groups(region, nest);
}
