/* The lanes pass and its verifier, each against the other, on random plans. */
#include "plan/lanes.h"

#include <string.h>

#include "base/random.h"
#include "unit/unit.h"
#include "verify/lanes.h"

enum { STEPS = 40, SEEDS = 60 };

/* With joins and async steps, and with edges that others imply. */
static Plan *random_plan(uint64_t seed) {
    Random random = {seed};
    Graph *graph = graph_new(unit_region(), "random");
    uint32_t most_workers = seed % 4 ? 4 : 40; /* the verifier takes many lanes in batches */
    Options options = {.workers = 2 + random_below(&random, most_workers), .mode = MODE_LANES};
    Plan *plan = plan_new(graph, &options);
    EdgeVec edges = {0};
    for (StepId id = 0; id < STEPS; id++) {
        Step step = {.kind = STEP_JOIN, .op = NO_ID, .lane = NO_ID};
        if (random_below(&random, 6)) {
            step = (Step){.kind = STEP_CALL,
                          .op = graph_add_op(graph, "op", NO_POSITION),
                          .lane = random_below(&random, options.workers)};
            graph->ops.items[step.op].async = random_below(&random, 8) == 0;
        }
        VEC_PUSH(plan->region, &plan->steps, step);
        for (uint32_t count = id ? random_below(&random, 4) : 0; count > 0; count--) {
            VEC_PUSH(plan->region, &edges,
                     (Edge){random_below(&random, id), id, EDGE_AFTER, NO_ID});
        }
    }
    plan->dag = dag_new(plan->region, STEPS, edges.items, edges.count);
    plan_lanes(plan);
    return plan;
}

static bool passes(const Plan *plan) {
    return verify_lanes(plan, &(Diag){0});
}

static bool passes_without(const Plan *plan, LaneList *list, uint32_t index) {
    LaneList whole = *list;
    list->items = COPY_ARRAY(plan->region, whole.items, whole.count);
    memmove(&list->items[index], &list->items[index + 1],
            (--list->count - index) * sizeof(LaneEntry));
    bool result = passes(plan);
    *list = whole;
    return result;
}

TEST(lanes, every_entry_is_needed) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Plan *plan = random_plan(seed);
        CHECK(passes(plan));
        for (LaneId lane = 0; lane < plan_lane_count(plan); lane++) {
            LaneList *list = &plan->lanes->lists[lane];
            for (uint32_t i = 0; i < list->count; i++) {
                CHECK(!passes_without(plan, list, i));
            }
        }
        plan_free(plan);
    }
}

/* A lost post would hang, and so could a step that moves behind a later one. */
TEST(lanes, a_lost_post_or_a_swap_is_found) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Plan *plan = random_plan(seed);
        LaneList *list = &plan->lanes->lists[0];
        for (uint32_t i = 0; i + 1 < list->count; i++) {
            LaneEntry entry = list->items[i], next = list->items[i + 1];
            if (entry.action == LANE_POST) {
                list->items[i].action = LANE_RUN;
                CHECK(!passes(plan));
            }
            if (next.action == LANE_RUN && entry.action != LANE_AWAIT) {
                list->items[i] = next;
                list->items[i + 1] = entry;
                CHECK(!passes(plan));
            }
            list->items[i] = entry;
            list->items[i + 1] = next;
        }
        plan_free(plan);
    }
}
