#include "plan/order/seeds.h"

#include "base/sort.h"

/* A task's memory, reckoned as if its ancestors formed a tree. */
typedef struct {
    Bytes result, peak;
} Need;

/* Each task's predecessors, and the tasks with no successor as those of one more. */
typedef struct {
    uint32_t *first;
    Keyed *inputs;
} Demands;

static Need own_need(const Accounts *accounts, TaskId task) {
    const Flow *flow = accounts->flow;
    Need need = {0};
    FOR_EACH_IN(id, accounts->values, task) {
        const Value *value = &flow->values.items[*id];
        bool makes = !value->from_start && flow->users.items[value->first_user] == task;
        need.result +=
            makes && accounts->entries[*id].unended > 1 ? accounts->entries[*id].size : 0;
        need.peak += accounts->entries[*id].size;
    }
    return need;
}

/* Sorts the inputs, and returns the peak of making them in that order. */
static Bytes sort_inputs(Keyed *inputs, uint32_t count, const Need *needs, Random *random) {
    for (uint32_t i = 0; i < count; i++) {
        Need need = needs[inputs[i].id];
        inputs[i].key = random ? random_next(random) : ~(need.peak - need.result);
    }
    sort_keyed(inputs, count);
    Bytes held = 0;
    Bytes peak = 0;
    for (uint32_t i = 0; i < count; i++) {
        peak = max_u64(peak, saturating_add(held, needs[inputs[i].id].peak));
        held = saturating_add(held, needs[inputs[i].id].result);
    }
    return peak;
}

static Demands list_demands(Region *region, const Net *net, const Accounts *accounts,
                            Random *random) {
    uint32_t count = net->before.first[net->count];
    Demands demands = {NEW_ARRAY(region, uint32_t, (size_t)net->count + 2),
                       NEW_ARRAY(region, Keyed, (size_t)count + net->count)};
    for (uint32_t i = 0; i < count; i++) {
        demands.inputs[i].id = net->before.items[i];
    }
    Need *needs = NEW_ARRAY(region, Need, net->count);
    for (TaskId task = 0; task < net->count; task++) {
        uint32_t first = demands.first[task];
        demands.first[task + 1] = net->before.first[task + 1];
        Bytes peak =
            sort_inputs(demands.inputs + first, demands.first[task + 1] - first, needs, random);
        needs[task] = own_need(accounts, task);
        needs[task].peak = max_u64(needs[task].peak, peak);
        if (net->after.first[task] == net->after.first[task + 1]) {
            demands.inputs[count++].id = task;
        }
    }
    uint32_t first_sink = demands.first[net->count];
    demands.first[net->count + 1] = count;
    sort_inputs(demands.inputs + first_sink, count - first_sink, needs, random);
    return demands;
}

TaskId *order_on_demand(Region *region, const Net *net, const Accounts *accounts, Random *random) {
    Region *scratch = region_new();
    Demands demands = list_demands(scratch, net, accounts, random);
    uint32_t *next = COPY_ARRAY(scratch, demands.first, (size_t)net->count + 1);
    bool *seen = NEW_ARRAY(scratch, bool, net->count);
    TaskId *order = NEW_ARRAY(region, TaskId, net->count);
    IdVec path = {0};
    VEC_PUSH(scratch, &path, net->count);
    for (uint32_t count = 0; count < net->count;) {
        TaskId task = path.items[path.count - 1];
        if (next[task] == demands.first[task + 1]) {
            order[count++] = task;
            path.count--;
            continue;
        }
        TaskId input = demands.inputs[next[task]++].id;
        if (!seen[input]) {
            seen[input] = true;
            VEC_PUSH(scratch, &path, input);
        }
    }
    region_free(scratch);
    return order;
}

/* A task with many operands is looked at again for only this many of them. */
enum { SECOND_LOOK_LIMIT = 16 };

typedef struct {
    Region *scratch;
    const Net *net;
    Ledger ledger;
    Load peak;
    uint32_t *waits; /* NO_ID once the task has run */
    uint8_t *looks;
    TaskId *last_user; /* by value: the exclusive or of the users that have not run */
    IdVec suspects;    /* tasks that may have become harmless */
    TaskId *order;
    uint32_t count;
} Hastener;

static void run_task(Hastener *hastener, TaskId task) {
    const Lists *after = &hastener->net->after;
    const Lists *values = &hastener->ledger.accounts->values;
    hastener->order[hastener->count++] = task;
    hastener->waits[task] = NO_ID;
    ledger_start(&hastener->ledger, task);
    load_raise(&hastener->peak, &hastener->ledger.live);
    ledger_end(&hastener->ledger, task);
    FOR_EACH_IN(value, *values, task) {
        TaskId last = hastener->last_user[*value] ^= task;
        if (hastener->ledger.entries[*value].unended == 1 &&
            !hastener->net->flow->values.items[*value].to_end && hastener->waits[last] == 0 &&
            hastener->looks[last] < SECOND_LOOK_LIMIT) {
            hastener->looks[last]++;
            VEC_PUSH(hastener->scratch, &hastener->suspects, last);
        }
    }
    for (uint32_t i = after->first[task + 1]; i-- > after->first[task];) {
        if (--hastener->waits[after->items[i]] == 0) {
            VEC_PUSH(hastener->scratch, &hastener->suspects, after->items[i]);
        }
    }
}

static void run_harmless_tasks(Hastener *hastener) {
    while (hastener->suspects.count > 0) {
        TaskId task = hastener->suspects.items[--hastener->suspects.count];
        if (hastener->waits[task] == 0 && ledger_would_shrink(&hastener->ledger, task)) {
            Load load = ledger_preview(&hastener->ledger, task);
            if (load_within(&load, &hastener->peak)) {
                run_task(hastener, task);
            }
        }
    }
}

TaskId *order_hastened(Region *region, const Net *net, const Accounts *accounts,
                       const TaskId *order) {
    Region *scratch = region_new();
    Hastener hastener = {.scratch = scratch,
                         .net = net,
                         .ledger = ledger_new(scratch, accounts),
                         .peak = order_peak(accounts, order),
                         .waits = net_count_waits(scratch, net),
                         .looks = NEW_ARRAY(scratch, uint8_t, net->count),
                         .last_user = NEW_ARRAY(scratch, TaskId, net->flow->values.count),
                         .order = NEW_ARRAY(region, TaskId, net->count)};
    for (TaskId task = net->count; task-- > 0;) {
        FOR_EACH_IN(value, accounts->values, task) {
            hastener.last_user[*value] ^= task;
        }
        if (hastener.waits[task] == 0) {
            VEC_PUSH(scratch, &hastener.suspects, task);
        }
    }
    for (uint32_t place = 0; place < net->count; place++) {
        run_harmless_tasks(&hastener);
        if (hastener.waits[order[place]] != NO_ID) {
            run_task(&hastener, order[place]);
        }
    }
    region_free(scratch);
    return hastener.order;
}
