/* Works out what can happen next in a valley: a level stretch of the outline whose neighbours are
 * higher, or share no waiting tile with it.
 *
 * If any packing exists, one exists in which no rectangle can move down. There, each section of a
 * valley either carries a tile that lies within the valley and rests on its floor, or stays empty
 * up to a wall or the top of such a tile. All the deductions here follow from that. */
#ifndef SCHEDC_PLAN_PACK_VALLEY_H
#define SCHEDC_PLAN_PACK_VALLEY_H

#include "plan/pack/outline.h"

/* Which section to decide first. */
typedef enum { FOCUS_LOWEST, FOCUS_FEWEST_WAYS, FOCUS_TIGHTEST, FOCUS_TROUBLED_AND_TIGHT } Focus;
enum { FOCUS_COUNT = FOCUS_TROUBLED_AND_TIGHT + 1 };

typedef struct {
    Focus focus;
    double fit_bonus; /* multiplies a tile's priority for each wall that it meets or levels */
    double thrift;    /* how much a tile's priority suffers for the sections it leaves empty */
    double *trouble;  /* by section: grows with each dead end there */
} Tactics;

typedef enum {
    VALLEY_DEAD_END, /* blame `section` */
    VALLEY_EMPTY,    /* nothing lies below `level` */
    VALLEY_FORCED,   /* `tile` rests on the floor */
    VALLEY_CHOICE    /* try `tile` first; the valley with the most `urgency` goes first */
} Verdict;

typedef struct {
    Stretch floor;
    Stretch basis; /* the sections that the verdict depends on */
    Verdict verdict;
    uint32_t section, tile;
    Bytes level;
    double urgency;
} Valley;

/* What is known of one section of the valley in hand, and of the boundary before it. */
typedef struct {
    int64_t inner_bytes; /* of tiles within the valley, as a difference from the section before */
    int32_t ways;        /* candidates, likewise */
    double cost;         /* of leaving it empty; infinite when it has no room for that */
    double from_left, from_right; /* the least cost of laying the floor from that end to here */
} Plot;

typedef struct {
    Outline *outline;
    const Tactics *tactics;
    Plot *plots;
    uint32_t *candidates; /* tiles that may rest on the floor, by first section */
} Surveyor;

Surveyor surveyor_new(Region *region, Outline *outline, const Tactics *tactics);
Valley survey_valley(const Surveyor *surveyor, Stretch floor);

#endif
