/* What tables compiled with -DSCHEDC_CHECK use, to test that kernels keep to what ops declare. */
#ifndef SCHEDC_CHECK_H
#define SCHEDC_CHECK_H

#include "schedc_tables.h"

/* A written operand is STAGED when the kernel can be given a copy of it. */
enum { SCHEDC_READ, SCHEDC_WRITTEN, SCHEDC_STAGED, SCHEDC_NO_MORE };

typedef struct {
    const char *name;
    SchedcPlace place;
    size_t size;
    uint32_t use;
} SchedcTouch;

#define SCHEDC_TOUCH(use, text, size, ...)                                                         \
    { SCHEDC_NAME(text), {__VA_ARGS__}, (size), SCHEDC_##use }
#define SCHEDC_TOUCHES(...)                                                                        \
    (const SchedcTouch[]) {                                                                        \
        __VA_ARGS__, {                                                                             \
            NULL, {0, 0}, 0, SCHEDC_NO_MORE                                                        \
        }                                                                                          \
    }

/* A staged operand has this many guard bytes on each side, and its own size more after it. */
#define SCHEDC_STAGE_GUARD 256

typedef struct {
    const SchedcTouch *const *touches; /* by step, written ones first; NULL for none */
    const SchedcPool *pools;
    size_t pool_guard; /* spare bytes after each pool */
    size_t staging_at; /* from the RuntimeState */
    size_t align;      /* the most that any operand needs */
    const SchedcAsync *async;
} SchedcCheck;

int32_t schedc_run_checked(RuntimeState *state, const SchedcCheck *check);

/* Where the running step's kernel is to find an operand. */
void *schedc_checked_address(RuntimeState *state, SchedcPlace place);

#endif
