#include "verify/packing.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/bisect.h"
#include "base/sort.h"

/* A buffer holds the addresses [start, end) over the times [lower, upper). */
typedef struct {
    uint64_t lower, upper;
    Bytes start, end;
    uint32_t buffer;
} Tenancy;

typedef VEC(Tenancy) Tenancies;

static void add_tenancy(Region *region, Tenancies *tenancies, Tenancy tenancy) {
    if (tenancy.lower < tenancy.upper && tenancy.start < tenancy.end) {
        VEC_PUSH(region, tenancies, tenancy);
    }
}

static void add_buffer(Region *region, Tenancies *tenancies, const Packing *packing, uint32_t id,
                       Bytes offset) {
    const PackingBuffer *buffer = &packing->buffers[id];
    Tenancy whole = {buffer->lower, buffer->upper, offset, offset + buffer->size, id};
    for (uint32_t i = 0; i < buffer->gap_count; i++) {
        const PackingGap *gap = &buffer->gaps[i];
        add_tenancy(region, tenancies, (Tenancy){whole.lower, gap->lower, offset, whole.end, id});
        add_tenancy(region, tenancies,
                    (Tenancy){gap->lower, gap->upper, offset + gap->from, offset + gap->to, id});
        whole.lower = gap->upper;
    }
    add_tenancy(region, tenancies, whole);
}

/* Visits the tenancies by address. Those that hold the current address must be apart in time. */
typedef struct {
    const Tenancy *tenancies;
    uint32_t count;
    Keyed *by_lower;
    uint32_t *ranks;  /* by tenancy: its place in `by_lower` */
    uint64_t *uppers; /* a tree over the ranks: the latest `upper` of those that hold the address */
} Sweep;

static void set_upper(Sweep *sweep, uint32_t tenancy, uint64_t upper) {
    size_t node = (size_t)sweep->count + sweep->ranks[tenancy];
    for (sweep->uppers[node] = upper; node > 1; node /= 2) {
        uint64_t latest = max_u64(sweep->uppers[node], sweep->uppers[node ^ 1]);
        if (sweep->uppers[node / 2] == latest) {
            break;
        }
        sweep->uppers[node / 2] = latest;
    }
}

/* A holder of the current address that is live together with `tenancy`, or NULL. */
static const Tenancy *find_rival(const Sweep *sweep, const Tenancy *tenancy) {
    uint32_t earlier = bisect_keyed(sweep->by_lower, 0, sweep->count, tenancy->upper);
    uint64_t latest = 0;
    for (size_t left = sweep->count, right = left + earlier; left < right; left /= 2, right /= 2) {
        latest = max_u64(latest, left & 1 ? sweep->uppers[left++] : 0);
        latest = max_u64(latest, right & 1 ? sweep->uppers[--right] : 0);
    }
    for (uint32_t rank = 0; latest > tenancy->lower && rank < earlier; rank++) {
        if (sweep->uppers[(size_t)sweep->count + rank] == latest) {
            return &sweep->tenancies[sweep->by_lower[rank].id];
        }
    }
    return NULL;
}

static void report_overlap(const Packing *packing, const Tenancy *one, const Tenancy *other,
                           const char *verdict, Diag *diag) {
    const PackingBuffer *later = &packing->buffers[max_u32(one->buffer, other->buffer)];
    const PackingBuffer *earlier = &packing->buffers[min_u32(one->buffer, other->buffer)];
    diag_error(diag, later->position,
               "%s '%s' and '%s' both hold byte %" PRIu64 " at time %" PRIu64, verdict, earlier->id,
               later->id, max_u64(one->start, other->start), max_u64(one->lower, other->lower));
    diag_note(diag, earlier->position, "'%s' is here", earlier->id);
}

static bool check_apart(Region *region, const Packing *packing, const Tenancies *tenancies,
                        const char *verdict, Diag *diag) {
    uint32_t count = tenancies->count;
    Sweep sweep = {tenancies->items, count, NEW_ARRAY(region, Keyed, count),
                   NEW_ARRAY(region, uint32_t, count),
                   NEW_ARRAY(region, uint64_t, 2 * (size_t)count)};
    Keyed *starts = NEW_ARRAY(region, Keyed, count);
    Keyed *ends = NEW_ARRAY(region, Keyed, count);
    for (uint32_t id = 0; id < count; id++) {
        sweep.by_lower[id] = (Keyed){tenancies->items[id].lower, id};
        starts[id] = (Keyed){tenancies->items[id].start, id};
        ends[id] = (Keyed){tenancies->items[id].end, id};
    }
    sort_keyed(sweep.by_lower, count);
    sort_keyed(starts, count);
    sort_keyed(ends, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        sweep.ranks[sweep.by_lower[rank].id] = rank;
    }
    for (uint32_t started = 0, ended = 0; started < count; started++) {
        const Tenancy *tenancy = &tenancies->items[starts[started].id];
        for (; ends[ended].key <= tenancy->start; ended++) {
            set_upper(&sweep, ends[ended].id, 0);
        }
        const Tenancy *rival = find_rival(&sweep, tenancy);
        if (rival) {
            report_overlap(packing, tenancy, rival, verdict, diag);
            return false;
        }
        set_upper(&sweep, starts[started].id, tenancy->upper);
    }
    return true;
}

/* With no `offsets`, only the fixed buffers are placed. */
static bool check_overlaps(const Packing *packing, const Bytes *offsets, const char *verdict,
                           Diag *diag) {
    Region *region = region_new();
    Tenancies tenancies = {0};
    for (uint32_t id = 0; id < packing->buffer_count; id++) {
        const PackingBuffer *buffer = &packing->buffers[id];
        if (offsets || buffer->fixed) {
            add_buffer(region, &tenancies, packing, id, offsets ? offsets[id] : buffer->offset);
        }
    }
    bool apart = check_apart(region, packing, &tenancies, verdict, diag);
    region_free(region);
    return apart;
}

bool verify_fixed_offsets(const Packing *packing, Diag *diag) {
    return check_overlaps(packing, NULL, "impossible: at their fixed offsets,", diag);
}

bool verify_packing(const Packing *packing, const Bytes *offsets, Bytes height, Diag *diag) {
    for (uint32_t id = 0; id < packing->buffer_count; id++) {
        const PackingBuffer *buffer = &packing->buffers[id];
        if (offsets[id] % buffer->alignment != 0 || offsets[id] > height ||
            buffer->size > height - offsets[id] ||
            (buffer->fixed && offsets[id] != buffer->offset)) {
            diag_error(diag, buffer->position, "internal error: '%s' may not be at offset %" PRIu64,
                       buffer->id, offsets[id]);
            return false;
        }
    }
    return check_overlaps(packing, offsets, "internal error:", diag);
}
