/* Writes a surveyed model and its named tensors as a description, with an op for each call. */
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "emit/json.h"
#include "tvm/write.h"

/* No C name has a space, so this is no tensor's. */
static const char SIDE_EFFECTS[] = "side effects";

typedef struct {
    Json json;
    const Model *model;
    const Naming *naming;
    NameTable op_names;
} Describer;

static void put_tensor(Describer *describer, const Tensor *tensor) {
    Json *json = &describer->json;
    const Tensor *root = &describer->naming->tensors.items[tensor->root];
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", tensor->name);
    json_uint(json, "size", tensor->bytes.end - tensor->bytes.begin);
    if (tensor != root) {
        json_text(json, "alias", root->name);
        json_uint(json, "offset", tensor->bytes.begin - root->bytes.begin);
    } else if (tensor->role == ROLE_TEMP) {
        json_uint(json, "offset", tensor->bytes.begin);
    } else {
        json_text(json, "role", ROLE_NAMES[tensor->role]);
    }
    json_end(json);
}

static void put_buffers(Describer *describer) {
    Json *json = &describer->json;
    json_array(json, "buffers", JSON_ROWS);
    for (TensorId id = 0; id < describer->naming->tensors.count; id++) {
        put_tensor(describer, &describer->naming->tensors.items[id]);
    }
    for (uint32_t i = 0; i < describer->model->calls.count; i++) {
        if (describer->model->calls.items[i].has_side_effects) {
            json_object(json, NULL, JSON_INLINE);
            json_text(json, "name", SIDE_EFFECTS);
            json_uint(json, "size", 0);
            json_text(json, "role", "state");
            json_end(json);
            break;
        }
    }
    json_end(json);
}

static const char *op_name(Describer *describer, uint32_t id) {
    const Model *model = describer->model;
    const char *name = model->calls.items[id].kernel->name;
    size_t length = strlen(model->prefix);
    name += strncmp(name, model->prefix, length) == 0 && name[length] == '_' && name[length + 1]
                ? length + 1
                : 0;
    bool is_taken = names_add(model->region, &describer->op_names, name, id) != NO_ID;
    return is_taken ? region_printf(model->region, "%s@%u", name, id) : name;
}

/* A description may not read bytes that nothing wrote, so an empty kernel claims them. */
static void put_undefined(Describer *describer, const char *name, const IdVec *tensors) {
    Json *json = &describer->json;
    Region *region = describer->model->region;
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", region_printf(region, "%s.undefined", name));
    json_text(json, "fn", region_printf(region, "%s" NOTHING_SUFFIX, describer->model->prefix));
    json_array(json, "writes", JSON_INLINE);
    for (uint32_t i = 0; i < tensors->count; i++) {
        json_text(json, NULL, describer->naming->tensors.items[tensors->items[i]].name);
    }
    json_end(json);
    json_array(json, "args", JSON_INLINE);
    json_end(json);
    json_end(json);
}

static void put_touches(Describer *describer, const char *key, uint32_t id, Access access) {
    const Call *call = &describer->model->calls.items[id];
    json_array(&describer->json, key, JSON_INLINE);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        if (call->arguments.items[i].access & access) {
            TensorId tensor = describer->naming->calls[id].arguments[i];
            json_text(&describer->json, NULL, describer->naming->tensors.items[tensor].name);
        }
    }
    if (call->has_side_effects) {
        json_text(&describer->json, NULL, SIDE_EFFECTS);
    }
    json_end(&describer->json);
}

static void put_expression(Json *json, const char *text) {
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "c", text);
    json_end(json);
}

static void put_argument(Describer *describer, const Call *call, const Argument *argument,
                         TensorId id) {
    Json *json = &describer->json;
    const Tensor *tensor = id == NO_ID ? NULL : &describer->naming->tensors.items[id];
    int64_t shift = tensor ? argument->number - (int64_t)tensor->bytes.begin : 0;
    if (!argument->is_pointer) {
        json_int(json, NULL, argument->number);
    } else if (is_workspace_pool(argument) && call->scratch.count) {
        json_text(json, NULL, "$scratch");
    } else if (!tensor) {
        put_expression(json, "(void *)0");
    } else if (shift == 0) {
        json_text(json, NULL, tensor->name);
    } else {
        put_expression(json,
                       region_printf(describer->model->region, "(void *)((uintptr_t)${%s} %c %lld)",
                                     tensor->name, shift < 0 ? '-' : '+', llabs(shift)));
    }
}

static void put_scratch(Json *json, const Call *call) {
    if (call->stack_size) {
        json_uint(json, "scratch", call->stack_size);
    } else if (call->scratch.count) {
        json_array(json, "scratch", JSON_INLINE);
        for (uint32_t i = 0; i < call->scratch.count; i++) {
            json_object(json, NULL, JSON_INLINE);
            json_uint(json, "offset", call->scratch.items[i].begin);
            json_uint(json, "size", call->scratch.items[i].end - call->scratch.items[i].begin);
            json_end(json);
        }
        json_end(json);
    }
}

static void put_op(Describer *describer, uint32_t id) {
    Json *json = &describer->json;
    const Call *call = &describer->model->calls.items[id];
    const CallTensors *tensors = &describer->naming->calls[id];
    const char *name = op_name(describer, id);
    if (tensors->undefined.count) {
        put_undefined(describer, name, &tensors->undefined);
    }
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", name);
    json_text(json, "fn",
              region_printf(describer->model->region, "%s%s", call->kernel->name,
                            call->stack_size ? STACKED_SUFFIX : ""));
    put_touches(describer, "reads", id, ACCESS_READ);
    put_touches(describer, "writes", id, ACCESS_WRITE);
    json_array(json, "args", JSON_INLINE);
    if (call->stack_size) {
        json_text(json, NULL, "$scratch");
    }
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        put_argument(describer, call, &call->arguments.items[i], tensors->arguments[i]);
    }
    json_end(json);
    put_scratch(json, call);
    if (call->returns_void) {
        json_text(json, "returns", "void");
    }
    json_uint(json, "cycles", call->cycles);
    json_end(json);
}

void write_description(FILE *stream, const Model *model, const Naming *naming,
                       const GlueSettings *settings) {
    Describer describer = {.json = {.stream = stream}, .model = model, .naming = naming};
    Json *json = &describer.json;
    json_object(json, NULL, JSON_ROWS);
    json_uint(json, "version", 1);
    json_text(json, "name", region_printf(model->region, "%s" PLAN_SUFFIX, model->prefix));
    json_uint(json, "workers", settings->workers);
    json_array(json, "includes", JSON_INLINE);
    json_text(json, NULL, settings->prototypes);
    json_end(json);
    json_array(json, "pools", JSON_INLINE);
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", "workspace");
    json_uint(json, "align", naming->align);
    json_end(json);
    json_end(json);
    put_buffers(&describer);
    json_array(json, "ops", JSON_ROWS);
    for (uint32_t id = 0; id < model->calls.count; id++) {
        put_op(&describer, id);
    }
    json_end(json);
    json_end(json);
}
