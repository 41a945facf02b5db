/* Says why ops cannot meet their deadlines, in the user's names. */
#include <inttypes.h>

#include "base/text.h"
#include "plan/deadline/tasks.h"

enum { MOST_LISTED = 12, SHRINKING_TASKS = 1 << 19 };

static const Op *op_of(const TaskSet *set, TaskId task) {
    const Flow *flow = set->net->flow;
    return &flow->graph->ops.items[flow->tasks.items[task].op];
}

static bool is_join(const TaskSet *set, TaskId task) {
    return set->net->flow->tasks.items[task].op == NO_ID;
}

static void note_unlisted(uint32_t count, Diag *diag) {
    if (count > MOST_LISTED) {
        diag_note(diag, NO_POSITION, "%u more are not listed", count - MOST_LISTED);
    }
}

static void report_path(const TaskSet *set, TaskId task, Diag *diag) {
    const Op *op = op_of(set, task);
    Cycles start = set->windows[task].earliest_start;
    Cycles cycles = set->net->work[task].cycles;
    diag_error(diag, op->position,
               "impossible: op '%s' cannot meet its deadline of %" PRIu64 ": it starts at %" PRIu64
               " at the earliest and takes %" PRIu64 " cycles",
               op->name, op->deadline, start, cycles);
    uint32_t count = 0;
    for (TaskId before = set->windows[task].held_by; before != NO_ID;
         before = set->windows[before].held_by) {
        if (!is_join(set, before) && ++count <= MOST_LISTED) {
            Cycles from = set->windows[before].earliest_start;
            diag_note(diag, op_of(set, before)->position,
                      "it waits for op '%s', which takes cycles %" PRIu64 " to %" PRIu64
                      " at the earliest",
                      op_of(set, before)->name, from, from + set->net->work[before].cycles);
        }
    }
    note_unlisted(count, diag);
    diag_note(diag, NO_POSITION, "its deadline would have to be %" PRIu64 " later, at %" PRIu64,
              start + cycles - op->deadline, start + cycles);
}

static void note_jobs(const TaskSet *set, JobVec jobs, Diag *diag) {
    for (uint32_t i = jobs.count - min_u32(jobs.count, MOST_LISTED); i < jobs.count; i++) {
        const Job *job = &jobs.items[i];
        const Op *op = op_of(set, job->id);
        const Op *due = op_of(set, set->windows[job->id].due_to);
        diag_note(diag, op->position,
                  "%sop '%s' takes %" PRIu64 " cycles, between %" PRIu64 " and %" PRIu64 "%s",
                  job->length < op->cycles ? "a part of " : "", op->name, job->length, job->release,
                  job->deadline,
                  due == op ? ""
                            : region_printf(set->region, ", for the deadline of '%s'", due->name));
    }
    note_unlisted(jobs.count, diag);
}

static void note_delay(const TaskSet *set, const Calendar *calendar, JobVec jobs, Diag *diag) {
    Allowance allowance = improving_allowance(set->options->effort);
    JobVec others = jobs;
    const Job *last = &jobs.items[--others.count];
    if (sequence_jobs(calendar, others, allowance, NULL) == VERDICT_SCHEDULED) {
        Cycles delay =
            finish_early(calendar, jobs, others.count, last->deadline, allowance) - last->deadline;
        const Op *due = op_of(set, set->windows[last->id].due_to);
        diag_note(diag, NO_POSITION,
                  "to clear this conflict, the deadline of '%s' would have to be %" PRIu64
                  " later, at %" PRIu64,
                  due->name, delay, due->deadline + delay);
    }
}

static void report_lane(const TaskSet *set, TaskOutcome *outcome, Diag *diag) {
    const Net *net = set->net;
    Calendar calendar = calendar_new(set->region, NULL, 0, 0);
    uint32_t lanes = outcome->lane == ANY_WORKER ? net->workers : 1;
    if (lanes == 1) {
        shrink_conflict(&calendar, &outcome->jobs, improving_allowance(set->options->effort));
    }
    JobVec jobs = outcome->jobs;
    sort_jobs_by_deadline(jobs);
    const Job *last = &jobs.items[jobs.count - 1];
    Cycles from = UNLIMITED, needed = 0;
    for (uint32_t i = 0; i < jobs.count; i++) {
        from = min_u64(from, jobs.items[i].release);
        needed += jobs.items[i].length;
    }
    const char *place =
        outcome->lane == ANY_WORKER
            ? region_printf(set->region, "%u worker%s", lanes, plural(lanes))
            : region_printf(set->region, "unit '%s'",
                            net->flow->graph->units.items[outcome->lane - net->workers].name);
    Cycles spare = (last->deadline - from) * lanes;
    diag_error(diag, op_of(set, last->id)->position,
               "impossible: %u calls cannot meet their deadlines between cycles %" PRIu64
               " and %" PRIu64 " on %s: %" PRIu64 " cycles needed, %" PRIu64 " free%s",
               jobs.count, from, last->deadline, place, needed, spare,
               needed > spare ? "" : ", but no order fits each whole into its own window");
    note_jobs(set, jobs, diag);
    if (lanes == 1) {
        note_delay(set, &calendar, jobs, diag);
    }
}

/* Whether the graph can be scheduled with the deadlines of these tasks alone. */
static Verdict judge_deadlines(const void *context, JobVec jobs) {
    const TaskSet *whole = context;
    Region *region = region_new();
    Cycles *deadlines = NEW_ARRAY(region, Cycles, whole->net->count);
    for (TaskId task = 0; task < whole->net->count; task++) {
        deadlines[task] = UNLIMITED;
    }
    for (uint32_t i = 0; i < jobs.count; i++) {
        deadlines[jobs.items[i].id] = jobs.items[i].deadline;
    }
    TaskSet set = task_set_new(region, whole->net, whole->options, deadlines);
    Verdict verdict = schedule_tasks(&set, improving_allowance(whole->options->effort)).verdict;
    region_free(region);
    return verdict;
}

static const char *conditions(const TaskSet *set) {
    const Net *net = set->net;
    return region_printf(
        set->region, "%u worker%s%s%s%s", net->workers, net->workers > 1 ? "s or fewer" : "",
        net->handover ? ", with handovers" : "",
        set->by_levels ? ", with --mode levels and each op in its first level" : "",
        set->options->keep_order ? ", with --keep-order" : "");
}

/* The job that the search most often found late, or else the last. */
static uint32_t find_culprit(const TaskSet *set, JobVec jobs, TaskId late) {
    uint32_t culprit = 0;
    while (culprit + 1 < jobs.count && jobs.items[culprit].id != set->windows[late].due_to) {
        culprit++;
    }
    return culprit;
}

/* A long proof may not shrink, so the list starts at the trouble and goes back from there. */
static void report_exhausted(const TaskSet *set, TaskId late, Diag *diag) {
    JobVec jobs = {0};
    for (TaskId task = 0; task < set->net->count; task++) {
        if (set->deadlines[task] != UNLIMITED) {
            VEC_PUSH(set->region, &jobs, (Job){.deadline = set->deadlines[task], .id = task});
        }
    }
    shrink_jobs(&jobs, (Judge){judge_deadlines, set, SHRINKING_TASKS / (set->net->count + 1)});
    uint32_t culprit = find_culprit(set, jobs, late);
    const Op *named = op_of(set, jobs.items[culprit].id);
    diag_error(diag, named->position,
               "impossible: no schedule for %s meets the deadline of op '%s', %" PRIu64 "%s",
               conditions(set), named->name, named->deadline,
               jobs.count > 1 ? ", together with those below" : "");
    const Op *listed = named;
    uint32_t count = 0;
    for (uint32_t back = 1; back < jobs.count; back++) {
        const Op *op = op_of(set, jobs.items[(culprit + jobs.count - back) % jobs.count].id);
        if (op != listed && op != named && ++count <= MOST_LISTED) {
            diag_note(diag, op->position, "op '%s' must end by %" PRIu64, op->name, op->deadline);
        }
        listed = op;
    }
    note_unlisted(count, diag);
}

static void report_spent_budget(const TaskSet *set, TaskId task, Diag *diag) {
    for (TaskId other = 0; set->windows[task].due_to == NO_ID; other++) {
        task = other;
    }
    const Op *op = op_of(set, set->windows[task].due_to);
    diag_error(diag, op->position,
               "the search budget was spent on the deadline of op '%s', %" PRIu64
               "; a schedule for %s may still exist",
               op->name, op->deadline, conditions(set));
    diag_note(diag, NO_POSITION, "%sloosen the deadlines near it",
              set->options->effort == EFFORT_MAX ? "" : "try a higher --effort, or ");
}

void report_tasks(const TaskSet *set, TaskOutcome *outcome, Diag *diag) {
    if (outcome->verdict == VERDICT_UNKNOWN) {
        report_spent_budget(set, outcome->task, diag);
    } else if (outcome->obstacle == OBSTACLE_PATH) {
        report_path(set, outcome->task, diag);
    } else if (outcome->obstacle == OBSTACLE_LANE) {
        report_lane(set, outcome, diag);
    } else {
        report_exhausted(set, outcome->task, diag);
    }
}
