#include "plan/pack/outline.h"

#include <string.h>

#include "base/sort.h"

static bool same_life(const Tile *one, const Tile *other) {
    return one->life.first == other->life.first && one->life.end == other->life.end;
}

static void add_tile(Outline *outline, uint32_t slab_id, uint32_t block_id) {
    const Instance *instance = outline->instance;
    const Slab *slab = &instance->slabs[slab_id];
    const Block *block = &instance->blocks[block_id];
    Tile tile = {.life = {slab->first, slab->end},
                 .block = block_id,
                 .plain = is_rectangle(instance, block) && block->align == instance->grain,
                 .offset = slab->offset,
                 .size = slab->size,
                 .padded = round_up(slab->size, instance->grain)};
    if (outline->tile_count > 0) {
        const Tile *before = &outline->tiles[outline->tile_count - 1];
        const Block *other = &instance->blocks[before->block];
        tile.twin = same_life(&tile, before) && is_rectangle(instance, block) &&
                    is_rectangle(instance, other) && block->extent == other->extent &&
                    block->align == other->align;
    }
    outline->all_plain &= tile.plain;
    outline->tile_of_slab[slab_id] = outline->tile_count;
    outline->tiles[outline->tile_count++] = tile;
    outline->tiles_from[slab->first + 1]++;
}

Outline outline_new(Region *region, const Instance *instance) {
    Outline outline = {.region = region,
                       .instance = instance,
                       .tiles = NEW_ARRAY(region, Tile, instance->slab_count),
                       .tiles_from = NEW_ARRAY(region, uint32_t, instance->section_count + 1),
                       .tile_of_slab = NEW_ARRAY(region, uint32_t, instance->slab_count),
                       .all_plain = true,
                       .columns = NEW_ARRAY(region, Column, instance->section_count + 1),
                       .origins = NEW_ARRAY(region, Bytes, instance->block_count)};
    Keyed *order = NEW_ARRAY(region, Keyed, instance->slab_count);
    uint32_t *owners = NEW_ARRAY(region, uint32_t, instance->slab_count);
    uint32_t count = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        outline.origins[id] = block->pin;
        for (uint32_t i = 0; i < block->slab_count && !block->pinned; i++) {
            const Slab *slab = &slabs_of(instance, block)[i];
            owners[block->first_slab + i] = id;
            order[count++] =
                (Keyed){(uint64_t)slab->first << 32 | slab->end, block->first_slab + i};
        }
    }
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++) {
        add_tile(&outline, order[i].id, owners[order[i].id]);
    }
    sum_counts(outline.tiles_from, (size_t)instance->section_count + 1);
    return outline;
}

static void record(Outline *outline, Change change) {
    VEC_PUSH(outline->region, &outline->log, change);
    outline->changed = stretch_over(outline->changed, change.where);
    outline->work += change.where.end - change.where.first + 8;
}

static Bytes claim_of(const Outline *outline, const Obstacle *obstacle) {
    return obstacle->counted ? obstacle->end - round_up(obstacle->start, outline->instance->grain)
                             : 0;
}

/* Moves the floor above each obstacle that it has reached. */
static void absorb_obstacles(Outline *outline, uint32_t section) {
    Column *column = &outline->columns[section];
    while (column->obstacle != NO_ID &&
           outline->obstacles.items[column->obstacle].start <= column->floor) {
        const Obstacle *obstacle = &outline->obstacles.items[column->obstacle];
        Bytes rise = max_u64(obstacle->end, column->floor) - column->floor;
        int64_t waste = (int64_t)rise - (int64_t)claim_of(outline, obstacle);
        record(outline,
               (Change){CHANGE_ABSORB, column->obstacle, {section, section + 1}, rise, waste});
        column->floor += rise;
        column->room -= waste;
        column->obstacle = obstacle->next;
    }
}

static void review_columns(Outline *outline, Stretch where) {
    int64_t least_room = 0;
    for (uint32_t section = where.first; section < where.end; section++) {
        if (outline->columns[section].obstacle != NO_ID) {
            absorb_obstacles(outline, section);
        }
        if (outline->columns[section].room < least_room) {
            least_room = outline->columns[section].room;
            outline->overfull = section;
        }
    }
}

static void insert_obstacle(Outline *outline, Stretch where, Obstacle obstacle) {
    for (uint32_t section = where.first; section < where.end; section++) {
        VEC_PUSH(outline->region, &outline->obstacles, obstacle);
        Obstacle *obstacles = outline->obstacles.items;
        uint32_t *link = &outline->columns[section].obstacle;
        for (; *link != NO_ID && obstacles[*link].start < obstacle.start; outline->work++) {
            link = &obstacles[*link].next;
        }
        obstacles[outline->obstacles.count - 1].next = *link;
        *link = outline->obstacles.count - 1;
    }
}

/* Undoes the last insert_obstacle. */
static void remove_obstacle(Outline *outline, Stretch where) {
    for (uint32_t section = where.end; section-- > where.first;) {
        uint32_t id = --outline->obstacles.count;
        uint32_t *link = &outline->columns[section].obstacle;
        while (*link != id) {
            link = &outline->obstacles.items[*link].next;
        }
        *link = outline->obstacles.items[id].next;
    }
}

/* Lays a pinned slab as an obstacle. Taken from the highest start down, each goes to the head of
 * its list. */
static void add_pinned_slab(Outline *outline, const Slab *slab, Bytes start, Bytes *lowest_claims) {
    Bytes grain = outline->instance->grain;
    Obstacle obstacle = {.start = start, .end = round_up(start + slab->size, grain)};
    for (uint32_t section = slab->first; section < slab->end; section++) {
        Column *column = &outline->columns[section];
        obstacle.counted = obstacle.end <= lowest_claims[section];
        if (obstacle.counted) {
            lowest_claims[section] = round_up(start, grain);
            column->room -= (int64_t)claim_of(outline, &obstacle);
        }
        column->overhangers += obstacle.end > outline->ceiling;
        insert_obstacle(outline, (Stretch){section, section + 1}, obstacle);
    }
    outline->work += 4 * (uint64_t)(slab->end - slab->first);
}

static void add_pins(Outline *outline) {
    const Instance *instance = outline->instance;
    Region *scratch = region_new();
    VEC(Keyed) slabs = {0};
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        for (uint32_t i = 0; i < block->slab_count && block->pinned; i++) {
            Bytes start = block->pin + slabs_of(instance, block)[i].offset;
            VEC_PUSH(scratch, &slabs, (Keyed){start, block->first_slab + i});
        }
    }
    sort_keyed(slabs.items, slabs.count);
    Bytes *lowest_claims = NEW_ARRAY(scratch, Bytes, instance->section_count);
    memset(lowest_claims, 0xff, instance->section_count * sizeof(Bytes));
    for (uint32_t i = slabs.count; i-- > 0;) {
        add_pinned_slab(outline, &instance->slabs[slabs.items[i].id], slabs.items[i].key,
                        lowest_claims);
    }
    region_free(scratch);
}

/* Counts the tiles into the columns, as differences that are then summed. */
static void add_tiles(Outline *outline) {
    Column *columns = outline->columns;
    Bytes grain = outline->instance->grain;
    Bytes least_spare = grain - outline->ceiling % grain;
    for (uint32_t id = 0; id < outline->tile_count; id++) {
        Tile *tile = &outline->tiles[id];
        tile->placed = false;
        tile->banned_floor = UINT64_MAX;
        tile->overhangs = tile->padded - tile->size >= least_spare;
        Column *first = &columns[tile->life.first];
        Column *end = &columns[tile->life.end];
        first->room -= (int64_t)tile->padded;
        end->room += (int64_t)tile->padded;
        first->waiting++;
        end->waiting--;
        first->overhangers += tile->overhangs;
        end->overhangers -= tile->overhangs;
    }
    for (uint32_t section = 1; section <= outline->instance->section_count; section++) {
        columns[section].room += columns[section - 1].room;
        columns[section].waiting += columns[section - 1].waiting;
        columns[section].overhangers += columns[section - 1].overhangers;
    }
    outline->waiting_count = outline->tile_count;
}

void outline_reset(Outline *outline, Bytes ceiling) {
    const Instance *instance = outline->instance;
    outline->ceiling = ceiling;
    outline->obstacles.count = outline->log.count = 0;
    outline->overfull = NO_ID;
    for (uint32_t section = 0; section <= instance->section_count; section++) {
        outline->columns[section] = (Column){.obstacle = NO_ID};
    }
    add_tiles(outline);
    if (instance->pinned_count > 0) {
        add_pins(outline);
    }
    for (uint32_t section = 0; section < instance->section_count; section++) {
        Column *column = &outline->columns[section];
        uint32_t starting = outline->tiles_from[section + 1] - outline->tiles_from[section];
        column->crossing = column->waiting - starting;
        column->room += (int64_t)(ceiling - ceiling % instance->grain);
        column->room += column->overhangers > 0 ? (int64_t)instance->grain : 0;
    }
    outline->changed = (Stretch){0, instance->section_count};
    review_columns(outline, outline->changed);
    outline->work += 4 * ((uint64_t)instance->section_count + instance->slab_count);
}

static void shift_floor(Outline *outline, Stretch where, Bytes rise, int64_t waste) {
    for (uint32_t section = where.first; section < where.end; section++) {
        outline->columns[section].floor += rise;
        outline->columns[section].room -= waste;
    }
}

static void lift(Outline *outline, Stretch where, Bytes rise, Bytes waste) {
    record(outline, (Change){CHANGE_LIFT, NO_ID, where, rise, (int64_t)waste});
    shift_floor(outline, where, rise, (int64_t)waste);
}

void outline_raise(Outline *outline, Stretch where, Bytes level) {
    Bytes rise = level - outline->columns[where.first].floor;
    lift(outline, where, rise, rise);
    review_columns(outline, where);
}

Bytes outline_resting_origin(const Outline *outline, const Tile *tile, Bytes floor) {
    return round_up(floor - min_u64(floor, tile->offset),
                    outline->instance->blocks[tile->block].align);
}

static Bytes clear_start(Outline *outline, const Slab *slab, Bytes start) {
    const Obstacle *obstacles = outline->obstacles.items;
    for (uint32_t section = slab->first; section < slab->end; section++) {
        const Column *column = &outline->columns[section];
        start = max_u64(start, column->floor);
        for (uint32_t id = column->obstacle;
             id != NO_ID && obstacles[id].start < start + slab->size; id = obstacles[id].next) {
            start = max_u64(start, obstacles[id].end);
            outline->work++;
        }
    }
    outline->work += slab->end - slab->first;
    return start;
}

Bytes outline_clear_origin(Outline *outline, const Block *block, Bytes origin) {
    for (uint32_t i = 0; i < block->slab_count; i++) {
        const Slab *slab = &slabs_of(outline->instance, block)[i];
        origin = clear_start(outline, slab, origin + slab->offset) - slab->offset;
    }
    return round_up(origin, block->align);
}

/* Takes a tile out of the columns' counts, or puts it back. One that does reach above the ceiling
 * stays among the overhangers, as its sections have used their extra grain. */
static void set_placed(Outline *outline, uint32_t id, bool placed) {
    Tile *tile = &outline->tiles[id];
    Column *columns = outline->columns;
    uint32_t step = placed ? UINT32_MAX : 1;
    tile->placed = placed;
    outline->waiting_count += step;
    for (uint32_t section = tile->life.first; section < tile->life.end; section++) {
        columns[section].waiting += step;
        columns[section].crossing += step;
    }
    columns[tile->life.first].crossing -= step;
    if (!tile->overhangs ||
        outline->origins[tile->block] + tile->offset + tile->padded > outline->ceiling) {
        return;
    }
    int64_t grain = (int64_t)outline->instance->grain;
    for (uint32_t section = tile->life.first; section < tile->life.end; section++) {
        columns[section].room += columns[section].overhangers == 0 ? grain : 0;
        columns[section].overhangers += step;
        columns[section].room -= columns[section].overhangers == 0 ? grain : 0;
    }
}

void outline_ban(Outline *outline, uint32_t id) {
    Tile *tile = &outline->tiles[id];
    record(outline, (Change){CHANGE_BAN, id, tile->life, tile->banned_floor, 0});
    tile->banned_floor = outline->columns[tile->life.first].floor;
}

/* A tile that cannot rest on `floor` cannot rest on one of its own lifetime that does, if the two
 * could then swap. They can unless the upper one's padding might be needed for something else. */
static void pass_bans_up(Outline *outline, uint32_t placed_id, Bytes floor) {
    const Tile *placed = &outline->tiles[placed_id];
    Bytes spare = placed->padded - placed->size;
    if (!placed->plain || (spare > 0 && outline->obstacles.count > 0) ||
        outline->columns[placed->life.first].floor != floor + placed->padded) {
        return;
    }
    uint32_t id = placed_id;
    while (id > 0 && same_life(&outline->tiles[id - 1], placed)) {
        id--;
    }
    for (; id < outline->tile_count && same_life(&outline->tiles[id], placed); id++) {
        const Tile *tile = &outline->tiles[id];
        if (tile->banned_floor == floor && tile->plain && tile->padded - tile->size <= spare) {
            outline_ban(outline, id);
        }
        outline->work++;
    }
}

void outline_place(Outline *outline, uint32_t resting) {
    const Tile *anchor = &outline->tiles[resting];
    const Block *block = &outline->instance->blocks[anchor->block];
    Bytes floor = outline->columns[anchor->life.first].floor;
    Bytes origin = outline->origins[anchor->block] = outline_resting_origin(outline, anchor, floor);
    for (uint32_t i = 0; i < block->slab_count; i++) {
        uint32_t id = outline->tile_of_slab[block->first_slab + i];
        const Tile *tile = &outline->tiles[id];
        Bytes start = origin + tile->offset;
        record(outline, (Change){CHANGE_SETTLE, id, tile->life, 0, 0});
        set_placed(outline, id, true);
        if (id == resting) {
            lift(outline, tile->life, start - floor + tile->padded, start - floor);
        } else {
            record(outline, (Change){CHANGE_HOVER, id, tile->life, 0, 0});
            insert_obstacle(outline, tile->life,
                            (Obstacle){start, start + tile->padded, NO_ID, true});
        }
    }
    pass_bans_up(outline, resting, floor);
    review_columns(outline, (Stretch){block->first, block->end});
}

void outline_undo(Outline *outline, uint32_t log_count) {
    while (outline->log.count > log_count) {
        const Change *change = &outline->log.items[--outline->log.count];
        outline->changed = stretch_over(outline->changed, change->where);
        switch (change->kind) {
        case CHANGE_ABSORB:
            outline->columns[change->where.first].obstacle = change->id;
            /* fall through */
        case CHANGE_LIFT:
            shift_floor(outline, change->where, -change->rise, -change->waste);
            break;
        case CHANGE_SETTLE:
            set_placed(outline, change->id, false);
            break;
        case CHANGE_HOVER:
            remove_obstacle(outline, change->where);
            break;
        case CHANGE_BAN:
            outline->tiles[change->id].banned_floor = change->rise;
            break;
        }
    }
    outline->overfull = NO_ID;
}
