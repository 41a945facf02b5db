/* Accepts a run, and makes it serially. A serial program without async ops links only this. */
#include <string.h>

#include "schedc_core.h"

const SchedcBuffer *schedc_overlap_among_few(RuntimeState *state) {
    const StaticSchedule *schedule = state->schedule;
    const uintptr_t *starts = schedc_bases(state) + schedule->pool_count;
    const uintptr_t *end = starts + schedule->buffer_count;
    const SchedcBuffer *buffer = schedule->buffers;
    for (const uintptr_t *start = starts; start != end; start++, buffer++) {
        const SchedcBuffer *other = schedule->buffers;
        for (const uintptr_t *its = starts; buffer->written && its != end; its++, other++) {
            /* How far into the other they first meet, if they do. */
            size_t meeting = *its - *start < buffer->size ? 0 : *start - *its;
            if (meeting < other->size && its != start) {
                return buffer;
            }
        }
    }
    return NULL;
}

/* Overlaps are sought only when an address differs from the last accepted run's. */
static int32_t bind_buffers(RuntimeState *state, const void *const *io, uintptr_t *base) {
    const StaticSchedule *schedule = state->schedule;
    const SchedcBuffer *buffer = schedule->buffers;
    int32_t refusal = SCHEDC_ERROR_OVERLAP;
    uint32_t left = schedule->buffer_count;
    for (; left; left--, buffer++, base++) {
        uintptr_t address = io ? (uintptr_t)*io++ : 0;
        if (!address || address & (buffer->align - 1)) {
            refusal = address ? SCHEDC_ERROR_MISALIGNED : SCHEDC_ERROR_NULL;
            break;
        }
        if (*base != address) {
            state->accepted = false;
        }
        *base = address;
    }
    if (left || (!state->accepted && (buffer = schedule->find_overlap(state)))) {
        state->failure.buffer = buffer->name;
        return refusal;
    }
    state->accepted = true;
    return SCHEDC_OK;
}

/* `held` is the instance's base for the pool, which is 0 until the program supplies one. */
static inline __attribute__((always_inline)) uintptr_t
base_of(const SchedcPool *pool, void *instance, const uintptr_t *held) {
    if (!pool->bytes) {
        return *held;
    }
    return instance ? (uintptr_t)instance + pool->at : (uintptr_t)pool->bytes;
}

int32_t schedc_bind(const SchedcRequest *request) {
    const SchedcMemory *memory = request->memory;
    if (memory->first_use) {
        memory->first_use(request);
    }
    RuntimeState *state = request->state;
    state->schedule = request->schedule;
    state->team = NULL;
    state->stop = NULL;
    state->failure.op = state->failure.buffer = NULL;
    state->failure.step = 0;
    state->failure.status = 0;
    uintptr_t *base = schedc_bases(state);
    const SchedcPool *pool = memory->pools;
    for (uint32_t left = state->schedule->pool_count; left; left--, base++, pool++) {
        *base = base_of(pool, request->instance, base);
        if (!*base) {
            return SCHEDC_ERROR_NULL;
        }
    }
    return bind_buffers(state, request->io, base);
}

static __attribute__((noinline, cold)) int32_t report(RuntimeState *state, const OpMetadata *op,
                                                      int32_t status) {
    state->failure.op = op->name;
    state->failure.step = (uint32_t)(op - state->schedule->ops);
    state->failure.status = status;
    return SCHEDC_ERROR_KERNEL;
}

int32_t schedc_conclude(RuntimeState *state) {
    return state->stop ? report(state, state->stop->op, state->stop->status) : SCHEDC_OK;
}

static int32_t run_serially(RuntimeState *state) {
    if (state->schedule->run_serially) {
        return state->schedule->run_serially(state);
    }
    uint32_t rounds = state->schedule->rounds;
    do {
        const OpMetadata *op = state->schedule->ops;
        for (uint32_t left = state->schedule->step_count; left; left--, op++) {
            int32_t status = op->call(state, op);
            if (status) {
                return report(state, op, status);
            }
        }
    } while (--rounds);
    return SCHEDC_OK;
}

int32_t schedc_run(SchedcWorkers *workers, const SchedcRequest *request) {
    if (workers) {
        return workers->run ? workers->run(workers, request) : SCHEDC_ERROR_WORKERS;
    }
    int32_t refusal = schedc_bind(request);
    return refusal ? refusal : run_serially(request->state);
}

void schedc_copy(void *to, const void *from, size_t size) {
    memmove(to, from, size);
}

static uintptr_t pool_base(const SchedcMemory *memory, void *instance, uint32_t pool) {
    return base_of(&memory->pools[pool], instance,
                   schedc_bases(schedc_state_of(memory, instance)) + pool);
}

static void zero_states(const SchedcMemory *memory, void *instance, uint32_t pool) {
    uintptr_t base = pool_base(memory, instance, pool);
    for (uint32_t i = 0; base && i < memory->state_count; i++) {
        const SchedcExtent *extent = &memory->states[i];
        if (extent->place.base == pool) {
            memset((void *)(base + extent->place.offset), 0, extent->size);
        }
    }
}

/* The pools' bases are kept, since those of supplied pools are held nowhere else. */
void schedc_reset(const SchedcMemory *memory, void *instance) {
    RuntimeState *state = schedc_state_of(memory, instance);
    uintptr_t *rest = schedc_bases(state) + memory->schedule->pool_count;
    memset(rest, 0, memory->control_size - ((uintptr_t)rest - (uintptr_t)state));
    *state = (RuntimeState){.is_reset = true};
    for (uint32_t pool = 0; pool < memory->schedule->pool_count; pool++) {
        zero_states(memory, instance, pool);
    }
}

void schedc_first_use(const SchedcRequest *request) {
    if (!request->instance && !request->memory->state->is_reset) {
        schedc_reset(request->memory, NULL);
    }
}

void *schedc_pool_address(const SchedcMemory *memory, void *instance, uint32_t pool,
                          size_t offset) {
    if (memory->first_use) {
        memory->first_use(&(SchedcRequest){.memory = memory, .instance = instance});
    }
    bool is_known = pool < memory->schedule->pool_count;
    uintptr_t base = is_known ? pool_base(memory, instance, pool) : 0;
    return base ? (void *)(base + offset) : NULL;
}

int32_t schedc_set_pool(const SchedcMemory *memory, void *instance, uint32_t pool, void *bytes,
                        size_t size) {
    RuntimeState *state = schedc_state_of(memory, instance);
    if (pool >= memory->schedule->pool_count) {
        return SCHEDC_ERROR_POOL;
    }
    if (!bytes || (uintptr_t)bytes & (memory->pools[pool].align - 1)) {
        return bytes ? SCHEDC_ERROR_MISALIGNED : SCHEDC_ERROR_NULL;
    }
    if (size < memory->pools[pool].size) {
        return SCHEDC_ERROR_POOL;
    }
    schedc_bases(state)[pool] = (uintptr_t)bytes;
    zero_states(memory, instance, pool);
    return SCHEDC_OK;
}

const char *schedc_error_text(int32_t code) {
    static const char *const TEXTS[] = {
        "success",
        "an op failed",
        "a buffer or pool is NULL",
        "a buffer or pool is misaligned",
        "a written buffer overlaps another",
        "a pool is unknown or too small",
        "the workers are not running",
        "the schedule's mode is not in this build",
        "the workers are in a run that cannot end first",
        "a kernel wrote outside its buffers",
        "a kernel wrote a buffer that it only reads",
        "an instruction missed its cycle",
        "a sync failed",
    };
    return code <= 0 && code >= SCHEDC_ERROR_SYNC ? TEXTS[-code] : "unknown error";
}
