#include "plan/order/reserve.h"

#include "plan/order/schedule.h"

Reserve *reserve_new(Region *region, const Net *net, const MemoryGuard *guard) {
    const Accounts *accounts = guard->accounts;
    uint32_t value_count = net->flow->values.count;
    Reserve *reserve = NEW(region, Reserve);
    *reserve = (Reserve){.guard = guard,
                         .ledger = ledger_new(region, accounts),
                         .place = order_places(region, guard->safe_order, net->count),
                         .opens = region_no_ids(region, value_count),
                         .closes = NEW_ARRAY(region, uint32_t, value_count),
                         .users_left = NEW_ARRAY(region, uint32_t, value_count)};
    Bytes *needs = NEW_ARRAY(region, Bytes, (uint64_t)net->count * accounts->count);
    Ledger serial = ledger_new(region, accounts);
    for (uint32_t place = 0; place < net->count; place++) {
        TaskId task = guard->safe_order[place];
        ledger_start(&serial, task);
        for (size_t account = 0; account < accounts->count; account++) {
            needs[account * net->count + place] = serial.live.bytes[account];
        }
        ledger_end(&serial, task);
        FOR_EACH_IN(value, accounts->values, task) {
            reserve->opens[*value] = min_u32(reserve->opens[*value], place);
            reserve->closes[*value] = place + 1;
            reserve->users_left[*value] = accounts->entries[*value].unended;
        }
    }
    for (size_t account = 0; account < accounts->count; account++) {
        reserve->needs[account] = heights_new(region, needs + account * net->count, net->count);
    }
    return reserve;
}

/* How the task changes what is live from now until its own place in the safe order. */
static int64_t early_change(const Reserve *reserve, ValueId value) {
    const Entry *entry = &reserve->ledger.entries[value];
    return (entry->started ? 0 : (int64_t)entry->size) -
           (reserve->users_left[value] == 1 ? (int64_t)(entry->size - entry->credit) : 0);
}

bool reserve_admits(Reserve *reserve, TaskId task) {
    const Accounts *accounts = reserve->guard->accounts;
    const Load *limit = &reserve->guard->limit;
    Load load = ledger_preview(&reserve->ledger, task);
    if (!load_within(&load, limit)) {
        return false;
    }
    int64_t change[ACCOUNT_LIMIT] = {0};
    FOR_EACH_IN(value, accounts->values, task) {
        change[accounts->entries[*value].account] += early_change(reserve, *value);
    }
    for (uint32_t account = 0; account < accounts->count; account++) {
        if (change[account] > 0 && reserve->place[task] > reserve->first_waiting &&
            (Bytes)(heights_highest(&reserve->needs[account], reserve->first_waiting,
                                    reserve->place[task]) +
                    change[account]) > limit->bytes[account]) {
            return false;
        }
    }
    return true;
}

void reserve_start(Reserve *reserve, TaskId task) {
    const Lists *values = &reserve->guard->accounts->values;
    uint32_t from = reserve->first_waiting;
    FOR_EACH_IN(value, *values, task) {
        const Entry *entry = &reserve->ledger.entries[*value];
        Heights *needs = &reserve->needs[entry->account];
        if (!entry->started) {
            heights_raise(needs, from, reserve->opens[*value], (int64_t)entry->size);
        }
        if (--reserve->users_left[*value] == 0 && reserve->closes[*value] > from + 1) {
            heights_raise(needs, from, reserve->closes[*value] - 1, -(int64_t)entry->size);
        }
    }
    ledger_start(&reserve->ledger, task);
}
