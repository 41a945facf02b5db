/* What the user says of a kernel that cannot be analysed. docs/tvm.md has the format. */
#include "read/fields.h"
#include "tvm/model.h"

static bool is_tensor(const Argument *argument) {
    return argument->is_pointer && !argument->handle.is_pool &&
           argument->handle.kind != MEMORY_CONSTANT;
}

static uint32_t count_arguments(const Call *call, bool (*is_counted)(const Argument *)) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        count += is_counted(&call->arguments.items[i]);
    }
    return count;
}

static void read_tensor(Argument *argument, const Node *node, Diag *diag) {
    static const Shape TENSOR = {"a tensor", 0, {"reads", "writes", "updates"}};
    if (!field_object(diag, node, &TENSOR)) {
        return;
    }
    if (node->count != 1) {
        diag_error(diag, node_position(node), "give one of 'reads', 'writes' and 'updates'");
    }
    Bytes begin = (Bytes)argument->number, size;
    for (Access access = ACCESS_READ; access <= ACCESS_UPDATE; access++) {
        const Node *member = tree_member(node, TENSOR.keys[access - ACCESS_READ]);
        if (field_integer(diag, member, 1, MEMORY_SIZE_LIMIT - begin, &size)) {
            argument->access = access;
            argument->bytes = (Stretch){begin, begin + size};
        }
    }
}

static void read_tensors(Call *call, const Node *list, Diag *diag) {
    if (!list) {
        return;
    }
    uint32_t count = field_list(diag, list), wanted = count_arguments(call, is_tensor);
    if (list->kind == NODE_LIST && count != wanted) {
        diag_error(diag, node_position(list),
                   "'%s' takes %u tensors, constants and pools aside, not %u", call->kernel->name,
                   wanted, count);
    }
    for (uint32_t i = 0, next = 0; count == wanted && i < call->arguments.count; i++) {
        if (is_tensor(&call->arguments.items[i])) {
            read_tensor(&call->arguments.items[i], &list->items[next++], diag);
        }
    }
}

static void read_scratch(Model *model, Call *call, const Node *list, Diag *diag) {
    static const Shape RANGE = {"a scratch range", 2, {"offset", "size"}};
    for (uint32_t i = 0, count = field_list(diag, list); list && i < count; i++) {
        const Node *node = &list->items[i];
        Bytes offset, size;
        if (field_object(diag, node, &RANGE) &&
            field_integer(diag, tree_member(node, "offset"), 0, MEMORY_SIZE_LIMIT, &offset) &&
            field_integer(diag, tree_member(node, "size"), 1, MEMORY_SIZE_LIMIT - offset, &size)) {
            VEC_PUSH(model->region, &call->scratch, (Stretch){offset, offset + size});
            model->offset_bits |= offset;
        }
    }
}

void read_declaration(Model *model, Call *call, const Node *entry, Diag *diag) {
    static const Shape PLANNED = {
        "a kernel's declaration", 2, {"tensors", "scratch", "cycles", "reentrant"}};
    static const Shape UNPLANNED = {
        "a kernel's declaration", 1, {"tensors", "cycles", "reentrant"}};
    bool has_workspace = count_arguments(call, is_workspace_pool) > 0, is_reentrant = false;
    if (field_object(diag, entry, has_workspace ? &PLANNED : &UNPLANNED)) {
        read_tensors(call, tree_member(entry, "tensors"), diag);
        read_scratch(model, call, has_workspace ? tree_member(entry, "scratch") : NULL, diag);
        field_integer(diag, tree_member(entry, "cycles"), 0, TOTAL_LIMIT, &call->cycles);
        field_bool(diag, tree_member(entry, "reentrant"), &is_reentrant);
    }
    call->has_side_effects = !is_reentrant;
}

const char *declaration_outline(const Model *model, const Call *call) {
    const char *tensors = "";
    for (uint32_t left = count_arguments(call, is_tensor); left > 0; left--) {
        tensors = region_printf(model->region, "%s%s", tensors,
                                left > 1 ? "{reads: BYTES}, " : "{writes: BYTES}");
    }
    bool has_workspace = count_arguments(call, is_workspace_pool) > 0;
    return region_printf(model->region, "%s: {tensors: [%s]%s}", call->kernel->name, tensors,
                         has_workspace ? ", scratch: [{offset: N, size: BYTES}]" : "");
}
