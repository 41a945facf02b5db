/* Runs the rows one at a time, and watches each kernel.
 *
 * A plan packs buffers side by side, which leaves no room for guard bytes. So where it can, a
 * kernel writes to a copy that has them. State, whose address a kernel may keep, and operands that
 * overlap stay in place; their neighbours' bytes are scrambled for the call and serve as guards.
 * Operands that are only read get a checksum. */
#include "schedc_check.h"

#include <string.h>
#if defined(__unix__) || defined(__APPLE__)
#include <stdio.h>
#endif

#include "schedc_core.h"

/* Guarding in place takes time in the square of the operands, so only the first ones get it. */
enum { NEIGHBOUR_GUARD = 64, GUARDED_IN_PLACE = 64 };

typedef struct {
    uint64_t inside, around;
    unsigned char *copy; /* of a staged operand */
} Watch;

typedef struct {
    RuntimeState *state;
    const SchedcCheck *check;
    const SchedcTouch *touches;
    size_t count;
    Watch *watches; /* one for each touch, at the start of the staging area */
} Inspection;

static uint64_t mix(uint64_t sum, uint64_t more) {
    sum = (sum ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

static uint64_t checksum(uint64_t sum, const unsigned char *bytes, size_t size) {
    for (uint64_t word; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum = mix(sum, word);
    }
    while (size--) {
        sum = mix(sum, *bytes++);
    }
    return sum;
}

/* Never 0 or 0xff, the likeliest bytes of an overrun. */
static unsigned char pattern(size_t position) {
    return (unsigned char)(0x81 + position * 37 % 0x7b);
}

static unsigned char *byte_at(const Inspection *inspection, uint32_t base, size_t offset) {
    return schedc_address(inspection->state, (SchedcPlace){base, offset});
}

static bool covers(const SchedcTouch *touch, uint32_t base, size_t offset) {
    return touch->place.base == base && offset - touch->place.offset < touch->size;
}

/* Leaves out the bytes that the step may write in place. */
static uint64_t checksum_read(const Inspection *inspection, const SchedcTouch *read) {
    uint32_t base = read->place.base;
    size_t from = read->place.offset;
    size_t end = from + read->size;
    uint64_t sum = 0;
    while (from < end) {
        size_t to = end;
        size_t past = from;
        for (const SchedcTouch *own = inspection->touches; own->use != SCHEDC_READ; own++) {
            if (covers(own, base, from) && own->place.offset + own->size > past) {
                past = own->place.offset + own->size;
            } else if (own->place.base == base && own->size && own->place.offset > from) {
                to = own->place.offset < to ? own->place.offset : to;
            }
        }
        sum = past > from ? sum : checksum(sum, byte_at(inspection, base, from), to - from);
        from = past > from ? past : to;
    }
    return sum;
}

/* How many bytes of a base may be scrambled. */
static size_t writable_size(const Inspection *inspection, uint32_t base) {
    const StaticSchedule *schedule = inspection->state->schedule;
    if (base < schedule->pool_count) {
        return inspection->check->pools[base].size + inspection->check->pool_guard;
    }
    const SchedcBuffer *buffer = &schedule->buffers[base - schedule->pool_count];
    return buffer->written ? buffer->size : 0;
}

static bool is_in_use(const Inspection *inspection, uint32_t base, size_t offset) {
    for (const SchedcTouch *own = inspection->touches; own->use != SCHEDC_NO_MORE; own++) {
        if (own->use != SCHEDC_STAGED && covers(own, base, offset)) {
            return true;
        }
    }
    return false;
}

/* Sums the free bytes around an operand that is in place. Scrambling them twice restores them. */
static uint64_t visit_neighbours(const Inspection *inspection, size_t index, bool scramble) {
    const SchedcTouch *touch = &inspection->touches[index];
    uint32_t base = touch->place.base;
    size_t limit = index < GUARDED_IN_PLACE ? writable_size(inspection, base) : 0;
    uint64_t sum = 0;
    for (size_t i = 0; limit && i < (size_t)2 * NEIGHBOUR_GUARD; i++) {
        size_t offset = touch->place.offset - NEIGHBOUR_GUARD + i;
        offset += i < NEIGHBOUR_GUARD ? 0 : touch->size;
        if (offset < limit && !is_in_use(inspection, base, offset)) {
            unsigned char *byte = byte_at(inspection, base, offset);
            *byte ^= scramble ? pattern(offset + index) : 0;
            sum = mix(sum, *byte);
        }
    }
    return sum;
}

static void scramble_neighbours(const Inspection *inspection) {
    for (size_t i = 0; i < inspection->count; i++) {
        if (inspection->touches[i].use != SCHEDC_STAGED) {
            visit_neighbours(inspection, i, true);
        }
    }
}

static Watch observe(const Inspection *inspection, size_t index) {
    const SchedcTouch *touch = &inspection->touches[index];
    Watch watch = {0, 0, inspection->watches[index].copy};
    if (touch->use == SCHEDC_STAGED) {
        watch.around = checksum(0, watch.copy - SCHEDC_STAGE_GUARD, SCHEDC_STAGE_GUARD);
        watch.around =
            checksum(watch.around, watch.copy + touch->size, touch->size + SCHEDC_STAGE_GUARD);
    } else {
        watch.around = visit_neighbours(inspection, index, false);
        watch.inside = touch->use == SCHEDC_READ ? checksum_read(inspection, touch) : 0;
    }
    return watch;
}

/* A copy is as aligned as its original. */
static void stage(const Inspection *inspection) {
    uintptr_t unused = (uintptr_t)(inspection->watches + inspection->count);
    for (size_t i = 0; i < inspection->count; i++) {
        const SchedcTouch *touch = &inspection->touches[i];
        inspection->watches[i].copy = NULL;
        if (touch->use != SCHEDC_STAGED) {
            continue;
        }
        const unsigned char *original = schedc_address(inspection->state, touch->place);
        unused +=
            ((uintptr_t)original - unused - SCHEDC_STAGE_GUARD) & (inspection->check->align - 1);
        unsigned char *slot = (unsigned char *)unused;
        size_t slot_size = 2 * (touch->size + SCHEDC_STAGE_GUARD);
        for (size_t position = 0; position < slot_size; position++) {
            slot[position] = pattern(position);
        }
        inspection->watches[i].copy = memcpy(slot + SCHEDC_STAGE_GUARD, original, touch->size);
        unused += slot_size;
    }
}

static void unstage(const Inspection *inspection) {
    for (size_t i = 0; i < inspection->count; i++) {
        const SchedcTouch *touch = &inspection->touches[i];
        if (touch->use == SCHEDC_STAGED) {
            memcpy(schedc_address(inspection->state, touch->place), inspection->watches[i].copy,
                   touch->size);
        }
    }
}

void *schedc_checked_address(RuntimeState *state, SchedcPlace place) {
    const Inspection *inspection = state->inspection;
    for (size_t i = 0; i < inspection->count && inspection->touches[i].use != SCHEDC_READ; i++) {
        const SchedcTouch *touch = &inspection->touches[i];
        if (touch->use == SCHEDC_STAGED && touch->place.base == place.base &&
            touch->place.offset == place.offset) {
            return inspection->watches[i].copy;
        }
    }
    return schedc_address(state, place);
}

static int32_t accuse(RuntimeState *state, const OpMetadata *op, const char *buffer, int32_t code) {
    state->failure = (SchedcFailure){op->name, buffer, (uint32_t)(op - state->schedule->ops), 0};
#if defined(__unix__) || defined(__APPLE__)
    fprintf(stderr, "schedc: op '%s' wrote %s '%s'%s\n", op->name ? op->name : "?",
            code == SCHEDC_ERROR_OVERRUN ? "outside" : "into", buffer ? buffer : "?",
            code == SCHEDC_ERROR_OVERRUN ? "" : ", which it only reads");
#endif
    return code;
}

static int32_t find_damage(const Inspection *inspection, const OpMetadata *op) {
    for (size_t i = 0; i < inspection->count; i++) {
        Watch before = inspection->watches[i];
        Watch after = observe(inspection, i);
        if (after.inside != before.inside || after.around != before.around) {
            return accuse(inspection->state, op, inspection->touches[i].name,
                          after.inside != before.inside ? SCHEDC_ERROR_READ_ONLY
                                                        : SCHEDC_ERROR_OVERRUN);
        }
    }
    return SCHEDC_OK;
}

static int32_t call_to_its_end(const Inspection *inspection, const OpMetadata *op) {
    RuntimeState *state = inspection->state;
    const SchedcAsync *async = op->token ? inspection->check->async : NULL;
    SchedcFault fault;
    int32_t status = async ? async->start(state, op) : op->call(state, op);
    if (async) {
        async->await(schedc_token(state, op), NULL);
    }
    if (status) {
        schedc_fail(state, &fault, op, status);
    }
    return schedc_conclude(state);
}

static int32_t inspect(Inspection *inspection, const OpMetadata *op) {
    inspection->count = 0;
    while (inspection->touches && inspection->touches[inspection->count].use != SCHEDC_NO_MORE) {
        inspection->count++;
    }
    stage(inspection);
    scramble_neighbours(inspection);
    for (size_t i = 0; i < inspection->count; i++) {
        inspection->watches[i] = observe(inspection, i);
    }
    int32_t result = call_to_its_end(inspection, op);
    int32_t damage = find_damage(inspection, op);
    scramble_neighbours(inspection);
    unstage(inspection);
    return damage ? damage : result;
}

int32_t schedc_run_checked(RuntimeState *state, const SchedcCheck *check) {
    const StaticSchedule *schedule = state->schedule;
    Inspection inspection = {.state = state, .check = check};
    inspection.watches = (Watch *)((uintptr_t)state + check->staging_at);
    state->inspection = &inspection;
    int32_t result = SCHEDC_OK;
    for (uint32_t round = 0; round < schedule->rounds && !result; round++) {
        for (SchedcStep step = 0; step < schedule->step_count && !result; step++) {
            inspection.touches = check->touches[step];
            result = inspect(&inspection, &schedule->ops[step]);
        }
    }
    state->inspection = NULL;
    return result;
}
