#include "plan/pack/bound.h"

#include "base/sort.h"
#include "plan/pack/occupancy.h"

enum { PIN_PATIENCE = 1024 };

/* By block: whether it is a pin that may overlap another, and so must not be counted as well. */
static bool *find_shadowed_pins(Region *scratch, const Instance *instance) {
    bool *shadowed = NEW_ARRAY(scratch, bool, instance->block_count);
    if (instance->pinned_count < 2) {
        return shadowed;
    }
    Instance unpadded = *instance;
    unpadded.grain = 1;
    Occupancy occupancy = occupancy_new(scratch, &unpadded);
    for (uint32_t id = 0; id < instance->block_count; id++) {
        Block block = instance->blocks[id];
        block.align = 1;
        if (block.pinned) {
            shadowed[id] =
                occupancy_lowest_fit(&occupancy, &block, block.pin, PIN_PATIENCE) != block.pin;
            occupancy_add(&occupancy, &block, block.pin);
        }
    }
    return shadowed;
}

/* No two slabs hold the same multiple of `unit`. So each has a claim to a whole unit for every
 * multiple that it holds, and only the highest slab's spare bytes are saved. */
typedef struct {
    Bytes bytes, spare;
} Claim;

static Claim *find_claims(Region *scratch, const Instance *instance, const bool *shadowed,
                          Bytes unit) {
    Claim *claims = NEW_ARRAY(scratch, Claim, instance->slab_count);
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        for (uint32_t i = 0; i < block->slab_count && !shadowed[id]; i++) {
            const Slab *slab = &slabs_of(instance, block)[i];
            Bytes start = saturating_add(block->pin, slab->offset);
            Bytes end = saturating_add(start, slab->size);
            Bytes bytes = round_up(end, unit) - round_up(start, unit);
            claims[block->first_slab + i] = (Claim){bytes, bytes ? round_up(end, unit) - end : 0};
        }
    }
    return claims;
}

/* Fills `loads` and returns the greatest. Once a load saturates, the later ones mean nothing. */
static Bytes sum_claims(Region *scratch, const Instance *instance, const Claim *claims,
                        Bytes *loads) {
    Bytes *ending = NEW_ARRAY(scratch, Bytes, instance->section_count + 1);
    for (uint32_t id = 0; id < instance->slab_count; id++) {
        const Slab *slab = &instance->slabs[id];
        loads[slab->first] = saturating_add(loads[slab->first], claims[id].bytes);
        ending[slab->end] += claims[id].bytes;
    }
    Bytes load = 0;
    Bytes peak = 0;
    for (uint32_t section = 0; section < instance->section_count; section++) {
        load = loads[section] = saturating_add(load - ending[section], loads[section]);
        peak = max_u64(peak, load);
    }
    return peak;
}

/* The most spare bytes that can be on top in every section whose load is `peak`. */
static Bytes spare_at_peak(Region *scratch, const Instance *instance, const Claim *claims,
                           const Bytes *loads, Bytes peak) {
    Keyed *starts = NEW_ARRAY(scratch, Keyed, instance->slab_count);
    for (uint32_t id = 0; id < instance->slab_count; id++) {
        starts[id] = (Keyed){instance->slabs[id].first, id};
    }
    sort_keyed(starts, instance->slab_count);
    Heap live = {0};
    Bytes spare = UINT64_MAX;
    uint32_t next = 0;
    for (uint32_t section = 0; section < instance->section_count; section++) {
        if (loads[section] < peak) {
            continue;
        }
        for (; next < instance->slab_count && starts[next].key <= section; next++) {
            uint32_t id = starts[next].id;
            if (claims[id].spare > 0 && instance->slabs[id].end > section) {
                heap_push(scratch, &live, ~claims[id].spare, id);
            }
        }
        while (live.count > 0 && instance->slabs[live.items[0].id].end <= section) {
            heap_pop(&live);
        }
        if (live.count == 0) {
            return 0;
        }
        spare = min_u64(spare, ~live.items[0].key);
    }
    return spare;
}

static Bytes bound_by_unit(Region *scratch, const Instance *instance, const bool *shadowed,
                           Bytes unit) {
    const Claim *claims = find_claims(scratch, instance, shadowed, unit);
    Bytes *loads = NEW_ARRAY(scratch, Bytes, instance->section_count);
    Bytes peak = sum_claims(scratch, instance, claims, loads);
    Bytes spare = unit > 1 ? spare_at_peak(scratch, instance, claims, loads, peak) : 0;
    return peak - min_u64(peak, spare);
}

Bytes bound_height(const Instance *instance) {
    Bytes shared_align = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        if (!instance->blocks[id].pinned) {
            shared_align = common_divisor(instance->blocks[id].align, shared_align);
        }
    }
    Region *scratch = region_new();
    const bool *shadowed = find_shadowed_pins(scratch, instance);
    Bytes bound = max_u64(instance->least_height, bound_by_unit(scratch, instance, shadowed, 1));
    if (shared_align > 1) {
        bound = max_u64(bound, bound_by_unit(scratch, instance, shadowed, shared_align));
    }
    region_free(scratch);
    return bound;
}
