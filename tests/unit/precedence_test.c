/* The edge finder against the definition: every pair of ops compared, then closed by brute force.
 */
#include "base/random.h"
#include "plan/edges/precedence.h"
#include "plan/edges/reduce.h"
#include "unit/unit.h"

enum { MOST_CALLS = 64, CASES = 1500 };

typedef uint64_t CallSet;

static Sequence random_sequence(Region *region, Random *random) {
    Graph *graph = graph_new(region, "test");
    Sequence sequence = {.graph = graph};
    IdVec ops = {0};
    uint32_t width = 2 + random_below(random, 40), write_share = 1 + random_below(random, 6);
    while (ops.count + 6 <= MOST_CALLS) {
        OpId op = graph_add_op(graph, "op", NO_POSITION);
        for (uint32_t left = random_below(random, 4); left > 0; left--) {
            Use use = {.actor = ops.count, .space = random_below(random, 2), .access = ACCESS_READ};
            use.begin = random_below(random, 4) ? random_below(random, width) : 0;
            use.end = use.begin + random_below(random, random_below(random, 3) ? 3 : 2 * width);
            if (random_below(random, 8) < write_share) {
                use.access = random_below(random, 3) ? ACCESS_WRITE : ACCESS_UPDATE;
            }
            VEC_PUSH(region, &sequence.uses, use);
        }
        for (uint32_t parts = random_below(random, 12) ? 1 : 6; parts > 0; parts--) {
            VEC_PUSH(region, &ops, op);
        }
    }
    sequence.ops = ops.items;
    sequence.call_count = ops.count;
    return sequence;
}

static bool clash(const Use *left, const Use *right) {
    return left->space == right->space && left->begin < left->end && right->begin < right->end &&
           left->begin < right->end && right->begin < left->end &&
           ((left->access | right->access) & ACCESS_WRITE);
}

static CallSet calls_of(const Sequence *sequence, uint32_t actor) {
    CallSet calls = 0;
    for (uint32_t call = actor; call < sequence->call_count; call++) {
        calls |= (CallSet)(sequence->ops[call] == sequence->ops[actor]) << call;
    }
    return calls;
}

static void find_expected_ancestors(const Sequence *sequence, CallSet *ancestors) {
    const Use *uses = sequence->uses.items;
    for (uint32_t late = 0; late < sequence->uses.count; late++) {
        for (uint32_t early = 0; uses[early].actor < uses[late].actor; early++) {
            if (clash(&uses[early], &uses[late])) {
                ancestors[uses[late].actor] |=
                    ancestors[uses[early].actor] | calls_of(sequence, uses[early].actor);
            }
        }
    }
    for (uint32_t call = 1; call < sequence->call_count; call++) {
        if (sequence->ops[call] == sequence->ops[call - 1]) {
            ancestors[call] = ancestors[call - 1];
        }
    }
}

/* Returns how many joins the web has. */
static uint32_t check_web(Region *region, const Web *web, const CallSet *expected) {
    CallSet *ancestors = NEW_ARRAY(region, CallSet, web->dag.step_count);
    uint32_t joins = 0;
    for (StepId node = 0; node < web->dag.step_count; node++) {
        for (uint32_t i = web->dag.first_edge[node + 1]; i-- > web->dag.first_edge[node];) {
            StepId from = web->dag.edges[i].from;
            CallSet itself = web->items[from] == NO_ID ? 0 : (CallSet)1 << web->items[from];
            CHECK(from < node && !(ancestors[node] & itself));
            ancestors[node] |= ancestors[from] | itself;
        }
        if (web->items[node] == NO_ID) {
            joins++;
        } else {
            CHECK_EQUAL(ancestors[node], expected[web->items[node]]);
        }
    }
    return joins;
}

TEST(precedence, orders_exactly_the_conflicting_calls) {
    Random random = {1};
    uint32_t joins = 0;
    for (int i = 0; i < CASES; i++) {
        Region *region = region_new();
        Sequence sequence = random_sequence(region, &random);
        CallSet expected[MOST_CALLS] = {0};
        find_expected_ancestors(&sequence, expected);
        Web web = precedence_find(region, &sequence);
        joins += check_web(region, &web, expected);
        web = dissolve_joins(region, &web, UNLIMITED);
        web.dag = reduce_edges(region, &web.dag);
        CHECK_EQUAL(check_web(region, &web, expected), 0);
        region_free(region);
    }
    CHECK(joins > 0);
}

TEST(precedence, readers_then_writers_take_linear_edges) {
    enum { SIDE = 3000 };
    Region *region = unit_region();
    Sequence sequence = {.graph = graph_new(region, "test"), .call_count = 2 * SIDE};
    sequence.ops = region_no_ids(region, sequence.call_count);
    for (uint32_t call = 0; call < sequence.call_count; call++) {
        Use reader = {.actor = call, .end = SIDE, .access = ACCESS_READ};
        Use writer = {call, .begin = call - SIDE, .end = call - SIDE + 1, .access = ACCESS_WRITE};
        VEC_PUSH(region, &sequence.uses, call < SIDE ? reader : writer);
    }
    Web web = precedence_find(region, &sequence);
    CHECK_EQUAL(web.dag.step_count, 2 * SIDE + 1);
    CHECK_EQUAL(web.dag.edge_count, 2 * SIDE);
}

TEST(reduce, drops_near_and_far_skips_past_the_exact_limit) {
    enum { STEPS = 3 * EXACT_REDUCTION_LIMIT };
    Region *region = unit_region();
    EdgeVec edges = {0};
    /* Two chains, of the odd and the even steps, that skip along themselves. */
    const uint32_t skips[] = {2, 6, 20000};
    for (StepId step = 0; step < STEPS; step++) {
        for (size_t i = 0; i < COUNT_OF(skips) && skips[i] <= step; i++) {
            VEC_PUSH(region, &edges, (Edge){step - skips[i], step, EDGE_RAW, NO_ID});
        }
    }
    /* The second of these follows from the first, off the spanning tree. The third is needed. */
    VEC_PUSH(region, &edges, (Edge){30002, 30101, EDGE_RAW, NO_ID});
    VEC_PUSH(region, &edges, (Edge){30000, 30201, EDGE_RAW, NO_ID});
    VEC_PUSH(region, &edges, (Edge){1, 40000, EDGE_RAW, NO_ID});
    Dag dag = dag_new(region, STEPS, edges.items, edges.count);
    CHECK_EQUAL(reduce_edges(region, &dag).edge_count, STEPS - 2 + 2);
}
