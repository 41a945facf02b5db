#include "plan/order/memory_bound.h"

#include "base/sort.h"
#include "plan/order/ancestry.h"

typedef struct {
    Bytes load, padding;
} Tally;

typedef struct {
    Region *scratch;
    const Net *net;
    const Bytes *granules;
    Ancestry ancestry;
    Tally *tallies; /* by task */
    IdVec tallied;  /* the tasks whose tally is not 0 */
    Tally always, at_start, at_end;
    TaskId pivot; /* of a graph too large for `ancestry`: the one task that is looked at closely */
    const bool *up_to_pivot, *from_pivot; /* by task */
} Counter;

static void add_tally(Tally *total, Tally part) {
    total->load += part.load;
    total->padding = max_u64(total->padding, part.padding);
}

static void count_at(Counter *counter, TaskId task, Tally tally) {
    if (counter->tallies[task].load == 0 && tally.load > 0) {
        VEC_PUSH(counter->scratch, &counter->tallied, task);
    }
    add_tally(&counter->tallies[task], tally);
}

static void count_where_forced(Counter *counter, const Value *value, Tally tally) {
    const Ancestry *ancestry = &counter->ancestry;
    for (uint32_t word = 0; word < ancestry->words; word++) {
        uint64_t begun = value->from_start ? UINT64_MAX : 0;
        uint64_t needed = value->to_end ? UINT64_MAX : 0;
        for (uint32_t i = 0; i < value->user_count; i++) {
            size_t user = counter->net->flow->users.items[value->first_user + i];
            begun |= ancestry->from[user * ancestry->words + word];
            needed |= ancestry->up_to[user * ancestry->words + word];
        }
        for (uint64_t bits = begun & needed; bits; bits &= bits - 1) {
            count_at(counter, bits_least(word, bits), tally);
        }
    }
}

static void count_at_users_and_pivot(Counter *counter, const Value *value, Tally tally) {
    bool begun = value->from_start;
    bool needed = value->to_end;
    for (uint32_t i = 0; i < value->user_count; i++) {
        TaskId user = counter->net->flow->users.items[value->first_user + i];
        begun |= counter->up_to_pivot[user];
        needed |= counter->from_pivot[user];
        count_at(counter, user, user == counter->pivot ? (Tally){0} : tally);
    }
    if (begun && needed) {
        count_at(counter, counter->pivot, tally);
    }
}

static void count_value(Counter *counter, const Value *value, Tally tally) {
    if (value->from_start && value->to_end) {
        add_tally(&counter->always, tally);
    } else if (counter->ancestry.words > 0) {
        count_where_forced(counter, value, tally);
    } else if (counter->net->count > 0) {
        count_at_users_and_pivot(counter, value, tally);
    }
}

/* Where the listed order has its peak. */
static TaskId find_pivot(Region *region, const Flow *flow) {
    Bytes *change = NEW_ARRAY(region, Bytes, (size_t)flow->tasks.count + 1);
    for (ValueId id = 0; id < flow->values.count; id++) {
        const Value *value = &flow->values.items[id];
        if (value->user_count > 0) {
            const TaskId *users = flow->users.items + value->first_user;
            change[value->from_start ? 0 : users[0]] += value->size;
            change[value->to_end ? flow->tasks.count : users[value->user_count - 1] + 1] -=
                value->size;
        }
    }
    TaskId pivot = 0;
    for (TaskId task = 1; task < flow->tasks.count; task++) {
        change[task] += change[task - 1];
        pivot = change[task] > change[pivot] ? task : pivot;
    }
    return pivot;
}

static const bool *reach_from(Region *region, const Net *net, TaskId pivot, Lists lists) {
    bool *reached = NEW_ARRAY(region, bool, net->count);
    IdVec open = {0};
    VEC_PUSH(region, &open, pivot);
    reached[pivot] = true;
    while (open.count > 0) {
        TaskId task = open.items[--open.count];
        FOR_EACH_IN(other, lists, task) {
            if (!reached[*other]) {
                reached[*other] = true;
                VEC_PUSH(region, &open, *other);
            }
        }
    }
    return reached;
}

/* Raises the bound to the top of the pinned groups. True if no two of them can share a granule. */
static bool add_pins(const Flow *flow, IdVec groups, Bytes granule, PoolBound *bound) {
    Region *scratch = region_new();
    VEC(Keyed) starts = {0};
    for (uint32_t i = 0; i < groups.count; i++) {
        if (flow->groups.items[groups.items[i]].pinned) {
            VEC_PUSH(scratch, &starts,
                     (Keyed){flow->groups.items[groups.items[i]].pin, groups.items[i]});
        }
    }
    sort_keyed(starts.items, starts.count);
    bool apart = true;
    Bytes top = 0;
    for (uint32_t i = 0; i < starts.count; i++) {
        apart &= starts.items[i].key >= align_up(top, granule);
        top = max_u64(top, starts.items[i].key + group_extent(flow, starts.items[i].id));
    }
    bound->size = max_u64(bound->size, top);
    region_free(scratch);
    return apart;
}

static void credit_overwrites(Counter *counter, PoolId pool, OverwriteVec overwrites,
                              PoolBound *bound) {
    const Flow *flow = counter->net->flow;
    for (uint32_t i = 0; i < overwrites.count; i++) {
        const Overwrite *overwrite = &overwrites.items[i];
        bound->is_exact &= overwrite->usable;
        Bytes saved = 0;
        for (uint32_t at = 0; at < overwrite->written.count; at++) {
            saved += align_up(flow->values.items[overwrite->written.items[at]].size,
                              counter->granules[pool]);
        }
        for (uint32_t part = 0; part < flow->graph->ops.items[overwrite->op].parts; part++) {
            Tally *tally = &counter->tallies[flow->first_task[overwrite->op] + part];
            tally->load -= min_u64(tally->load, saved);
        }
    }
}

static void raise_bound(PoolBound *bound, Tally tally) {
    bound->load = max_u64(bound->load, tally.load);
    bound->size = max_u64(bound->size, tally.load - min_u64(tally.load, tally.padding));
}

/* Pins that overlap can be counted only where one task uses them. */
static void count_overlapping_pin(Counter *counter, ValueId id) {
    const Flow *flow = counter->net->flow;
    const Value *value = &flow->values.items[id];
    for (uint32_t i = 0; !value->solid && i < value->user_count; i++) {
        TaskId user = flow->users.items[value->first_user + i];
        count_at(counter, user, (Tally){.load = pinned_bytes_apart(flow, user, id, id)});
    }
}

static void count_group(Counter *counter, const Group *group, Bytes granule, bool pins_apart,
                        PoolBound *bound) {
    for (ValueId id = group->first_value; id < group->first_value + group->value_count; id++) {
        const Value *value = &counter->net->flow->values.items[id];
        Bytes load = align_up(value->size, granule);
        Tally tally = {load, load - value->size};
        bound->padding = max_u64(bound->padding, tally.padding);
        if (group->pinned && !pins_apart) {
            count_overlapping_pin(counter, id);
        } else {
            count_value(counter, value, tally);
            add_tally(&counter->at_start, value->from_start ? tally : (Tally){0});
            add_tally(&counter->at_end, value->to_end ? tally : (Tally){0});
        }
    }
}

typedef struct {
    IdVec groups;            /* that can be in no other pool */
    OverwriteVec overwrites; /* whose result would rather be in this one */
} Tenants;

static void bound_pool(Counter *counter, PoolId pool, const Tenants *tenants, PoolBound *bound) {
    const Flow *flow = counter->net->flow;
    IdVec groups = tenants->groups;
    bool pins_apart = add_pins(flow, groups, counter->granules[pool], bound);
    bound->is_exact &= pins_apart;
    counter->always = counter->at_start = counter->at_end = (Tally){0};
    for (uint32_t i = 0; i < groups.count; i++) {
        bound->size = max_u64(bound->size, group_extent(flow, groups.items[i]));
        count_group(counter, &flow->groups.items[groups.items[i]], counter->granules[pool],
                    pins_apart, bound);
    }
    credit_overwrites(counter, pool, tenants->overwrites, bound);
    raise_bound(bound, counter->at_start);
    raise_bound(bound, counter->at_end);
    while (counter->tallied.count > 0) {
        TaskId task = counter->tallied.items[--counter->tallied.count];
        add_tally(&counter->tallies[task], counter->always);
        raise_bound(bound, counter->tallies[task]);
        counter->tallies[task] = (Tally){0};
    }
}

static Tenants *list_tenants(Region *region, const Flow *flow, OverwriteVec overwrites,
                             PoolBound *bounds) {
    Tenants *tenants = NEW_ARRAY(region, Tenants, flow->graph->pools.count);
    for (PoolId pool = 0; pool < flow->graph->pools.count; pool++) {
        bounds[pool].is_exact = true;
    }
    for (GroupId group = 0; group < flow->groups.count; group++) {
        IdVec pools = group_pools(flow, group);
        if (pools.count == 1) {
            VEC_PUSH(region, &tenants[pools.items[0]].groups, group);
        }
        for (uint32_t i = 0; pools.count > 1 && i < pools.count; i++) {
            bounds[pools.items[i]].is_exact = false;
        }
    }
    for (uint32_t i = 0; i < overwrites.count; i++) {
        PoolId pool = group_pools(flow, overwrites.items[i].written_slot.group).items[0];
        VEC_PUSH(region, &tenants[pool].overwrites, overwrites.items[i]);
    }
    return tenants;
}

PoolBound *bound_pools(Region *region, const Net *net, OverwriteVec overwrites) {
    const Flow *flow = net->flow;
    Region *scratch = region_new();
    PoolBound *bounds = NEW_ARRAY(region, PoolBound, flow->graph->pools.count);
    const Tenants *tenants = list_tenants(scratch, flow, overwrites, bounds);
    Counter counter = {.scratch = scratch,
                       .net = net,
                       .granules = find_granules(scratch, flow),
                       .tallies = NEW_ARRAY(scratch, Tally, net->count)};
    if (flow->values.count <= 4 * ANCESTRY_LIMIT) {
        counter.ancestry = ancestry_new(scratch, net);
    }
    if (counter.ancestry.words == 0 && net->count > 0) {
        counter.pivot = find_pivot(scratch, flow);
        counter.up_to_pivot = reach_from(scratch, net, counter.pivot, net->before);
        counter.from_pivot = reach_from(scratch, net, counter.pivot, net->after);
    }
    for (PoolId pool = 0; pool < flow->graph->pools.count; pool++) {
        if (tenants[pool].groups.count > 0) {
            bound_pool(&counter, pool, &tenants[pool], &bounds[pool]);
        }
    }
    region_free(scratch);
    return bounds;
}
