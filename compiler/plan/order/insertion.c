#include "plan/order/insertion.h"

#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/sort.h"
#include "plan/order/schedule.h"

/* A lane forgets all but its latest gaps, which keeps a pass linear. */
enum { GAP_LIMIT = 16, RESTART_ROUNDS = 200 };

typedef struct {
    Cycles start, end;
} Gap;

/* By rising time; the last gap never ends. */
typedef struct {
    Gap gaps[GAP_LIMIT + 1];
    uint32_t count;
} Lane;

typedef struct {
    LaneId lane;
    uint32_t gap;
    Cycles start, idle; /* the idle time that it leaves before it */
} Opening;

typedef struct {
    Region *scratch;
    const Net *forward;
    Net backward;
    Lane *lanes;
    Arrival *sent;
    uint32_t *waits;
    Cycles *keys; /* by task: the least goes first */
    bool *stays; /* by task: it leaves its inputs' worker only to gain more than a way back costs */
    Heap ready;
    Schedule schedule; /* in the order of insertion */
    Random random;
    Budget budget;
} Inserter;

static void look_at_lane(const Inserter *inserter, LaneId id, Cycles arrival, Cycles hold,
                         Opening *best) {
    const Lane *lane = &inserter->lanes[id];
    for (uint32_t index = lane->count; index-- > 0 && lane->gaps[index].end > arrival;) {
        Gap gap = lane->gaps[index];
        Cycles start = max_u64(gap.start, arrival);
        bool better =
            start < best->start || (start == best->start && start - gap.start < best->idle);
        if (better && start + hold <= gap.end) {
            *best = (Opening){id, index, start, start - gap.start};
        }
    }
}

static void occupy(Lane *lane, uint32_t index, Cycles start, Cycles hold) {
    Gap before = {lane->gaps[index].start, start};
    Gap after = {start + hold, lane->gaps[index].end};
    uint32_t pieces = (uint32_t)(before.start < before.end) + (after.start < after.end);
    if (pieces != 1) {
        memmove(&lane->gaps[index + pieces], &lane->gaps[index + 1],
                (lane->count - index - 1) * sizeof(Gap));
        lane->count = lane->count + pieces - 1;
    }
    if (before.start < before.end) {
        lane->gaps[index++] = before;
    }
    if (after.start < after.end) {
        lane->gaps[index] = after;
    }
    if (lane->count > GAP_LIMIT) {
        memmove(&lane->gaps[0], &lane->gaps[1], --lane->count * sizeof(Gap));
    }
}

static void insert_task(Inserter *inserter, const Net *net, TaskId task) {
    const Work *work = &net->work[task];
    Arrival arrival = inserter->sent[task] = net_arrival(net, inserter->sent, task);
    Opening best = {NO_ID, 0, work->lane == NO_ID ? arrival.end : UNLIMITED, 0};
    if (work->lane == ANY_WORKER) {
        for (LaneId lane = 0; lane < net->workers && (best.idle || best.start > arrival.at_home);
             lane++) {
            look_at_lane(inserter, lane, arrival_on(net, &arrival, lane), work->hold, &best);
        }
        if (inserter->stays[task] && arrival.home != NO_ID) {
            Opening at_home = {NO_ID, 0, UNLIMITED, 0};
            look_at_lane(inserter, arrival.home, arrival.at_home, work->hold, &at_home);
            best = at_home.start <= best.start + net->handover ? at_home : best;
        }
    } else if (work->lane != NO_ID) {
        look_at_lane(inserter, work->lane, arrival.end, work->hold, &best);
    }
    if (best.lane != NO_ID) {
        occupy(&inserter->lanes[best.lane], best.gap, best.start, work->hold);
        inserter->sent[task] = arrival_of_call(net, best.lane, best.start + work->cycles);
    }
    inserter->schedule.lane[task] = best.lane;
    inserter->schedule.start[task] = best.start;
    inserter->schedule.makespan = max_u64(inserter->schedule.makespan, best.start + work->cycles);
}

static uint64_t pass_cost(const Net *net) {
    return (uint64_t)net->count * (6 + net->workers / 2) + net->before.first[net->count] +
           net->lane_count;
}

static void run_pass(Inserter *inserter, const Net *net) {
    for (LaneId lane = 0; lane < net->lane_count; lane++) {
        inserter->lanes[lane].gaps[0] = (Gap){0, UNLIMITED};
        inserter->lanes[lane].count = 1;
    }
    for (TaskId task = 0; task < net->count; task++) {
        inserter->waits[task] = net->before.first[task + 1] - net->before.first[task];
        if (inserter->waits[task] == 0) {
            heap_push(inserter->scratch, &inserter->ready, inserter->keys[task], task);
        }
    }
    inserter->schedule.makespan = 0;
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = inserter->schedule.order[place] = heap_pop(&inserter->ready).id;
        insert_task(inserter, net, task);
        FOR_EACH_IN(next, net->after, task) {
            if (--inserter->waits[*next] == 0) {
                heap_push(inserter->scratch, &inserter->ready, inserter->keys[*next], *next);
            }
        }
    }
    budget_spend(&inserter->budget, pass_cost(net));
}

/* Schedules in the other direction of time, the tasks that ended last going first. */
static void turn_round(Inserter *inserter, const Net *net) {
    const Schedule *schedule = &inserter->schedule;
    for (TaskId task = 0; task < net->count; task++) {
        inserter->keys[task] = schedule->makespan - schedule->start[task] - net->work[task].cycles;
    }
    run_pass(inserter, net);
}

static void keep_if_faster(const Inserter *inserter, Schedule *best) {
    if (inserter->schedule.makespan < best->makespan) {
        schedule_assign(best, &inserter->schedule, inserter->forward);
        schedule_sort(best, inserter->forward);
    }
}

static void run_round(Inserter *inserter, Schedule *best, Cycles goal) {
    run_pass(inserter, inserter->forward);
    keep_if_faster(inserter, best);
    if (best->makespan > goal && inserter->budget.left >= 2 * pass_cost(inserter->forward)) {
        turn_round(inserter, &inserter->backward);
        turn_round(inserter, inserter->forward);
        keep_if_faster(inserter, best);
    }
}

/* Delays a random share of the tasks, each by up to a few times what a task takes. */
static void disturb(Inserter *inserter, const Cycles *times, Cycles typical) {
    uint32_t one_in = 1U << random_below(&inserter->random, 4);
    Cycles reach = saturating_mul(typical, 1U << random_below(&inserter->random, 4));
    for (TaskId task = 0; task < inserter->forward->count; task++) {
        uint64_t bits = random_next(&inserter->random);
        Cycles delay = (bits & (one_in - 1)) == 0 ? (bits >> 4) % reach : 0;
        inserter->keys[task] = saturating_add(times[task], delay);
    }
}

/* Tries all tasks staying, then changes the minds of a few at a time. */
static void vary_staying(Inserter *inserter, const bool *current, uint32_t round) {
    uint32_t count = inserter->forward->count;
    for (TaskId task = 0; inserter->forward->handover > 0 && task < count; task++) {
        inserter->stays[task] =
            round == 0 || current[task] != (random_below(&inserter->random, count) < 2);
    }
}

static Cycles *latest_starts(Region *region, const Net *net) {
    Cycles *times = NEW_ARRAY(region, Cycles, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        times[task] = TOTAL_LIMIT - net->tail[task] - net->work[task].cycles;
    }
    return times;
}

void search_insertions(const Net *net, Schedule *best, Cycles goal, uint64_t steps, uint64_t seed) {
    if (best->makespan <= goal || steps < pass_cost(net)) {
        return;
    }
    Region *scratch = region_new();
    const Cycles *critical = latest_starts(scratch, net);
    Inserter inserter = {.scratch = scratch,
                         .forward = net,
                         .backward = net_reversed(scratch, net),
                         .lanes = NEW_ARRAY(scratch, Lane, net->lane_count),
                         .sent = NEW_ARRAY(scratch, Arrival, net->count),
                         .waits = NEW_ARRAY(scratch, uint32_t, net->count),
                         .keys = COPY_ARRAY(scratch, critical, net->count),
                         .stays = NEW_ARRAY(scratch, bool, net->count),
                         .schedule = schedule_new(scratch, net),
                         .random = {seed},
                         .budget = {steps}};
    Cycles typical = net_mean_cycles(net) + net->handover + 1;
    Schedule current = schedule_new(scratch, net);
    bool *current_stays = NEW_ARRAY(scratch, bool, net->count);
    for (uint32_t round = 0; best->makespan > goal && inserter.budget.left >= pass_cost(net);
         round++) {
        run_round(&inserter, best, goal);
        if (round % RESTART_ROUNDS == 0 || inserter.schedule.makespan <= current.makespan) {
            schedule_assign(&current, &inserter.schedule, net);
            memcpy(current_stays, inserter.stays, net->count * sizeof *current_stays);
        }
        vary_staying(&inserter, current_stays, round);
        bool restarts = (round + 1) % RESTART_ROUNDS == 0;
        disturb(&inserter, restarts ? critical : current.start, round == 0 ? 1 : typical);
        progress_show("scheduling", steps - inserter.budget.left, steps);
    }
    region_free(scratch);
}
