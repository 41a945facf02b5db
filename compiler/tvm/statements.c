/* Executes statements. Where a condition is unknown, both sides run and are then merged. */
#include <string.h>

#include "tvm/walker.h"

/* What one side of a branch leaves: its value, how it ends, and the variables that it assigns. */
typedef struct {
    Term value;
    Jump jump;
    Term *assigned;
} Outcome;

static Term *variable_at(const Walker *walker, uint32_t assignment) {
    return &walker->frame->variables[walker->frame->function->assignments.items[assignment]];
}

static Term *save_assigned(Walker *walker, const Code *code) {
    uint32_t count = code->end_assignment - code->first_assignment;
    Term *saved = NEW_ARRAY(walker->region, Term, count);
    for (uint32_t i = 0; i < count; i++) {
        saved[i] = *variable_at(walker, code->first_assignment + i);
    }
    walker->steps += count;
    return saved;
}

static Term run_side(Walker *walker, const Code *side) {
    if (side && side->kind < CODE_BLOCK) {
        return evaluate(walker, side);
    }
    if (side) {
        execute(walker, side);
    }
    return number_term(walker, 0);
}

static Outcome try_side(Walker *walker, const Code *whole, const Formula *test, const Code *side,
                        const Term *before) {
    const Scope *scope = walker->scope;
    uint32_t allocation_count = walker->allocations.count;
    for (uint32_t i = whole->first_assignment; i < whole->end_assignment; i++) {
        *variable_at(walker, i) = before[i - whole->first_assignment];
    }
    assume(walker, test);
    Outcome outcome = {.value = run_side(walker, side)};
    outcome.jump = walker->frame->jump;
    outcome.assigned = save_assigned(walker, whole);
    if (walker->allocations.count != allocation_count) {
        give_up(walker, whole, "allocates or frees on one path only");
    }
    walker->frame->jump = JUMP_NONE;
    walker->scope = scope;
    return outcome;
}

Term branch(Walker *walker, const Code *whole, const Formula *test, const Code *taken,
            const Code *other) {
    if (range_is_true(test->range) || range_is_false(test->range)) {
        return run_side(walker, range_is_true(test->range) ? taken : other);
    }
    const Formula *opposite =
        formula_apply(walker->region, OP_EQUAL, test, number_term(walker, 0).formula);
    const Term *before = save_assigned(walker, whole);
    Outcome first = try_side(walker, whole, test, taken, before);
    Outcome second = try_side(walker, whole, opposite, other, before);
    for (uint32_t i = 0; i < whole->end_assignment - whole->first_assignment; i++) {
        Term one = first.assigned[i], two = second.assigned[i];
        *variable_at(walker, whole->first_assignment + i) =
            first.jump    ? two
            : second.jump ? one
                          : merge_terms(walker, test, one, two);
    }
    walker->frame->escapes |= (first.jump | second.jump) & ~(unsigned)JUMP_FAIL;
    return merge_terms(walker, test, first.value, second.value);
}

/* Labels stand in the function's own block, and are jumped to from above. */
static void reach_label(Walker *walker, const Code *label) {
    Frame *frame = walker->frame;
    if (frame->jump == JUMP_GOTO && strcmp(frame->label, label->name) == 0) {
        frame->jump = JUMP_NONE;
    }
    if (frame->escapes & JUMP_GOTO) {
        frame->escapes |= frame->jump & ~(unsigned)JUMP_FAIL;
        frame->jump = JUMP_NONE;
        forget_assigned(walker, frame->function->body);
    }
}

static void execute_goto(Walker *walker, const Code *code) {
    const Code *body = walker->frame->function->body;
    for (uint32_t i = 0; i < body->part_count; i++) {
        const Code *label = &body->parts[i];
        if (label->kind == CODE_LABEL && strcmp(label->name, code->name) == 0 &&
            label->position.offset > code->position.offset) {
            walker->frame->jump = JUMP_GOTO;
            walker->frame->label = code->name;
            return;
        }
    }
    give_up(walker, code, "jumps backwards or into a block");
}

static void execute_block(Walker *walker, const Code *block, uint32_t first) {
    for (uint32_t i = first; i < block->part_count; i++) {
        if (block->parts[i].kind == CODE_LABEL) {
            reach_label(walker, &block->parts[i]);
        }
        if (!walker->frame->jump) {
            execute(walker, &block->parts[i]);
        }
    }
}

/* True when a case of the switch around the code may be inside it. */
static bool may_hide_case(Walker *walker, const Code *code) {
    bool hides = code->kind == CODE_CASE || code->kind == CODE_UNSUPPORTED;
    for (uint32_t i = 0; !hides && code->kind != CODE_SWITCH && i < code->part_count; i++) {
        hides = code->parts[i].kind >= CODE_BLOCK && may_hide_case(walker, &code->parts[i]);
    }
    walker->steps++;
    return hides;
}

/* The statement of the block at which the value enters, or the count of them for none. */
static uint32_t find_case(Walker *walker, const Code *block, const Formula *value) {
    uint32_t fallback = block->part_count;
    for (uint32_t i = 0; i < block->part_count; i++) {
        const Code *label = &block->parts[i];
        for (; label->kind == CODE_CASE; label = &label->parts[label->part_count - 1]) {
            const Formula *wanted =
                label->part_count == 2 ? evaluate(walker, label->parts).formula : NULL;
            if (wanted && wanted->kind != FORMULA_CONSTANT) {
                give_up(walker, label, "has a case whose value cannot be told");
            }
            if (wanted && formula_equals(wanted, value)) {
                return i;
            }
            fallback = wanted ? fallback : i;
        }
        if (may_hide_case(walker, label)) {
            give_up(walker, label, "has a case that the importer does not follow");
        }
    }
    return fallback;
}

static void execute_switch(Walker *walker, const Code *code) {
    Frame *frame = walker->frame;
    const Formula *value = evaluate(walker, &code->parts[0]).formula;
    if (value->kind != FORMULA_CONSTANT || code->parts[1].kind != CODE_BLOCK) {
        give_up(walker, code, "switches on a value that is not fixed");
        return;
    }
    unsigned outer_break = frame->escapes & JUMP_BREAK;
    execute_block(walker, &code->parts[1], find_case(walker, &code->parts[1], value));
    if (frame->escapes & JUMP_BREAK) {
        forget_assigned(walker, code);
        frame->escapes =
            ((frame->escapes | frame->jump) & ~(unsigned)(JUMP_BREAK | JUMP_FAIL)) | outer_break;
        frame->jump = JUMP_NONE;
    }
    frame->jump = frame->jump == JUMP_BREAK ? JUMP_NONE : frame->jump;
}

static void execute_return(Walker *walker, const Code *code) {
    Frame *frame = walker->frame;
    frame->result = code->part_count ? evaluate(walker, code->parts) : number_term(walker, 0);
    bool fails = walker->call_depth == 1 && range_is_true(frame->result.formula->range);
    frame->jump = fails ? JUMP_FAIL : JUMP_RETURN;
}

static void execute_by_kind(Walker *walker, const Code *code) {
    switch (code->kind) {
    case CODE_BLOCK:
        execute_block(walker, code, 0);
        break;
    case CODE_DECLARE:
        if (code->part_count) {
            store_variable(walker, code, code->variable, evaluate(walker, code->parts));
        } else {
            walker->frame->variables[code->variable] = unknown_term(walker, code->type);
        }
        break;
    case CODE_IF:
        branch(walker, code, evaluate_test(walker, code->parts), &code->parts[1],
               code->part_count > 2 ? &code->parts[2] : NULL);
        break;
    case CODE_FOR:
    case CODE_WHILE:
        execute_loop(walker, code);
        break;
    case CODE_SWITCH:
        execute_switch(walker, code);
        break;
    case CODE_CASE:
    case CODE_LABEL:
        execute(walker, &code->parts[code->part_count - 1]);
        break;
    case CODE_GOTO:
        execute_goto(walker, code);
        break;
    case CODE_BREAK:
    case CODE_CONTINUE:
        walker->frame->jump = code->kind == CODE_BREAK ? JUMP_BREAK : JUMP_CONTINUE;
        break;
    case CODE_RETURN:
        execute_return(walker, code);
        break;
    default:
        evaluate(walker, code);
    }
}

void execute(Walker *walker, const Code *code) {
    if (enter(walker, code)) {
        execute_by_kind(walker, code);
    }
    walker->nesting--;
}
