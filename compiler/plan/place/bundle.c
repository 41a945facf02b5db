#include "plan/place/bundle.h"

#include "base/arith.h"
#include "base/sort.h"

/* Pairs of values compared before an overwrite is given up, which keeps the pass linear. */
enum { COMPARISON_LIMIT = 4096 };

/* A group's part in a chain of overwrites. The chain is known by its first group, the leader. */
typedef struct {
    GroupId leader;
    GroupId older;       /* the member that joined before it, or NO_ID */
    int64_t shift;       /* from the leader's origin to its own */
    uint32_t live_until; /* of it and all older members */
    GroupId newest;      /* set on a leader, like the rest */
    GroupId pinned;      /* the member that is pinned, or NO_ID */
    int64_t least_shift;
} Member;

typedef struct {
    const Flow *flow;
    const Lifetimes *lifetimes;
    Life *spans; /* by value; one that overwrites another begins where that ends */
    Member *members;
    IdVec pinned;        /* GroupId: those in chains that hold a pin */
    uint32_t past_count; /* so many at the front of it are dead by `past_until` */
    uint32_t past_until;
    uint32_t comparisons;
} Chains;

static Life group_span(const Chains *chains, GroupId id) {
    const Group *group = &chains->flow->groups.items[id];
    Life whole = {UINT32_MAX, 0};
    for (uint32_t i = 0; i < group->value_count; i++) {
        Life span = chains->spans[group->first_value + i];
        whole = (Life){min_u32(whole.lower, span.lower), max_u32(whole.upper, span.upper)};
    }
    return whole;
}

/* `distance` leads from the first group's origin to the second's. True too when out of budget. */
static bool groups_collide(Chains *chains, GroupId first, GroupId second, int64_t distance) {
    const Flow *flow = chains->flow;
    const Group *left = &flow->groups.items[first];
    const Group *right = &flow->groups.items[second];
    for (ValueId one = left->first_value; one < left->first_value + left->value_count; one++) {
        for (ValueId two = right->first_value; two < right->first_value + right->value_count;
             two++) {
            const Value *low = &flow->values.items[one];
            const Value *high = &flow->values.items[two];
            int64_t gap = distance + (int64_t)high->offset - (int64_t)low->offset;
            bool share_bytes = gap < (int64_t)low->size && -gap < (int64_t)high->size;
            if (++chains->comparisons > COMPARISON_LIMIT ||
                (share_bytes && lives_meet(chains->spans[one], chains->spans[two]))) {
                return true;
            }
        }
    }
    return false;
}

static bool collides_with_chain(Chains *chains, GroupId leader, GroupId group, int64_t shift) {
    uint32_t lower = group_span(chains, group).lower;
    for (GroupId other = chains->members[leader].newest;
         other != NO_ID && chains->members[other].live_until > lower;
         other = chains->members[other].older) {
        if (groups_collide(chains, other, group, shift - chains->members[other].shift)) {
            return true;
        }
    }
    return false;
}

static int64_t leader_address(const Chains *chains, GroupId leader) {
    GroupId pinned = chains->members[leader].pinned;
    return (int64_t)chains->flow->groups.items[pinned].pin - chains->members[pinned].shift;
}

static Bytes placed_align(const Flow *flow, GroupId group) {
    IdVec pools = group_pools(flow, group);
    Bytes align = flow->groups.items[group].align;
    for (uint32_t i = 0; i < pools.count; i++) {
        align = max_u64(align, flow->graph->pools.items[pools.items[i]].align);
    }
    return align;
}

/* Whether a group that is tied to a pin can stand at the address which that gives it. */
static bool address_is_free(Chains *chains, GroupId group, int64_t address) {
    const Flow *flow = chains->flow;
    if (address < 0 || (Bytes)address % placed_align(flow, group) != 0) {
        return false;
    }
    uint32_t lower = group_span(chains, group).lower;
    bool is_recent = lower >= chains->past_until;
    for (uint32_t i = is_recent ? chains->past_count : 0; i < chains->pinned.count; i++) {
        GroupId other = chains->pinned.items[i];
        if (++chains->comparisons > COMPARISON_LIMIT) {
            return false;
        }
        if (is_recent && chains->members[other].live_until <= lower) {
            chains->pinned.items[i] = chains->pinned.items[chains->past_count];
            chains->pinned.items[chains->past_count++] = other;
            chains->past_until = lower;
            continue;
        }
        const Member *member = &chains->members[other];
        int64_t distance = address - leader_address(chains, member->leader) - member->shift;
        if (group_pools(flow, other).items[0] == group_pools(flow, group).items[0] &&
            groups_collide(chains, other, group, distance)) {
            return false;
        }
    }
    return true;
}

static bool can_join(Chains *chains, GroupId leader, GroupId group, int64_t shift) {
    const Group *entry = &chains->flow->groups.items[group];
    bool chain_is_pinned = chains->members[leader].pinned != NO_ID;
    chains->comparisons = 0;
    if (entry->value_count > COMPARISON_LIMIT) {
        return false;
    }
    if (chain_is_pinned) {
        return !entry->pinned &&
               address_is_free(chains, group, leader_address(chains, leader) + shift);
    }
    if (collides_with_chain(chains, leader, group, shift)) {
        return false;
    }
    for (GroupId other = chains->members[leader].newest; entry->pinned && other != NO_ID;
         other = chains->members[other].older) {
        int64_t address = (int64_t)entry->pin - shift + chains->members[other].shift;
        if (!address_is_free(chains, other, address)) {
            return false;
        }
    }
    return entry->pinned || shift % (int64_t)placed_align(chains->flow, group) == 0;
}

static void join(Region *scratch, Chains *chains, GroupId leader, GroupId group, int64_t shift) {
    Member *head = &chains->members[leader];
    Member *member = &chains->members[group];
    if (head->pinned != NO_ID) {
        VEC_PUSH(scratch, &chains->pinned, group);
    } else if (member->pinned != NO_ID) {
        head->pinned = group;
        for (GroupId other = head->newest; other != NO_ID; other = chains->members[other].older) {
            VEC_PUSH(scratch, &chains->pinned, other);
        }
    }
    member->leader = leader;
    member->older = head->newest;
    member->shift = shift;
    member->live_until = max_u32(member->live_until, chains->members[head->newest].live_until);
    head->newest = group;
    head->least_shift = shift < head->least_shift ? shift : head->least_shift;
}

/* The place at which the op has finished with the read values, or NO_ID if another user of them
 * has not finished when it starts. */
static uint32_t find_handoff(const Chains *chains, const Overwrite *overwrite) {
    const Flow *flow = chains->flow;
    uint32_t start = chains->lifetimes->tasks[flow->first_task[overwrite->op]].lower;
    for (uint32_t i = 0; i < overwrite->read.count; i++) {
        const Value *value = &flow->values.items[overwrite->read.items[i]];
        for (uint32_t left = value->user_count; left-- > 0;) {
            TaskId user = flow->users.items[value->first_user + left];
            if (flow->tasks.items[user].op != overwrite->op &&
                chains->lifetimes->tasks[user].upper > start) {
                return NO_ID;
            }
        }
    }
    return chains->spans[overwrite->read.items[0]].upper;
}

static void try_overwrite(Region *scratch, Chains *chains, const Overwrite *overwrite) {
    GroupId group = overwrite->written_slot.group;
    const Member *source = &chains->members[overwrite->read_slot.group];
    bool alone = chains->members[group].leader == group && chains->members[group].newest == group;
    uint32_t handoff = overwrite->usable && alone ? find_handoff(chains, overwrite) : NO_ID;
    if (handoff == NO_ID) {
        return;
    }
    for (uint32_t i = 0; i < overwrite->written.count; i++) {
        chains->spans[overwrite->written.items[i]].lower = handoff;
    }
    int64_t shift = source->shift + (int64_t)overwrite->read_slot.offset -
                    (int64_t)overwrite->written_slot.offset;
    if (can_join(chains, source->leader, group, shift)) {
        join(scratch, chains, source->leader, group, shift);
        return;
    }
    for (uint32_t i = 0; i < overwrite->written.count; i++) {
        ValueId value = overwrite->written.items[i];
        chains->spans[value] = chains->lifetimes->values[value];
    }
}

static Chains form_chains(Region *scratch, const Flow *flow, const Lifetimes *lifetimes,
                          OverwriteVec overwrites) {
    Chains chains = {.flow = flow,
                     .lifetimes = lifetimes,
                     .spans = COPY_ARRAY(scratch, lifetimes->values, flow->values.count),
                     .members = NEW_ARRAY(scratch, Member, flow->groups.count)};
    for (GroupId group = 0; group < flow->groups.count; group++) {
        bool pinned = flow->groups.items[group].pinned;
        chains.members[group] = (Member){.leader = group,
                                         .older = NO_ID,
                                         .live_until = group_span(&chains, group).upper,
                                         .newest = group,
                                         .pinned = pinned ? group : NO_ID};
        if (pinned) {
            VEC_PUSH(scratch, &chains.pinned, group);
        }
    }
    Keyed *by_place = NEW_ARRAY(scratch, Keyed, overwrites.count);
    for (uint32_t i = 0; i < overwrites.count; i++) {
        by_place[i] = (Keyed){lifetimes->tasks[flow->first_task[overwrites.items[i].op]].lower, i};
    }
    sort_keyed(by_place, overwrites.count);
    for (uint32_t i = 0; i < overwrites.count; i++) {
        try_overwrite(scratch, &chains, &overwrites.items[by_place[i].id]);
    }
    return chains;
}

static void add_pieces(Region *region, Bundles *bundles, const Chains *chains, GroupId id) {
    const Group *group = &chains->flow->groups.items[id];
    for (ValueId at = group->first_value; at < group->first_value + group->value_count; at++) {
        const Value *value = &chains->flow->values.items[at];
        Life span = chains->spans[at];
        if (span.lower < span.upper && value->size > 0) {
            VEC_PUSH(region, &bundles->values, at);
            VEC_PUSH(region, &bundles->pieces,
                     (PackPiece){span.lower, span.upper, bundles->shift[id] + value->offset,
                                 value->size});
        }
    }
}

static void add_bundle(Region *region, Bundles *bundles, const Chains *chains, GroupId leader) {
    const Flow *flow = chains->flow;
    const Member *head = &chains->members[leader];
    Bundle bundle = {.item = {.first_piece = bundles->pieces.count, .align = 1},
                     .pools = group_pools(flow, leader)};
    Bytes step = 1;
    for (GroupId group = head->newest; group != NO_ID; group = chains->members[group].older) {
        bundle.item.align = max_u64(bundle.item.align, flow->groups.items[group].align);
        bundle.pools.count = min_u32(bundle.pools.count, group_pools(flow, group).count);
        step = max_u64(step, placed_align(flow, group));
    }
    bundle.item.pinned = head->pinned != NO_ID;
    Bytes lift = align_up((Bytes)-head->least_shift, bundle.item.pinned ? 1 : step);
    bundle.item.pin = bundle.item.pinned ? (Bytes)leader_address(chains, leader) - lift : 0;
    for (GroupId group = head->newest; group != NO_ID; group = chains->members[group].older) {
        bundles->bundle_of[group] = bundles->bundles.count;
        bundles->shift[group] = lift + (Bytes)chains->members[group].shift;
        add_pieces(region, bundles, chains, group);
    }
    bundle.item.piece_count = bundles->pieces.count - bundle.item.first_piece;
    VEC_PUSH(region, &bundles->bundles, bundle);
}

Bundles bundle_groups(Region *region, const Flow *flow, const Lifetimes *lifetimes,
                      OverwriteVec overwrites) {
    Region *scratch = region_new();
    Chains chains = form_chains(scratch, flow, lifetimes, overwrites);
    Bundles bundles = {.bundle_of = NEW_ARRAY(region, BundleId, flow->groups.count),
                       .shift = NEW_ARRAY(region, Bytes, flow->groups.count),
                       .length = lifetimes->length};
    for (GroupId group = 0; group < flow->groups.count; group++) {
        if (chains.members[group].leader == group) {
            add_bundle(region, &bundles, &chains, group);
        }
    }
    region_free(scratch);
    return bundles;
}

Bytes bundle_largest_piece(const Bundles *bundles, BundleId bundle) {
    const PackItem *item = &bundles->bundles.items[bundle].item;
    Bytes largest = 0;
    for (uint32_t i = 0; i < item->piece_count; i++) {
        largest = max_u64(largest, bundles->pieces.items[item->first_piece + i].size);
    }
    return largest;
}
