/* The statement as a function. Integers are added and multiplied as unsigned, so that they wrap
 * whatever order the terms are taken in. */
#include <inttypes.h>
#include <string.h>

#include "emit/nest/code.h"

static const char *const SYMBOLS[TERM_MAX + 1] = {
    [TERM_ABS] = "abs",  [TERM_ADD] = "+",   [TERM_SUBTRACT] = "-", [TERM_MULTIPLY] = "*",
    [TERM_DIVIDE] = "/", [TERM_MIN] = "min", [TERM_MAX] = "max"};

/* An expression that can be an operand as it stands. */
typedef struct {
    const char *text;
    Scalar type; /* the term's own, or the unsigned type that it was computed in */
} Expression;

static Expression expression_of(Code *code, uint32_t index);

static const Term *term_at(const Code *code, uint32_t term) {
    return &code->nest->statement.terms.items[term];
}

const char *reference_name(Code *code, uint32_t reference) {
    return region_printf(code->region, "r%u_%s", reference,
                         statement_array(&code->nest->statement, reference)->name);
}

static Expression cast(Code *code, Expression value, Scalar type) {
    if (value.type != type) {
        value.text = region_printf(code->region, "(%s)%s", SCALAR_NAMES[type], value.text);
    }
    return (Expression){value.text, type};
}

/* A term's sign matters only when it is widened. */
static const char *term_as(Code *code, uint32_t term, Scalar type) {
    Expression value = expression_of(code, term);
    if (scalar_is_real(type) || SCALAR_SIZES[type] > SCALAR_SIZES[value.type]) {
        value = cast(code, value, term_at(code, term)->type);
    }
    return cast(code, value, type).text;
}

static const char *real_literal(Code *code, const Term *term) {
    bool is_float = term->type == SCALAR_FLOAT;
    const char *digits = region_printf(code->region, "%.*g", is_float ? 9 : 17, term->real);
    return region_printf(code->region, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                         is_float ? "f" : "");
}

static const char *leaf_text(Code *code, const Term *term) {
    if (term->kind == TERM_INTEGER) {
        return region_printf(code->region, "%" PRId64, term->integer);
    }
    return term->kind == TERM_REAL ? real_literal(code, term)
                                   : reference_name(code, term->reference);
}

static const char *helper_name(Code *code, const Term *term) {
    return region_printf(code->region, "%s%s_%s", code->prefix, SYMBOLS[term->kind],
                         SCALAR_NAMES[term->type]);
}

static const char *operation_text(Code *code, const Term *term, const char *left,
                                  const char *right) {
    if (term_compares(term->kind)) {
        return region_printf(code->region, "%s(%s)", helper_name(code, term),
                             code_join(code, left, ", ", right));
    }
    return term->kind == TERM_NEGATE
               ? region_printf(code->region, "(-%s)", left)
               : region_printf(code->region, "(%s %s %s)", left, SYMBOLS[term->kind], right);
}

static Expression expression_of(Code *code, uint32_t index) {
    const Term *term = term_at(code, index);
    if (term->left == NO_ID) {
        return (Expression){leaf_text(code, term), term->type};
    }
    Scalar type = term_compares(term->kind) || term->kind == TERM_DIVIDE
                      ? term->type
                      : scalar_unsigned(term->type);
    const char *right = term->right == NO_ID ? "" : term_as(code, term->right, type);
    return (Expression){operation_text(code, term, term_as(code, term->left, type), right), type};
}

static const char *vector_text(Code *code, uint32_t index) {
    const Term *term = term_at(code, index);
    if (term->kind == TERM_REFERENCE) {
        return leaf_text(code, term);
    }
    if (term->left == NO_ID) {
        return region_printf(code->region, "%sspread(%s)", code->prefix,
                             term_as(code, index, scalar_unsigned(stored_type(code->nest))));
    }
    const char *left = vector_text(code, term->left);
    const char *right = term->right == NO_ID ? "" : vector_text(code, term->right);
    if (term_compares(term->kind)) {
        return region_printf(code->region, "%s%s_lanes(%s)", code->prefix, SYMBOLS[term->kind],
                             code_join(code, left, ", ", right));
    }
    return operation_text(code, term, left, right);
}

static const char *comparison_text(TermKind kind) {
    return kind == TERM_MIN ? "right < left ? right : left" : "left < right ? right : left";
}

static void print_helper(Code *code, const Term *term) {
    const char *type = SCALAR_NAMES[term->type];
    if (term->kind == TERM_ABS) {
        code_open(code, "static inline %s %s(%s value)", type, helper_name(code, term), type);
        code_line(code, "return value > 0 ? value : (%s)(0 - (%s)value);", type,
                  SCALAR_NAMES[scalar_unsigned(term->type)]);
    } else {
        code_open(code, "static inline %s %s(%s left, %s right)", type, helper_name(code, term),
                  type, type);
        code_line(code, "return %s;", comparison_text(term->kind));
    }
    code_end_function(code);
}

static void print_helpers(Code *code) {
    bool is_printed[TERM_MAX + 1][SCALAR_DOUBLE + 1] = {{false}};
    for (uint32_t index = 0; index < code->nest->statement.terms.count; index++) {
        const Term *term = term_at(code, index);
        if (term_compares(term->kind) && !is_printed[term->kind][term->type]) {
            print_helper(code, term);
            is_printed[term->kind][term->type] = true;
        }
    }
}

/* With a NULL type, each parameter has its array's. */
static const char *step_parameters(Code *code, const char *type) {
    const Statement *statement = &code->nest->statement;
    const char *list = "";
    for (uint32_t reference = 0; reference < statement->references.count; reference++) {
        if (statement_reads(statement, reference)) {
            const char *own = SCALAR_NAMES[statement_array(statement, reference)->type];
            list =
                code_join(code, list, ", ",
                          code_join(code, type ? type : own, " ", reference_name(code, reference)));
        }
    }
    return *list ? list : "void";
}

const char *step_call(Code *code, const char *function, const char *const *values) {
    const Statement *statement = &code->nest->statement;
    const char *list = "";
    for (uint32_t reference = 0; reference < statement->references.count; reference++) {
        if (statement_reads(statement, reference)) {
            list = code_join(code, list, ", ", values[reference]);
        }
    }
    return region_printf(code->region, "%s%s(%s)", code->prefix, function, list);
}

/* A subtraction's partial results are already negated, so they are added. */
static void print_merge(Code *code) {
    TermKind kind = statement_root(&code->nest->statement)->kind;
    Scalar stored = stored_type(code->nest);
    const char *type = SCALAR_NAMES[stored];
    const char *symbol = kind == TERM_MULTIPLY ? "*" : "+";
    code_open(code, "static inline %s %smerge(%s left, %s right)", type, code->prefix, type, type);
    if (term_compares(kind)) {
        code_line(code, "return %s;", comparison_text(kind));
    } else if (scalar_is_real(stored)) {
        code_line(code, "return left %s right;", symbol);
    } else {
        const char *wrapping =
            SCALAR_NAMES[scalar_unsigned(stored < SCALAR_INT32 ? SCALAR_INT32 : stored)];
        code_line(code, "return (%s)((%s)left %s (%s)right);", type, wrapping, symbol, wrapping);
    }
    code_end_function(code);
}

void print_step_functions(Code *code) {
    Scalar stored = stored_type(code->nest);
    print_helpers(code);
    code_statement_comment(code);
    code_open(code, "static inline %s %sstep(%s)", SCALAR_NAMES[stored], code->prefix,
              step_parameters(code, NULL));
    code_line(code, "return %s;", term_as(code, code->nest->statement.terms.count - 1, stored));
    code_end_function(code);
    if (code->nest->update == UPDATE_FOLD) {
        print_merge(code);
    }
}

/* C has no `?:` for vectors, so a comparison's mask picks the bits. */
static void print_vector_helper(Code *code, TermKind kind, const char *lanes) {
    const char *test =
        kind == TERM_MIN ? "(ordered)right < (ordered)left" : "(ordered)left < (ordered)right";
    const char *second = kind == TERM_ABS ? "" : code_join(code, lanes, " ", "right");
    code_open(code, "static inline %s %s%s_lanes(%s)", lanes, code->prefix, SYMBOLS[kind],
              code_join(code, code_join(code, lanes, " ", kind == TERM_ABS ? "right" : "left"),
                        ", ", second));
    code_line(code, "typedef %s ordered __attribute__((vector_size(sizeof(%s))));",
              SCALAR_NAMES[stored_type(code->nest)], lanes);
    if (kind == TERM_ABS) {
        code_line(code, "const %s zeros = {0}, left = zeros - right;", lanes);
        test = "(ordered)zeros < (ordered)right";
    }
    code_line(code, "typedef __typeof__(%s) mask;", test);
    code_line(code, "const mask takes_right = %s;", test);
    code_line(code, "return (%s)(((mask)right & takes_right) | ((mask)left & ~takes_right));",
              lanes);
    code_end_function(code);
}

void print_vector_step(Code *code) {
    const char *lanes = region_printf(code->region, "%slanes", code->prefix);
    bool is_printed[TERM_MAX + 1] = {false};
    for (uint32_t index = 0; index < code->nest->statement.terms.count; index++) {
        TermKind kind = term_at(code, index)->kind;
        if (term_compares(kind) && !is_printed[kind]) {
            print_vector_helper(code, kind, lanes);
            is_printed[kind] = true;
        }
    }
    code_open(code, "static inline %s %sstep_lanes(%s)", lanes, code->prefix,
              step_parameters(code, lanes));
    code_line(code, "return %s;", vector_text(code, code->nest->statement.terms.count - 1));
    code_close(code);
}

bool fold_needs_math(const Nest *nest) {
    return nest->update == UPDATE_FOLD && scalar_is_real(stored_type(nest)) &&
           term_compares(statement_root(&nest->statement)->kind);
}

const char *fold_identity(Code *code) {
    TermKind kind = statement_root(&code->nest->statement)->kind;
    Scalar stored = stored_type(code->nest);
    if (code->nest->update != UPDATE_FOLD || !term_compares(kind)) {
        return code->nest->update == UPDATE_FOLD && kind == TERM_MULTIPLY ? "1" : "0";
    }
    if (scalar_is_real(stored)) {
        return region_printf(code->region, "%s(%s)INFINITY", kind == TERM_MIN ? "" : "-",
                             SCALAR_NAMES[stored]);
    }
    bool is_unsigned = stored == scalar_unsigned(stored);
    if (is_unsigned && kind == TERM_MAX) {
        return "0";
    }
    return region_printf(code->region, "%sINT%d_%s", is_unsigned ? "U" : "",
                         8 * SCALAR_SIZES[stored], kind == TERM_MIN ? "MAX" : "MIN");
}

const char *store_result(Code *code, const char *place, const char *result) {
    if (code->nest->update != UPDATE_FOLD) {
        return region_printf(code->region, "%s = %s;", place, result);
    }
    return region_printf(code->region, "%s = %smerge(%s, %s);", place, code->prefix, place, result);
}
