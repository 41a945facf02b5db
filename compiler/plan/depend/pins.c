#include "plan/depend/pins.h"

#include "base/sort.h"
#include "plan/depend/serial.h"
#include "plan/edges/conflict.h"

typedef struct {
    Region *region;
    const Graph *graph;
    Diag *diag;
    UseVec uses; /* of pinned roots, in their pools' spaces */
    Segments segments;
    bool *is_reported; /* by root: one mistake gets one message */
} Checker;

/* Two of the writes that a party stands for, of different roots if there are such. */
typedef struct {
    const Use *one, *other;
} Writes;

static bool is_pinned(const Buffer *root) {
    return root->pinned;
}

static const Buffer *root_of(const Checker *checker, const Use *use) {
    return graph_root(checker->graph, use->buffer);
}

static const char *name_of(const Checker *checker, const Use *use) {
    return checker->graph->buffers.items[use->buffer].name;
}

static const Op *op_of(const Checker *checker, const Use *use) {
    OpId op = actor_op(checker->graph, use->actor);
    return op == NO_ID ? NULL : &checker->graph->ops.items[op];
}

/* True the first time that two different roots are found to clash. */
static bool is_new_clash(Checker *checker, const Use *one, const Use *other) {
    const Buffer *buffers = checker->graph->buffers.items;
    BufferId left = buffers[one->buffer].root, right = buffers[other->buffer].root;
    if (left == right || (checker->is_reported[left] && checker->is_reported[right])) {
        return false;
    }
    checker->is_reported[left] = checker->is_reported[right] = true;
    return true;
}

static void note_way_out(const Checker *checker, const Use *other) {
    diag_note(checker->diag, root_of(checker, other)->position,
              "'%s' is pinned here; move one of them, or make one an alias of the other if they "
              "are the same data",
              root_of(checker, other)->name);
}

static void report_overlap(Checker *checker, const Use *use, const Use *other, const char *reason) {
    if (is_new_clash(checker, use, other)) {
        diag_error(checker->diag, root_of(checker, use)->position,
                   "the pins of '%s' and '%s' overlap, but %s", name_of(checker, use),
                   name_of(checker, other), reason);
        note_way_out(checker, other);
    }
}

/* In a sweep by address: the earlier use that ends last, if it reaches into this one. */
static const Use *overlap_with(const Use *furthest, const Use *use) {
    bool overlaps = furthest && furthest->space == use->space && use->begin < furthest->end;
    return overlaps ? furthest : NULL;
}

static void extend(const Use **furthest, const Use *use) {
    if (!*furthest || (*furthest)->space != use->space || use->end > (*furthest)->end) {
        *furthest = use;
    }
}

static void check_state(Checker *checker) {
    Keyed *order = NEW_ARRAY(checker->region, Keyed, checker->uses.count);
    for (uint32_t i = 0; i < checker->uses.count; i++) {
        order[i] = (Keyed){checker->segments.covered[i].first, i};
    }
    sort_keyed(order, checker->uses.count);
    const Use *furthest[2] = {NULL, NULL}; /* of all, and of state */
    for (uint32_t i = 0; i < checker->uses.count; i++) {
        const Use *use = &checker->uses.items[order[i].id];
        bool is_state = root_of(checker, use)->role == ROLE_STATE;
        const Use *other = overlap_with(furthest[!is_state], use);
        if (other) {
            report_overlap(checker, use, other, "state keeps its bytes from run to run");
        }
        extend(&furthest[0], use);
        extend(&furthest[is_state], use);
    }
}

/* Scratch may share bytes with its op's operands: a kernel can be done with an input before it
 * needs the scratch, and with the scratch before it writes a result. Two results may not. */
static void check_result(Checker *checker, const Use **furthest, const Use *use) {
    if (!(use->access & ACCESS_WRITE) || root_of(checker, use)->role == ROLE_SCRATCH) {
        return;
    }
    const Use *other = overlap_with(*furthest, use);
    const Op *op = op_of(checker, use);
    if (other && !diag_is_full(checker->diag)) {
        report_overlap(checker, use, other,
                       op ? region_printf(checker->region, "op '%s' writes both", op->name)
                          : "both hold data when the run starts");
    }
    extend(furthest, use);
}

static void check_results(Checker *checker) {
    const uint32_t *order = uses_by_address(checker->region, &checker->uses, &checker->segments);
    for (uint32_t first = 0, end; first < checker->uses.count; first = end) {
        end = uses_end_of_actor(&checker->uses, first);
        const Use *furthest = NULL;
        for (uint32_t i = first; i < end; i++) {
            check_result(checker, &furthest, &checker->uses.items[order[i]]);
        }
    }
}

static void report_destroyed(Checker *checker, const Use *read, const Use *write) {
    if (!write || !is_new_clash(checker, read, write)) {
        return;
    }
    const Op *reader = op_of(checker, read), *writer = op_of(checker, write);
    Region *region = checker->region;
    diag_error(checker->diag, root_of(checker, write)->position,
               "the pin of '%s' overlaps '%s', so %s destroys bytes that %s",
               name_of(checker, write), name_of(checker, read),
               writer ? region_printf(region, "op '%s'", writer->name) : "the caller",
               reader ? region_printf(region, "op '%s' still reads", reader->name)
                      : "the caller reads after the run");
    note_way_out(checker, read);
}

static void add_write(const Checker *checker, Writes *writes, const Use *write) {
    if (!writes->one) {
        writes->one = write;
    } else if (write && root_of(checker, write) != root_of(checker, writes->one)) {
        writes->other = write;
    }
}

static void check_reads(Checker *checker) {
    const UseVec *uses = &checker->uses;
    Conflicts conflicts = conflicts_find(checker->region, uses, &checker->segments);
    Writes *joined = NEW_ARRAY(checker->region, Writes, conflicts.join_actors.count);
    for (uint32_t i = 0; i < conflicts.list.count; i++) {
        Conflict conflict = conflicts.list.items[i];
        if (conflict.kind != EDGE_RAW) {
            continue;
        }
        Writes seen = conflict.from < uses->count ? (Writes){&uses->items[conflict.from], NULL}
                                                  : joined[conflict.from - uses->count];
        if (conflict.to < uses->count) {
            report_destroyed(checker, &uses->items[conflict.to], seen.one);
            report_destroyed(checker, &uses->items[conflict.to], seen.other);
        } else {
            add_write(checker, &joined[conflict.to - uses->count], seen.one);
            add_write(checker, &joined[conflict.to - uses->count], seen.other);
        }
    }
}

static UseVec pinned_uses(Region *region, const Graph *graph) {
    UseVec uses = serial_uses(region, graph, is_pinned, root_is_initial);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < uses.count; i++) {
        Use use = uses.items[i];
        const Buffer *root = graph_root(graph, use.buffer);
        use.space = root->pools.items[0];
        use.begin += root->pin;
        use.end += root->pin;
        if (use.begin < use.end) {
            uses.items[kept++] = use;
        }
    }
    uses.count = kept;
    /* Scratch is an op's last touch, and must be written first. */
    for (uint32_t first = 0, end; first < uses.count; first = end) {
        end = uses_end_of_actor(&uses, first);
        for (uint32_t low = first, high = end - 1; low < high; low++, high--) {
            Use use = uses.items[low];
            uses.items[low] = uses.items[high];
            uses.items[high] = use;
        }
    }
    return uses;
}

void check_pins(const Graph *graph, Diag *diag) {
    Checker checker = {.region = region_new(), .graph = graph, .diag = diag};
    checker.uses = pinned_uses(checker.region, graph);
    checker.segments = segments_find(checker.region, &checker.uses);
    checker.is_reported = NEW_ARRAY(checker.region, bool, graph->buffers.count);
    check_state(&checker);
    check_results(&checker);
    check_reads(&checker);
    region_free(checker.region);
}
