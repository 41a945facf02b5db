/* What the runtime's own files share, apart from workers. */
#ifndef SCHEDC_CORE_H
#define SCHEDC_CORE_H

#include <stdbool.h>

#include "schedc_tables.h"

/* -DSCHEDC_ONE_WORKER, for a part with one core, leaves out all that only helpers need. */
#ifdef SCHEDC_ONE_WORKER
#define SCHEDC_HAS_HELPERS 0
#else
#define SCHEDC_HAS_HELPERS 1
#endif

/* Shared words are plain integers, so that the public headers need no <stdatomic.h>, and are
 * reached only through the macros below. Each use names its order: RELAXED, ACQUIRE, RELEASE,
 * ACQ_REL or SEQ_CST. One core sees its own accesses in order, interrupts included, so there only
 * the compiler is held back. */
#if SCHEDC_HAS_HELPERS
#define SCHEDC_ATOMIC(order, operation, ...) operation(__VA_ARGS__, order)
#else
#define SCHEDC_ATOMIC(order, operation, ...)                                                       \
    __extension__({                                                                                \
        __attribute__((cleanup(schedc_hold_compiler))) char fence = 0;                             \
        schedc_hold_compiler(&fence);                                                              \
        operation(__VA_ARGS__, __ATOMIC_RELAXED);                                                  \
    })

static inline void schedc_hold_compiler(const char *unused) {
    (void)unused;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
#endif

#define SCHEDC_LOAD(word, order) SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_load_n, word)
#define SCHEDC_STORE(word, value, order)                                                           \
    SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_store_n, word, value)

/* Cores such as the Cortex-M0 have no atomic read-modify-write. */
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
#define SCHEDC_HAS_RMW 1
#define SCHEDC_SWAP(word, value, order)                                                            \
    SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_exchange_n, word, value)
#define SCHEDC_ADD(word, value, order)                                                             \
    SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_add_fetch, word, value)
#define SCHEDC_OR(word, bits, order) SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_fetch_or, word, bits)
#define SCHEDC_AND(word, bits, order)                                                              \
    SCHEDC_ATOMIC(__ATOMIC_##order, __atomic_fetch_and, word, bits)
#define SCHEDC_REPLACE(word, expected, value, order)                                               \
    __atomic_compare_exchange_n((word), (expected), (value), false, __ATOMIC_##order,              \
                                __ATOMIC_RELAXED)
#else
#define SCHEDC_HAS_RMW 0
#endif

/* A token's phase. It is ENDING while schedc_complete still uses the instance and the workers. */
enum { SCHEDC_TOKEN_IDLE, SCHEDC_TOKEN_STARTED, SCHEDC_TOKEN_ENDING };

struct SchedcAsync {
    /* Calls the kernel unless the run has failed, and returns its status. A token for which no
     * completion will come is completed here. */
    int32_t (*start)(RuntimeState *state, const OpMetadata *op);
    /* Return when one token or all are idle, calling `pause`, if there is one, meanwhile. */
    void (*await)(SchedcToken *token, void (*pause)(void));
    void (*settle)(RuntimeState *state, void (*pause)(void));
};

/* Checks the request's memory and makes it the instance's. Returns 0 or the reason for refusal. */
int32_t schedc_bind(const SchedcRequest *request);

/* Turns `state->stop` into the instance's failure, and returns the run's result. */
int32_t schedc_conclude(RuntimeState *state);

/* Stops the run. `fault` belongs to the caller alone and outlives the run, so that failures which
 * race need no read-modify-write: one of them is kept, whole.
 *
 * Relaxed: a dependent step starts only after this step's end is released to it, and so sees the
 * store. The run's caller reads `fault` after it has acquired the end of every step. */
static inline void schedc_fail(RuntimeState *state, SchedcFault *fault, const OpMetadata *op,
                               int32_t status) {
    if (!SCHEDC_LOAD(&state->stop, RELAXED)) {
        fault->op = op;
        fault->status = status;
        SCHEDC_STORE(&state->stop, fault, RELAXED);
    }
}

static inline bool schedc_has_failed(RuntimeState *state) {
    return SCHEDC_LOAD(&state->stop, RELAXED) != NULL;
}

#endif
