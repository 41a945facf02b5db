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

static int32_t refuse(RuntimeState *state, const SchedcBuffer *buffer, int32_t code) {
    state->failure.buffer = buffer->name;
    return code;
}

/* Overlaps are sought only when an address differs from the last accepted run's. */
static int32_t bind_buffers(RuntimeState *state, const void *const *io, uintptr_t *bases) {
    const StaticSchedule *schedule = state->schedule;
    for (uint32_t i = 0; i < schedule->buffer_count; i++) {
        const SchedcBuffer *buffer = &schedule->buffers[i];
        uintptr_t address = io ? (uintptr_t)io[i] : 0;
        if (!address || address & (buffer->align - 1)) {
            return refuse(state, buffer, address ? SCHEDC_ERROR_MISALIGNED : SCHEDC_ERROR_NULL);
        }
        if (bases[i] != address) {
            bases[i] = address;
            state->accepted = false;
        }
    }
    if (!state->accepted) {
        const SchedcBuffer *overlapping = schedule->find_overlap(state);
        if (overlapping) {
            return refuse(state, overlapping, SCHEDC_ERROR_OVERLAP);
        }
        state->accepted = true;
    }
    return SCHEDC_OK;
}

int32_t schedc_bind(const SchedcRequest *request) {
    RuntimeState *state = request->state;
    uintptr_t *bases = schedc_bases(state);
    state->schedule = request->schedule;
    state->team = NULL;
    state->stop = NULL;
    state->failure.op = state->failure.buffer = NULL;
    state->failure.step = 0;
    state->failure.status = 0;
    for (uint32_t pool = 0; pool < request->schedule->pool_count; pool++) {
        if (!request->pools[pool]) {
            return SCHEDC_ERROR_NULL;
        }
        *bases++ = (uintptr_t)request->pools[pool];
    }
    return bind_buffers(state, request->io, bases);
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
    const StaticSchedule *schedule = state->schedule;
    if (schedule->run_serially) {
        return schedule->run_serially(state);
    }
    const OpMetadata *end = schedule->ops + schedule->step_count;
    for (uint32_t round = 0; round < schedule->rounds; round++) {
        for (const OpMetadata *op = schedule->ops; op != end; op++) {
            int32_t status = op->call(state, op);
            if (status) {
                return report(state, op, status);
            }
        }
    }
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

void schedc_zero(void *bytes, size_t size) {
    memset(bytes, 0, size);
}

void schedc_zero_extents(const SchedcExtent *extents, size_t count, uint32_t pool, void *memory) {
    for (size_t i = 0; memory && i < count; i++) {
        if (extents[i].place.base == pool) {
            memset((unsigned char *)memory + extents[i].place.offset, 0, extents[i].size);
        }
    }
}

int32_t schedc_check_pool(const void *memory, size_t size, size_t least_size, size_t align) {
    if (!memory) {
        return SCHEDC_ERROR_NULL;
    }
    if ((uintptr_t)memory & (align - 1)) {
        return SCHEDC_ERROR_MISALIGNED;
    }
    return size < least_size ? SCHEDC_ERROR_POOL : SCHEDC_OK;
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
