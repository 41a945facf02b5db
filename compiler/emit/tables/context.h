/* What the printers of sched.c and sched.gen.h share: the C name of everything in a plan.
 *
 * Tables refer to steps and addresses only by these names, never by number, so that a small change
 * to a plan is a small change to its text. */
#ifndef SCHEDC_EMIT_TABLES_CONTEXT_H
#define SCHEDC_EMIT_TABLES_CONTEXT_H

#include "base/diag.h"
#include "emit/pieces.h"
#include "emit/tables/text.h"
#include "model/lanes.h"

/* SCHEDC_FORMAT in runtime/schedc_tables.h. */
enum { TABLE_FORMAT = 2 };

/* Past this many, tables and loops take the place of code for each one. */
enum { FEW_CALLER_BUFFERS = 32, FEW_FUNCTIONS = 1000 };

typedef enum { ENGINE_DATAFLOW, ENGINE_ORDERED, ENGINE_LEVELS, ENGINE_LANES } Engine;

/* A pool, or a root buffer that the caller owns. */
typedef struct {
    BufferId buffer;    /* NO_ID for a pool */
    const char *member; /* in NAME_instance or NAME_io */
    const char *id;     /* NAME_pool_... or NAME_io_... */
    const char *macro;  /* of a pool: NAME_POOL, before _SIZE and _ALIGN */
    const char *memory; /* of a pool: the static instance's array */
    Bytes align;
    bool written;
} Base;

/* A buffer at one of its addresses. */
typedef struct {
    const char *macro; /* NAME_at_... */
    uint32_t base;
    Bytes offset;
} Place;

/* A function that gives the program a buffer's address. */
typedef struct {
    const char *function;
    BufferId buffer;
    Address address;
} Accessor;

typedef struct {
    Region *region;
    const Plan *plan;
    const Graph *graph;
    const char *prefix, *upper_prefix;
    Symbols symbols; /* at file scope, kernels included */

    VEC(Base) bases;   /* pools first */
    uint32_t *base_of; /* by root buffer */
    VEC(Accessor) accessors;

    VEC(Place) places;
    uint32_t *first_place; /* by buffer */
    NameTable later_places;

    const char **step_names; /* the user's */
    const char **step_ids;   /* NAME_op_..., the index of its row in NAME_ops */

    Engine engine;
    uint32_t *arrivals; /* by step */
    uint32_t token_count, used_lane_count;
    bool wide_counters, has_priorities;
} Tables;

/* NULL after an error. */
Tables *tables_new(Region *region, const Plan *plan, Diag *diag);

/* A new identifier at file scope: NAME_<kind>_<the user's name>. */
const char *tables_symbol(Tables *tables, const char *kind, const char *name);

/* The macro that stands for the operand's base and offset. Name them all before any is printed. */
const char *tables_place(Tables *tables, const Operand *operand);

/* Prints text in which `$` stands for the prefix and `@` for it in capitals, then formats it. Those
 * two are left alone in the arguments. */
void tables_print(const Tables *tables, FILE *out, const char *format, ...) PRINTF_LIKE(3);

static inline uint32_t tables_caller_buffer_count(const Tables *tables) {
    return tables->bases.count - tables->graph->pools.count;
}

#endif
