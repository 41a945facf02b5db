#include "tvm/walker.h"

#include "base/arith.h"

enum { WALK_NESTING_LIMIT = 4000, WALK_STEP_LIMIT = 5000000 };

void give_up(Walker *walker, const Code *code, const char *reason) {
    if (!walker->trace->trouble.reason) {
        walker->trace->trouble = (Trouble){reason, code->position};
    }
}

bool enter(Walker *walker, const Code *code) {
    if (walker->nesting++ > WALK_NESTING_LIMIT || walker->steps++ > WALK_STEP_LIMIT) {
        give_up(walker, code, "is too long or too deeply nested to follow");
    }
    if (code->kind == CODE_UNSUPPORTED) {
        give_up(walker, code, "uses C that the importer does not follow");
    }
    return !walker->trace->trouble.reason;
}

Term number_term(const Walker *walker, int64_t value) {
    return (Term){NUMBER, formula_constant(walker->region, value)};
}

static Range range_of(Type type) {
    int64_t half = type.size < sizeof(int64_t) && type.size ? INT64_C(1) << (8 * type.size - 1) : 0;
    switch (type.kind) {
    case TYPE_BOOL:
        return (Range){0, 1};
    case TYPE_UNSIGNED:
        return (Range){0, half ? 2 * half - 1 : RANGE_LIMIT};
    case TYPE_SIGNED:
        return half ? (Range){-half, half - 1} : ANY_VALUE;
    default:
        return ANY_VALUE;
    }
}

Term unknown_term(const Walker *walker, Type type) {
    return (Term){type.kind == TYPE_POINTER ? ANYWHERE : NUMBER,
                  formula_data(walker->region, range_of(type))};
}

Term convert(const Walker *walker, Term term, Type type) {
    if (type.kind == TYPE_POINTER || type.kind == TYPE_ARRAY) {
        bool is_kept = term.handle != NUMBER || range_is_false(term.formula->range);
        return is_kept ? term : unknown_term(walker, type);
    }
    /* A pointer made of an integer leads ANYWHERE, so one that becomes an integer is not lost. */
    bool fits = term.handle == NUMBER && type.kind != TYPE_OTHER &&
                range_holds(range_of(type), term.formula->range);
    return fits ? term : unknown_term(walker, type);
}

Term merge_terms(const Walker *walker, const Formula *test, Term taken, Term other) {
    return (Term){taken.handle == other.handle ? taken.handle : ANYWHERE,
                  formula_choose(walker->region, test, taken.formula, other.formula)};
}

HandleId add_handle(Walker *walker, Handle handle) {
    VEC_PUSH(walker->region, &walker->trace->handles, handle);
    return walker->trace->handles.count - 1;
}

void assume(Walker *walker, const Formula *condition) {
    if (!range_is_true(condition->range)) {
        const Scope *outer = walker->scope;
        Scope scope = {outer, condition, .depth = outer->depth, .repeats = outer->repeats};
        walker->scope = COPY_ARRAY(walker->region, &scope, 1);
    }
}

void add_site(Walker *walker, const Code *code, Term pointer, Bytes width, bool is_write) {
    Trace *trace = walker->trace;
    if (pointer.handle >= ANYWHERE) {
        give_up(walker, code, "uses a pointer whose target cannot be told");
        return;
    }
    trace->cost = saturating_add(trace->cost, walker->scope->repeats);
    MemoryKind kind = trace->handles.items[pointer.handle].kind;
    if (walker->is_main && kind != MEMORY_PRIVATE) {
        give_up(walker, code, "touches memory itself, not through a kernel");
    } else if (kind == MEMORY_STATIC) {
        trace->has_side_effects = true;
    } else if (kind != MEMORY_PRIVATE) {
        bool is_certain = !walker->is_doubtful && !walker->frame->escapes;
        Site site = {pointer.handle, pointer.formula, width,          is_write,
                     is_certain,     walker->scope,   code->position, walker->stage};
        VEC_PUSH(walker->region, &trace->sites, site);
        walker->stage += !walker->scope->outer;
    }
}

void lose_track(Walker *walker, const Code *code, Term term) {
    if (term.handle != NUMBER) {
        term.formula = formula_data(walker->region, ANY_VALUE);
        add_site(walker, code, term, 1, false);
        if (term.handle < ANYWHERE &&
            walker->trace->handles.items[term.handle].kind != MEMORY_CONSTANT) {
            add_site(walker, code, term, 1, true);
        }
    }
}

void store_variable(Walker *walker, const Code *code, VariableId variable, Term term) {
    const Variable *declared = &walker->frame->function->variables.items[variable];
    if (declared->is_in_memory) {
        lose_track(walker, code, term);
        return;
    }
    walker->frame->variables[variable] = term;
    if (term.handle < ANYWHERE && !walker->trace->handles.items[term.handle].name) {
        walker->trace->handles.items[term.handle].name = declared->name;
    }
}

void forget_assigned(Walker *walker, const Code *code) {
    const Function *function = walker->frame->function;
    for (uint32_t i = code->first_assignment; i < code->end_assignment; i++) {
        VariableId variable = function->assignments.items[i];
        walker->frame->variables[variable] =
            unknown_term(walker, function->variables.items[variable].type);
    }
    walker->steps += code->end_assignment - code->first_assignment;
}
