/* Each space has a segment tree that remembers who last wrote each segment and who has read it
 * since. A use touches O(log n) nodes, and a write folds up the subtrees that it covers, which pays
 * for their having been split. */
#include "plan/edges/conflict.h"

typedef struct {
    Party writer;     /* of the whole node. If it is split: a join of its writers, once asked for */
    uint32_t readers; /* of the whole node, since those writes: a list in `Finder.readers` */
    bool is_split;    /* only then do its children mean anything */
    bool is_summarised;
} Node;

typedef struct {
    Party party;
    uint32_t next;
} Reader;

/* A node and its segments. The subtree lies in preorder from `node`. */
typedef struct {
    Node *node;
    Span span;
} Branch;

typedef struct {
    Region *region, *scratch;
    const UseVec *uses;
    Conflicts found;
    VEC(Reader) readers;

    Party use; /* the one in hand, and its segments */
    Span span;
} Finder;

static Branch left_of(Branch branch) {
    uint32_t middle = branch.span.first + (branch.span.end - branch.span.first) / 2;
    return (Branch){branch.node + 1, {branch.span.first, middle}};
}

static Branch right_of(Branch branch) {
    Span left = left_of(branch).span;
    return (Branch){branch.node + 2 * (size_t)(left.end - left.first), {left.end, branch.span.end}};
}

static bool overlaps(const Finder *finder, Branch branch) {
    return finder->span.first < branch.span.end && branch.span.first < finder->span.end;
}

static bool covers(const Finder *finder, Branch branch) {
    return finder->span.first <= branch.span.first && branch.span.end <= finder->span.end;
}

static Node written_by(Party writer) {
    return (Node){.writer = writer, .readers = NO_ID};
}

static void split(Branch branch) {
    if (!branch.node->is_split) {
        *left_of(branch).node = *right_of(branch).node = written_by(branch.node->writer);
        branch.node->is_split = branch.node->is_summarised = true;
    }
}

static void add_conflict(Finder *finder, Party from, Party to, EdgeKind kind) {
    VEC_PUSH(finder->region, &finder->found.list, (Conflict){from, to, kind});
}

static void wait_for(Finder *finder, Party party, EdgeKind kind) {
    const Use *uses = finder->uses->items;
    bool is_own = party < finder->uses->count && uses[party].actor == uses[finder->use].actor;
    if (party != NO_ID && !is_own) {
        add_conflict(finder, party, finder->use, kind);
    }
}

static Party add_join(Finder *finder) {
    VEC_PUSH(finder->region, &finder->found.join_actors, finder->uses->items[finder->use].actor);
    return finder->uses->count + finder->found.join_actors.count - 1;
}

static Party join_writers(Finder *finder, Branch branch) {
    Node *node = branch.node;
    if (node->is_split && !node->is_summarised) {
        Party left = join_writers(finder, left_of(branch));
        Party right = join_writers(finder, right_of(branch));
        node->writer = left == NO_ID ? right : left;
        if (right != NO_ID && right != node->writer) {
            node->writer = add_join(finder);
            add_conflict(finder, left, node->writer, EDGE_RAW);
            add_conflict(finder, right, node->writer, EDGE_RAW);
        }
        node->is_summarised = true;
    }
    return node->writer;
}

static void wait_for_writers(Finder *finder, Branch branch) {
    if (!overlaps(finder, branch)) {
        return;
    }
    if (!branch.node->is_split || covers(finder, branch)) {
        wait_for(finder, join_writers(finder, branch), EDGE_RAW);
    } else {
        wait_for_writers(finder, left_of(branch));
        wait_for_writers(finder, right_of(branch));
    }
}

static void add_reader(Finder *finder, Node *node, Party party) {
    VEC_PUSH(finder->scratch, &finder->readers, (Reader){party, node->readers});
    node->readers = finder->readers.count - 1;
}

static void record_read(Finder *finder, Branch branch) {
    if (covers(finder, branch)) {
        add_reader(finder, branch.node, finder->use);
    } else if (overlaps(finder, branch)) {
        split(branch);
        record_read(finder, left_of(branch));
        record_read(finder, right_of(branch));
    }
}

/* Hands a node's readers to both children, as one party. */
static void push_readers_down(Finder *finder, Branch branch) {
    uint32_t head = branch.node->readers;
    if (head == NO_ID) {
        return;
    }
    Party party = finder->readers.items[head].party;
    if (finder->readers.items[head].next != NO_ID) {
        party = add_join(finder);
        for (uint32_t at = head; at != NO_ID; at = finder->readers.items[at].next) {
            add_conflict(finder, finder->readers.items[at].party, party, EDGE_WAR);
        }
    }
    branch.node->readers = NO_ID;
    add_reader(finder, left_of(branch).node, party);
    add_reader(finder, right_of(branch).node, party);
}

/* Whoever read a node has waited for its writers, so the new write need not. */
static void wait_for_users(Finder *finder, Branch branch, bool writers_are_awaited) {
    for (uint32_t at = branch.node->readers; at != NO_ID; at = finder->readers.items[at].next) {
        wait_for(finder, finder->readers.items[at].party, EDGE_WAR);
        writers_are_awaited = true;
    }
    if (branch.node->is_split) {
        wait_for_users(finder, left_of(branch), writers_are_awaited);
        wait_for_users(finder, right_of(branch), writers_are_awaited);
    } else if (!writers_are_awaited) {
        wait_for(finder, branch.node->writer, EDGE_WAW);
    }
}

static void record_write(Finder *finder, Branch branch) {
    if (covers(finder, branch)) {
        wait_for_users(finder, branch, finder->uses->items[finder->use].access & ACCESS_READ);
        *branch.node = written_by(finder->use);
    } else if (overlaps(finder, branch)) {
        split(branch);
        push_readers_down(finder, branch);
        branch.node->is_summarised = false;
        record_write(finder, left_of(branch));
        record_write(finder, right_of(branch));
    }
}

/* An actor sees the bytes as they were before it, so all its reads look before any write lands. */
typedef enum { PHASE_LOOK, PHASE_WRITE, PHASE_READ, PHASE_COUNT } Phase;

static void take_use(Finder *finder, Branch root, Phase phase) {
    Access access = finder->uses->items[finder->use].access;
    if (phase == PHASE_LOOK && (access & ACCESS_READ)) {
        wait_for_writers(finder, root);
    } else if (phase == PHASE_WRITE && (access & ACCESS_WRITE)) {
        record_write(finder, root);
    } else if (phase == PHASE_READ && access == ACCESS_READ) {
        record_read(finder, root);
    }
}

Conflicts conflicts_find(Region *region, const UseVec *uses, const Segments *segments) {
    Finder finder = {.region = region, .scratch = region_new(), .uses = uses};
    Node *nodes = NEW_ARRAY(finder.scratch, Node, 2 * (size_t)segments->cut_count);
    VEC_PUSH(finder.scratch, &finder.readers,
             (Reader){NO_ID, NO_ID}); /* so that it is never null */
    for (uint32_t cut = 0; cut < segments->cut_count; cut++) {
        nodes[2 * (size_t)cut] = written_by(NO_ID);
    }
    for (uint32_t first = 0, end; first < uses->count; first = end) {
        end = uses_end_of_actor(uses, first);
        for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
            for (finder.use = first; finder.use < end; finder.use++) {
                Span space = segments->space[finder.use];
                finder.span = segments->covered[finder.use];
                if (finder.span.first < finder.span.end) {
                    take_use(&finder, (Branch){&nodes[2 * (size_t)space.first], space}, phase);
                }
            }
        }
    }
    region_free(finder.scratch);
    return finder.found;
}
