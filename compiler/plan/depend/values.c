/* A family is the uses of the names that share a leader. On each of its segments, a value starts at
 * a write and lasts through the reads and updates that follow. */
#include "plan/depend/values.h"

#include <string.h>

#include "base/arith.h"
#include "base/sort.h"
#include "plan/depend/serial.h"

/* A family whose uses cover more segments than this is taken as solid, to keep the work linear. */
enum { SEGMENTS_FOR_FAMILY = 4096, SEGMENTS_FOR_USE = 32 };

typedef struct {
    const Keyed *uses; /* ids, by actor */
    uint32_t use_count;
    BufferId root;
    Bytes begin, end; /* of all its uses, in their space */
    Bytes base;       /* where its origin is in that space */
    Bytes align;
    bool is_free;      /* of its declared storage */
    bool has_one_name; /* then, if it is free, each value is a group of its own */
    bool is_solid;
} Family;

typedef struct {
    Region *region, *scratch;
    Flow *flow;
    const Graph *graph;
    bool replan;
    UseVec uses;
    Segments segments;
    Bytes *aligns;      /* by leader */
    Slot *slots;        /* by use */
    ValueId *last_made; /* by use */
    uint32_t *fill;     /* by segment: where its next use goes in `columns` */
    IdVec columns;      /* the family's uses, segment by segment */
} Cutter;

static bool is_pooled(const Buffer *root) {
    return root->pools.count > 0;
}

static Bytes largest_pool_align(const Graph *graph, const Buffer *root) {
    Bytes align = 1;
    for (uint32_t i = 0; i < root->pools.count; i++) {
        align = max_u64(align, graph->pools.items[root->pools.items[i]].align);
    }
    return align;
}

static Family survey_family(const Cutter *cutter, const Keyed *uses, uint32_t use_count) {
    const Use *first = &cutter->uses.items[uses[0].id];
    const Buffer *root = graph_root(cutter->graph, first->buffer);
    Family family = {uses, use_count, root->root, first->begin, first->end, .has_one_name = true};
    uint64_t covered = 0;
    bool has_empty_name = false;
    for (uint32_t i = 0; i < use_count; i++) {
        const Use *use = &cutter->uses.items[uses[i].id];
        Span span = cutter->segments.covered[uses[i].id];
        family.begin = min_u64(family.begin, use->begin);
        family.end = max_u64(family.end, use->end);
        family.has_one_name &= use->buffer == first->buffer;
        has_empty_name |= use->begin == use->end;
        covered += span.end - span.first;
    }
    family.align = max_u64(cutter->aligns[first->space], root->align);
    family.is_free = cutter->replan && (root->role == ROLE_TEMP || root->role == ROLE_SCRATCH);
    family.is_solid = root->role == ROLE_STATE || root->role == ROLE_CONST || has_empty_name ||
                      (root->align && !family.has_one_name) ||
                      covered > SEGMENTS_FOR_FAMILY + (uint64_t)SEGMENTS_FOR_USE * use_count;
    if (family.is_free && family.has_one_name && root->role == ROLE_TEMP) {
        family.base = family.begin;
    } else if (family.is_free || root->role == ROLE_SCRATCH) {
        Bytes grain = max_u64(family.align, largest_pool_align(cutter->graph, root));
        family.base = align_down(family.begin, grain);
    }
    return family;
}

static void add_group(Cutter *cutter, const Family *family) {
    const Buffer *root = &cutter->graph->buffers.items[family->root];
    Group group = {.root = family->root, .align = family->align};
    group.first_value = cutter->flow->values.count;
    group.pinned = root->pinned && !family->is_free;
    if (group.pinned) {
        group.pin = root->role == ROLE_SCRATCH ? family->base : root->pin;
    }
    VEC_PUSH(cutter->region, &cutter->flow->groups, group);
}

static Value start_value(const Cutter *cutter, const Family *family, BufferId name, Bytes begin,
                         Bytes end) {
    Bytes padding = max_u64(cutter->graph->buffers.items[family->root].align, 1);
    Bytes offset = align_down(begin - family->base, padding);
    return (Value){.group = cutter->flow->groups.count - 1,
                   .buffer = name,
                   .offset = offset,
                   .size = align_up(end - family->base, padding) - offset,
                   .first_user = cutter->flow->users.count};
}

static void add_user(Cutter *cutter, const Family *family, Value *value, uint32_t use_id) {
    const Use *use = &cutter->uses.items[use_id];
    IdVec *users = &cutter->flow->users;
    OpId op = actor_op(cutter->graph, use->actor);
    cutter->slots[use_id] = (Slot){value->group, use->begin - family->base};
    value->from_start |= use->actor == ACTOR_START;
    value->to_end |= use->actor == actor_end(cutter->graph);
    if (op != NO_ID && (value->user_count == 0 || users->items[users->count - 1] != op)) {
        VEC_PUSH(cutter->region, users, op);
        value->user_count++;
    }
}

static void add_value(Cutter *cutter, Value value) {
    cutter->flow->groups.items[value.group].value_count++;
    VEC_PUSH(cutter->region, &cutter->flow->values, value);
}

static void add_solid_value(Cutter *cutter, const Family *family) {
    BufferId name =
        family->has_one_name ? cutter->uses.items[family->uses[0].id].buffer : family->root;
    add_group(cutter, family);
    Value value = start_value(cutter, family, name, family->begin, family->end);
    value.solid = true;
    value.from_start = cutter->graph->buffers.items[name].role == ROLE_OUTPUT;
    for (uint32_t i = 0; i < family->use_count; i++) {
        add_user(cutter, family, &value, family->uses[i].id);
    }
    add_value(cutter, value);
}

static bool continues(const Flow *flow, const Value *below, const Value *value) {
    return below->offset + below->size == value->offset && below->to_end == value->to_end &&
           below->from_start == value->from_start && below->user_count == value->user_count &&
           (value->user_count == 0 ||
            memcmp(&flow->users.items[below->first_user], &flow->users.items[value->first_user],
                   value->user_count * sizeof(OpId)) == 0);
}

/* Neighbours that live and die together are one value, which spares the packer. */
static void merge_or_add_value(Cutter *cutter, Value value, uint32_t maker) {
    Flow *flow = cutter->flow;
    ValueId below = cutter->last_made[maker];
    if (below != NO_ID && continues(flow, &flow->values.items[below], &value)) {
        flow->values.items[below].size += value.size;
        flow->users.count = value.first_user;
    } else {
        cutter->last_made[maker] = flow->values.count;
        add_value(cutter, value);
    }
}

/* Whether the actor of `column[first]` reads the segment, under any name. */
static bool actor_reads(const Cutter *cutter, const uint32_t *column, uint32_t first,
                        uint32_t count) {
    const Use *uses = cutter->uses.items;
    for (uint32_t i = first; i < count && uses[column[i]].actor == uses[column[first]].actor; i++) {
        if (uses[column[i]].access & ACCESS_READ) {
            return true;
        }
    }
    return false;
}

static void cut_segment(Cutter *cutter, const Family *family, uint32_t segment,
                        const uint32_t *column, uint32_t count) {
    const Use *uses = cutter->uses.items;
    const Bytes *cuts = &cutter->segments.cuts[segment];
    for (uint32_t next = 0; next < count;) {
        uint32_t maker = column[next];
        if (next > 0 && family->is_free && family->has_one_name) {
            add_group(cutter, family);
        }
        Value value = start_value(cutter, family, uses[maker].buffer, cuts[0], cuts[1]);
        value.from_start = actor_reads(cutter, column, next, count);
        do {
            add_user(cutter, family, &value, column[next++]);
        } while (next < count && (uses[column[next]].actor == uses[column[next - 1]].actor ||
                                  actor_reads(cutter, column, next, count)));
        merge_or_add_value(cutter, value, maker);
    }
}

/* Afterwards, each segment's uses end at its `fill` and start at that of the one before. */
static void list_columns(Cutter *cutter, const Family *family, Span space) {
    uint32_t *fill = cutter->fill;
    cutter->columns.count = 0;
    for (uint32_t i = 0; i < family->use_count; i++) {
        Span span = cutter->segments.covered[family->uses[i].id];
        for (uint32_t segment = span.first; segment < span.end; segment++) {
            fill[segment + 1]++;
            VEC_PUSH(cutter->scratch, &cutter->columns, NO_ID);
        }
    }
    sum_counts(fill + space.first, (size_t)(space.end - space.first) + 1);
    for (uint32_t i = 0; i < family->use_count; i++) {
        Span span = cutter->segments.covered[family->uses[i].id];
        for (uint32_t segment = span.first; segment < span.end; segment++) {
            cutter->columns.items[fill[segment]++] = family->uses[i].id;
        }
    }
}

static void cut_family(Cutter *cutter, const Family *family) {
    if (family->is_solid) {
        add_solid_value(cutter, family);
        return;
    }
    Span space = cutter->segments.space[family->uses[0].id];
    list_columns(cutter, family, space);
    add_group(cutter, family);
    for (uint32_t segment = space.first, first = 0; segment < space.end; segment++) {
        cut_segment(cutter, family, segment, cutter->columns.items + first,
                    cutter->fill[segment] - first);
        first = cutter->fill[segment];
    }
}

static void cut_families(Cutter *cutter) {
    Keyed *order = NEW_ARRAY(cutter->scratch, Keyed, cutter->uses.count);
    for (uint32_t i = 0; i < cutter->uses.count; i++) {
        order[i] = (Keyed){cutter->uses.items[i].space, i};
    }
    sort_keyed(order, cutter->uses.count);
    for (uint32_t first = 0, end = 1; end <= cutter->uses.count; end++) {
        if (end == cutter->uses.count || order[end].key != order[first].key) {
            Family family = survey_family(cutter, order + first, end - first);
            cut_family(cutter, &family);
            first = end;
        }
    }
}

static void list_slots(const Cutter *cutter) {
    const Graph *graph = cutter->graph;
    uint32_t *first_slot = NEW_ARRAY(cutter->region, uint32_t, (size_t)graph->ops.count + 1);
    for (OpId op = 0; op < graph->ops.count; op++) {
        first_slot[op + 1] = first_slot[op] + graph->ops.items[op].touches.count;
    }
    Slot *slots = NEW_ARRAY(cutter->region, Slot, first_slot[graph->ops.count]);
    uint32_t use = 0;
    while (use < cutter->uses.count && cutter->uses.items[use].actor == ACTOR_START) {
        use++;
    }
    for (OpId op = 0; op < graph->ops.count; op++) {
        for (uint32_t i = 0; i < graph->ops.items[op].touches.count; i++) {
            BufferId buffer = graph->ops.items[op].touches.items[i].buffer;
            Slot callers = {NO_ID, graph->buffers.items[buffer].root_offset};
            slots[first_slot[op] + i] =
                graph_is_pooled(graph, buffer) ? cutter->slots[use++] : callers;
        }
    }
    cutter->flow->slots = slots;
    cutter->flow->first_slot = first_slot;
}

static void list_homes(const Cutter *cutter) {
    const Graph *graph = cutter->graph;
    GroupId *kept = region_no_ids(cutter->scratch, graph->buffers.count); /* by root */
    for (GroupId group = 0; group < cutter->flow->groups.count; group++) {
        BufferId root = cutter->flow->groups.items[group].root;
        if (!cutter->replan || graph->buffers.items[root].role != ROLE_TEMP) {
            kept[root] = group;
        }
    }
    Slot *homes = NEW_ARRAY(cutter->region, Slot, graph->buffers.count);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        homes[id] = (Slot){kept[buffer->root], buffer->root_offset};
    }
    for (uint32_t use = cutter->uses.count; use-- > 0;) {
        homes[cutter->uses.items[use].buffer] = cutter->slots[use];
    }
    cutter->flow->homes = homes;
}

/* Each family gets a space. Scratch ranges lie in theirs at their pins. */
static void list_uses(Cutter *cutter, const BufferId *leaders) {
    const Graph *graph = cutter->graph;
    cutter->uses = serial_uses(cutter->scratch, graph, is_pooled, root_is_initial);
    for (uint32_t i = 0; i < cutter->uses.count; i++) {
        Use *use = &cutter->uses.items[i];
        const Buffer *buffer = &graph->buffers.items[use->buffer];
        use->space = leaders[use->buffer];
        if (buffer->role == ROLE_SCRATCH) {
            use->begin += buffer->pin;
            use->end += buffer->pin;
        }
    }
    cutter->aligns = NEW_ARRAY(cutter->scratch, Bytes, graph->buffers.count);
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        Bytes *align = &cutter->aligns[leaders[id]];
        *align = max_u64(*align, max_u64(graph->buffers.items[id].align, 1));
    }
}

void find_values(Region *region, Flow *flow, const BufferId *leaders, bool replan) {
    Region *scratch = region_new();
    Cutter cutter = {region, scratch, flow, flow->graph, .replan = replan};
    list_uses(&cutter, leaders);
    cutter.segments = segments_find(scratch, &cutter.uses);
    cutter.slots = NEW_ARRAY(scratch, Slot, cutter.uses.count);
    cutter.last_made = region_no_ids(scratch, cutter.uses.count);
    cutter.fill = NEW_ARRAY(scratch, uint32_t, cutter.segments.cut_count);
    VEC_PUSH(scratch, &cutter.columns, NO_ID); /* so that it is never null */
    cut_families(&cutter);
    list_slots(&cutter);
    list_homes(&cutter);
    region_free(scratch);
}
