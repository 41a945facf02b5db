/* A schedule in the making: tasks are put on lanes one at a time, and taken off in reverse. */
#ifndef SCHEDC_PLAN_DEADLINE_SKETCH_H
#define SCHEDC_PLAN_DEADLINE_SKETCH_H

#include "plan/deadline/tasks.h"
#include "plan/sequence/memo.h"
#include "plan/sequence/ring.h"

/* Where and when a task would run if it went next. */
typedef struct {
    TaskId task;
    LaneId lane;
    Cycles start;
    uint32_t depth;
} Option;

typedef struct {
    Cycles free;
    uint32_t depth; /* of its last task */
} LaneState;

/* What holds once a task is placed, and what that replaced. */
typedef struct {
    Option option;
    LaneState lane_before;
    Cycles last_end, barrier;
    uint32_t level;
    uint32_t workers_used; /* the first so many */
    Fingerprint done;
} Move;

typedef struct {
    const TaskSet *set;
    const Net *net;
    bool by_levels;
    Move *moves;    /* move 0 is the empty sketch; joins are moves too */
    uint32_t count; /* of tasks placed */
    LaneState *lanes;
    Arrival *sent;
    uint32_t *depths;
    uint32_t *waits;  /* by task: what must still be placed before it */
    TaskId *follower; /* by task: the next part, or with --keep-order its lane's next task */
    Ring left;        /* the calls, by earliest start */
    IdVec joins;      /* those that are ready to be placed */
    Ledger ledger;    /* with a Room: as if every placed task had ended */
    uint64_t steps;
} Sketch;

Sketch sketch_new(Region *region, const TaskSet *set);

/* The worker that is free first. */
LaneId sketch_free_worker(Sketch *sketch);

/* What a task that waits for nothing unplaced would do on the lane, from `now` on. */
Option sketch_option(Sketch *sketch, TaskId task, LaneId lane, Cycles now);

/* The option, put off until enough running tasks have ended for its buffers to fit the Room. Its
 * start is UNLIMITED if they never do. Every placed task must start no later than it. */
Option sketch_wait_for_room(Sketch *sketch, Option option);

/* Places the task, and then the joins that it completes. */
void sketch_place(Sketch *sketch, Option option);

/* Takes off tasks until `count` are left. */
void sketch_undo(Sketch *sketch, uint32_t count);

/* All that the placed tasks mean for those that start from `now` on. `is_quiet` is set when that is
 * only which they are. */
Fingerprint sketch_state(Sketch *sketch, Cycles now, bool *is_quiet);

/* Of a sketch with every task placed. */
Schedule sketch_schedule(Region *region, const Sketch *sketch);

static inline const Move *sketch_last(const Sketch *sketch) {
    return &sketch->moves[sketch->count];
}

/* A task cannot be held back for a later level than its edges give it. */
static inline bool option_is_sound(const Sketch *sketch, Option option) {
    return option.start <= task_latest_start(sketch->set, option.task) &&
           option.depth >= sketch_last(sketch)->level;
}

#endif
