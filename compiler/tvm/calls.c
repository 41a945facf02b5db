/* Calls: followed when the callee is in the file, modelled for a few that TVM's code relies on, and
 * otherwise taken to do anything with the pointers that they get. */
#include <string.h>

#include "base/arith.h"
#include "base/identifier.h"
#include "tvm/walker.h"

enum { CALL_DEPTH_LIMIT = 32, LIBRARY_CALL_COST = 20, ALLOCATION_LIMIT = INT32_MAX };

static Term follow(Walker *walker, const KernelCall *call, Type result_type) {
    const Function *function = call->kernel;
    Frame frame = {function, NEW_ARRAY(walker->region, Term, function->variables.count),
                   .result = unknown_term(walker, result_type)};
    Frame *caller = walker->frame;
    bool was_doubtful = walker->is_doubtful;
    walker->is_doubtful |= caller->escapes != 0;
    walker->frame = &frame;
    for (VariableId id = 0; id < function->variables.count; id++) {
        Type type = function->variables.items[id].type;
        frame.variables[id] = unknown_term(walker, type);
        if (id < function->parameter_count && id < call->argument_count) {
            store_variable(walker, function->body, id, convert(walker, call->arguments[id], type));
        }
    }
    walker->steps += function->variables.count;
    if (walker->call_depth++ == CALL_DEPTH_LIMIT) {
        give_up(walker, function->body, "is recursive, or nests its calls too deeply");
    }
    execute(walker, function->body);
    walker->call_depth--;
    walker->frame = caller;
    walker->is_doubtful = was_doubtful;
    return frame.escapes ? unknown_term(walker, result_type) : frame.result;
}

static Bytes stack_top(const Walker *walker) {
    if (walker->allocations.count == 0) {
        return 0;
    }
    const Handle *last =
        &walker->trace->handles.items[walker->allocations.items[walker->allocations.count - 1]];
    return last->origin + last->size;
}

/* Main's blocks are tensors, laid out as TVM's stack allocator would. A kernel's are its own. */
static Term allocate(Walker *walker, const Code *code, const Term *arguments) {
    Range size = arguments[2].formula->range;
    if (!range_is_point(size) || !range_holds((Range){0, ALLOCATION_LIMIT}, size)) {
        give_up(walker, code, "allocates a size that is not fixed, or is over 2 GiB");
    } else if (walker->call_depth > 1) {
        give_up(walker, code, "allocates inside a function that it calls");
    }
    Handle block = {walker->is_main ? MEMORY_WORKSPACE : MEMORY_STACK, "",
                    .origin = align_up(stack_top(walker), STACK_ALIGN), .size = (Bytes)size.most};
    HandleId handle = add_handle(walker, block);
    VEC_PUSH(walker->region, &walker->allocations, handle);
    walker->trace->stack_size = max_u64(walker->trace->stack_size, stack_top(walker) + !block.size);
    return (Term){handle, formula_constant(walker->region, (int64_t)block.origin)};
}

static Term release(Walker *walker, const Code *code, const Term *arguments) {
    IdVec *stack = &walker->allocations;
    if (walker->call_depth == 1 && stack->count &&
        stack->items[stack->count - 1] == arguments[2].handle) {
        stack->count--;
    } else if (!walker->is_main) { /* main's block then stays reserved, which is safe */
        give_up(walker, code, "frees its blocks out of order");
    }
    return number_term(walker, 0);
}

static void add_block_site(Walker *walker, const Code *code, Term pointer, Range size,
                           bool is_write) {
    if (!range_is_point(size)) {
        const Formula *within = formula_data(walker->region, (Range){0, size.most - 1});
        pointer.formula = formula_apply(walker->region, OP_ADD, pointer.formula, within);
    }
    if (size.most > 0) {
        const Scope *scope = walker->scope;
        assume(walker, formula_data(walker->region, (Range){range_is_point(size), 1}));
        add_site(walker, code, pointer, range_is_point(size) ? (Bytes)size.most : 1, is_write);
        walker->scope = scope;
    }
}

static Term fill_memory(Walker *walker, const Code *code, const Term *arguments) {
    add_block_site(walker, code, arguments[0], arguments[2].formula->range, true);
    return arguments[0];
}

static Term copy_memory(Walker *walker, const Code *code, const Term *arguments) {
    add_block_site(walker, code, arguments[1], arguments[2].formula->range, false);
    return fill_memory(walker, code, arguments);
}

static const struct {
    const char *name;
    uint32_t argument_count;
    Term (*model)(Walker *walker, const Code *code, const Term *arguments);
} MODELLED[] = {
    {"TVMBackendAllocWorkspace", 5, allocate},
    {"TVMBackendFreeWorkspace", 3, release},
    {"memset", 3, fill_memory},
    {"memcpy", 3, copy_memory},
    {"memmove", 3, copy_memory},
};

static void call_unseen(Walker *walker, const Code *code, const KernelCall *call) {
    Trace *trace = walker->trace;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        lose_track(walker, code, call->arguments[i]);
    }
    trace->has_side_effects |= !call->kernel->is_pure;
    trace->cost =
        saturating_add(trace->cost, saturating_mul(walker->scope->repeats, LIBRARY_CALL_COST));
}

/* The tables declare a kernel with pointers and int32_t alone. */
static bool has_plain_signature(const Code *call) {
    bool is_plain = call->type.kind == TYPE_VOID ||
                    (type_is_integer(call->type) && call->type.size == sizeof(int32_t));
    for (uint32_t i = 0; i < call->part_count; i++) {
        is_plain &=
            !type_is_integer(call->parts[i].type) || call->parts[i].type.size <= sizeof(int32_t);
    }
    return is_plain;
}

static Term list_call(Walker *walker, const Code *code, KernelCall call) {
    if (walker->scope->outer || walker->frame->escapes) {
        give_up(walker, code, "calls a kernel in a loop or under a condition");
    } else if (!has_plain_signature(code)) {
        give_up(walker, code,
                "calls a kernel that takes a 64-bit number, or returns neither int32_t nor void");
    } else if (!has_identifier_form(call.kernel->name)) {
        give_up(walker, code, "calls a kernel whose name is not ASCII letters, digits and '_'");
    } else if (is_reserved_word(call.kernel->name) || strcmp(call.kernel->name, "main") == 0) {
        give_up(walker, code, "calls a kernel whose name C or C++ reserves");
    }
    VEC_PUSH(walker->region, &walker->trace->calls, call);
    return number_term(walker, 0);
}

Term execute_call(Walker *walker, const Code *code) {
    Term *arguments = NEW_ARRAY(walker->region, Term, code->part_count);
    bool has_pointers = false;
    for (uint32_t i = 0; i < code->part_count; i++) {
        arguments[i] = evaluate(walker, &code->parts[i]);
        has_pointers |= arguments[i].handle != NUMBER;
    }
    KernelCall call = {code->callee, code->position, arguments, code->part_count,
                       code->type.kind == TYPE_VOID};
    for (size_t i = 0; i < COUNT_OF(MODELLED); i++) {
        if (strcmp(MODELLED[i].name, call.kernel->name) == 0 &&
            MODELLED[i].argument_count == call.argument_count) {
            return MODELLED[i].model(walker, code, arguments);
        }
    }
    if (walker->is_main) {
        return list_call(walker, code, call);
    }
    /* An intrinsic's body is often assembly, and without pointers it does not matter. */
    if (call.kernel->body && (has_pointers || !call.kernel->is_pure)) {
        return follow(walker, &call, code->type);
    }
    call_unseen(walker, code, &call);
    return unknown_term(walker, code->type);
}

static void walk(Region *region, Trace *trace, const KernelCall *call, bool is_main) {
    static const Scope OUTERMOST = {.repeats = 1};
    Frame caller = {0};
    Walker walker = {region, trace, is_main, &caller, .scope = &OUTERMOST};
    walker.locals = add_handle(&walker, (Handle){MEMORY_PRIVATE, "", "", .size = UNLIMITED});
    if (call->kernel->body) {
        follow(&walker, call, (Type){0});
    } else {
        call_unseen(&walker, &(Code){.position = call->position}, call);
    }
}

void walk_main(Region *region, Trace *trace, const Function *function, const Term *arguments) {
    KernelCall call = {function, function->position, arguments,
                       .argument_count = function->parameter_count};
    walk(region, trace, &call, true);
}

void walk_kernel(Region *region, Trace *trace, const KernelCall *call) {
    walk(region, trace, call, false);
}
