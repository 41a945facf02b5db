/* Evaluates expressions to terms, and notes a site for each load and store through a pointer. */
#include "tvm/walker.h"

static bool is_register(const Walker *walker, const Code *place) {
    return place->kind == CODE_VARIABLE &&
           !walker->frame->function->variables.items[place->variable].is_in_memory;
}

static Term offset_pointer(Walker *walker, Term pointer, const Formula *count, int64_t stride) {
    Region *region = walker->region;
    const Formula *bytes =
        formula_apply(region, OP_MULTIPLY, count, formula_constant(region, stride));
    pointer.formula = formula_apply(region, OP_ADD, pointer.formula, bytes);
    if (pointer.handle >= ANYWHERE) {
        return (Term){ANYWHERE, pointer.formula};
    }
    Handle handle = walker->trace->handles.items[pointer.handle];
    if (handle.is_pool && range_is_point(pointer.formula->range) &&
        pointer.formula->range.least >= 0) {
        Handle part = {handle.kind, handle.memory, .origin = (Bytes)pointer.formula->range.least,
                       .size = UNLIMITED};
        pointer.handle = add_handle(walker, part);
    }
    return pointer;
}

/* The address of something in memory. */
static Term locate(Walker *walker, const Code *place) {
    Term start = number_term(walker, 0);
    if (place->kind == CODE_GLOBAL) {
        Handle global = {place->is_constant ? MEMORY_CONSTANT : MEMORY_STATIC, place->name,
                         place->name, .size = place->type.size};
        start.handle = add_handle(walker, global);
    } else if (place->kind == CODE_VARIABLE) {
        start.handle = walker->locals;
    } else if (place->kind == CODE_INDEX && place->parts[0].type.kind == TYPE_POINTER) {
        Term pointer = evaluate(walker, &place->parts[0]);
        return offset_pointer(walker, pointer, evaluate(walker, &place->parts[1]).formula,
                              (int64_t)place->type.size);
    } else if (place->kind == CODE_FIELD) {
        const Code *whole = &place->parts[0];
        start = whole->type.kind == TYPE_POINTER ? evaluate(walker, whole) : locate(walker, whole);
        Range within = {0, (int64_t)(whole->type.size + whole->type.target_size)};
        return offset_pointer(walker, start, formula_data(walker->region, within), 1);
    } else {
        start.handle = ANYWHERE;
    }
    return start;
}

static Term load(Walker *walker, const Code *place) {
    if (is_register(walker, place)) {
        return walker->frame->variables[place->variable];
    }
    Term address = locate(walker, place);
    if (place->type.kind == TYPE_ARRAY) {
        return address;
    }
    add_site(walker, place, address, place->type.size, false);
    return unknown_term(walker, place->type);
}

/* A pointer that the walk follows is never null, but its value is not known. */
static Term compare_pointers(const Walker *walker, Operator op, Term left, Term right) {
    bool is_null_test = (left.handle < ANYWHERE && right.handle == NUMBER) ||
                        (right.handle < ANYWHERE && left.handle == NUMBER);
    if (is_null_test && (op == OP_EQUAL || op == OP_NOT_EQUAL)) {
        return number_term(walker, op == OP_NOT_EQUAL);
    }
    return (Term){NUMBER, formula_data(walker->region, ANY_VALUE)};
}

static Term combine(Walker *walker, const Code *code, Operator op, Term left, Term right) {
    Term result;
    if (code->type.kind == TYPE_POINTER) {
        int64_t stride = (int64_t)code->type.target_size;
        bool is_swapped = code->parts[0].type.kind != TYPE_POINTER;
        return op != OP_ADD && op != OP_SUBTRACT
                   ? unknown_term(walker, code->type)
                   : offset_pointer(walker, is_swapped ? right : left,
                                    (is_swapped ? left : right).formula,
                                    op == OP_ADD ? stride : -stride);
    }
    if (left.handle != NUMBER || right.handle != NUMBER) {
        result = compare_pointers(walker, op, left, right);
    } else {
        result = (Term){NUMBER, formula_apply(walker->region, op, left.formula, right.formula)};
    }
    return convert(walker, result, code->type);
}

static const Formula *truth_of(const Walker *walker, Term term) {
    Term zero = number_term(walker, 0);
    return term.handle == NUMBER
               ? formula_apply(walker->region, OP_NOT_EQUAL, term.formula, zero.formula)
               : compare_pointers(walker, OP_NOT_EQUAL, term, zero).formula;
}

const Formula *evaluate_test(Walker *walker, const Code *code) {
    return truth_of(walker, evaluate(walker, code));
}

static Term evaluate_binary(Walker *walker, const Code *code) {
    Term left = evaluate(walker, &code->parts[0]);
    const Code *right = &code->parts[1];
    if (code->op == OP_HIDDEN) {
        branch(walker, code, formula_data(walker->region, ANY_VALUE), right, NULL);
        return unknown_term(walker, code->type);
    }
    if (code->op != OP_AND && code->op != OP_OR) {
        return combine(walker, code, code->op, left, evaluate(walker, right));
    }
    const Formula *test = truth_of(walker, left);
    Term rest = code->op == OP_AND ? branch(walker, code, test, right, NULL)
                                   : branch(walker, code, test, NULL, right);
    return (Term){NUMBER, formula_apply(walker->region, code->op, test, truth_of(walker, rest))};
}

static Term evaluate_assignment(Walker *walker, const Code *code) {
    const Code *place = &code->parts[0];
    Term value = evaluate(walker, &code->parts[1]);
    if (is_register(walker, place)) {
        Term old = walker->frame->variables[place->variable];
        value = code->op == OP_COMMA ? value : combine(walker, code, code->op, old, value);
        store_variable(walker, code, place->variable, value);
        return code->is_postfix ? old : value;
    }
    Term address = locate(walker, place);
    if (code->op != OP_COMMA) {
        add_site(walker, place, address, place->type.size, false);
    }
    add_site(walker, place, address, place->type.size, true);
    lose_track(walker, code, value);
    return unknown_term(walker, code->type);
}

static const Code *uncast(const Code *code) {
    while (code->kind == CODE_CAST && code->type.kind == code->parts[0].type.kind &&
           code->type.size >= code->parts[0].type.size) {
        code = &code->parts[0];
    }
    return code;
}

/* True for two expressions with no effects and the same value. */
static bool is_same_code(const Code *left, const Code *right) {
    left = uncast(left);
    right = uncast(right);
    bool is_same = left->kind == right->kind && left->kind != CODE_OPAQUE &&
                   left->kind != CODE_GLOBAL && left->kind != CODE_FIELD &&
                   left->kind < CODE_ASSIGN && left->op == right->op && left->op != OP_HIDDEN &&
                   left->number == right->number && left->variable == right->variable &&
                   left->type.kind == right->type.kind && left->type.size == right->type.size &&
                   left->part_count == right->part_count;
    for (uint32_t i = 0; is_same && i < left->part_count; i++) {
        is_same = is_same_code(&left->parts[i], &right->parts[i]);
    }
    return is_same;
}

/* TVM clips an index that comes from data with `a < b ? a : b`, which has a range. */
static Term evaluate_choice(Walker *walker, const Code *code) {
    const Code *test = &code->parts[0];
    bool is_order =
        test->kind == CODE_BINARY && test->op >= OP_LESS && test->op <= OP_GREATER_EQUAL;
    if (is_order && code->type.kind != TYPE_POINTER &&
        is_same_code(&test->parts[0], &code->parts[1]) &&
        is_same_code(&test->parts[1], &code->parts[2])) {
        Term left = evaluate(walker, &code->parts[1]), right = evaluate(walker, &code->parts[2]);
        return combine(walker, code, test->op <= OP_LESS_EQUAL ? OP_MIN : OP_MAX, left, right);
    }
    return branch(walker, code, evaluate_test(walker, test), &code->parts[1], &code->parts[2]);
}

static Term evaluate_by_kind(Walker *walker, const Code *code) {
    switch (code->kind) {
    case CODE_NUMBER:
        return convert(walker, number_term(walker, code->number), code->type);
    case CODE_VARIABLE:
    case CODE_GLOBAL:
    case CODE_INDEX:
    case CODE_FIELD:
        return load(walker, code);
    case CODE_ADDRESS:
        return locate(walker, &code->parts[0]);
    case CODE_CAST:
        return convert(walker, evaluate(walker, &code->parts[0]), code->type);
    case CODE_BINARY:
        return evaluate_binary(walker, code);
    case CODE_ASSIGN:
        return evaluate_assignment(walker, code);
    case CODE_CHOICE:
        return evaluate_choice(walker, code);
    case CODE_CALL:
        return execute_call(walker, code);
    default:
        for (uint32_t i = 0; i < code->part_count; i++) {
            lose_track(walker, code, evaluate(walker, &code->parts[i]));
        }
        return code->type.kind == TYPE_ARRAY
                   ? (Term){walker->locals, number_term(walker, 0).formula}
                   : unknown_term(walker, code->type);
    }
}

Term evaluate(Walker *walker, const Code *code) {
    Term term = enter(walker, code) ? evaluate_by_kind(walker, code) : number_term(walker, 0);
    walker->nesting--;
    return term;
}
