/* Small timelines, and a brute force that tries every cycle for every LOAD. It is written from the
 * rules in docs/timeline.md and shares nothing with the compiler. */
#ifndef SCHEDC_TESTS_TIMELINE_RULES_H
#define SCHEDC_TESTS_TIMELINE_RULES_H

#include "base/random.h"

enum { MOST_BOARDS = 3, MOST_EPOCHS = 3, MOST_EVENTS = 16, MOST_PLAYS = 6, ANY_EPOCH = -1 };

typedef struct {
    int board, epoch, at, cycles;
    int channel, load; /* `load` is -1 unless it is a PLAY */

    int load_epoch, load_start;

    /* What more the brute force must achieve. */
    int only_epoch, least_slack, latest_end;
} SmallEvent;

/* Board 0 is the master. Each board's events are in order of time. */
typedef struct {
    int boards, epochs, margin;
    int sync_cycles[MOST_BOARDS], load_switch[MOST_BOARDS];
    SmallEvent events[MOST_EVENTS];
    int count;
} SmallTimeline;

SmallTimeline small_timeline(Random *random);

/* Whether the LOADs, as they are placed, keep every rule. */
bool keeps_the_rules(const SmallTimeline *timeline);

int master_wait(const SmallTimeline *timeline, int epoch);

/* Whether they can be placed so. */
bool brute_force(SmallTimeline timeline);

#endif
