#include "plan/order/smooth.h"

#include <string.h>

#include "base/progress.h"
#include "plan/order/shift.h"

enum {
    LONGEST_SHIFT = 128,
    LEAST_SWEEPS = 4,
    SWEEP_STEPS = 20, /* roughly, for each unit of the net's size */
    FIRST_HEAT = 4,
};

typedef struct {
    const Net *net;
    Shifter shifter;
    Ledger ledger; /* holds the tasks before the place that is being worked on */
    TaskId *order;
    double *strain; /* by place */
    double scale[ACCOUNT_LIMIT];
    double heat;
    Budget budget;
} Smoother;

static double strain_of(const Smoother *smoother, const Load *load) {
    double strain = 0;
    for (uint32_t account = 0; account < smoother->ledger.accounts->count; account++) {
        double power = (double)(int64_t)load->bytes[account] * smoother->scale[account];
        power *= power;
        power *= power;
        strain += power * power;
    }
    return strain;
}

static double run_task(Smoother *smoother, TaskId task) {
    const uint32_t *first = smoother->ledger.accounts->values.first;
    budget_spend(&smoother->budget, 2 + (first[task + 1] - first[task]) / 2);
    ledger_start(&smoother->ledger, task);
    double strain = strain_of(smoother, &smoother->ledger.live);
    ledger_end(&smoother->ledger, task);
    return strain;
}

static void try_shift(Smoother *smoother, uint32_t place) {
    TaskId trial[LONGEST_SHIFT];
    double strain[LONGEST_SHIFT];
    uint32_t length =
        shift_length(&smoother->shifter, min_u32(LONGEST_SHIFT, smoother->net->count - place));
    budget_spend(&smoother->budget, 2 + length);
    if (!shift_tasks(&smoother->shifter, smoother->order + place, trial, length)) {
        return;
    }
    double allowed = smoother->heat * random_exponential(&smoother->shifter.random);
    for (uint32_t i = 0; i < length; i++) {
        allowed += smoother->strain[place + i];
    }
    uint32_t done = 0;
    for (; done < length && allowed >= 0; done++) {
        strain[done] = run_task(smoother, trial[done]);
        allowed -= strain[done];
    }
    while (done-- > 0) {
        ledger_undo_end(&smoother->ledger, trial[done]);
        ledger_undo_start(&smoother->ledger, trial[done]);
    }
    if (allowed >= 0) {
        memcpy(smoother->order + place, trial, length * sizeof *trial);
        memcpy(smoother->strain + place, strain, length * sizeof *strain);
    }
}

/* Goes once along the order, and returns its peak. */
static Load sweep(Smoother *smoother, bool shifting) {
    Region *scratch = region_new();
    smoother->ledger = ledger_new(scratch, smoother->ledger.accounts);
    Load peak = smoother->ledger.live;
    for (uint32_t place = 0; place < smoother->net->count; place++) {
        if (shifting && place + 1 < smoother->net->count && smoother->budget.left > 0) {
            try_shift(smoother, place);
        }
        Load load = ledger_preview(&smoother->ledger, smoother->order[place]);
        load_raise(&peak, &load);
        smoother->strain[place] = run_task(smoother, smoother->order[place]);
    }
    region_free(scratch);
    return peak;
}

/* Returns the heat at which a typical value, live for a few more places at the peak, is let by. */
static double set_scale(Smoother *smoother, const Load *peak, const Load *limit) {
    const Accounts *accounts = smoother->ledger.accounts;
    for (uint32_t account = 0; account < accounts->count; account++) {
        Bytes height = min_u64(peak->bytes[account], limit->bytes[account]);
        smoother->scale[account] = 1 / (double)max_u64(height, peak->bytes[account] / 2 + 1);
    }
    double share = 0;
    for (ValueId value = 0; value < accounts->flow->values.count; value++) {
        const Entry *entry = &accounts->entries[value];
        share += (double)entry->size * smoother->scale[entry->account];
    }
    return FIRST_HEAT * share / (accounts->flow->values.count + 1);
}

void order_smooth(const Net *net, const Accounts *accounts, TaskId *order, Load limit,
                  uint64_t steps, uint64_t seed) {
    if (steps < net_size(net) * LEAST_SWEEPS * SWEEP_STEPS) {
        return;
    }
    Region *scratch = region_new();
    Smoother smoother = {.net = net,
                         .shifter = shifter_new(scratch, net, seed),
                         .ledger = {.accounts = accounts},
                         .order = COPY_ARRAY(scratch, order, net->count),
                         .strain = NEW_ARRAY(scratch, double, net->count),
                         .budget = {steps}};
    Load best = order_peak(accounts, order);
    double first_heat = set_scale(&smoother, &best, &limit);
    sweep(&smoother, false);
    while (smoother.budget.left > 0) {
        double left = (double)smoother.budget.left / (double)steps;
        smoother.heat = first_heat * left * left;
        budget_spend(&smoother.budget, 100 + accounts->flow->values.count / 4);
        Load peak = sweep(&smoother, true);
        if (peak_is_lower(&peak, &best, &limit)) {
            best = peak;
            memcpy(order, smoother.order, net->count * sizeof *order);
        }
        progress_show("ordering for memory", steps - smoother.budget.left, steps);
    }
    region_free(scratch);
}
