#include "plan/order/lean.h"

#include <string.h>

#include "base/progress.h"
#include "plan/order/repair.h"
#include "plan/order/seeds.h"
#include "plan/order/smooth.h"

typedef struct {
    Region *scratch;
    const LeanRequest *request;
    LeanOrder best;
    TaskId *trial;
    bool settled; /* no account can go lower unless another goes higher */
} Leaner;

static void consider(Leaner *leaner, const TaskId *order) {
    Load peak = order_peak(leaner->request->accounts, order);
    if (peak_is_lower(&peak, &leaner->best.peak, &leaner->request->limit)) {
        leaner->best.peak = peak;
        memcpy(leaner->best.order, order, leaner->request->net->count * sizeof *order);
    }
}

static bool is_at_floor(const Leaner *leaner) {
    return load_within(&leaner->best.peak, &leaner->best.floor);
}

static void try_seeds(Leaner *leaner) {
    const Net *net = leaner->request->net;
    const Accounts *accounts = leaner->request->accounts;
    if (!is_at_floor(leaner)) {
        consider(leaner, order_hastened(leaner->scratch, net, accounts, leaner->best.order));
    }
    if (!is_at_floor(leaner)) {
        const TaskId *on_demand = order_on_demand(leaner->scratch, net, accounts, NULL);
        consider(leaner, order_hastened(leaner->scratch, net, accounts, on_demand));
    }
}

/* Repairs the best order, spending at most `allowance`. */
static RepairOutcome try_limit(Leaner *leaner, Load limit, Budget *budget, uint64_t allowance) {
    const LeanRequest *request = leaner->request;
    Budget share = budget_split(budget, allowance);
    memcpy(leaner->trial, leaner->best.order, request->net->count * sizeof(TaskId));
    RepairOutcome outcome =
        order_repair(request->net, request->accounts, leaner->trial, limit, &share);
    budget->left += share.left;
    budget_spend(budget, net_size(request->net) / 2);
    consider(leaner, leaner->trial);
    progress_show("ordering for memory", request->steps - budget->left, request->steps);
    return outcome;
}

/* Lowers one account's peak in strides that grow while they succeed. The others stay within
 * `others`. True if it reaches the least. */
static bool lower_account(Leaner *leaner, uint32_t account, Load others, Budget *budget) {
    bool alone = leaner->request->accounts->count == 1;
    Bytes floor = leaner->best.floor.bytes[account];
    Bytes stride = 1;
    while (leaner->best.peak.bytes[account] > floor && budget->left > 0) {
        Bytes peak = leaner->best.peak.bytes[account];
        stride = min_u64(stride, divide_up(peak - floor, 2));
        others.bytes[account] = peak - stride;
        RepairOutcome outcome =
            try_limit(leaner, others, budget, stride == 1 ? budget->left : budget->left / 16);
        if (outcome == REPAIR_IMPOSSIBLE) {
            floor = peak - stride + 1;
            leaner->best.floor.bytes[account] = alone ? floor : leaner->best.floor.bytes[account];
        }
        Bytes gain = peak - min_u64(peak, leaner->best.peak.bytes[account]);
        if (outcome == REPAIR_DONE && gain == 0) {
            return true; /* it would cost another account more */
        }
        stride = outcome == REPAIR_DONE ? saturating_mul(2, gain) : 1;
    }
    return leaner->best.peak.bytes[account] <= floor;
}

static void search_exactly(Leaner *leaner, uint64_t steps) {
    const LeanRequest *request = leaner->request;
    uint32_t count = request->accounts->count;
    Budget budget = {steps};
    if (count > 1 && !load_within(&leaner->best.peak, &request->limit)) {
        try_limit(leaner, request->limit, &budget, steps / 2);
    }
    leaner->settled = true;
    for (uint32_t account = 0; account < count; account++) {
        Budget share = budget_split(&budget, budget.left / (count - account));
        leaner->settled &= lower_account(leaner, account, leaner->best.peak, &share);
        budget.left += share.left;
    }
}

LeanOrder find_lean_order(Region *region, const LeanRequest *request) {
    const Net *net = request->net;
    Region *scratch = region_new();
    Leaner leaner = {.scratch = scratch,
                     .request = request,
                     .best = {.order = net_listed_order(region, net), .floor = request->floor},
                     .trial = NEW_ARRAY(scratch, TaskId, net->count)};
    leaner.best.peak = order_peak(request->accounts, leaner.best.order);
    try_seeds(&leaner);
    search_exactly(&leaner, request->steps / 3);
    if (!is_at_floor(&leaner) && (!leaner.settled || request->accounts->count > 1)) {
        uint64_t steps = min_u64(request->steps / 5 * 2, 200 * net_size(net) * net_size(net));
        order_smooth(net, request->accounts, leaner.best.order, request->limit,
                     leaner.settled ? steps / 8 : steps, 1);
        Load peak = order_peak(request->accounts, leaner.best.order);
        bool is_lower = peak_is_lower(&peak, &leaner.best.peak, &request->limit);
        leaner.best.peak = peak;
        search_exactly(&leaner, is_lower ? request->steps / 8 : 0);
    }
    region_free(scratch);
    return leaner.best;
}
