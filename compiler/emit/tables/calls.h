/* How steps call kernels. Steps with the same kernel and the same shape of arguments share one
 * small function, and what differs between them is in their rows. */
#ifndef SCHEDC_EMIT_TABLES_CALLS_H
#define SCHEDC_EMIT_TABLES_CALLS_H

#include "emit/tables/context.h"

/* Each is also the letter that stands for it in the name of a structure of arguments. */
typedef enum {
    VALUE_PLACE = 'p',
    VALUE_INT32 = 'i',
    VALUE_INT64 = 'l',
    VALUE_REAL = 'd',
    VALUE_SIZE = 'z',
} ValueKind;

typedef struct {
    const char *text; /* as an initializer, without a place's braces */
    ValueKind kind;
} CallValue;

/* One value of a shape, over all its steps. */
typedef struct {
    CallValue first;
    bool varies;
} Column;

/* Stands for a value in `Shape.arguments`. */
#define VALUE_MARK '\001'

typedef struct {
    const char *fn;
    const char *arguments;
    bool returns_void;
    bool is_shared; /* by all kernels that have the prototype of `kernel`, which their rows name */
    Column *columns;
    uint32_t column_count;
    uint32_t kernel;      /* in `Calls.kernels`, or NO_ID when its prototype is not ours */
    const char *function; /* that makes the call */
    const char *label;    /* of its case there, when shapes are so many that they share functions */
    const char *type;     /* of its steps' arguments, or NULL when they have none */
} Shape;

/* The letters of a generated prototype are those of ValueKind, and these. */
enum { PARAMETER_CONST_POINTER = 'c', PARAMETER_EXPRESSION = 'x' };

/* The different C expressions that one parameter is passed, with constants for their operands. */
typedef VEC(const char *) Samples;

typedef struct {
    const char *fn;
    char *parameters; /* PARAMETER_EXPRESSION only where every call passes one */
    Samples *samples; /* by parameter */
    bool returns_void, is_refused;
    Position position; /* of its first use */
} Kernel;

typedef struct {
    VEC(Shape) shapes;
    VEC(Kernel) kernels;
    VEC(CallValue) values;
    uint32_t *shape_of;    /* by step; NO_ID for a step that calls nothing */
    uint32_t *first_value; /* by step */
    const char **fn_of;    /* by step */
} Calls;

/* NULL after errors. */
Calls *calls_new(Tables *tables, Diag *diag);

void print_prototypes(const Calls *calls, FILE *out);

/* Prints the calling functions, and names those for print_call_fields. */
void print_calls(Tables *tables, Calls *calls, FILE *out);

/* Prints the fields with which a step's row starts. */
void print_call_fields(const Tables *tables, const Calls *calls, StepId step, FILE *out);

#endif
