/* A packing that is being built from the ground up under a ceiling, with a log for taking moves
 * back. Each section has a floor, under which nothing more is placed. Slabs whose place is fixed
 * above the floor (pins, and the other slabs of a placed block) are obstacles.
 *
 * Sizes are padded to the grain. Only a section's top slab may have its padding above the ceiling;
 * a slab whose padding is large enough for that to matter "overhangs". */
#ifndef SCHEDC_PLAN_PACK_OUTLINE_H
#define SCHEDC_PLAN_PACK_OUTLINE_H

#include "base/vec.h"
#include "plan/pack/instance.h"

/* Keeps signed sums of heights from overflowing. */
#define OUTLINE_HEIGHT_LIMIT (UINT64_C(1) << 61)

/* The sections from `first` to before `end`. */
typedef struct {
    uint32_t first, end;
} Stretch;

static inline bool stretches_meet(Stretch one, Stretch other) {
    return one.first < other.end && other.first < one.end;
}

static inline Stretch stretch_over(Stretch one, Stretch other) {
    return (Stretch){min_u32(one.first, other.first), max_u32(one.end, other.end)};
}

/* A slab of a free block. */
typedef struct {
    Stretch life;
    uint32_t block;
    bool placed;
    bool plain; /* its block is a rectangle, and any multiple of the grain suits it */
    bool twin;  /* it and the tile before it can swap places */
    bool overhangs;
    Bytes offset, size, padded;
    Bytes banned_floor; /* no packing has it resting at this height */
    double priority;
} Tile;

typedef struct {
    Bytes floor;
    int64_t room;         /* how many more bytes may go unused */
    uint32_t waiting;     /* unplaced tiles */
    uint32_t crossing;    /* those of them that are also in the section before */
    uint32_t overhangers; /* while there is one, `room` includes a grain above the ceiling */
    uint32_t obstacle;    /* the lowest, or NO_ID */
} Column;

typedef struct {
    Bytes start, end; /* the end is padded */
    uint32_t next;    /* above it in its section */
    bool counted;     /* in `room`. A pin that overlaps another is not */
} Obstacle;

typedef enum { CHANGE_LIFT, CHANGE_SETTLE, CHANGE_HOVER, CHANGE_ABSORB, CHANGE_BAN } ChangeKind;

typedef struct {
    ChangeKind kind;
    uint32_t id; /* of the tile, or the absorbed obstacle */
    Stretch where;
    Bytes rise;    /* of the floor; for a ban, the earlier banned floor */
    int64_t waste; /* taken from `room` */
} Change;

typedef struct {
    Region *region;
    const Instance *instance;
    Tile *tiles; /* by first section, then last */
    uint32_t tile_count, waiting_count;
    uint32_t *tiles_from; /* by section, and one more: the first tile that starts there or later */
    uint32_t *tile_of_slab;
    bool all_plain;
    Column *columns; /* by section, and one more */
    VEC(Obstacle) obstacles;
    VEC(Change) log;
    Bytes *origins; /* by block, once placed */
    Bytes ceiling;
    Stretch changed;   /* covers every change since its user last emptied it */
    uint32_t overfull; /* a section that the last move left without room, or NO_ID */
    uint64_t work;     /* sections and tiles visited */
} Outline;

Outline outline_new(Region *region, const Instance *instance);

/* Starts again with only the pins placed. The ceiling is at least `instance->least_height`. */
void outline_reset(Outline *outline, Bytes ceiling);

/* Gives up the bytes between a level stretch's floor and `level`. */
void outline_raise(Outline *outline, Stretch where, Bytes level);

/* The origin that rests the tile on `floor`, as near as alignment lets it. */
Bytes outline_resting_origin(const Outline *outline, const Tile *tile, Bytes floor);

/* `origin` if the block is clear of floors and obstacles there; else a higher origin, below which
 * it is not. */
Bytes outline_clear_origin(Outline *outline, const Block *block, Bytes origin);

/* Places the tile's block, with the tile resting on its floor, which is level. */
void outline_place(Outline *outline, uint32_t resting);

/* Records that the tile cannot rest on its present floor. */
void outline_ban(Outline *outline, uint32_t id);

/* Takes back changes until `log_count` are left. */
void outline_undo(Outline *outline, uint32_t log_count);

#endif
