/* Runs a function on formulas instead of numbers, and lists each place where it touches memory.
 *
 * A counted loop is walked once, with its counter as a symbol. Whatever is not modelled either
 * widens the answer or becomes the walk's `trouble`; it is never skipped. */
#ifndef SCHEDC_TVM_WALK_H
#define SCHEDC_TVM_WALK_H

#include "tvm/code.h"
#include "tvm/formula.h"

enum { STACK_ALIGN = 16 }; /* of TVMBackendAllocWorkspace's blocks */

typedef enum {
    MEMORY_CALLER,    /* an input or an output */
    MEMORY_WORKSPACE, /* the static planner's pool, or the stack that stands in for it */
    MEMORY_CONSTANT,
    MEMORY_STACK,   /* a block that a kernel allocates */
    MEMORY_PRIVATE, /* its locals */
    MEMORY_STATIC,  /* a variable that outlives the call */
} MemoryKind;

/* A pointer that others derive from. Accesses through one handle are taken together. */
typedef struct {
    MemoryKind kind;
    const char *memory; /* the parameter of main, or the global, that it points into */
    const char *name;
    bool is_pool; /* a whole pool: each fixed offset from it is a new handle */
    Bytes origin; /* where it starts in its memory */
    Bytes size;   /* from there, or UNLIMITED when the code does not say */
} Handle;

typedef uint32_t HandleId;

#define NUMBER NO_ID         /* in place of a handle: no pointer, or a null one */
#define ANYWHERE (NO_ID - 1) /* a pointer that was lost track of */

/* A pointer's formula is its offset in the handle's memory. */
typedef struct {
    HandleId handle;
    const Formula *formula;
} Term;

/* The loops and conditions around a statement, innermost first. */
typedef struct Scope Scope;

struct Scope {
    const Scope *outer;
    const Formula *condition; /* NULL for a loop */
    int64_t count;            /* of a loop */
    uint32_t depth;           /* the loops so far, this one included */
    uint64_t repeats;         /* the product of their counts */
};

typedef struct {
    HandleId handle;
    const Formula *offset;
    Bytes width;
    bool is_write;
    bool is_certain; /* no jump can pass over it */
    const Scope *scope;
    Position position;
    uint32_t stage; /* all of a lower stage is over before any of this one runs */
} Site;

typedef struct {
    const Function *kernel;
    Position position;
    const Term *arguments;
    uint32_t argument_count;
    bool returns_void;
} KernelCall;

typedef struct {
    const char *reason; /* follows the function's name; NULL when there is none */
    Position position;
} Trouble;

typedef struct {
    VEC(Handle) handles;
    VEC(Site) sites;       /* in program order */
    VEC(KernelCall) calls; /* of main only */
    Bytes stack_size;      /* the most that it has allocated at once */
    bool has_side_effects; /* on statics, or through code that is not in the file */
    uint64_t cost;         /* accesses and library calls, each as often as it runs */
    Trouble trouble;
} Trace;

/* `trace` starts with the handles that the arguments use. Main's calls are listed, not followed. */
void walk_main(Region *region, Trace *trace, const Function *function, const Term *arguments);
void walk_kernel(Region *region, Trace *trace, const KernelCall *call);

#endif
