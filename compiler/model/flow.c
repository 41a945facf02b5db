#include "model/flow.h"

enum { OPERAND_LIMIT = 64 };

Bytes pinned_bytes_apart(const Flow *flow, TaskId task, ValueId id, ValueId below) {
    const Value *value = &flow->values.items[id];
    Bytes start = flow->groups.items[value->group].pin + value->offset;
    uint32_t first = flow->first_task_value[task];
    uint32_t count = flow->first_task_value[task + 1] - first;
    Bytes apart = count <= OPERAND_LIMIT ? value->size : 0;
    for (uint32_t i = first; i < first + count && apart > 0; i++) {
        const Value *other = &flow->values.items[flow->task_values[i]];
        const Group *group = &flow->groups.items[other->group];
        if (other != value && flow->task_values[i] < below && group->pinned &&
            group_pools(flow, other->group).items[0] == group_pools(flow, value->group).items[0]) {
            Bytes lower = max_u64(start, group->pin + other->offset);
            Bytes upper = min_u64(start + value->size, group->pin + other->offset + other->size);
            apart -= min_u64(apart, upper - min_u64(upper, lower));
        }
    }
    return apart;
}
