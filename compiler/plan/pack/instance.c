#include "plan/pack/instance.h"

#include "base/sort.h"

static bool takes_room(const PackPiece *piece) {
    return piece->size > 0 && piece->lower < piece->upper;
}

/* Gives a slab for each piece; one that takes no room has no sections. */
static Slab *cut_into_sections(Region *scratch, const PackProblem *problem, Instance *instance) {
    Slab *slabs = NEW_ARRAY(scratch, Slab, problem->piece_count);
    Keyed *starts = NEW_ARRAY(scratch, Keyed, problem->piece_count);
    Keyed *ends = NEW_ARRAY(scratch, Keyed, problem->piece_count);
    uint32_t count = 0;
    for (uint32_t id = 0; id < problem->piece_count; id++) {
        const PackPiece *piece = &problem->pieces[id];
        slabs[id] = (Slab){.offset = piece->offset, .size = piece->size};
        if (takes_room(piece)) {
            starts[count] = (Keyed){piece->lower, id};
            ends[count++] = (Keyed){piece->upper, id};
        }
    }
    sort_keyed(starts, count);
    sort_keyed(ends, count);
    uint32_t started = 0;
    for (uint32_t ended = 0; ended < count; ended++) {
        uint32_t started_before = started;
        for (; started < count && starts[started].key < ends[ended].key; started++) {
            slabs[starts[started].id].first = instance->section_count;
        }
        instance->section_count += started > started_before;
        slabs[ends[ended].id].end = instance->section_count;
    }
    return slabs;
}

static Block block_of(const PackProblem *problem, const Slab *slabs, uint32_t id) {
    const PackItem *item = &problem->items[id];
    Block block = {.first = NO_ID, .align = item->align, .item = id, .pinned = item->pinned};
    block.pin = item->pinned ? item->pin : 0;
    for (uint32_t i = 0; i < item->piece_count; i++) {
        const Slab *slab = &slabs[item->first_piece + i];
        block.extent = max_u64(block.extent, saturating_add(slab->offset, slab->size));
        if (slab->end > 0) {
            block.first = min_u32(block.first, slab->first);
            block.end = max_u32(block.end, slab->end);
        }
    }
    return block;
}

/* The ids of the blocks that take room, by first section, last section, extent and alignment. */
static Keyed *sort_blocks(Region *scratch, const Block *blocks, uint32_t count, uint32_t *kept) {
    Keyed *order = NEW_ARRAY(scratch, Keyed, count);
    for (uint32_t id = 0; id < count; id++) {
        if (blocks[id].end > 0) {
            order[(*kept)++] = (Keyed){blocks[id].align, id};
        }
    }
    sort_keyed(order, *kept);
    for (uint32_t i = 0; i < *kept; i++) {
        order[i].key = blocks[order[i].id].extent;
    }
    sort_keyed(order, *kept);
    for (uint32_t i = 0; i < *kept; i++) {
        order[i].key = (uint64_t)blocks[order[i].id].first << 32 | blocks[order[i].id].end;
    }
    sort_keyed(order, *kept);
    return order;
}

/* A slab that continues the one before it joins it, so that more blocks are plain rectangles. */
static void add_slab(Instance *instance, Block *block, const Slab *slab) {
    Slab *last = &instance->slabs[instance->slab_count - (block->slab_count > 0)];
    if (block->slab_count > 0 && last->end == slab->first && last->offset == slab->offset &&
        last->size == slab->size) {
        last->end = slab->end;
        return;
    }
    instance->slabs[instance->slab_count++] = *slab;
    block->slab_count++;
    if (!block->pinned) {
        instance->grain = common_divisor(slab->offset, instance->grain);
        instance->grain = common_divisor(block->align, instance->grain);
    }
}

static void add_block(Instance *instance, Block block, const PackItem *item, const Slab *slabs) {
    block.first_slab = instance->slab_count;
    for (uint32_t id = item->first_piece; id < item->first_piece + item->piece_count; id++) {
        if (slabs[id].end > 0) {
            add_slab(instance, &block, &slabs[id]);
        }
    }
    instance->pinned_count += block.pinned;
    instance->shaped_count += !block.pinned && !is_rectangle(instance, &block);
    instance->blocks[instance->block_count++] = block;
}

Instance instance_from(Region *region, const PackProblem *problem) {
    Instance instance = {.blocks = NEW_ARRAY(region, Block, problem->item_count),
                         .slabs = NEW_ARRAY(region, Slab, problem->piece_count)};
    Region *scratch = region_new();
    const Slab *slabs = cut_into_sections(scratch, problem, &instance);
    Block *blocks = NEW_ARRAY(scratch, Block, problem->item_count);
    for (uint32_t id = 0; id < problem->item_count; id++) {
        blocks[id] = block_of(problem, slabs, id);
        Bytes top = saturating_add(blocks[id].pin, blocks[id].extent);
        instance.least_height = max_u64(instance.least_height, top);
    }
    uint32_t kept = 0;
    const Keyed *order = sort_blocks(scratch, blocks, problem->item_count, &kept);
    for (uint32_t i = 0; i < kept; i++) {
        add_block(&instance, blocks[order[i].id], &problem->items[order[i].id], slabs);
    }
    instance.grain = max_u64(instance.grain, 1);
    region_free(scratch);
    return instance;
}

Bytes height_of(const Instance *instance, const Bytes *origins) {
    Bytes height = instance->least_height;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        height = max_u64(height, top_of(instance, origins, id));
    }
    return height;
}

uint32_t mean_life(const Instance *instance) {
    uint64_t total = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        total += instance->blocks[id].end - instance->blocks[id].first;
    }
    return (uint32_t)divide_up(total, max_u32(instance->block_count, 1));
}
