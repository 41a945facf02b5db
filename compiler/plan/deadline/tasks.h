/* Ordinary ops with deadlines: tasks with dependences, on units and workers. Times follow the rules
 * of plan/finish.h; in `levels` mode a level also waits for the one before, and for a handover. */
#ifndef SCHEDC_PLAN_DEADLINE_TASKS_H
#define SCHEDC_PLAN_DEADLINE_TASKS_H

#include "base/diag.h"
#include "plan/deadline/room.h"
#include "plan/sequence/sequence.h"

/* What dependences alone make of releases and deadlines. */
typedef struct {
    Cycles earliest_start;
    Cycles latest_end; /* FAR_FUTURE when no deadline bears on it */
    TaskId held_by;    /* the predecessor that sets its earliest start, or NO_ID */
    TaskId due_to;     /* the task whose deadline sets its latest end, or NO_ID */
} TaskWindow;

typedef struct {
    Region *region;
    const Net *net;
    const Options *options;
    bool by_levels;
    const Cycles *deadlines; /* by task */
    TaskWindow *windows;
    Cycles *ranks;    /* by task: the lower is tried first */
    const Room *room; /* NULL: memory is not considered */
} TaskSet;

typedef enum {
    OBSTACLE_PATH,  /* `task` is late even with every lane to itself */
    OBSTACLE_LANE,  /* `jobs` cannot share `lane`, which may be ANY_WORKER */
    OBSTACLE_SEARCH /* nothing so simple; the search died most often on `task` */
} ObstacleKind;

typedef struct {
    Verdict verdict;
    Schedule schedule;
    ObstacleKind obstacle;
    TaskId task;
    LaneId lane;
    JobVec jobs;
} TaskOutcome;

/* tasks.c */
const Cycles *task_deadlines(Region *region, const Net *net);
TaskSet task_set_new(Region *region, const Net *net, const Options *options,
                     const Cycles *deadlines);
TaskOutcome schedule_tasks(TaskSet *set, Allowance allowance);

/* branch.c: exact, given enough steps. Sets the verdict, and the schedule or the task. */
void branch_on_tasks(const TaskSet *set, uint64_t steps, TaskOutcome *outcome);

/* explain.c */
void report_tasks(const TaskSet *set, TaskOutcome *outcome, Diag *diag);

static inline Cycles task_latest_start(const TaskSet *set, TaskId task) {
    return set->windows[task].latest_end - set->net->work[task].cycles;
}

#endif
