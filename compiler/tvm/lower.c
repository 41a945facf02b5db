#include "tvm/lower.h"

#include <fnmatch.h>
#include <string.h>

#include "base/names.h"

enum { NESTING_LIMIT = 1000 };

typedef struct {
    Region *region;
    const Source *source;
    CXTranslationUnit unit;
    NameTable function_ids;
    VEC(Function *) functions;
    Cursors definitions; /* by function */

    Function *function; /* the one in hand */
    NameTable variable_ids;
    Cursors declarations; /* by variable */
    uint32_t nesting;
} Lowerer;

/* Its hash or, when another declaration has that, the next that is free. */
static const char *key_of(const Lowerer *lowerer, CXCursor declaration) {
    for (unsigned hash = clang_hashCursor(declaration);; hash++) {
        const char *key = region_printf(lowerer->region, "%x", hash);
        VariableId id = names_find(&lowerer->variable_ids, key);
        if (id == NO_ID || clang_equalCursors(lowerer->declarations.items[id], declaration)) {
            return key;
        }
    }
}

static VariableId declare(Lowerer *lowerer, CXCursor declaration) {
    Function *function = lowerer->function;
    Variable variable = {take_text(lowerer->region, clang_getCursorSpelling(declaration)),
                         type_of(declaration), false};
    if (variable.type.kind == TYPE_ARRAY && declaration.kind == CXCursor_ParmDecl) {
        variable.type.kind = TYPE_POINTER;
    }
    variable.is_in_memory = variable.type.kind == TYPE_ARRAY;
    names_add(lowerer->region, &lowerer->variable_ids, key_of(lowerer, declaration),
              function->variables.count);
    VEC_PUSH(lowerer->region, &function->variables, variable);
    VEC_PUSH(lowerer->region, &lowerer->declarations, declaration);
    return function->variables.count - 1;
}

/* By name, because TVM declares these itself. */
static const char PURE_FUNCTIONS[] =
    "@(__*|*(l)abs|@(?(a)@(sin|cos|tan)?(h)|atan2|exp?(2|10|m1)|log?(2|10|1p)|pow|sqrt|cbrt|hypot|erf?(c)|"
    "floor|ceil|trunc|*(l)round|*(l)rint|nearbyint|f@(abs|mod|min|max|ma)|copysign|ldexp|nextafter)?(f|l))";

/* Its body is lowered later, so that calls do not nest here. */
static Function *function_for(Lowerer *lowerer, CXCursor declaration) {
    const char *name = take_text(lowerer->region, clang_getCursorSpelling(declaration));
    uint32_t id =
        names_add(lowerer->region, &lowerer->function_ids, name, lowerer->functions.count);
    if (id != NO_ID) {
        return lowerer->functions.items[id];
    }
    CXCursor definition = clang_getCursorDefinition(declaration);
    CXCursor shown = clang_Cursor_isNull(definition) ? declaration : definition;
    Function *function = NEW(lowerer->region, Function);
    function->name = name;
    function->position =
        position_of(lowerer->unit, lowerer->source, clang_getCursorLocation(shown));
    function->is_pure = fnmatch(PURE_FUNCTIONS, name, FNM_EXTMATCH) == 0;
    VEC_PUSH(lowerer->region, &lowerer->functions, function);
    VEC_PUSH(lowerer->region, &lowerer->definitions, definition);
    return function;
}

static Code lower(Lowerer *lowerer, CXCursor cursor);

static void lower_parts(Lowerer *lowerer, Code *code, CodeKind kind, const CXCursor *cursors,
                        uint32_t count) {
    Code *parts = NEW_ARRAY(lowerer->region, Code, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = lower(lowerer, cursors[i]);
    }
    code->kind = kind;
    code->parts = parts;
    code->part_count = count;
}

static Code number(int64_t value) {
    return (Code){CODE_NUMBER, .type = {TYPE_SIGNED, sizeof value, 0}, .number = value};
}

static void set_pair(const Lowerer *lowerer, Code *code, CodeKind kind, Operator op, Code left,
                     Code right) {
    const Code pair[] = {left, right};
    code->kind = kind;
    code->op = op;
    code->parts = COPY_ARRAY(lowerer->region, pair, COUNT_OF(pair));
    code->part_count = COUNT_OF(pair);
}

static void set_assignment(Lowerer *lowerer, Code *code, Operator op, Code place, Code value) {
    set_pair(lowerer, code, CODE_ASSIGN, op, place, value);
    if (place.kind == CODE_VARIABLE) {
        VEC_PUSH(lowerer->region, &lowerer->function->assignments, place.variable);
    }
}

static CXSourceLocation start_of(CXCursor cursor) {
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

static CXSourceLocation end_of(CXCursor cursor) {
    return clang_getRangeEnd(clang_getCursorExtent(cursor));
}

static bool is_place(const Code *code) {
    return code->kind >= CODE_VARIABLE && code->kind <= CODE_FIELD;
}

/* An operand that is only read is wrapped in a cast, so a bare place on the left is assigned. */
static void lower_binary(Lowerer *lowerer, Code *code, CXCursor cursor, const CXCursor *sides) {
    Spelling spelling = spelling_between(lowerer->unit, end_of(sides[0]), start_of(sides[1]));
    Code left = lower(lowerer, sides[0]), right = lower(lowerer, sides[1]);
    if (cursor.kind == CXCursor_CompoundAssignOperator) {
        set_assignment(lowerer, code, spelled_operator(spelling, true), left, right);
    } else if (is_place(&left)) {
        set_assignment(lowerer, code, OP_COMMA, left, right);
    } else {
        set_pair(lowerer, code, CODE_BINARY, spelled_operator(spelling, false), left, right);
    }
}

static void lower_unary(Lowerer *lowerer, Code *code, CXCursor cursor, CXCursor child) {
    Spelling spelling = spelling_between(lowerer->unit, start_of(cursor), start_of(child));
    code->is_postfix = !spelling.text[0];
    if (code->is_postfix) {
        spelling = spelling_between(lowerer->unit, end_of(child), end_of(cursor));
    }
    Code operand = lower(lowerer, child);
    char sign = spelling.text[0];
    if (sign && spelling.text[1] == sign && strchr("+-", sign)) {
        set_assignment(lowerer, code, sign == '+' ? OP_ADD : OP_SUBTRACT, operand, number(1));
    } else if (code->is_postfix || spelling.text[1]) {
        /* Hidden in a macro. On a plain number it can only be a sign or a negation. */
        if (!is_place(&operand) && operand.type.kind != TYPE_POINTER) {
            set_pair(lowerer, code, CODE_BINARY, OP_HIDDEN, operand, number(0));
        }
    } else if (sign == '*' || sign == '&') {
        set_pair(lowerer, code, sign == '*' ? CODE_INDEX : CODE_ADDRESS, OP_ADD, operand,
                 number(0));
        if (sign == '&' && operand.kind == CODE_VARIABLE) {
            lowerer->function->variables.items[operand.variable].is_in_memory = true;
        }
    } else if (strchr("!+-~", sign)) {
        Operator op = sign == '!' ? OP_EQUAL : sign == '+' ? OP_ADD : OP_SUBTRACT;
        set_pair(lowerer, code, CODE_BINARY, op, number(sign == '~' ? -1 : 0), operand);
    }
}

static bool holds_constants(CXType type) {
    CXType element = clang_getArrayElementType(type);
    return clang_isConstQualifiedType(type) ||
           (element.kind != CXType_Invalid && holds_constants(element));
}

static void lower_name(Lowerer *lowerer, Code *code, CXCursor cursor) {
    CXCursor declaration = clang_getCursorReferenced(cursor);
    code->variable = names_find(&lowerer->variable_ids, key_of(lowerer, declaration));
    if (declaration.kind == CXCursor_EnumConstantDecl) {
        code->kind = CODE_NUMBER;
        code->number = clang_getEnumConstantDeclValue(declaration);
    } else if (code->variable != NO_ID) {
        code->kind = CODE_VARIABLE;
    } else if (declaration.kind == CXCursor_VarDecl) {
        code->kind = CODE_GLOBAL;
        code->name = take_text(lowerer->region, clang_getCursorSpelling(declaration));
        code->is_constant =
            holds_constants(clang_getCanonicalType(clang_getCursorType(declaration)));
    }
}

static void lower_literal(Code *code, CXCursor cursor) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result) {
        return;
    }
    if (clang_EvalResult_getKind(result) == CXEval_Int) {
        code->kind = CODE_NUMBER;
        code->number = clang_EvalResult_getAsLongLong(result);
    }
    clang_EvalResult_dispose(result);
}

static void lower_declaration(Lowerer *lowerer, Code *code, CXCursor cursor) {
    code->kind = CODE_BLOCK;
    if (cursor.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(cursor) == 0) {
        CXCursor value = clang_Cursor_getVarDeclInitializer(cursor);
        code->variable = declare(lowerer, cursor);
        lower_parts(lowerer, code, CODE_DECLARE, &value, !clang_Cursor_isNull(value));
    }
    if (code->type.kind == TYPE_ARRAY && code->type.size == 0) { /* its length is computed here */
        Cursors lengths = children_of(lowerer->region, cursor);
        lower_parts(lowerer, code, CODE_BLOCK, lengths.items, lengths.count);
    }
}

static void lower_call(Lowerer *lowerer, Code *code, CXCursor cursor, Cursors children) {
    CXCursor callee = clang_getCursorReferenced(cursor);
    if (callee.kind == CXCursor_FunctionDecl) {
        code->callee = function_for(lowerer, callee);
        lower_parts(lowerer, code, CODE_CALL, children.items + 1, children.count - 1);
    }
}

/* Cursors that map straight to a kind, if they have this many children; NO_ID stands for any. */
static const struct {
    enum CXCursorKind cursor;
    CodeKind kind;
    uint32_t child_count;
} PLAIN_KINDS[] = {
    {CXCursor_UnexposedExpr, CODE_CAST, 1},
    {CXCursor_CStyleCastExpr, CODE_CAST, 1},
    {CXCursor_ArraySubscriptExpr, CODE_INDEX, 2},
    {CXCursor_MemberRefExpr, CODE_FIELD, 1},
    {CXCursor_ConditionalOperator, CODE_CHOICE, 3},
    {CXCursor_FloatingLiteral, CODE_OPAQUE, 0},
    {CXCursor_InitListExpr, CODE_OPAQUE, NO_ID},
    {CXCursor_StringLiteral, CODE_OPAQUE, 0},
    {CXCursor_CompoundStmt, CODE_BLOCK, NO_ID},
    {CXCursor_DeclStmt, CODE_BLOCK, NO_ID},
    {CXCursor_NullStmt, CODE_BLOCK, 0},
    {CXCursor_UnexposedStmt, CODE_BLOCK, 1},
    {CXCursor_IfStmt, CODE_IF, NO_ID},
    {CXCursor_ForStmt, CODE_FOR, 4},
    {CXCursor_WhileStmt, CODE_WHILE, 2},
    {CXCursor_DoStmt, CODE_WHILE, 2},
    {CXCursor_SwitchStmt, CODE_SWITCH, 2},
    {CXCursor_CaseStmt, CODE_CASE, 2},
    {CXCursor_DefaultStmt, CODE_CASE, 1},
    {CXCursor_LabelStmt, CODE_LABEL, 1},
    {CXCursor_GotoStmt, CODE_GOTO, 0},
    {CXCursor_BreakStmt, CODE_BREAK, 0},
    {CXCursor_ContinueStmt, CODE_CONTINUE, 0},
    {CXCursor_ReturnStmt, CODE_RETURN, NO_ID},
};

static void lower_plain(Lowerer *lowerer, Code *code, CXCursor cursor, Cursors children) {
    for (size_t i = 0; i < COUNT_OF(PLAIN_KINDS); i++) {
        uint32_t wanted = PLAIN_KINDS[i].child_count;
        if (PLAIN_KINDS[i].cursor == cursor.kind && (wanted == NO_ID || wanted == children.count)) {
            lower_parts(lowerer, code, PLAIN_KINDS[i].kind, children.items, children.count);
        }
    }
    if (code->kind == CODE_GOTO || code->kind == CODE_LABEL) {
        CXCursor label = code->kind == CODE_GOTO ? clang_getCursorReferenced(cursor) : cursor;
        code->name = take_text(lowerer->region, clang_getCursorSpelling(label));
    }
}

static void lower_by_kind(Lowerer *lowerer, Code *code, CXCursor cursor) {
    if (clang_isDeclaration(cursor.kind)) {
        lower_declaration(lowerer, code, cursor);
        return;
    }
    Cursors children = children_of(lowerer->region, cursor);
    enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_IntegerLiteral || kind == CXCursor_CharacterLiteral ||
        kind == CXCursor_UnaryExpr) {
        lower_literal(code, cursor);
    } else if (kind == CXCursor_DeclRefExpr) {
        lower_name(lowerer, code, cursor);
    } else if (kind == CXCursor_CallExpr) {
        lower_call(lowerer, code, cursor, children);
    } else if (kind == CXCursor_ParenExpr && children.count == 1) {
        *code = lower(lowerer, children.items[0]);
    } else if (kind == CXCursor_UnaryOperator && children.count == 1) {
        lower_unary(lowerer, code, cursor, children.items[0]);
    } else if ((kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator) &&
               children.count == 2) {
        lower_binary(lowerer, code, cursor, children.items);
    } else {
        lower_plain(lowerer, code, cursor, children);
    }
}

static Code lower(Lowerer *lowerer, CXCursor cursor) {
    Code code = {CODE_UNSUPPORTED, .type = type_of(cursor),
                 .position =
                     position_of(lowerer->unit, lowerer->source, clang_getCursorLocation(cursor)),
                 .first_assignment = lowerer->function->assignments.count,
                 .first_variable = lowerer->function->variables.count};
    bool has_stride = code.type.kind != TYPE_POINTER || code.type.target_size > 0;
    if (lowerer->nesting++ < NESTING_LIMIT && has_stride) {
        lower_by_kind(lowerer, &code, cursor);
    }
    lowerer->nesting--;
    code.end_assignment = lowerer->function->assignments.count;
    return code;
}

static void lower_definition(Lowerer *lowerer, Function *function, CXCursor definition) {
    lowerer->function = function;
    lowerer->variable_ids = (NameTable){0};
    lowerer->declarations.count = 0;
    Cursors children = children_of(lowerer->region, definition);
    for (uint32_t i = 0; i < children.count; i++) {
        if (children.items[i].kind == CXCursor_ParmDecl) {
            function->parameter_count = declare(lowerer, children.items[i]) + 1;
        } else if (children.items[i].kind == CXCursor_CompoundStmt) {
            Code body = lower(lowerer, children.items[i]);
            function->body = COPY_ARRAY(lowerer->region, &body, 1);
        }
    }
}

const Function *lower_function(Region *region, const Source *source, CXCursor function) {
    Lowerer lowerer = {region, source, .unit = clang_Cursor_getTranslationUnit(function)};
    const Function *first = function_for(&lowerer, function);
    for (uint32_t id = 0; id < lowerer.functions.count; id++) {
        if (!clang_Cursor_isNull(lowerer.definitions.items[id])) {
            lower_definition(&lowerer, lowerer.functions.items[id], lowerer.definitions.items[id]);
        }
    }
    return first;
}
