#include "plan/pack/stacking.h"

enum { LINK_LIMIT = 1 << 23, MEAN_LENGTH_LIMIT = 100 };

static uint64_t count_links(const Instance *instance) {
    uint64_t count = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        count += instance->blocks[id].end - instance->blocks[id].first;
    }
    return count;
}

bool stacking_applies(const Instance *instance) {
    Bytes total = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        if (instance->blocks[id].align != instance->grain) {
            return false;
        }
        total = saturating_add(total, round_up(instance->blocks[id].extent, instance->grain));
    }
    return instance->pinned_count + instance->shaped_count == 0 && total < UINT64_MAX / 1024 &&
           count_links(instance) <=
               min_u64(LINK_LIMIT, (uint64_t)MEAN_LENGTH_LIMIT * instance->block_count);
}

Stacking stacking_new(Region *region, const Instance *instance) {
    uint32_t count = instance->block_count;
    Stacking stacking = {
        .region = region,
        .blocks = NEW_ARRAY(region, Stacked, count),
        .count = count,
        .section_count = instance->section_count,
        .reach = {NEW_ARRAY(region, Bytes, count + 1), NEW_ARRAY(region, Bytes, count + 1)}};
    uint32_t *links = NEW_ARRAY(region, uint32_t, 2 * count_links(instance));
    for (uint32_t id = 0; id < count; id++) {
        const Block *block = &instance->blocks[id];
        size_t length = block->end - block->first;
        stacking.blocks[id] = (Stacked){.first = block->first,
                                        .end = block->end,
                                        .next = {links, links + length},
                                        .size = round_up(block->extent, instance->grain)};
        links += 2 * length;
    }
    return stacking;
}

static uint32_t next_to(const Stacking *stacking, uint32_t id, Side side, uint32_t section) {
    return stacking->blocks[id].next[side][section - stacking->blocks[id].first];
}

static void join(Stacking *stacking, uint32_t lower, uint32_t upper, uint32_t section) {
    if (lower < stacking->count) {
        stacking->blocks[lower].next[ABOVE][section - stacking->blocks[lower].first] = upper;
    }
    if (upper < stacking->count) {
        stacking->blocks[upper].next[BELOW][section - stacking->blocks[upper].first] = lower;
    }
}

static Bytes measure_reach(Stacking *stacking, uint32_t id, Side side) {
    const Stacked *block = &stacking->blocks[id];
    Bytes reach = 0;
    for (uint32_t i = 0; i < block->end - block->first; i++) {
        reach = max_u64(reach, stacking->reach[side][block->next[side][i]]);
    }
    stacking->work += block->end - block->first + 8;
    return reach + block->size;
}

void stacking_load(Stacking *stacking, const Bytes *origins) {
    Region *scratch = region_new();
    Keyed *order = NEW_ARRAY(scratch, Keyed, stacking->count);
    uint32_t *tops = NEW_ARRAY(scratch, uint32_t, stacking->section_count);
    for (uint32_t id = 0; id < stacking->count; id++) {
        order[id] = (Keyed){origins[id], id};
    }
    sort_keyed(order, stacking->count);
    for (uint32_t section = 0; section < stacking->section_count; section++) {
        tops[section] = stacking->count;
    }
    for (uint32_t i = 0; i < stacking->count; i++) {
        uint32_t id = order[i].id;
        const Stacked *block = &stacking->blocks[id];
        for (uint32_t section = block->first; section < block->end; section++) {
            join(stacking, tops[section], id, section);
            join(stacking, id, stacking->count, section);
            tops[section] = id;
        }
        stacking->work += 4 * (uint64_t)(block->end - block->first);
        stacking->reach[BELOW][id] = measure_reach(stacking, id, BELOW);
    }
    for (uint32_t i = stacking->count; i-- > 0;) {
        stacking->reach[ABOVE][order[i].id] = measure_reach(stacking, order[i].id, ABOVE);
    }
    region_free(scratch);
    stacking_mark_height(stacking);
}

void stacking_mark_height(Stacking *stacking) {
    stacking->mark = 0;
    for (uint32_t id = 0; id < stacking->count; id++) {
        Bytes top = stacking->reach[BELOW][id];
        stacking->marked_count =
            top > stacking->mark ? 1 : stacking->marked_count + (top == stacking->mark);
        stacking->mark = max_u64(stacking->mark, top);
    }
    stacking->work += stacking->count;
}

/* Queues the blocks whose reach from `side` rests on this one. The nearest come out first, so a
 * block is seldom measured twice. */
static void queue_beyond(Stacking *stacking, uint32_t id, Side side) {
    const Stacked *block = &stacking->blocks[id];
    const uint32_t *beyond = block->next[opposite(side)];
    for (uint32_t i = 0; i < block->end - block->first; i++) {
        uint32_t other = beyond[i];
        if (other < stacking->count && !stacking->blocks[other].queued[side]) {
            stacking->blocks[other].queued[side] = true;
            heap_push(stacking->region, &stacking->queues[side], stacking->reach[side][other],
                      other);
            stacking->work += 20;
        }
    }
    stacking->work += block->end - block->first;
}

static bool remeasure(Stacking *stacking, uint32_t id, Side side) {
    Bytes before = stacking->reach[side][id];
    Bytes reach = stacking->reach[side][id] = measure_reach(stacking, id, side);
    if (side == BELOW) {
        stacking->marked_count += reach >= stacking->mark;
        stacking->marked_count -= before >= stacking->mark;
    }
    return reach != before;
}

static void settle(Stacking *stacking, Side side) {
    while (stacking->queues[side].count > 0) {
        uint32_t id = heap_pop(&stacking->queues[side]).id;
        stacking->blocks[id].queued[side] = false;
        if (remeasure(stacking, id, side)) {
            queue_beyond(stacking, id, side);
        }
    }
}

static void relink(Stacking *stacking, uint32_t id, uint32_t section, Bytes level) {
    const Bytes *tops = stacking->reach[BELOW];
    uint32_t lower = next_to(stacking, id, BELOW, section);
    uint32_t upper = next_to(stacking, id, ABOVE, section);
    join(stacking, lower, upper, section);
    for (; tops[lower] > level; stacking->work += 2) {
        upper = lower;
        lower = next_to(stacking, lower, BELOW, section);
    }
    for (; upper < stacking->count && tops[upper] <= level; stacking->work += 2) {
        lower = upper;
        upper = next_to(stacking, upper, ABOVE, section);
    }
    join(stacking, lower, id, section);
    join(stacking, id, upper, section);
    stacking->work += 8;
}

void stacking_move(Stacking *stacking, uint32_t id, Bytes level) {
    queue_beyond(stacking, id, BELOW);
    queue_beyond(stacking, id, ABOVE);
    for (uint32_t section = stacking->blocks[id].first; section < stacking->blocks[id].end;
         section++) {
        relink(stacking, id, section, level);
    }
    for (Side side = BELOW; side <= ABOVE; side++) {
        remeasure(stacking, id, side);
        queue_beyond(stacking, id, side);
        settle(stacking, side);
    }
}
