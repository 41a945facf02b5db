#include "plan/order/dispatch.h"

#include "base/sort.h"
#include "plan/order/schedule.h"

/* Ready tasks that one moment may turn down for lack of memory. */
enum { REFUSAL_LIMIT = 8 };

/* The workers together, or one unit. */
typedef struct {
    Heap ready;
    uint32_t free_lanes;
    bool awake; /* it is in `Dispatcher.awake` */
} Queue;

typedef enum { TASK_WAITING, TASK_READY, TASK_STARTED } Progress;

typedef struct {
    Region *scratch;
    const Net *net;
    Schedule schedule;
    uint32_t started_count;
    Cycles now;
    const uint32_t *rank;
    uint32_t *waits;
    uint8_t *progress;
    Arrival *sent;
    Cycles *lane_free;
    Queue *queues;
    IdVec awake;          /* queues that may have both a task and a lane */
    Heap running;         /* by end */
    Heap holding;         /* queues, by when a lane comes free */
    Heap sleeping;        /* tasks, by release or the end of a handover */
    Heap distant;         /* tasks beyond the guard's reach, by place */
    uint32_t passed_over; /* tasks sent to sleep since the last start */
    Reserve *reserve;
    Cycles work_left; /* for which the tasks not yet started will hold workers */
    Cycles least_makespan;
} Dispatcher;

static uint32_t queue_of(const Net *net, TaskId task) {
    return net->work[task].lane == ANY_WORKER ? 0 : 1 + net->work[task].lane - net->workers;
}

static void wake(Dispatcher *dispatcher, uint32_t id) {
    Queue *queue = &dispatcher->queues[id];
    if (!queue->awake && queue->free_lanes > 0 && queue->ready.count > 0) {
        queue->awake = true;
        VEC_PUSH(dispatcher->scratch, &dispatcher->awake, id);
    }
}

static void enqueue(Dispatcher *dispatcher, TaskId task) {
    uint64_t urgency = (uint64_t)((int64_t)INT32_MAX - dispatcher->net->work[task].priority);
    uint32_t queue = queue_of(dispatcher->net, task);
    const Reserve *reserve = dispatcher->reserve;
    if (reserve && !reserve_reaches(reserve, reserve->place[task])) {
        heap_push(dispatcher->scratch, &dispatcher->distant, reserve->place[task], task);
        return;
    }
    dispatcher->progress[task] = TASK_READY;
    heap_push(dispatcher->scratch, &dispatcher->queues[queue].ready,
              urgency << 32 | dispatcher->rank[task], task);
    wake(dispatcher, queue);
}

static void record_start(Dispatcher *dispatcher, TaskId task, LaneId lane, Cycles start) {
    Schedule *schedule = &dispatcher->schedule;
    Cycles end = start + dispatcher->net->work[task].cycles;
    schedule->order[dispatcher->started_count++] = task;
    schedule->lane[task] = lane;
    schedule->start[task] = start;
    schedule->makespan = max_u64(schedule->makespan, end);
    dispatcher->progress[task] = TASK_STARTED;
    heap_push(dispatcher->scratch, &dispatcher->running, end, task);
    Reserve *reserve = dispatcher->reserve;
    if (reserve) {
        reserve_start(reserve, task);
        while (reserve->first_waiting < dispatcher->net->count &&
               dispatcher->progress[reserve->guard->safe_order[reserve->first_waiting]] ==
                   TASK_STARTED) {
            reserve->first_waiting++;
        }
    }
}

static void start_call(Dispatcher *dispatcher, TaskId task) {
    const Net *net = dispatcher->net;
    const Work *work = &net->work[task];
    Arrival arrival = net_arrival(net, dispatcher->sent, task);
    LaneId lane = work->lane;
    if (lane == ANY_WORKER) {
        lane = arrival.home;
        for (LaneId next = 0; lane == NO_ID || dispatcher->lane_free[lane] > dispatcher->now;) {
            lane = next++;
        }
    }
    Cycles start = max_u64(dispatcher->now, arrival_on(net, &arrival, lane));
    dispatcher->passed_over = 0;
    dispatcher->lane_free[lane] = start + work->hold;
    dispatcher->sent[task] = arrival_of_call(net, lane, start + work->cycles);
    dispatcher->queues[queue_of(net, task)].free_lanes--;
    heap_push(dispatcher->scratch, &dispatcher->holding, start + work->hold, queue_of(net, task));
    record_start(dispatcher, task, lane, start);
    dispatcher->work_left -= work->lane == ANY_WORKER ? work->hold : 0;
    dispatcher->least_makespan = max_u64(start + work->cycles + net->tail[task],
                                         dispatcher->now + dispatcher->work_left / net->workers);
}

static void make_ready(Dispatcher *dispatcher, TaskId task) {
    const Work *work = &dispatcher->net->work[task];
    if (work->lane == NO_ID) {
        dispatcher->sent[task] = net_arrival(dispatcher->net, dispatcher->sent, task);
        record_start(dispatcher, task, NO_ID, dispatcher->now);
    } else if (work->release > dispatcher->now) {
        heap_push(dispatcher->scratch, &dispatcher->sleeping, work->release, task);
    } else {
        enqueue(dispatcher, task);
    }
}

static bool is_due(const Heap *heap, Cycles now) {
    return heap->count > 0 && heap->items[0].key <= now;
}

static void handle_events(Dispatcher *dispatcher) {
    const Lists *after = &dispatcher->net->after;
    while (is_due(&dispatcher->running, dispatcher->now)) {
        TaskId task = heap_pop(&dispatcher->running).id;
        if (dispatcher->reserve) {
            ledger_end(&dispatcher->reserve->ledger, task);
        }
        FOR_EACH_IN(next, *after, task) {
            if (--dispatcher->waits[*next] == 0) {
                make_ready(dispatcher, *next);
            }
        }
    }
    while (is_due(&dispatcher->holding, dispatcher->now)) {
        uint32_t queue = heap_pop(&dispatcher->holding).id;
        dispatcher->queues[queue].free_lanes++;
        wake(dispatcher, queue);
    }
    while (dispatcher->distant.count > 0 &&
           reserve_reaches(dispatcher->reserve, dispatcher->distant.items[0].key)) {
        enqueue(dispatcher, heap_pop(&dispatcher->distant).id);
    }
    while (is_due(&dispatcher->sleeping, dispatcher->now)) {
        enqueue(dispatcher, heap_pop(&dispatcher->sleeping).id);
    }
}

/* Rather than keep a free worker waiting for a handover, lets the task sleep until one can start
 * it. That is tried for only a few tasks between two starts, which keeps the work linear. */
static bool sleeps_for_handover(Dispatcher *dispatcher, TaskId task) {
    const Net *net = dispatcher->net;
    if (net->handover == 0 || net->has_priorities || net->work[task].lane != ANY_WORKER ||
        dispatcher->passed_over == REFUSAL_LIMIT) {
        return false;
    }
    Arrival arrival = net_arrival(net, dispatcher->sent, task);
    Cycles soonest = arrival.elsewhere;
    if (arrival.home != NO_ID) {
        soonest = min_u64(soonest, max_u64(arrival.at_home, dispatcher->lane_free[arrival.home]));
    }
    if (soonest <= dispatcher->now) {
        return false;
    }
    dispatcher->passed_over++;
    dispatcher->progress[task] = TASK_WAITING;
    heap_push(dispatcher->scratch, &dispatcher->sleeping, soonest, task);
    return true;
}

/* The queue's best task that memory allows, or NO_ID. */
static TaskId take_best(Dispatcher *dispatcher, Queue *queue, uint32_t *refusals) {
    Keyed refused[REFUSAL_LIMIT];
    uint32_t count = 0;
    TaskId taken = NO_ID;
    while (taken == NO_ID && queue->ready.count > 0 && *refusals + count < REFUSAL_LIMIT) {
        Keyed best = heap_pop(&queue->ready);
        if (dispatcher->progress[best.id] == TASK_STARTED ||
            sleeps_for_handover(dispatcher, best.id)) {
            continue;
        }
        if (!dispatcher->reserve || reserve_admits(dispatcher->reserve, best.id)) {
            taken = best.id;
        } else {
            refused[count++] = best;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        heap_push(dispatcher->scratch, &queue->ready, refused[i].key, refused[i].id);
    }
    *refusals += count;
    return taken;
}

/* The safe order's next task, if it can start. When nothing else runs, it must. */
static TaskId take_safe(Dispatcher *dispatcher) {
    Reserve *reserve = dispatcher->reserve;
    TaskId task = reserve->guard->safe_order[reserve->first_waiting];
    bool can_start = dispatcher->progress[task] == TASK_READY &&
                     dispatcher->queues[queue_of(dispatcher->net, task)].free_lanes > 0 &&
                     (dispatcher->running.count == 0 || reserve_admits(reserve, task));
    return can_start ? task : NO_ID;
}

static TaskId choose_task(Dispatcher *dispatcher) {
    IdVec *awake = &dispatcher->awake;
    uint32_t refusals = 0;
    for (uint32_t left = awake->count; left-- > 0 && refusals < REFUSAL_LIMIT;) {
        Queue *queue = &dispatcher->queues[awake->items[left]];
        TaskId task = queue->free_lanes ? take_best(dispatcher, queue, &refusals) : NO_ID;
        if (task != NO_ID) {
            return task;
        }
        if (queue->free_lanes == 0 || queue->ready.count == 0) {
            queue->awake = false;
            awake->items[left] = awake->items[--awake->count];
        }
    }
    return dispatcher->reserve ? take_safe(dispatcher) : NO_ID;
}

static Cycles next_time(const Heap *heap) {
    return heap->count > 0 ? heap->items[0].key : UNLIMITED;
}

static Dispatcher dispatcher_new(Region *scratch, const Net *net, const TaskId *preference,
                                 Schedule schedule) {
    uint32_t queue_count = 1 + net->lane_count - net->workers;
    Dispatcher dispatcher = {.scratch = scratch,
                             .net = net,
                             .schedule = schedule,
                             .rank = order_places(scratch, preference, net->count),
                             .waits = net_count_waits(scratch, net),
                             .progress = NEW_ARRAY(scratch, uint8_t, net->count),
                             .sent = NEW_ARRAY(scratch, Arrival, net->count),
                             .lane_free = NEW_ARRAY(scratch, Cycles, net->lane_count),
                             .queues = NEW_ARRAY(scratch, Queue, queue_count)};
    for (uint32_t queue = 0; queue < queue_count; queue++) {
        dispatcher.queues[queue].free_lanes = queue == 0 ? net->workers : 1;
    }
    for (TaskId task = 0; task < net->count; task++) {
        dispatcher.work_left += net->work[task].lane == ANY_WORKER ? net->work[task].hold : 0;
    }
    return dispatcher;
}

Attempt dispatch_by(Region *region, const Net *net, const TaskId *preference,
                    const MemoryGuard *guard, Cycles goal) {
    Region *scratch = region_new();
    Dispatcher dispatcher = dispatcher_new(scratch, net, preference, schedule_new(region, net));
    dispatcher.reserve = guard ? reserve_new(scratch, net, guard) : NULL;
    for (TaskId task = 0; task < net->count; task++) {
        if (dispatcher.waits[task] == 0) {
            make_ready(&dispatcher, task);
        }
    }
    for (handle_events(&dispatcher);
         dispatcher.started_count < net->count && dispatcher.least_makespan <= goal;
         handle_events(&dispatcher)) {
        TaskId task = choose_task(&dispatcher);
        if (task != NO_ID) {
            start_call(&dispatcher, task);
        } else {
            dispatcher.now =
                min_u64(next_time(&dispatcher.running),
                        min_u64(next_time(&dispatcher.holding), next_time(&dispatcher.sleeping)));
        }
    }
    region_free(scratch);
    if (dispatcher.started_count < net->count) {
        return (Attempt){{.makespan = UNLIMITED}, dispatcher.started_count};
    }
    schedule_sort(&dispatcher.schedule, net);
    return (Attempt){dispatcher.schedule, net->count};
}

Schedule dispatch(Region *region, const Net *net, const TaskId *preference,
                  const MemoryGuard *guard) {
    return dispatch_by(region, net, preference, guard, UNLIMITED).schedule;
}
