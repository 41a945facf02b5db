/* The exact searches and the bounds, against brute force on small random graphs. */
#include "unit.h"

#include "base/random.h"
#include "expand/complete.h"
#include "plan/depend.h"
#include "plan/order/branch.h"
#include "plan/order/dispatch.h"
#include "plan/order/lean.h"
#include "plan/order/memory_bound.h"
#include "plan/order/repair.h"
#include "plan/order/replay.h"
#include "plan/order/time_bound.h"

enum { CASES = 2000, MOST_OPS = 7, PLENTY = 10000000 };

typedef struct {
    Region *region;
    Net net;
    OverwriteVec overwrites;
    Accounts accounts;
    TaskId order[MOST_OPS];
    bool taken[MOST_OPS];
    Bytes least_peak;
    Cycles least_time;
} Case;

static void add_random_op(Graph *graph, Random *random) {
    Region *region = graph->region;
    OpId id = graph_add_op(graph, region_printf(region, "n%u", graph->ops.count), NO_POSITION);
    Op *op = &graph->ops.items[id];
    op->cycles = random_below(random, 9);
    op->unit = random_below(random, 6) == 0 ? 0 : NO_ID;
    op->async = random_below(random, 12) == 0;
    op->release = random_below(random, 16) == 0 ? random_below(random, 10) : 0;
    for (OpId source = 0; source < id; source++) {
        if (random_below(random, 4) == 0) {
            VEC_PUSH(region, &op->reads, graph->ops.items[source].writes.items[0]);
        }
    }
    Bytes size = 16 * (Bytes)(1 + random_below(random, 6));
    BufferId result =
        graph_add_buffer(graph, region_printf(region, "t%u", id), size, ROLE_TEMP, NO_POSITION);
    VEC_PUSH(region, &op->writes, result);
    if (op->reads.count > 0 && random_below(random, 3) == 0) {
        VEC_PUSH(region, &op->in_place, (InPlace){result, op->reads.items[0]});
    }
    if (random_below(random, 4) == 0) {
        graph_add_scratch(graph, id, 16 * (Bytes)(1 + random_below(random, 4)));
    }
}

static bool can_run(const Case *test, TaskId task) {
    bool can = !test->taken[task];
    for (uint32_t i = test->net.before.first[task]; i < test->net.before.first[task + 1]; i++) {
        can &= test->taken[test->net.before.items[i]];
    }
    return can;
}

static void try_every_order(Case *test, uint32_t depth) {
    if (depth == test->net.count) {
        Region *scratch = region_new();
        Schedule schedule =
            replay_order(scratch, &test->net, &test->accounts, NO_LIMIT, test->order);
        test->least_time = min_u64(test->least_time, schedule.makespan);
        test->least_peak =
            min_u64(test->least_peak, order_peak(&test->accounts, test->order).bytes[0]);
        region_free(scratch);
    }
    for (TaskId task = 0; task < test->net.count; task++) {
        if (can_run(test, task)) {
            test->order[depth] = task;
            test->taken[task] = true;
            try_every_order(test, depth + 1);
            test->taken[task] = false;
        }
    }
}

static Case solved_case(uint64_t seed) {
    Random random = {seed};
    Case test = {.region = region_new(), .least_peak = UNLIMITED, .least_time = UNLIMITED};
    Graph *graph = graph_new(test.region, "case");
    graph_add_unit(graph, "dma", NO_POSITION);
    for (uint32_t left = 2 + random_below(&random, MOST_OPS - 1); left > 0; left--) {
        add_random_op(graph, &random);
    }
    Diag diag = {.stream = stderr};
    CHECK(graph_complete(graph, &diag));
    const Flow *flow = depend(test.region, graph, false, &diag);
    test.net = net_new(test.region, flow, 1 + random_below(&random, 3));
    test.overwrites = find_overwrites(test.region, flow);
    const PoolId *pools = NEW_ARRAY(test.region, PoolId, flow->groups.count);
    test.accounts = accounts_new(test.region, flow, pools, test.overwrites);
    try_every_order(&test, 0);
    return test;
}

static void check_peak_searches(const Case *test) {
    LeanRequest request = {
        .net = &test->net, .accounts = &test->accounts, .limit = NO_LIMIT, .steps = PLENTY};
    LeanOrder lean = find_lean_order(test->region, &request);
    CHECK_EQUAL(order_peak(&test->accounts, lean.order).bytes[0], test->least_peak);
    CHECK_EQUAL(lean.floor.bytes[0], test->least_peak);
    CHECK(bound_pools(test->region, &test->net, test->overwrites)->size <= test->least_peak);

    TaskId *order = net_listed_order(test->region, &test->net);
    Load limit = {{test->least_peak - 1}};
    CHECK_EQUAL(order_repair(&test->net, &test->accounts, order, limit, &(Budget){PLENTY}),
                REPAIR_IMPOSSIBLE);
    limit.bytes[0]++;
    CHECK_EQUAL(order_repair(&test->net, &test->accounts, order, limit, &(Budget){PLENTY}),
                REPAIR_DONE);

    MemoryGuard guard = {&test->accounts, limit, order, .reach = test->net.count % 4};
    Schedule guarded =
        dispatch(test->region, &test->net, critical_first(test->region, &test->net), &guard);
    CHECK_EQUAL(schedule_peak(&test->net, &test->accounts, &guarded).bytes[0], test->least_peak);
}

static void check_time_searches(const Case *test) {
    const Net *net = &test->net;
    Net crowded = net_with_crowding(test->region, net);
    Cycles bound = makespan_bound(net);
    CHECK(tighten_makespan_bound(&crowded, bound, test->least_time + 3) <= test->least_time);

    Schedule best = schedule_in_order(test->region, net, net_listed_order(test->region, net), NULL);
    CHECK(search_branches(&crowded, &best, 0, PLENTY));
    CHECK_EQUAL(best.makespan, test->least_time);
    CHECK_EQUAL(schedule_in_order(test->region, net, best.order, best.lane).makespan,
                test->least_time);
}

TEST(order, exact_searches_agree_with_brute_force) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Case test = solved_case(seed);
        check_peak_searches(&test);
        check_time_searches(&test);
        region_free(test.region);
    }
}
