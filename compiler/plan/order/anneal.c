#include "plan/order/anneal.h"

#include <string.h>

#include "base/progress.h"
#include "plan/order/replay.h"
#include "plan/order/shift.h"

enum {
    LONGEST_SHIFT = 32,
    HORIZON = 64,  /* places after which a trial is judged, whether or not it has settled */
    LOOKAHEAD = 6, /* tasks from which a trial that chooses for itself takes the next */
    FREE_RUN = 8,  /* places past the shift for which it does so */
    LEAST_SWEEPS = 2,
    SWEEP_STEPS = 100, /* roughly, for each task */
};

/* The mean delay that is let by at first, as a share of a task's mean cycles. */
static const double FIRST_HEAT = 0.1;

/* The state of a replay just after a task has started. */
typedef struct {
    Cycles now, latest;
    Cycles remaining;   /* of all running tasks */
    uint64_t signature; /* of what is running, and for how much longer */
} Mark;

typedef struct {
    const Net *net;
    Replay replay; /* holds the tasks before `place` */
    Clock saved;
    uint32_t place;
    TaskId *order;
    Mark *marks;     /* by place */
    uint32_t marked; /* they are right from `place` up to here */
    TaskId trial[HORIZON];
    Mark trial_marks[HORIZON];
    bool *started; /* by task */
    Shifter shifter;
    double heat;
    Budget *budget;
} Annealer;

static Mark mark_of(const Clock *clock) {
    Mark mark = {clock->now, clock->latest, 0, 0};
    for (uint32_t i = 0; i < clock->running_count; i++) {
        Cycles left = clock->running[i].key - clock->now;
        mark.remaining += left;
        mark.signature += left * ((clock->running[i].id * UINT64_C(0x9e3779b97f4a7c15)) | 1);
    }
    return mark;
}

static bool start_task(Annealer *annealer, TaskId task, Mark *mark) {
    const Lists *before = &annealer->net->before;
    LaneId lane;
    bool fits = replay_task(&annealer->replay, task, &lane);
    annealer->started[task] = true;
    *mark = mark_of(&annealer->replay.clock);
    budget_spend(annealer->budget, 4 + (before->first[task + 1] - before->first[task]) / 2 +
                                       annealer->replay.clock.running_count / 4);
    return fits;
}

static void begin_trial(Annealer *annealer) {
    clock_assign(&annealer->saved, &annealer->replay.clock, annealer->net);
    annealer->replay.ended_count = 0;
    budget_spend(annealer->budget, 2 + annealer->net->lane_count / 8);
}

static void end_trial(Annealer *annealer, const TaskId *tasks, uint32_t count) {
    Replay *replay = &annealer->replay;
    while (replay->ended_count > 0) {
        ledger_undo_end(&replay->ledger, replay->ended[--replay->ended_count]);
    }
    while (count-- > 0) {
        ledger_undo_start(&replay->ledger, tasks[count]);
        annealer->started[tasks[count]] = false;
    }
    Clock spent = replay->clock;
    replay->clock = annealer->saved;
    annealer->saved = spent;
}

static void mark_ahead(Annealer *annealer) {
    uint32_t place = annealer->place;
    uint32_t count = annealer->net->count;
    if (annealer->marked >= min_u32(count, place + HORIZON)) {
        return;
    }
    annealer->marked = min_u32(count, place + 2 * HORIZON);
    begin_trial(annealer);
    for (uint32_t next = place; next < annealer->marked; next++) {
        start_task(annealer, annealer->order[next], &annealer->marks[next]);
    }
    end_trial(annealer, annealer->order + place, annealer->marked - place);
}

/* When the task's inputs and its unit allow it to start; UNLIMITED if it must wait its turn. */
static Cycles ready_time(const Annealer *annealer, TaskId task) {
    const Net *net = annealer->net;
    LaneId lane = net->work[task].lane;
    Cycles time = lane < net->lane_count ? annealer->replay.clock.lane_free[lane] : 0;
    for (uint32_t i = net->before.first[task + 1]; i-- > net->before.first[task];) {
        TaskId input = net->before.items[i];
        if (!annealer->started[input]) {
            return UNLIMITED;
        }
        time = max_u64(time, annealer->replay.sent[input].end);
    }
    return max_u64(time, net->work[task].release);
}

/* Brings to `from` the first of the next few tasks that keeps a worker waiting least. Returns how
 * far the trial has then been disturbed. */
static uint32_t fill_idle_time(Annealer *annealer, uint32_t from, uint32_t length) {
    const Clock *clock = &annealer->replay.clock;
    Cycles free_time = UNLIMITED;
    for (LaneId lane = 0; lane < annealer->net->workers; lane++) {
        free_time = min_u64(free_time, clock->lane_free[lane]);
    }
    uint32_t best = from;
    Cycles soonest = UNLIMITED;
    for (uint32_t i = from;
         i < min_u32(length, from + LOOKAHEAD) && soonest > max_u64(free_time, clock->now); i++) {
        Cycles time = ready_time(annealer, annealer->trial[i]);
        best = time < soonest ? i : best;
        soonest = min_u64(soonest, time);
        budget_spend(annealer->budget, 1);
    }
    TaskId task = annealer->trial[best];
    for (uint32_t i = best; i > from; i--) {
        annealer->trial[i] = annealer->trial[i - 1];
    }
    annealer->trial[from] = task;
    return best > from ? best + 1 : 0;
}

static double difference(Cycles left, Cycles right) {
    return (double)((int64_t)left - (int64_t)right);
}

/* How much later the schedule will end. It is exact when the signatures agree, and at the end. */
static double delay_of(const Annealer *annealer, const Mark *trial, uint32_t place) {
    const Mark *old = &annealer->marks[place];
    double last = difference(trial->latest, old->latest);
    double mean = difference(trial->now, old->now) +
                  difference(trial->remaining, old->remaining) / annealer->net->lane_count;
    return place + 1 == annealer->net->count || last > mean ? last : mean;
}

static void adopt(Annealer *annealer, uint32_t length) {
    uint32_t end = annealer->place + length;
    const Mark *last = &annealer->trial_marks[length - 1];
    Cycles shift = last->now - annealer->marks[end - 1].now;
    annealer->marked =
        last->signature == annealer->marks[end - 1].signature ? annealer->marked : end;
    for (uint32_t place = end; shift != 0 && place < annealer->marked; place++) {
        annealer->marks[place].now += shift;
        annealer->marks[place].latest += shift;
    }
    memcpy(annealer->order + annealer->place, annealer->trial, length * sizeof(TaskId));
    memcpy(annealer->marks + annealer->place, annealer->trial_marks, length * sizeof(Mark));
}

/* Replays the trial, which differs from the order in its first `changed` places, and chooses for
 * itself from the second up to `free_until`. */
static void judge(Annealer *annealer, uint32_t changed, uint32_t free_until, uint32_t length) {
    double allowed = annealer->heat * random_exponential(&annealer->shifter.random);
    bool hopeful = true;
    bool settled = false;
    uint32_t done = 0;
    begin_trial(annealer);
    for (; done < length && hopeful && !settled; done++) {
        if (done > 0 && done < free_until) {
            changed = max_u32(changed, fill_idle_time(annealer, done, length));
        }
        Mark *mark = &annealer->trial_marks[done];
        const Mark *old = &annealer->marks[annealer->place + done];
        hopeful = start_task(annealer, annealer->trial[done], mark);
        if (done + 1 >= changed) {
            settled = mark->signature == old->signature;
            hopeful &= difference(mark->now, old->latest) <= allowed;
        }
    }
    end_trial(annealer, annealer->trial, done);
    if (hopeful && delay_of(annealer, &annealer->trial_marks[done - 1],
                            annealer->place + done - 1) <= allowed) {
        adopt(annealer, done);
    }
}

static void try_shift(Annealer *annealer) {
    const TaskId *rest = annealer->order + annealer->place;
    uint32_t length = min_u32(HORIZON, annealer->net->count - annealer->place);
    uint32_t changed = shift_length(&annealer->shifter, min_u32(LONGEST_SHIFT, length));
    budget_spend(annealer->budget, 2 + changed / 2);
    if (!shift_tasks(&annealer->shifter, rest, annealer->trial, changed)) {
        return;
    }
    memcpy(annealer->trial + changed, rest + changed, (length - changed) * sizeof(TaskId));
    mark_ahead(annealer);
    bool chooses = random_next(&annealer->shifter.random) & 1;
    judge(annealer, changed, chooses ? changed + FREE_RUN : 0, length);
}

/* Goes once along the order, and returns its makespan. */
static Cycles sweep(Annealer *annealer, const Annealing *annealing) {
    const Net *net = annealer->net;
    Region *scratch = region_new();
    annealer->replay = replay_new(scratch, net, annealing->accounts, annealing->limit);
    annealer->saved = clock_new(scratch, net);
    annealer->started = NEW_ARRAY(scratch, bool, net->count);
    annealer->marked = 0;
    for (annealer->place = 0; annealer->place < net->count; annealer->place++) {
        for (uint32_t tries = 0;
             tries < 2 && annealer->place + 1 < net->count && annealer->budget->left > 0; tries++) {
            try_shift(annealer);
        }
        annealer->replay.ended_count = 0;
        start_task(annealer, annealer->order[annealer->place], &annealer->marks[annealer->place]);
    }
    budget_spend(annealer->budget, 100 + net->flow->values.count / 4);
    region_free(scratch);
    return annealer->replay.clock.latest;
}

void anneal(const Annealing *annealing, Schedule *best, Budget *budget) {
    const Net *net = annealing->net;
    uint64_t steps = budget->left;
    if (best->makespan <= annealing->goal ||
        steps < (uint64_t)LEAST_SWEEPS * SWEEP_STEPS * net->count) {
        return;
    }
    Region *scratch = region_new();
    Annealer annealer = {.net = net,
                         .order = COPY_ARRAY(scratch, best->order, net->count),
                         .marks = NEW_ARRAY(scratch, Mark, net->count),
                         .shifter = shifter_new(scratch, net, annealing->seed),
                         .budget = budget};
    TaskId *best_order = COPY_ARRAY(scratch, best->order, net->count);
    Cycles fastest = best->makespan;
    double first_heat = FIRST_HEAT * (double)(net_mean_cycles(net) + 1);
    while (budget->left > 0 && fastest > annealing->goal) {
        double left = (double)budget->left / (double)steps;
        annealer.heat = first_heat * left * left;
        Cycles makespan = sweep(&annealer, annealing);
        if (makespan < fastest) {
            fastest = makespan;
            memcpy(best_order, annealer.order, net->count * sizeof(TaskId));
        }
        progress_show("scheduling", steps - budget->left, steps);
    }
    if (fastest < best->makespan) {
        Schedule found =
            replay_order(scratch, net, annealing->accounts, annealing->limit, best_order);
        schedule_assign(best, &found, net);
    }
    region_free(scratch);
}
