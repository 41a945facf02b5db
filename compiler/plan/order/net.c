#include "plan/order/net.h"

#include "base/sort.h"

static Work describe_task(const Flow *flow, TaskId id, uint32_t workers) {
    const Task *task = &flow->tasks.items[id];
    if (task->op == NO_ID) {
        return (Work){.lane = NO_ID};
    }
    const Op *op = &flow->graph->ops.items[task->op];
    bool on_unit = task->unit != NO_ID;
    if (on_unit && task->part > 0) {
        return (Work){.lane = NO_ID};
    }
    Cycles cycles = on_unit ? op->cycles : task->cycles;
    return (Work){.cycles = cycles,
                  .hold = op->async && !on_unit ? 0 : cycles,
                  .release = op->release,
                  .lane = on_unit ? workers + task->unit : ANY_WORKER,
                  .priority = op->priority};
}

static void classify(Net *net) {
    const Work *first = NULL;
    net->is_serial = true;
    for (TaskId task = 0; task < net->count; task++) {
        const Work *work = &net->work[task];
        if (work->lane == NO_ID) {
            continue;
        }
        first = first ? first : work;
        net->has_priorities |= work->priority != first->priority;
        net->has_releases |= work->release > 0;
        net->is_serial &= work->lane == first->lane && work->hold == work->cycles &&
                          work->release == 0 && (work->lane != ANY_WORKER || net->workers == 1);
    }
}

static const Cycles *longest_paths(Region *region, const Net *net, Lists lists, bool rising) {
    Cycles *length = NEW_ARRAY(region, Cycles, net->count);
    for (uint32_t step = 0; step < net->count; step++) {
        TaskId task = rising ? step : net->count - 1 - step;
        FOR_EACH_IN(other, lists, task) {
            length[task] = max_u64(length[task], length[*other] + net->work[*other].cycles);
        }
    }
    return length;
}

Net net_new(Region *region, const Flow *flow, uint32_t workers) {
    const Dag *dag = &flow->dag;
    Work *work = NEW_ARRAY(region, Work, flow->tasks.count);
    for (TaskId task = 0; task < flow->tasks.count; task++) {
        work[task] = describe_task(flow, task, workers);
    }
    TaskId *predecessors = NEW_ARRAY(region, TaskId, dag->edge_count);
    for (uint32_t i = 0; i < dag->edge_count; i++) {
        predecessors[i] = dag->edges[i].from;
    }
    Net net = {.flow = flow,
               .count = flow->tasks.count,
               .workers = workers,
               .lane_count = workers + flow->graph->units.count,
               .handover = workers > 1 ? flow->graph->handover_cycles : 0,
               .work = work,
               .before = {dag->first_edge, predecessors},
               .after = {dag->first_successor, dag->successors}};
    net.head = longest_paths(region, &net, net.before, true);
    net.tail = longest_paths(region, &net, net.after, false);
    classify(&net);
    return net;
}

Net net_reversed(Region *region, const Net *net) {
    Net reversed = *net;
    reversed.before = net->after;
    reversed.after = net->before;
    reversed.head = net->tail;
    reversed.tail = net->head;
    if (net->has_releases) {
        Work *work = COPY_ARRAY(region, net->work, net->count);
        for (TaskId task = 0; task < net->count; task++) {
            work[task].release = 0;
        }
        reversed.work = work;
    }
    return reversed;
}

uint32_t *net_count_waits(Region *region, const Net *net) {
    uint32_t *waits = NEW_ARRAY(region, uint32_t, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        waits[task] = net->before.first[task + 1] - net->before.first[task];
    }
    return waits;
}

TaskId *net_listed_order(Region *region, const Net *net) {
    TaskId *order = NEW_ARRAY(region, TaskId, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        order[task] = task;
    }
    return order;
}

Cycles net_mean_cycles(const Net *net) {
    Cycles total = 0;
    for (TaskId task = 0; task < net->count; task++) {
        total += net->work[task].cycles;
    }
    return total / max_u32(net->count, 1);
}

TaskId *critical_first(Region *region, const Net *net) {
    Region *scratch = region_new();
    Keyed *keyed = NEW_ARRAY(scratch, Keyed, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        keyed[task] = (Keyed){~(net->tail[task] + net->work[task].cycles), task};
    }
    TaskId *order = sort_to_ids(keyed, net->count, NEW_ARRAY(region, TaskId, net->count));
    region_free(scratch);
    return order;
}

TaskId *urgent_first(Region *region, const Net *net, const TaskId *order, Cycles end) {
    Region *scratch = region_new();
    Keyed *keyed = NEW_ARRAY(scratch, Keyed, net->count);
    end = min_u64(end, TOTAL_LIMIT);
    double pace = (double)end / ((double)(net_mean_cycles(net) + 1) * net->count);
    Cycles slack = end;
    for (TaskId task = 0; task < net->count; task++) {
        slack = min_u64(slack, end - min_u64(end, net->tail[task] + net->work[task].cycles));
    }
    Cycles done = 0;
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = order[place];
        Cycles path = net->tail[task] + net->work[task].cycles;
        Cycles margin = min_u64(path, slack) / 2; /* the path will wait for lanes too */
        Cycles latest = end - min_u64(end, path + margin);
        keyed[place] = (Keyed){min_u64((Cycles)(pace * (double)done), latest), task};
        done += net->work[task].cycles;
    }
    TaskId *urgent = sort_to_ids(keyed, net->count, NEW_ARRAY(region, TaskId, net->count));
    region_free(scratch);
    return urgent;
}
