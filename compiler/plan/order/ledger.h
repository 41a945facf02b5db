/* Counts the bytes that are live as tasks start and end, which lets a scheduler judge memory
 * without placing anything. */
#ifndef SCHEDC_PLAN_ORDER_LEDGER_H
#define SCHEDC_PLAN_ORDER_LEDGER_H

#include "plan/depend/overwrites.h"
#include "plan/order/net.h"

/* Each pool in use has an account; past this many, the rest share the last. */
enum { ACCOUNT_LIMIT = 4 };

typedef struct {
    Bytes bytes[ACCOUNT_LIMIT];
} Load;

#define NO_LIMIT ((Load){{UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED}})

typedef struct {
    Bytes size;
    Bytes credit;     /* the bytes of it that another value is overwriting */
    uint32_t started; /* users, and one more if it is there from the start */
    uint32_t unended; /* users, and one more if it stays to the end */
    uint32_t account;
} Entry;

/* What all ledgers of one Flow share. */
typedef struct {
    const Flow *flow;
    uint32_t count;
    const uint32_t *of_pool; /* NO_ID for a pool with nothing to count */
    const Bytes *granules;
    const Entry *entries; /* by value, before any task has started */
    Lists values;         /* by task: those that come or go */
    Load initial;
    OverwriteVec overwrites;
    const uint32_t *first_overwrite; /* by op, with one more; NULL when there are none */
} Accounts;

/* By pool: what every value's address there is a multiple of. Its size counts as one too. */
Bytes *find_granules(Region *region, const Flow *flow);

/* `pools` is by group; NO_ID leaves one out. */
Accounts accounts_new(Region *region, const Flow *flow, const PoolId *pools,
                      OverwriteVec overwrites);

/* The most that the accounts can show while the pools have these sizes. */
Load accounts_load(const Accounts *accounts, const Bytes *sizes);

typedef struct {
    const Accounts *accounts;
    Entry *entries;
    Load live;
} Ledger;

Ledger ledger_new(Region *region, const Accounts *accounts);

/* The most that is live when the tasks run one at a time. */
Load order_peak(const Accounts *accounts, const TaskId *order);

/* The most that is live at any time in a schedule that is in order of start. */
Load schedule_peak(const Net *net, const Accounts *accounts, const Schedule *schedule);

/* It passes the limit by less, or by as much and with less in all. */
bool peak_is_lower(const Load *peak, const Load *other, const Load *limit);

/* Takes from `load` what the task would save by writing in place. With `record`, it does so. */
void ledger_overwrite(Ledger *ledger, TaskId task, Load *load, bool record);

static inline bool load_within(const Load *load, const Load *limit) {
    bool within = true;
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        within &= load->bytes[account] <= limit->bytes[account];
    }
    return within;
}

static inline void load_raise(Load *peak, const Load *load) {
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        peak->bytes[account] = max_u64(peak->bytes[account], load->bytes[account]);
    }
}

static inline Bytes load_total(const Load *load) {
    Bytes total = 0;
    for (uint32_t account = 0; account < ACCOUNT_LIMIT; account++) {
        total = saturating_add(total, load->bytes[account]);
    }
    return total;
}

/* What would be live were the task to start now. */
static inline Load ledger_preview(Ledger *ledger, TaskId task) {
    Load load = ledger->live;
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        const Entry *entry = &ledger->entries[*value];
        load.bytes[entry->account] += entry->started ? 0 : entry->size;
    }
    if (ledger->accounts->first_overwrite) {
        ledger_overwrite(ledger, task, &load, false);
    }
    return load;
}

/* True when running the task now, alone, would leave no account higher than it is. */
static inline bool ledger_would_shrink(const Ledger *ledger, TaskId task) {
    Load load = ledger->live;
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        const Entry *entry = &ledger->entries[*value];
        load.bytes[entry->account] += entry->started ? 0 : entry->size;
        load.bytes[entry->account] -= entry->unended == 1 ? entry->size - entry->credit : 0;
    }
    return load_within(&load, &ledger->live);
}

static inline void ledger_start(Ledger *ledger, TaskId task) {
    if (ledger->accounts->first_overwrite) {
        ledger_overwrite(ledger, task, &ledger->live, true);
    }
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        Entry *entry = &ledger->entries[*value];
        ledger->live.bytes[entry->account] += entry->started++ ? 0 : entry->size;
    }
}

static inline void ledger_end(Ledger *ledger, TaskId task) {
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        Entry *entry = &ledger->entries[*value];
        ledger->live.bytes[entry->account] -= --entry->unended ? 0 : entry->size - entry->credit;
    }
}

static inline void ledger_undo_end(Ledger *ledger, TaskId task) {
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        Entry *entry = &ledger->entries[*value];
        ledger->live.bytes[entry->account] += entry->unended++ ? 0 : entry->size - entry->credit;
    }
}

/* Gives back what the task saved by writing in place, once it has been taken back itself. */
void ledger_undo_overwrite(Ledger *ledger, TaskId task);

static inline void ledger_undo_start(Ledger *ledger, TaskId task) {
    FOR_EACH_IN(value, ledger->accounts->values, task) {
        Entry *entry = &ledger->entries[*value];
        ledger->live.bytes[entry->account] -= --entry->started ? 0 : entry->size;
    }
    if (ledger->accounts->first_overwrite) {
        ledger_undo_overwrite(ledger, task);
    }
}

#endif
