#include "plan/order/ledger.h"

#include "base/sort.h"

static bool is_permanent(const Value *value) {
    return value->from_start && value->to_end;
}

static const uint32_t *number_accounts(Region *region, const Flow *flow, const PoolId *pools,
                                       uint32_t *count) {
    uint32_t *of_pool = region_no_ids(region, flow->graph->pools.count);
    for (ValueId id = 0; id < flow->values.count; id++) {
        const Value *value = &flow->values.items[id];
        PoolId pool = pools[value->group];
        if (pool != NO_ID && of_pool[pool] == NO_ID && value->size > 0 && !is_permanent(value)) {
            of_pool[pool] = min_u32(*count, ACCOUNT_LIMIT - 1);
            *count = of_pool[pool] + 1;
        }
    }
    return of_pool;
}

static Lists list_changing_values(Region *region, const Flow *flow, const Entry *entries) {
    uint32_t *first = NEW_ARRAY(region, uint32_t, (size_t)flow->tasks.count + 1);
    ValueId *items = NEW_ARRAY(region, ValueId, flow->first_task_value[flow->tasks.count]);
    uint32_t count = 0;
    for (TaskId task = 0; task < flow->tasks.count; task++) {
        for (uint32_t i = flow->first_task_value[task]; i < flow->first_task_value[task + 1]; i++) {
            ValueId value = flow->task_values[i];
            if (entries[value].size > 0 && !is_permanent(&flow->values.items[value])) {
                items[count++] = value;
            }
        }
        first[task + 1] = count;
    }
    return (Lists){first, items};
}

static void index_overwrites(Region *region, Accounts *accounts, OverwriteVec overwrites) {
    uint32_t op_count = accounts->flow->graph->ops.count;
    uint32_t *first = NEW_ARRAY(region, uint32_t, (size_t)op_count + 1);
    for (uint32_t i = 0; i < overwrites.count; i++) {
        const Overwrite *overwrite = &overwrites.items[i];
        const Entry *read = &accounts->entries[overwrite->read.items[0]];
        const Entry *written = &accounts->entries[overwrite->written.items[0]];
        if (overwrite->usable && read->size && written->size && read->account == written->account) {
            VEC_PUSH(region, &accounts->overwrites, *overwrite);
            first[overwrite->op + 1]++;
        }
    }
    sum_counts(first, (size_t)op_count + 1);
    accounts->first_overwrite = accounts->overwrites.count ? first : NULL;
}

Bytes *find_granules(Region *region, const Flow *flow) {
    Bytes *granules = NEW_ARRAY(region, Bytes, flow->graph->pools.count);
    for (PoolId pool = 0; pool < flow->graph->pools.count; pool++) {
        granules[pool] = flow->graph->pools.items[pool].align;
    }
    for (ValueId id = 0; id < flow->values.count; id++) {
        const Value *value = &flow->values.items[id];
        Bytes start = value->offset + flow->groups.items[value->group].pin;
        IdVec pools = group_pools(flow, value->group);
        for (uint32_t i = 0; start > 0 && i < pools.count; i++) {
            granules[pools.items[i]] = min_u64(granules[pools.items[i]], start & -start);
        }
    }
    return granules;
}

/* Pinned scratch may lie over its op's other operands, which are counted already. */
static Bytes own_bytes(const Flow *flow, ValueId id) {
    const Value *value = &flow->values.items[id];
    bool may_overlap = flow->groups.items[value->group].pinned && value->user_count == 1 &&
                       flow->graph->buffers.items[value->buffer].role == ROLE_SCRATCH;
    return may_overlap ? pinned_bytes_apart(flow, flow->users.items[value->first_user], id, NO_ID)
                       : value->size;
}

Accounts accounts_new(Region *region, const Flow *flow, const PoolId *pools,
                      OverwriteVec overwrites) {
    const Bytes *granules = find_granules(region, flow);
    Accounts accounts = {.flow = flow, .granules = granules};
    accounts.of_pool = number_accounts(region, flow, pools, &accounts.count);
    Entry *entries = NEW_ARRAY(region, Entry, flow->values.count);
    for (ValueId id = 0; id < flow->values.count; id++) {
        const Value *value = &flow->values.items[id];
        PoolId pool = pools[value->group];
        if (pool == NO_ID || accounts.of_pool[pool] == NO_ID ||
            (value->user_count == 0 && !value->to_end)) {
            continue;
        }
        entries[id] = (Entry){.size = align_up(own_bytes(flow, id), granules[pool]),
                              .started = value->from_start,
                              .unended = value->user_count + value->to_end,
                              .account = accounts.of_pool[pool]};
        accounts.initial.bytes[entries[id].account] += value->from_start ? entries[id].size : 0;
    }
    accounts.entries = entries;
    accounts.values = list_changing_values(region, flow, entries);
    index_overwrites(region, &accounts, overwrites);
    return accounts;
}

Ledger ledger_new(Region *region, const Accounts *accounts) {
    return (Ledger){accounts, COPY_ARRAY(region, accounts->entries, accounts->flow->values.count),
                    accounts->initial};
}

/* The op has not begun, and nothing else still needs what it reads. */
static bool can_overwrite(const Ledger *ledger, const Overwrite *overwrite) {
    uint32_t parts = ledger->accounts->flow->graph->ops.items[overwrite->op].parts;
    bool can = ledger->entries[overwrite->written.items[0]].started == 0;
    for (uint32_t i = 0; can && i < overwrite->read.count; i++) {
        can = ledger->entries[overwrite->read.items[i]].unended == parts;
    }
    return can;
}

static Bytes total_size(const Ledger *ledger, IdVec values) {
    Bytes total = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        total += ledger->entries[values.items[i]].size;
    }
    return total;
}

void ledger_overwrite(Ledger *ledger, TaskId task, Load *load, bool record) {
    const Accounts *accounts = ledger->accounts;
    OpId op = accounts->flow->tasks.items[task].op;
    if (op == NO_ID) {
        return;
    }
    for (uint32_t i = accounts->first_overwrite[op]; i < accounts->first_overwrite[op + 1]; i++) {
        const Overwrite *overwrite = &accounts->overwrites.items[i];
        if (can_overwrite(ledger, overwrite)) {
            Entry *read = &ledger->entries[overwrite->read.items[0]];
            Bytes saved = min_u64(total_size(ledger, overwrite->written),
                                  total_size(ledger, overwrite->read));
            load->bytes[read->account] -= saved;
            read->credit = record ? saved : read->credit;
        }
    }
}

void ledger_undo_overwrite(Ledger *ledger, TaskId task) {
    const Accounts *accounts = ledger->accounts;
    OpId op = accounts->flow->tasks.items[task].op;
    if (op == NO_ID) {
        return;
    }
    for (uint32_t i = accounts->first_overwrite[op]; i < accounts->first_overwrite[op + 1]; i++) {
        const Overwrite *overwrite = &accounts->overwrites.items[i];
        if (ledger->entries[overwrite->written.items[0]].started == 0) {
            Entry *read = &ledger->entries[overwrite->read.items[0]];
            ledger->live.bytes[read->account] += read->credit;
            read->credit = 0;
        }
    }
}

Load order_peak(const Accounts *accounts, const TaskId *order) {
    Region *scratch = region_new();
    Ledger ledger = ledger_new(scratch, accounts);
    Load peak = ledger.live;
    for (uint32_t place = 0; place < accounts->flow->tasks.count; place++) {
        ledger_start(&ledger, order[place]);
        load_raise(&peak, &ledger.live);
        ledger_end(&ledger, order[place]);
    }
    region_free(scratch);
    return peak;
}

Load schedule_peak(const Net *net, const Accounts *accounts, const Schedule *schedule) {
    Region *scratch = region_new();
    Ledger ledger = ledger_new(scratch, accounts);
    Load peak = ledger.live;
    Heap running = {0};
    for (uint32_t place = 0; place < accounts->flow->tasks.count; place++) {
        TaskId task = schedule->order[place];
        Cycles start = schedule->start[task];
        while (running.count > 0 && running.items[0].key <= start) {
            ledger_end(&ledger, heap_pop(&running).id);
        }
        ledger_start(&ledger, task);
        load_raise(&peak, &ledger.live);
        heap_push(scratch, &running, start + net->work[task].cycles, task);
    }
    region_free(scratch);
    return peak;
}

static Bytes excess_of(const Load *peak, const Load *limit) {
    Bytes excess = 0;
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        excess += peak->bytes[account] - min_u64(peak->bytes[account], limit->bytes[account]);
    }
    return excess;
}

bool peak_is_lower(const Load *peak, const Load *other, const Load *limit) {
    Bytes excess = excess_of(peak, limit);
    Bytes other_excess = excess_of(other, limit);
    return excess != other_excess ? excess < other_excess : load_total(peak) < load_total(other);
}

Load accounts_load(const Accounts *accounts, const Bytes *sizes) {
    Load load = {0};
    for (PoolId pool = 0; pool < accounts->flow->graph->pools.count; pool++) {
        if (accounts->of_pool[pool] != NO_ID) {
            Bytes *bytes = &load.bytes[accounts->of_pool[pool]];
            Bytes size = sizes[pool];
            *bytes = saturating_add(
                *bytes, size == UNLIMITED ? size : align_up(size, accounts->granules[pool]));
        }
    }
    return load;
}
