/* A loop nest as its author wrote it: rectangular loops, arrays and one statement. */
#ifndef SCHEDC_MODEL_STATEMENT_H
#define SCHEDC_MODEL_STATEMENT_H

#include "base/source.h"
#include "base/vec.h"

enum {
    NEST_LOOP_LIMIT = 12,
    NEST_ARRAY_LIMIT = 32,
    NEST_RANK_LIMIT = 8,
    NEST_REFERENCE_LIMIT = 32, /* different ones */
    NEST_TERM_LIMIT = 256,
    NEST_EXTENT_LIMIT = INT32_MAX, /* of a loop, and of an array's dimension */
};

/* These keep every count of iterations or cells, and every offset, well inside 63 bits. */
#define NEST_ITERATION_LIMIT (UINT64_C(1) << 44)
#define NEST_ELEMENT_LIMIT (UINT64_C(1) << 40)

typedef uint32_t LoopId;  /* outermost first */
typedef uint32_t LoopSet; /* a bit for each loop */

static inline bool loop_is_in(LoopSet set, LoopId loop) {
    return (set >> loop) & 1;
}

/* From `int32_t` on, in the order of C's usual arithmetic conversions. */
typedef enum {
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_UINT32,
    SCALAR_INT64,
    SCALAR_UINT64,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
} Scalar;

extern const char *const SCALAR_NAMES[SCALAR_DOUBLE + 1];
extern const uint8_t SCALAR_SIZES[SCALAR_DOUBLE + 1];

static inline bool scalar_is_real(Scalar type) {
    return type >= SCALAR_FLOAT;
}

/* The unsigned integer of the same size. A floating type stays as it is. */
static inline Scalar scalar_unsigned(Scalar type) {
    return scalar_is_real(type) ? type : (Scalar)(type | 1);
}

/* Runs from 0 to `extent` - 1. */
typedef struct {
    const char *name;
    int64_t extent;
} Loop;

/* The caller's memory, in row-major order. */
typedef struct {
    const char *name;
    Position position;
    Scalar type;
    uint32_t rank;
    int64_t shape[NEST_RANK_LIMIT];
    uint64_t elements;
} Array;

/* Within its dimension at every iteration. A loop that runs once has the factor 0. */
typedef struct {
    int64_t factors[NEST_LOOP_LIMIT];
    int64_t offset;
} Subscript;

typedef struct {
    uint32_t array;
    Position position;
    Subscript subscripts[NEST_RANK_LIMIT];
} Reference;

enum { WRITTEN_REFERENCE = 0 };

typedef enum {
    TERM_REFERENCE,
    TERM_INTEGER,
    TERM_REAL,
    TERM_NEGATE, /* of `left` */
    TERM_ABS,    /* likewise */
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE, /* of integers, only by a positive number */
    TERM_MIN,
    TERM_MAX,
} TermKind;

static inline bool term_compares(TermKind kind) {
    return kind == TERM_MIN || kind == TERM_MAX || kind == TERM_ABS;
}

typedef struct {
    TermKind kind;
    Scalar type;          /* as in C */
    uint32_t left, right; /* earlier terms, or NO_ID */
    union {
        uint32_t reference;
        int64_t integer; /* not negative */
        double real;
    };
} Term;

/* At each iteration the written reference gets the value of the last term: `X += Y` is held as
 * `X = X + Y`. Integer arithmetic wraps. */
typedef struct {
    VEC(Loop) loops;
    VEC(Array) arrays;
    VEC(Reference) references; /* no two are the same */
    VEC(Term) terms;
    const char *text;
} Statement;

static inline const Term *statement_root(const Statement *statement) {
    return &statement->terms.items[statement->terms.count - 1];
}

static inline const Array *statement_array(const Statement *statement, uint32_t reference) {
    return &statement->arrays.items[statement->references.items[reference].array];
}

/* How many terms are this reference. */
uint32_t statement_reads(const Statement *statement, uint32_t reference);

LoopSet subscript_loops(const Subscript *subscript);
LoopSet reference_loops(const Reference *reference);

/* The least and the greatest value that it takes. */
typedef struct {
    int64_t least, most;
} Interval;

Interval subscript_values(const Statement *statement, const Subscript *subscript);

/* The reference's place in its array, in elements. */
Subscript reference_element(const Statement *statement, uint32_t reference);

/* True when they name one array and differ only in their offsets. */
bool references_are_uniform(const Reference *left, const Reference *right);

#endif
