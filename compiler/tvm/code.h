/* The functions of a C file as small trees, free of libclang. Anything that the importer does not
 * model is kept as CODE_UNSUPPORTED, which is an error only if it is reached. */
#ifndef SCHEDC_TVM_CODE_H
#define SCHEDC_TVM_CODE_H

#include "base/diag.h"
#include "tvm/range.h"

typedef enum {
    TYPE_OTHER,
    TYPE_VOID,
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_BOOL,
    TYPE_POINTER,
    TYPE_ARRAY
} TypeKind;

typedef struct {
    TypeKind kind;
    Bytes size, target_size; /* the second is of what a pointer or an array holds */
} Type;

static inline bool type_is_integer(Type type) {
    return type.kind == TYPE_SIGNED || type.kind == TYPE_UNSIGNED;
}

typedef uint32_t VariableId;
typedef struct Function Function;

/* The comments list the parts. */
typedef enum {
    CODE_NUMBER,
    CODE_OPAQUE,   /* any: a value that is not tracked, such as a real number or a list */
    CODE_VARIABLE, /* a parameter or a local */
    CODE_GLOBAL,
    CODE_INDEX,   /* pointer, index; `*p` is `p[0]` */
    CODE_FIELD,   /* a struct; its members are not told apart */
    CODE_ADDRESS, /* place */
    CODE_CAST,    /* value */
    CODE_BINARY,  /* left, right */
    CODE_ASSIGN,  /* place, value. `op` is OP_COMMA for a plain `=` */
    CODE_CHOICE,  /* test, then, else */
    CODE_CALL,    /* arguments */

    CODE_BLOCK,   /* statements */
    CODE_DECLARE, /* an initial value, or none */
    CODE_IF,      /* test, then, and perhaps else */
    CODE_FOR,     /* start, test, step, body */
    CODE_WHILE,   /* test and body, in the order in which they run */
    CODE_SWITCH,  /* value, block */
    CODE_CASE,    /* value, statement; or for `default`, the statement alone */
    CODE_LABEL,   /* statement */
    CODE_GOTO,
    CODE_BREAK,
    CODE_CONTINUE,
    CODE_RETURN, /* a value, or none */
    CODE_UNSUPPORTED,
} CodeKind;

typedef struct Code Code;

struct Code {
    CodeKind kind;
    Operator op;
    Type type;
    Position position;
    bool is_postfix;  /* of an assignment: its value is the old one */
    bool is_constant; /* of a global */
    int64_t number;
    VariableId variable;
    const char *name; /* of a global or a label */
    const Function *callee;

    const Code *parts;
    uint32_t part_count;

    /* What it assigns is this stretch of its function's `assignments`. Variables from
     * `first_variable` on were not yet declared when it began. */
    uint32_t first_assignment, end_assignment;
    VariableId first_variable;
};

typedef struct {
    const char *name;
    Type type;
    bool is_in_memory; /* an array, a struct, or one whose address is taken */
} Variable;

struct Function {
    const char *name;
    Position position;
    bool is_pure;     /* an intrinsic or a function of <math.h>, which keeps no state */
    const Code *body; /* NULL when it is not in the file */
    uint32_t parameter_count;
    VEC(Variable) variables; /* the parameters come first */
    IdVec assignments;       /* VariableId */
};

/* Parses the file and returns the function whose name ends in `___tvm_main__`, linked to all that
 * it calls. NULL after errors. */
const Function *parse_tvm_main(Region *region, const Source *source, const char *const *flags,
                               uint32_t flag_count, Diag *diag);

#define TVM_MAIN_SUFFIX "___tvm_main__"

#endif
