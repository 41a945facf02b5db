#include "tvm/tensors.h"

#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "base/names.h"
#include "base/sets.h"
#include "plan/edges/use.h"

/* A stretch that a call touches, or a gap in one. Ties make sets of them. */
typedef struct {
    Stretch bytes, hull; /* a leader's hull covers its set */
    uint32_t call;
    const char *name;
    TensorId *tensor; /* where its tensor is to be noted; NULL for a gap */
    TensorId root;    /* of a leader */
} Part;

/* Two parts that must keep their distance. */
typedef struct {
    uint32_t one, other;
} Tie;

typedef struct {
    Region *region;
    Model *model;
    Naming *naming;
    NameTable names;
    UseVec uses; /* of the workspace. `buffer` is the argument's index, or NO_ID for scratch */
    Segments segments;
    VEC(Part) parts; /* the uses, then the gaps */
    VEC(Tie) ties;
    uint32_t *owners; /* by segment: the part that last wrote it, or NO_ID */
} Namer;

static TensorId add_tensor(Namer *namer, Tensor tensor) {
    TensorId id = namer->naming->tensors.count;
    TensorId known = names_add(namer->region, &namer->names, tensor.name, id);
    if (known != NO_ID) {
        return known;
    }
    tensor.root = tensor.root == NO_ID ? id : tensor.root;
    VEC_PUSH(namer->region, &namer->naming->tensors, tensor);
    return id;
}

static TensorId name_within(Namer *namer, TensorId root, Stretch bytes) {
    Tensor whole = namer->naming->tensors.items[root];
    if (bytes.begin == whole.bytes.begin && bytes.end == whole.bytes.end) {
        return root;
    }
    const char *name =
        region_printf(namer->region, "%s[%" PRIu64 ":%" PRIu64 "]", whole.name,
                      bytes.begin - whole.bytes.begin, bytes.end - whole.bytes.begin);
    return add_tensor(namer, (Tensor){name, whole.role, root, bytes});
}

static bool is_outside(const Argument *argument) {
    return argument->is_pointer && (argument->handle.kind == MEMORY_CONSTANT ||
                                    (argument->handle.kind == MEMORY_CALLER && argument->access));
}

/* The caller's buffers and the constants are as large as the calls show. */
static void size_outside(Namer *namer, const Argument *argument) {
    const Handle *handle = &argument->handle;
    Role role = handle->kind == MEMORY_CONSTANT ? ROLE_CONST : ROLE_INPUT;
    TensorId id = add_tensor(namer, (Tensor){handle->memory, role, .root = NO_ID});
    Tensor *tensor = &namer->naming->tensors.items[id];
    if (argument->access & ACCESS_WRITE) {
        bool is_fresh = tensor->bytes.end == 0 && argument->access == ACCESS_WRITE;
        tensor->role = is_fresh || tensor->role == ROLE_OUTPUT ? ROLE_OUTPUT : ROLE_INOUT;
    }
    tensor->bytes.end =
        max_u64(tensor->bytes.end, handle->size == UNLIMITED ? argument->bytes.end : handle->size);
}

static TensorId name_outside(Namer *namer, const Argument *argument) {
    TensorId root = names_find(&namer->names, argument->handle.memory);
    Role role = namer->naming->tensors.items[root].role;
    return role == ROLE_INPUT || role == ROLE_CONST ? root
                                                    : name_within(namer, root, argument->bytes);
}

static void add_use(Namer *namer, Use use, const char *name, TensorId *tensor) {
    Stretch bytes = {use.begin, use.end};
    Part part = {bytes, bytes, use.actor, name, tensor, NO_ID};
    VEC_PUSH(namer->region, &namer->uses, use);
    VEC_PUSH(namer->region, &namer->parts, part);
}

/* A buffer that moves starts on an aligned address, so it must start on one here. */
static void align_argument(Argument *argument, Bytes align) {
    if (argument->bytes.begin % align) {
        argument->bytes.begin = align_down(argument->bytes.begin, align);
        argument->access |= ACCESS_READ;
    }
}

static void list_uses(Namer *namer, uint32_t id) {
    const Call *call = &namer->model->calls.items[id];
    TensorId *tensors = region_no_ids(namer->region, call->arguments.count);
    namer->naming->calls[id].arguments = tensors;
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        Argument *argument = &call->arguments.items[i];
        if (is_outside(argument)) {
            tensors[i] = name_outside(namer, argument);
        } else if (argument->access) {
            align_argument(argument, namer->naming->align);
            Use use = {id, 0, argument->bytes.begin, argument->bytes.end, i, argument->access};
            add_use(namer, use, argument->handle.name ? argument->handle.name : "tensor",
                    &tensors[i]);
        }
    }
    for (uint32_t i = 0; i < call->scratch.count; i++) {
        Stretch range = call->scratch.items[i];
        add_use(namer, (Use){id, 0, range.begin, range.end, NO_ID, ACCESS_WRITE}, NULL, NULL);
    }
}

static void tie(Namer *namer, uint32_t one, uint32_t other) {
    const Tie *last = namer->ties.count ? &namer->ties.items[namer->ties.count - 1] : NULL;
    if (!last || last->one != one || last->other != other) {
        VEC_PUSH(namer->region, &namer->ties, (Tie){one, other});
    }
}

static void add_gap(Namer *namer, uint32_t use, uint32_t first) {
    uint32_t end = first;
    for (; end < namer->segments.covered[use].end && namer->owners[end] == NO_ID; end++) {
        namer->owners[end] = namer->parts.count;
    }
    Stretch bytes = {namer->segments.cuts[first], namer->segments.cuts[end]};
    Part gap = {bytes, bytes, namer->uses.items[use].actor, "gap", NULL, NO_ID};
    VEC_PUSH(namer->region, &namer->parts, gap);
}

static bool is_intact_within(const Namer *namer, uint32_t owner, Span read) {
    Span span = owner < namer->uses.count ? namer->segments.covered[owner] : (Span){0};
    for (uint32_t segment = max_u32(span.first, read.first); segment < min_u32(span.end, read.end);
         segment++) {
        if (namer->owners[segment] == NO_ID) {
            return false;
        }
    }
    return true;
}

/* Whether the stretch holds a tensor. For `whole`, none of those may have lost bytes to scratch. */
static bool holds_tensor(const Namer *namer, Span span, bool whole) {
    uint32_t last = NO_ID;
    for (uint32_t segment = span.first; segment < span.end; segment++) {
        uint32_t owner = namer->owners[segment];
        if (whole && owner != NO_ID && owner != last && !is_intact_within(namer, owner, span)) {
            return false;
        }
        last = owner == NO_ID ? last : owner;
    }
    return last != NO_ID;
}

static void follow_read(Namer *namer, uint32_t use, Diag *diag) {
    Span span = namer->segments.covered[use];
    const Call *call = &namer->model->calls.items[namer->uses.items[use].actor];
    uint32_t index = namer->uses.items[use].buffer;
    Argument *argument = &call->arguments.items[index];
    if (holds_tensor(namer, span, argument->access == ACCESS_READ)) {
        for (uint32_t segment = span.first; segment < span.end; segment++) {
            if (namer->owners[segment] == NO_ID) {
                add_gap(namer, use, segment);
            }
            tie(namer, use, namer->owners[segment]);
        }
    } else if (argument->access == ACCESS_UPDATE) {
        argument->access = ACCESS_WRITE; /* there is nothing to keep */
    } else {
        diag_error(diag, call->position,
                   "'%s' reads its argument %u, but no earlier call leaves a whole tensor there",
                   call->kernel->name, index + 1);
        diag_note(
            diag, NO_POSITION,
            "scratch may have overwritten it; --declare can say what a kernel really touches");
    }
}

/* TVM may lay a result over an input that the kernel is done with by then. */
static bool ends_before(const Argument *input, const Argument *result) {
    return input->access == ACCESS_READ && result->access == ACCESS_WRITE &&
           input->last_stage < result->first_stage;
}

static bool must_stay_together(const Namer *namer, const Use *one, const Use *other) {
    const Argument *arguments = namer->model->calls.items[one->actor].arguments.items;
    return one->begin < other->end && other->begin < one->end &&
           !ends_before(&arguments[one->buffer], &arguments[other->buffer]) &&
           !ends_before(&arguments[other->buffer], &arguments[one->buffer]);
}

static void follow_call(Namer *namer, uint32_t first, uint32_t end, Diag *diag) {
    const Use *uses = namer->uses.items;
    for (uint32_t use = first; use < end; use++) {
        if (uses[use].access & ACCESS_READ) {
            follow_read(namer, use, diag);
        }
        for (uint32_t other = first; other < use && uses[use].buffer != NO_ID; other++) {
            if (must_stay_together(namer, &uses[use], &uses[other])) {
                tie(namer, use, other);
            }
        }
    }
    /* Scratch is listed last, and is dead before a result that shares its bytes is written. */
    for (uint32_t use = end; use-- > first;) {
        Span span = namer->segments.covered[use];
        for (uint32_t segment = span.first; (uses[use].access & ACCESS_WRITE) && segment < span.end;
             segment++) {
            namer->owners[segment] = uses[use].buffer == NO_ID ? NO_ID : use;
        }
    }
}

/* `sid_3_let` gives `sid_3`, and when that is taken, `sid_3@7` after the call that writes it. */
static TensorId add_root(Namer *namer, const Part *leader) {
    const char *suffix = strrchr(leader->name, '_');
    size_t length = suffix && strcmp(suffix, "_let") == 0 ? (size_t)(suffix - leader->name)
                                                          : strlen(leader->name);
    const char *name = region_string(namer->region, leader->name, length);
    while (names_find(&namer->names, name) != NO_ID) {
        name = region_printf(namer->region, "%s@%u", name, leader->call);
    }
    return add_tensor(namer, (Tensor){name, ROLE_TEMP, NO_ID, leader->hull});
}

/* Also widens the leaders' hulls. */
static Sets find_sets(Namer *namer) {
    Part *parts = namer->parts.items;
    Sets sets = sets_new(namer->region, namer->parts.count);
    for (uint32_t i = 0; i < namer->ties.count; i++) {
        sets_unite(sets, namer->ties.items[i].one, namer->ties.items[i].other);
    }
    for (uint32_t id = 0; id < namer->parts.count; id++) {
        Stretch bytes = parts[id].bytes, *hull = &parts[sets_leader(sets, id)].hull;
        *hull = (Stretch){min_u64(hull->begin, bytes.begin), max_u64(hull->end, bytes.end)};
    }
    return sets;
}

static void name_parts(Namer *namer) {
    Sets sets = find_sets(namer);
    for (uint32_t id = 0; id < namer->parts.count; id++) {
        Part *part = &namer->parts.items[id], *leader = &namer->parts.items[sets_leader(sets, id)];
        if (!part->name) {
            continue;
        }
        if (leader->root == NO_ID) {
            leader->root = add_root(namer, leader);
        }
        TensorId tensor = name_within(namer, leader->root, part->bytes);
        if (part->tensor) {
            *part->tensor = tensor;
        } else {
            VEC_PUSH(namer->region, &namer->naming->calls[part->call].undefined, tensor);
        }
    }
}

bool name_tensors(Model *model, Naming *naming, Diag *diag) {
    Namer namer = {model->region, model, .naming = naming};
    Bytes bits = model->offset_bits | DEFAULT_POOL_ALIGN;
    *naming =
        (Naming){bits & -bits, .calls = NEW_ARRAY(model->region, CallTensors, model->calls.count)};
    for (uint32_t id = 0; id < model->calls.count; id++) {
        const Call *call = &model->calls.items[id];
        for (uint32_t i = 0; i < call->arguments.count; i++) {
            if (is_outside(&call->arguments.items[i])) {
                size_outside(&namer, &call->arguments.items[i]);
            }
        }
    }
    for (uint32_t id = 0; id < model->calls.count; id++) {
        list_uses(&namer, id);
    }
    namer.segments = segments_find(model->region, &namer.uses);
    namer.owners = region_no_ids(model->region, namer.segments.cut_count);
    for (uint32_t first = 0, end; first < namer.uses.count; first = end) {
        end = uses_end_of_actor(&namer.uses, first);
        follow_call(&namer, first, end, diag);
    }
    name_parts(&namer);
    return diag->error_count == 0;
}
