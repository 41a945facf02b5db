#include "plan/choose/planner.h"

#include "plan/order/time_bound.h"

/* At default effort. A small graph has few schedules to try, and a large one spends its time on the
 * passes that every plan needs. */
enum { STEPS_FOR_EACH_PAIR = 2000, STEPS_AT_FIRST = 11000000, STEPS_FOR_EACH_TASK = 50000 };
enum { MOST_STEPS = 40000000, FAST_DIVISOR = 25, MAX_FACTOR = 30 };

/* Roughly what scheduling, placing and finishing one plan take, for each unit of a net's size. */
enum { PASS_STEPS = 100 };

enum { OVERDRAFT = 20000000 };

static uint64_t effort_steps(Effort effort, uint64_t tasks) {
    uint64_t steps = min_u64(STEPS_FOR_EACH_PAIR * tasks * tasks,
                             min_u64(STEPS_AT_FIRST + STEPS_FOR_EACH_TASK * tasks, MOST_STEPS));
    return effort == EFFORT_FAST  ? steps / FAST_DIVISOR
           : effort == EFFORT_MAX ? steps * MAX_FACTOR
                                  : steps;
}

Planner *planner_new(Region *region, const Flow *flow, const Options *options,
                     Shortlist *shortlist) {
    const Graph *graph = flow->graph;
    Planner *planner = NEW(region, Planner);
    *planner = (Planner){.region = region,
                         .flow = flow,
                         .options = options,
                         .shortlist = shortlist,
                         .net = net_new(region, flow, options->workers),
                         .overwrites = find_overwrites(region, flow),
                         .steps = effort_steps(options->effort, flow->tasks.count),
                         .capacities = NEW_ARRAY(region, Bytes, graph->pools.count)};
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        planner->capacities[pool] = graph->pools.items[pool].capacity;
    }
    planner->bounds = bound_pools(region, &planner->net, planner->overwrites);
    planner->time_bound = makespan_bound(&planner->net);
    PoolId *pools = NEW_ARRAY(region, PoolId, flow->groups.count);
    for (GroupId group = 0; group < flow->groups.count; group++) {
        pools[group] = group_pools(flow, group).items[0];
        planner->has_pool_choices |= group_pools(flow, group).count > 1;
    }
    planner_set_pools(planner, pools, !planner->has_pool_choices);
    return planner;
}

void planner_set_pools(Planner *planner, const PoolId *pools, bool limited) {
    Accounts accounts = accounts_new(planner->region, planner->flow, pools, planner->overwrites);
    planner->accounts = accounts;
    planner->lean = (LeanOrder){0};
    planner->limit = limited ? planner_limit(planner, planner->capacities) : NO_LIMIT;
}

Load planner_limit(const Planner *planner, const Bytes *sizes) {
    const Accounts *accounts = &planner->accounts;
    Region *scratch = region_new();
    Bytes *loads = COPY_ARRAY(scratch, sizes, planner->flow->graph->pools.count);
    for (PoolId pool = 0; !planner->has_pool_choices && pool < planner->flow->graph->pools.count;
         pool++) {
        Bytes padded = saturating_add(sizes[pool], planner->bounds[pool].padding);
        loads[pool] = padded == UNLIMITED ? padded : align_down(padded, accounts->granules[pool]);
    }
    Load limit = accounts_load(accounts, loads);
    region_free(scratch);
    return limit;
}

Load planner_floor(const Planner *planner) {
    uint32_t pool_count = planner->flow->graph->pools.count;
    Region *scratch = region_new();
    Bytes *loads = NEW_ARRAY(scratch, Bytes, pool_count);
    for (PoolId pool = 0; pool < pool_count; pool++) {
        loads[pool] = max_u64(planner->bounds[pool].load, planner->bounds[pool].size);
    }
    Load floor = accounts_load(&planner->accounts, loads);
    region_free(scratch);
    return floor;
}

/* Memory that no order changes counts as well: pins, and pools that hold only state. */
Bytes planner_least_size(const Planner *planner, Load peak) {
    Load floor = planner_floor(planner);
    load_raise(&peak, &floor);
    Bytes size = load_total(&peak);
    for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
        if (planner->accounts.of_pool[pool] == NO_ID) {
            size += align_up(planner->bounds[pool].size, planner->accounts.granules[pool]);
        }
    }
    return size;
}

/* The last account may be shared, so it proves nothing about one pool. */
static void raise_bounds(Planner *planner) {
    for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
        uint32_t account = planner->accounts.of_pool[pool];
        PoolBound *bound = &planner->bounds[pool];
        if (account < ACCOUNT_LIMIT - 1 && bound->is_exact) {
            Bytes load =
                align_up(planner->lean.floor.bytes[account], planner->accounts.granules[pool]);
            if (load >
                max_u64(bound->load, align_up(bound->size, planner->accounts.granules[pool]))) {
                bound->load = load;
                bound->size = max_u64(bound->size, load - bound->padding);
            }
        }
    }
}

static const LeanOrder *find_lean(Planner *planner, uint64_t steps) {
    LeanOrder *lean = &planner->lean;
    if (lean->order && (planner->lean_steps >= steps || load_within(&lean->peak, &lean->floor))) {
        return lean;
    }
    planner->lean_steps = steps;
    if (planner->options->keep_order) {
        lean->order = net_listed_order(planner->region, &planner->net);
        lean->peak = lean->floor = order_peak(&planner->accounts, lean->order);
    } else {
        LeanRequest request = {.net = &planner->net,
                               .accounts = &planner->accounts,
                               .floor = planner_floor(planner),
                               .limit = planner->limit,
                               .steps = steps};
        LeanOrder found = find_lean_order(planner->region, &request);
        if (!lean->order || !peak_is_lower(&lean->peak, &found.peak, &planner->limit)) {
            *lean = found;
        }
    }
    raise_bounds(planner);
    return lean;
}

const LeanOrder *planner_lean(Planner *planner) {
    return find_lean(planner, planner->steps / 4);
}

const LeanOrder *planner_leanest(Planner *planner) {
    return find_lean(planner, planner->steps);
}

bool planner_cannot_fit(const Planner *planner) {
    for (PoolId pool = 0; pool < planner->flow->graph->pools.count; pool++) {
        if (planner->bounds[pool].size > planner->capacities[pool]) {
            return true;
        }
    }
    return false;
}

bool planner_is_overdrawn(const Planner *planner) {
    return planner->shortlist->placing_steps > planner->steps + OVERDRAFT;
}

uint32_t planner_passes(const Planner *planner, uint32_t least, uint32_t most) {
    if (planner_is_overdrawn(planner)) {
        return least;
    }
    uint64_t affordable = planner->steps / (PASS_STEPS * net_size(&planner->net) + 1);
    most *= planner->options->effort == EFFORT_MAX ? 4 : 1;
    return (uint32_t)max_u64(least, min_u64(affordable, most));
}
