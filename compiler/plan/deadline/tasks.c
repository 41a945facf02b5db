/* List scheduling settles the easy cases. Each lane on its own is then a sequencing problem, which
 * may prove the whole impossible or else shows the search a good order. */
#include "plan/deadline/tasks.h"

#include "base/sort.h"
#include "plan/deadline/sketch.h"
#include "plan/order/dispatch.h"
#include "plan/order/levels.h"
#include "plan/order/schedule.h"

static void find_earliest_starts(const TaskSet *set) {
    const Net *net = set->net;
    for (TaskId task = 0; task < net->count; task++) {
        TaskWindow *window = &set->windows[task];
        *window = (TaskWindow){net->work[task].release, FAR_FUTURE, NO_ID, NO_ID};
        FOR_EACH_IN(earlier, net->before, task) {
            Cycles end = set->windows[*earlier].earliest_start + net->work[*earlier].cycles;
            if (end > window->earliest_start) {
                window->earliest_start = end;
                window->held_by = *earlier;
            }
        }
    }
}

static TaskId first_late_path(const TaskSet *set) {
    for (TaskId task = 0; task < set->net->count; task++) {
        if (set->windows[task].earliest_start + set->net->work[task].cycles >
            set->deadlines[task]) {
            return task;
        }
    }
    return NO_ID;
}

/* No path is late, so nothing here goes below zero. */
static void find_latest_ends(const TaskSet *set) {
    const Net *net = set->net;
    for (TaskId task = net->count; task-- > 0;) {
        TaskWindow *window = &set->windows[task];
        if (set->deadlines[task] != UNLIMITED) {
            window->latest_end = set->deadlines[task];
            window->due_to = task;
        }
        FOR_EACH_IN(later, net->after, task) {
            if (set->windows[*later].due_to != NO_ID &&
                task_latest_start(set, *later) < window->latest_end) {
                window->latest_end = task_latest_start(set, *later);
                window->due_to = set->windows[*later].due_to;
            }
        }
        /* Of tasks that no deadline bears on, the one with the longest path to run goes first. */
        Cycles path = window->due_to == NO_ID ? net->tail[task] + net->work[task].cycles : 0;
        set->ranks[task] = window->latest_end - max_u64(path, net->work[task].cycles / 2);
    }
}

const Cycles *task_deadlines(Region *region, const Net *net) {
    const Flow *flow = net->flow;
    Cycles *deadlines = NEW_ARRAY(region, Cycles, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        bool is_call = net->work[task].lane != NO_ID;
        deadlines[task] =
            is_call ? flow->graph->ops.items[flow->tasks.items[task].op].deadline : UNLIMITED;
    }
    return deadlines;
}

/* A listed order leaves the levels no freedom, so first_late_op alone judges those. */
TaskSet task_set_new(Region *region, const Net *net, const Options *options,
                     const Cycles *deadlines) {
    return (TaskSet){.region = region,
                     .net = net,
                     .options = options,
                     .by_levels = options->mode == MODE_LEVELS && !options->keep_order,
                     .deadlines = deadlines,
                     .windows = NEW_ARRAY(region, TaskWindow, net->count),
                     .ranks = NEW_ARRAY(region, Cycles, net->count)};
}

/* By rank, except that none comes before a task that it waits for. */
static TaskId *order_by_rank(Region *region, const TaskSet *set) {
    const Net *net = set->net;
    Keyed *keys = NEW_ARRAY(region, Keyed, net->count);
    for (TaskId task = net->count; task-- > 0;) {
        keys[task] = (Keyed){set->ranks[task], task};
        FOR_EACH_IN(later, net->after, task) {
            keys[task].key = min_u64(keys[task].key, keys[*later].key);
        }
    }
    sort_keyed(keys, net->count);
    TaskId *order = NEW_ARRAY(region, TaskId, net->count);
    for (uint32_t i = 0; i < net->count; i++) {
        order[i] = keys[i].id;
    }
    return order;
}

/* Takes the schedule's order and lanes if they are on time. Levels choose their own workers. */
static bool accept(Region *scratch, const TaskSet *set, Schedule schedule, TaskOutcome *outcome) {
    const Net *net = set->net;
    if (set->by_levels) {
        schedule = schedule_by_levels(scratch, net, schedule.order);
    }
    schedule_number_parts(&schedule, net);
    Sketch sketch = sketch_new(scratch, set);
    for (uint32_t i = 0; i < net->count; i++) {
        TaskId task = schedule.order[i];
        if (net->work[task].lane == NO_ID) {
            continue;
        }
        bool takes_any = set->by_levels && net->work[task].lane == ANY_WORKER;
        LaneId lane = takes_any ? sketch_free_worker(&sketch) : schedule.lane[task];
        Option option = sketch_option(&sketch, task, lane, 0);
        if (sketch.waits[task] > 0 || !option_is_sound(&sketch, option)) {
            return false;
        }
        sketch_place(&sketch, option);
    }
    outcome->verdict = VERDICT_SCHEDULED;
    outcome->schedule = sketch_schedule(set->region, &sketch);
    return true;
}

typedef enum { LIST_EAGERLY, LIST_STRICTLY } Listing;

/* An eager list keeps no lane idle; a strict one waits for the next task by rank. */
static bool try_list(const TaskSet *set, Listing listing, TaskOutcome *outcome) {
    Region *scratch = region_new();
    Net net = *set->net;
    Work *work = COPY_ARRAY(scratch, net.work, net.count);
    for (TaskId task = 0; task < net.count; task++) {
        work[task].priority = 0;
    }
    net.work = work;
    net.has_priorities = false;
    bool keeps_order = set->options->keep_order;
    const TaskId *order =
        keeps_order ? net_listed_order(scratch, &net) : order_by_rank(scratch, set);
    Schedule schedule = listing == LIST_STRICTLY || keeps_order
                            ? schedule_in_order(scratch, &net, order, NULL)
                            : dispatch(scratch, &net, order, NULL);
    bool is_on_time = accept(scratch, set, schedule, outcome);
    region_free(scratch);
    return is_on_time;
}

/* By lane, with all the workers' at 0: the tasks that hold it and that a deadline bears on. */
static JobVec *list_lane_jobs(const TaskSet *set) {
    const Net *net = set->net;
    JobVec *lanes = NEW_ARRAY(set->region, JobVec, net->lane_count);
    for (TaskId task = 0; task < net->count; task++) {
        const Work *work = &net->work[task];
        const TaskWindow *window = &set->windows[task];
        if (work->hold > 0 && window->due_to != NO_ID) {
            Job job = {.release = window->earliest_start,
                       .deadline = window->latest_end,
                       .length = work->hold,
                       .due = UNLIMITED,
                       .start = NOT_STARTED,
                       .id = task};
            VEC_PUSH(set->region, &lanes[work->lane == ANY_WORKER ? 0 : work->lane], job);
        }
    }
    return lanes;
}

/* False when the lane's tasks are impossible even with no others to wait for. */
static bool rank_lane(TaskSet *set, LaneId lane, JobVec jobs, Allowance allowance,
                      TaskOutcome *outcome) {
    Calendar calendar = calendar_new(set->region, NULL, 0, 0);
    Culprits culprits = {.region = set->region};
    bool is_shared = lane == 0 && set->net->workers > 1;
    Verdict verdict = !is_shared ? sequence_jobs(&calendar, jobs, allowance, &culprits)
                      : find_overload(&calendar, jobs, set->net->workers, &culprits)
                          ? VERDICT_IMPOSSIBLE
                          : VERDICT_UNKNOWN;
    for (uint32_t i = 0; verdict == VERDICT_SCHEDULED && i < jobs.count; i++) {
        set->ranks[jobs.items[i].id] = jobs.items[i].start;
    }
    if (verdict == VERDICT_IMPOSSIBLE) {
        *outcome = (TaskOutcome){.verdict = verdict,
                                 .obstacle = OBSTACLE_LANE,
                                 .lane = lane == 0 ? ANY_WORKER : lane,
                                 .jobs = culprits.jobs};
    }
    return verdict != VERDICT_IMPOSSIBLE;
}

static bool rank_lanes(TaskSet *set, Allowance allowance, TaskOutcome *outcome) {
    const JobVec *lanes = list_lane_jobs(set);
    for (LaneId lane = 0; lane < set->net->lane_count; lane++) {
        if (lanes[lane].count > 0 && !rank_lane(set, lane, lanes[lane], allowance, outcome)) {
            return false;
        }
    }
    return true;
}

static TaskOutcome schedule_on_all_workers(TaskSet *set, Allowance allowance) {
    find_earliest_starts(set);
    TaskOutcome outcome = {
        .verdict = VERDICT_IMPOSSIBLE, .obstacle = OBSTACLE_PATH, .task = first_late_path(set)};
    if (outcome.task != NO_ID) {
        return outcome;
    }
    find_latest_ends(set);
    if (set->room) {
        branch_on_tasks(set, allowance_steps(allowance, set->net->count), &outcome);
        return outcome;
    }
    if (try_list(set, LIST_EAGERLY, &outcome) || !rank_lanes(set, allowance, &outcome)) {
        return outcome;
    }
    /* A short search goes before the strict list because it leaves lanes less idle. */
    uint32_t count = set->net->count;
    branch_on_tasks(set, allowance_steps(improving_allowance(EFFORT_DEFAULT), count), &outcome);
    if (outcome.verdict == VERDICT_UNKNOWN && !try_list(set, LIST_STRICTLY, &outcome)) {
        branch_on_tasks(set, allowance_steps(allowance, count), &outcome);
    }
    return outcome;
}

/* The schedule leaves the other workers idle. */
static TaskOutcome schedule_on_one_worker(const TaskSet *set, Allowance allowance) {
    Net net = net_new(set->region, set->net->flow, 1);
    TaskSet alone = task_set_new(set->region, &net, set->options, set->deadlines);
    alone.room = set->room;
    TaskOutcome outcome = schedule_on_all_workers(&alone, allowance);
    for (TaskId task = 0; outcome.verdict == VERDICT_SCHEDULED && task < net.count; task++) {
        LaneId *lane = &outcome.schedule.lane[task];
        *lane += *lane == 0 || *lane == NO_ID ? 0 : set->net->workers - 1;
    }
    return outcome;
}

/* Levels share out their tasks, and pay a handover at each barrier, as soon as two workers take
 * part. So one worker is a case of its own, which in other modes the search covers. */
TaskOutcome schedule_tasks(TaskSet *set, Allowance allowance) {
    TaskOutcome shared = schedule_on_all_workers(set, allowance);
    if (shared.verdict == VERDICT_SCHEDULED || shared.obstacle != OBSTACLE_SEARCH ||
        !set->by_levels || set->net->handover == 0) {
        return shared;
    }
    TaskOutcome alone = schedule_on_one_worker(set, allowance);
    return alone.verdict == VERDICT_IMPOSSIBLE ? shared : alone;
}
