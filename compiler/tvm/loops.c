/* A loop is walked in one of three ways: once with a symbol for its counter; iteration by iteration
 * when it steps a pointer; or, when it cannot be counted, once with all that it assigns unknown. */
#include "base/arith.h"
#include "tvm/walker.h"

enum { UNROLL_LIMIT = 4096, TRIP_LIMIT = 1 << 30 };

/* `for (...; variable < bound; variable += stride)`, or `<=`. */
typedef struct {
    VariableId variable;
    const Formula *start, *stride;
    int64_t count; /* the most iterations */
} Counter;

static bool assigns(const Walker *walker, const Code *code, VariableId variable) {
    for (uint32_t i = code->first_assignment; i < code->end_assignment; i++) {
        if (walker->frame->function->assignments.items[i] == variable) {
            return true;
        }
    }
    return false;
}

static bool steps_pointer(const Walker *walker, const Code *body) {
    const Function *function = walker->frame->function;
    for (uint32_t i = body->first_assignment; i < body->end_assignment; i++) {
        VariableId variable = function->assignments.items[i];
        if (variable < body->first_variable &&
            function->variables.items[variable].type.kind == TYPE_POINTER) {
            return true;
        }
    }
    return false;
}

/* Arithmetic on variables that the loop leaves alone. */
static bool is_invariant(const Walker *walker, const Code *code, const Code *loop) {
    if (code->kind == CODE_VARIABLE) {
        return !assigns(walker, loop, code->variable);
    }
    bool invariant = code->kind == CODE_NUMBER || code->kind == CODE_CAST ||
                     code->kind == CODE_BINARY || code->kind == CODE_CHOICE;
    for (uint32_t i = 0; invariant && i < code->part_count; i++) {
        invariant = is_invariant(walker, &code->parts[i], loop);
    }
    return invariant;
}

static bool has_counted_form(const Walker *walker, const Code *loop) {
    const Code *test = &loop->parts[1], *step = &loop->parts[2];
    if (test->kind != CODE_BINARY || (test->op != OP_LESS && test->op != OP_LESS_EQUAL) ||
        step->kind != CODE_ASSIGN || step->op != OP_ADD || step->parts[0].kind != CODE_VARIABLE) {
        return false;
    }
    const Code *tested = &test->parts[0];
    VariableId variable = step->parts[0].variable;
    const Variable *declared = &walker->frame->function->variables.items[variable];
    return tested->kind == CODE_CAST && tested->parts[0].kind == CODE_VARIABLE &&
           tested->parts[0].variable == variable && !declared->is_in_memory &&
           type_is_integer(declared->type) && !assigns(walker, &loop->parts[3], variable) &&
           is_invariant(walker, &test->parts[1], loop) &&
           is_invariant(walker, &step->parts[1], loop);
}

static bool find_counter(Walker *walker, const Code *loop, Counter *counter) {
    if (loop->kind != CODE_FOR || !has_counted_form(walker, loop)) {
        return false;
    }
    const Code *test = &loop->parts[1], *step = &loop->parts[2];
    counter->variable = step->parts[0].variable;
    counter->start = walker->frame->variables[counter->variable].formula;
    counter->stride = evaluate(walker, &step->parts[1]).formula;
    const Formula *bound = evaluate(walker, &test->parts[1]).formula;
    int64_t span = range_apply(OP_SUBTRACT, bound->range, counter->start->range).most +
                   (test->op == OP_LESS_EQUAL);
    int64_t stride = counter->stride->range.least;
    if (counter->stride->kind != FORMULA_CONSTANT || stride <= 0 || span > TRIP_LIMIT) {
        return false;
    }
    counter->count = span <= 0 ? 0 : (span + stride - 1) / stride;
    return walker->scope->depth < LOOP_DEPTH_LIMIT;
}

/* Ends one pass over a body. If it may have been cut short, nothing in the loop is certain. */
static void end_pass(Walker *walker, const Code *loop, Frame before, uint32_t first_site,
                     uint32_t allocation_count) {
    Frame *frame = walker->frame;
    unsigned jumps = (frame->escapes | frame->jump) & ~(unsigned)JUMP_FAIL;
    for (uint32_t i = first_site;
         (jumps & ~(unsigned)JUMP_CONTINUE) && i < walker->trace->sites.count; i++) {
        walker->trace->sites.items[i].is_certain = false;
    }
    frame->escapes = before.escapes | (jumps & ~(unsigned)(JUMP_BREAK | JUMP_CONTINUE));
    frame->jump = JUMP_NONE;
    if (walker->allocations.count != allocation_count) {
        give_up(walker, loop, "allocates in a loop without freeing");
    }
}

static void enter_counted(Walker *walker, const Code *loop, const Counter *counter) {
    Region *region = walker->region;
    const Scope *outer = walker->scope;
    Scope scope = {outer, NULL, counter->count, outer->depth + 1,
                   saturating_mul(outer->repeats, (uint64_t)counter->count)};
    walker->scope = COPY_ARRAY(region, &scope, 1);
    const Formula *index = formula_counter(region, outer->depth, counter->count);
    Term value = {NUMBER,
                  formula_apply(region, OP_ADD, counter->start,
                                formula_apply(region, OP_MULTIPLY, index, counter->stride))};
    walker->frame->variables[counter->variable] = convert(walker, value, loop->parts[2].type);
    assume(walker, evaluate_test(walker, &loop->parts[1]));
}

/* `counter` is NULL when there is none. */
static void walk_once(Walker *walker, const Code *loop, const Counter *counter) {
    const Scope *scope = walker->scope;
    Frame before = *walker->frame;
    uint32_t first_site = walker->trace->sites.count, allocation_count = walker->allocations.count;
    forget_assigned(walker, loop);
    if (counter) {
        enter_counted(walker, loop, counter);
        execute(walker, &loop->parts[3]);
    } else {
        assume(walker, formula_data(walker->region, ANY_VALUE));
        for (uint32_t i = loop->kind == CODE_FOR; i < loop->part_count; i++) {
            forget_assigned(walker, loop);
            execute(walker, &loop->parts[i]);
            end_pass(walker, loop, before, first_site, allocation_count);
            before.escapes = walker->frame->escapes;
        }
    }
    end_pass(walker, loop, before, first_site, allocation_count);
    forget_assigned(walker, loop);
    walker->scope = scope;
    walker->stage += !scope->outer;
}

static void unroll(Walker *walker, const Code *loop) {
    Frame *frame = walker->frame;
    unsigned escapes = frame->escapes;
    while (!walker->trace->trouble.reason) {
        const Formula *test = evaluate_test(walker, &loop->parts[1]);
        if (range_is_false(test->range)) {
            return;
        }
        execute(walker, &loop->parts[3]);
        if (!range_is_true(test->range) || frame->jump ||
            ((frame->escapes | escapes) & (JUMP_BREAK | JUMP_CONTINUE))) {
            give_up(walker, loop, "steps a pointer in a loop whose length is not fixed");
        }
        execute(walker, &loop->parts[2]);
    }
}

void execute_loop(Walker *walker, const Code *code) {
    if (code->kind == CODE_FOR) {
        execute(walker, &code->parts[0]);
    }
    Counter counter;
    if (!find_counter(walker, code, &counter)) {
        walk_once(walker, code, NULL);
    } else if (counter.count <= UNROLL_LIMIT && steps_pointer(walker, &code->parts[3])) {
        unroll(walker, code);
    } else if (counter.count > 0) {
        walk_once(walker, code, &counter);
    }
}
