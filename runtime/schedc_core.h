/* What the runtime's own files share, apart from workers. */
#ifndef SCHEDC_CORE_H
#define SCHEDC_CORE_H

#include <stdbool.h>

#include "schedc_tables.h"

/* Shared words are plain integers, so that the public headers need no <stdatomic.h>, and are
 * reached only through these. Each use names its order: RELAXED, ACQUIRE, RELEASE or SEQ_CST. */
#define SCHEDC_LOAD(word, order) __atomic_load_n((word), __ATOMIC_##order)
#define SCHEDC_STORE(word, value, order) __atomic_store_n((word), (value), __ATOMIC_##order)

/* Cores such as the Cortex-M0 have no atomic read-modify-write. */
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
#define SCHEDC_HAS_RMW 1
#define SCHEDC_SWAP(word, value, order) __atomic_exchange_n((word), (value), __ATOMIC_##order)
#define SCHEDC_ADD(word, value, order) __atomic_add_fetch((word), (value), __ATOMIC_##order)
#define SCHEDC_OR(word, bits, order) __atomic_fetch_or((word), (bits), __ATOMIC_##order)
#define SCHEDC_AND(word, bits, order) __atomic_fetch_and((word), (bits), __ATOMIC_##order)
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
    /* Returns when every token is idle, calling `pause`, if there is one, meanwhile. */
    void (*settle)(RuntimeState *state, void (*pause)(void));
};

/* Checks the request's memory and makes it the instance's. Returns 0 or the reason for refusal. */
int32_t schedc_bind(const SchedcRequest *request);

/* Runs a bound instance's rows in order, on this thread. */
int32_t schedc_run_serially(RuntimeState *state);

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
