#include "plan/depend/serial.h"

static Use declared_use(const Graph *graph, uint32_t actor, Touch touch) {
    const Buffer *buffer = &graph->buffers.items[touch.buffer];
    return (Use){.actor = actor,
                 .space = buffer->root,
                 .begin = buffer->root_offset,
                 .end = buffer->root_offset + buffer->size,
                 .buffer = touch.buffer,
                 .access = touch.access};
}

bool root_is_initial(const Buffer *root) {
    return role_is_initial(root->role);
}

UseVec serial_uses(Region *region, const Graph *graph, RootTest *is_wanted, RootTest *is_initial) {
    UseVec uses = {0};
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        if (buffer->root == id && is_wanted(buffer) && is_initial(buffer)) {
            VEC_PUSH(region, &uses, declared_use(graph, ACTOR_START, (Touch){id, ACCESS_WRITE}));
        }
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        for (uint32_t i = 0; i < op->touches.count; i++) {
            if (is_wanted(graph_root(graph, op->touches.items[i].buffer))) {
                VEC_PUSH(region, &uses, declared_use(graph, id + 1, op->touches.items[i]));
            }
        }
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        bool outlives_run = role_is_final(buffer->role) || buffer->role == ROLE_CONST;
        if (buffer->root == id && is_wanted(buffer) && outlives_run) {
            VEC_PUSH(region, &uses,
                     declared_use(graph, actor_end(graph), (Touch){id, ACCESS_READ}));
        }
    }
    return uses;
}
