/* The Flow: what every plan of a graph must respect, before any order or address is chosen.
 * A Schedule is one way to run it. */
#ifndef SCHEDC_MODEL_FLOW_H
#define SCHEDC_MODEL_FLOW_H

#include "base/arith.h"
#include "model/plan.h"

typedef uint32_t TaskId;
typedef uint32_t ValueId;
typedef uint32_t GroupId;

/* One call to be scheduled, or a join, which takes no time and no lane. */
typedef struct {
    OpId op; /* NO_ID for a join */
    uint32_t part;
    UnitId unit;
    Cycles cycles;
} Task;

/* Bytes that are live from the start of the first of their users to the end of the last. The first
 * listed user makes the value and precedes the others, unless the value is there from the start or
 * is `solid`: a whole group taken as one, whose users may come in any order that the edges allow.
 */
typedef struct {
    GroupId group;
    BufferId buffer;                 /* a name that covers it */
    Bytes offset, size;              /* in the group; the size includes padding */
    uint32_t first_user, user_count; /* in `Flow.users`, rising. Every part of an op is a user */
    bool from_start, to_end, solid;
} Value;

/* Values that keep their distance: they get one pool and one origin, and the holes between them,
 * in address and in time, are free. In any schedule, no two of them share a byte at once; nor do
 * the values of pinned groups, aside from padding, solid values and one op's operands. */
typedef struct {
    BufferId root; /* its `pools` say where the group may live */
    Bytes align;   /* of the origin, or the pool's if that is larger */
    bool pinned;
    Bytes pin; /* the origin */
    uint32_t first_value, value_count;
} Group;

/* Where a buffer's first byte is. */
typedef struct {
    GroupId group; /* NO_ID: the caller's memory, or nowhere */
    Bytes offset;  /* from the group's origin, or in the caller's root buffer */
} Slot;

typedef struct {
    const Graph *graph;

    /* In listed order. An op's parts are side by side, from `first_task[op]`. */
    VEC(Task) tasks;
    const TaskId *first_task;

    /* Between tasks: data, kept storage and `after`. Units are not chained yet. */
    Dag dag;

    VEC(Group) groups;
    VEC(Value) values;
    IdVec users; /* TaskId */

    /* The values that task t uses are `task_values[first_task_value[t]]` up to that of t + 1. */
    const ValueId *task_values;
    const uint32_t *first_task_value;

    /* Touch i of an op is at `slots[first_slot[op] + i]`. */
    const Slot *slots;
    const uint32_t *first_slot;

    /* Each buffer's first slot. Untouched buffers have one when their root's storage is kept. */
    const Slot *homes;
} Flow;

/* Each array has an entry for each task. */
typedef struct {
    TaskId *order;   /* follows `Flow.dag`, by epoch and then start; an op's parts rise */
    LaneId *lane;    /* by task; NO_ID for a join */
    Cycles *start;   /* by task */
    uint32_t *epoch; /* by task; NULL without a timeline */
    Cycles makespan;
} Schedule;

/* The pools that a group accepts, best first. */
static inline IdVec group_pools(const Flow *flow, GroupId group) {
    return flow->graph->buffers.items[flow->groups.items[group].root].pools;
}

/* From its origin to the end of its highest value. */
static inline Bytes group_extent(const Flow *flow, GroupId id) {
    const Group *group = &flow->groups.items[id];
    Bytes extent = 0;
    for (uint32_t i = 0; i < group->value_count; i++) {
        const Value *value = &flow->values.items[group->first_value + i];
        extent = max_u64(extent, value->offset + value->size);
    }
    return extent;
}

/* Where a slot's byte is, with each group at its origin. */
static inline Address slot_address(Slot slot, const Address *origins) {
    return slot.group == NO_ID
               ? (Address){NO_ID, slot.offset}
               : (Address){origins[slot.group].pool, origins[slot.group].offset + slot.offset};
}

/* One op's pinned operands may overlap. This gives no more than the bytes of a pinned value that
 * the task's other values, with ids under `below`, leave to it. */
Bytes pinned_bytes_apart(const Flow *flow, TaskId task, ValueId id, ValueId below);

#endif
