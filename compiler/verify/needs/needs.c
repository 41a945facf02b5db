/* Three tests, each for what the one before leaves open: an edge or a path in a spanning forest,
 * a path by way of one long chain, and then the exact search in flood.c. */
#include "verify/needs.h"

#include "base/arith.h"
#include "model/report.h"
#include "verify/needs/flood.h"

enum { NEAR_PREDECESSORS = 4, FUNNEL_HOPS = 4, CREDIT_PER_NEED = 8, CREDIT_PER_EDGE = 4 };

static StepId parent_of(const Dag *dag, StepId step, bool upstream) {
    if (upstream) {
        return dag_successor_count(dag, step) ? dag->successors[dag->first_successor[step]] : NO_ID;
    }
    return dag_predecessor_count(dag, step) ? dag->edges[dag->first_edge[step + 1] - 1].from
                                            : NO_ID;
}

static const Subtree *span_forest(Region *region, const Dag *dag, bool upstream) {
    uint32_t count = dag->step_count;
    Subtree *subtrees = NEW_ARRAY(region, Subtree, count);
    for (uint32_t done = 0; done < count; done++) {
        StepId step = upstream ? done : count - 1 - done;
        StepId parent = parent_of(dag, step, upstream);
        subtrees[step].size++;
        if (parent != NO_ID) {
            subtrees[parent].size += subtrees[step].size;
        }
    }
    Region *scratch = region_new();
    uint32_t next_tree = 0;
    uint32_t *next_child = NEW_ARRAY(scratch, uint32_t, count);
    for (uint32_t done = 0; done < count; done++) {
        StepId step = upstream ? count - 1 - done : done;
        StepId parent = parent_of(dag, step, upstream);
        uint32_t *next = parent == NO_ID ? &next_tree : &next_child[parent];
        subtrees[step].first = *next;
        next_child[step] = *next + 1;
        *next += subtrees[step].size;
    }
    region_free(scratch);
    return subtrees;
}

Needs needs_new(Region *region, const Dag *dag) {
    return (Needs){.region = region,
                   .dag = dag,
                   .downstream = span_forest(region, dag, false),
                   .upstream = span_forest(region, dag, true),
                   .credit = (uint64_t)CREDIT_PER_EDGE * dag->edge_count};
}

static StepId least_member(const Needs *needs, StepSet set) {
    return needs_is_step(needs, set) ? set
                                     : needs->unions.items[set - needs->dag->step_count].least;
}

static StepId funnel_of(const Needs *needs, StepSet set) {
    return needs_is_step(needs, set) ? set
                                     : needs->unions.items[set - needs->dag->step_count].funnel;
}

/* Follows first successors from two steps until they meet, as they do at a join. */
static StepId find_funnel(const Dag *dag, StepId one, StepId other) {
    for (uint32_t hops = 0; one != other; hops++) {
        StepId later = max_u32(one, other);
        if (hops == FUNNEL_HOPS || later == NO_ID) {
            return NO_ID;
        }
        one = parent_of(dag, min_u32(one, other), true);
        other = later;
    }
    return one;
}

StepSet needs_union(Needs *needs, StepSet left, StepSet right) {
    if (left == NO_ID || right == NO_ID || left == right) {
        return min_u32(left, right);
    }
    Union both = {left, right, min_u32(least_member(needs, left), least_member(needs, right)),
                  find_funnel(needs->dag, funnel_of(needs, left), funnel_of(needs, right))};
    VEC_PUSH(needs->region, &needs->unions, both);
    return needs->dag->step_count + needs->unions.count - 1;
}

static bool hangs_from(const Subtree *forest, StepId step, StepId ancestor) {
    return forest[step].first - forest[ancestor].first < forest[ancestor].size;
}

static bool has_short_proof(const Needs *needs, StepId from, StepId to) {
    return hangs_from(needs->downstream, to, from) || hangs_from(needs->upstream, from, to) ||
           find_edge(needs->dag, from, to);
}

static bool has_plain_path(const Needs *needs, StepId from, StepId to) {
    const Dag *dag = needs->dag;
    if (has_short_proof(needs, from, to)) {
        return true;
    }
    uint32_t count = min_u32(dag_predecessor_count(dag, to), NEAR_PREDECESSORS);
    for (uint32_t i = dag->first_edge[to + 1] - count; i < dag->first_edge[to + 1]; i++) {
        if (has_short_proof(needs, from, dag->edges[i].from)) {
            return true;
        }
    }
    return false;
}

static bool is_plainly_met(Needs *needs, Need need) {
    needs->credit += CREDIT_PER_NEED;
    needs->stack.count = 0;
    VEC_PUSH(needs->region, &needs->stack, need.earlier);
    for (; needs->stack.count && needs->credit; needs->credit--) {
        StepSet set = needs->stack.items[--needs->stack.count];
        StepId funnel = funnel_of(needs, set);
        if (funnel <= need.later && has_plain_path(needs, funnel, need.later)) {
            continue;
        }
        if (needs_is_step(needs, set)) {
            return false;
        }
        Union both = needs->unions.items[set - needs->dag->step_count];
        VEC_PUSH(needs->region, &needs->stack, both.left);
        VEC_PUSH(needs->region, &needs->stack, both.right);
    }
    return needs->stack.count == 0;
}

void needs_add(Needs *needs, StepSet earlier, StepId later) {
    Need need = {earlier, later};
    if (earlier != NO_ID && !is_plainly_met(needs, need)) {
        VEC_PUSH(needs->region, &needs->open, need);
    }
}

/* For each step, the predecessor that ends the heaviest path to it. `weights` become those of the
 * paths. */
static StepId *find_heaviest_paths(Region *region, const Dag *dag, uint32_t *weights) {
    StepId *parents = region_no_ids(region, dag->step_count);
    for (StepId step = 0; step < dag->step_count; step++) {
        uint32_t heaviest = 0;
        for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
            if (weights[dag->edges[i].from] >= heaviest) {
                parents[step] = dag->edges[i].from;
                heaviest = weights[parents[step]];
            }
        }
        weights[step] += heaviest;
    }
    return parents;
}

/* A chain through as many ends of open needs as possible, as a flag for each step. */
static const bool *choose_chain(Region *scratch, const Needs *needs) {
    const Dag *dag = needs->dag;
    uint32_t *weights = NEW_ARRAY(scratch, uint32_t, dag->step_count);
    for (uint32_t i = 0; i < needs->open.count; i++) {
        weights[least_member(needs, needs->open.items[i].earlier)] = 1;
        weights[needs->open.items[i].later] = 1;
    }
    const StepId *parents = find_heaviest_paths(scratch, dag, weights);
    StepId last = 0;
    for (StepId step = 0; step < dag->step_count; step++) {
        last = weights[step] > weights[last] ? step : last;
    }
    bool *on_chain = NEW_ARRAY(scratch, bool, dag->step_count);
    for (StepId step = last; step != NO_ID; step = parents[step]) {
        on_chain[step] = true;
    }
    return on_chain;
}

/* For each step and union, the first step of the chain that all its members reach, or NO_ID. */
static const StepId *find_entries(Region *scratch, const Needs *needs, const bool *on_chain) {
    const Dag *dag = needs->dag;
    StepId *entries = region_no_ids(scratch, (size_t)dag->step_count + needs->unions.count);
    for (StepId step = dag->step_count; step-- > 0;) {
        entries[step] = on_chain[step] ? step : entries[step];
        for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
            entries[dag->edges[i].from] = min_u32(entries[dag->edges[i].from], entries[step]);
        }
    }
    for (uint32_t i = 0; i < needs->unions.count; i++) {
        const Union *both = &needs->unions.items[i];
        entries[dag->step_count + i] = max_u32(entries[both->left], entries[both->right]);
    }
    return entries;
}

/* For each step, one more than the last step of the chain that reaches it, or 0. */
static const uint32_t *find_exits(Region *scratch, const Dag *dag, const bool *on_chain) {
    uint32_t *exits = NEW_ARRAY(scratch, uint32_t, dag->step_count);
    for (StepId step = 0; step < dag->step_count; step++) {
        exits[step] = on_chain[step] ? step + 1 : 0;
        for (uint32_t i = dag->first_edge[step]; i < dag->first_edge[step + 1]; i++) {
            exits[step] = max_u32(exits[step], exits[dag->edges[i].from]);
        }
    }
    return exits;
}

static void settle_by_chain(Needs *needs) {
    Region *scratch = region_new();
    const bool *on_chain = choose_chain(scratch, needs);
    const StepId *entries = find_entries(scratch, needs, on_chain);
    const uint32_t *exits = find_exits(scratch, needs->dag, on_chain);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < needs->open.count; i++) {
        Need need = needs->open.items[i];
        if (entries[need.earlier] >= exits[need.later]) {
            needs->open.items[kept++] = need;
        }
    }
    needs->open.count = kept;
    region_free(scratch);
}

/* About how many steps the exact search would visit. */
static uint64_t flood_cost(const Needs *needs) {
    uint64_t cost = 0;
    for (uint32_t i = 0; i < needs->open.count; i++) {
        Need need = needs->open.items[i];
        cost += need.later - min_u32(need.later, least_member(needs, need.earlier));
    }
    return cost / FLOOD_BATCH;
}

NeedVec needs_unmet(Needs *needs) {
    uint64_t chain_cost = (uint64_t)needs->dag->step_count + needs->unions.count / 4;
    uint64_t cost = flood_cost(needs);
    for (uint64_t saved = cost; min_u64(saved, cost) > chain_cost;) {
        settle_by_chain(needs);
        saved = cost - flood_cost(needs);
        cost -= saved;
    }
    return needs->open.count ? flood_unmet(needs) : (NeedVec){0};
}
