/* Checks that a listing's ids fit together, and puts its nodes in a legal order. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/bisect.h"
#include "base/sort.h"
#include "read/npu/listing.h"

enum { CYCLE_SHOWN_LIMIT = 32 };

ListedKind listing_kind(const char *op) {
    return strcasecmp(op, "ALLOC") == 0  ? LISTED_ALLOC
           : strcasecmp(op, "FREE") == 0 ? LISTED_FREE
                                         : LISTED_OP;
}

/* Spills are numbered from the node count, so the ids must leave no gap. */
static void sort_nodes(Listing *listing) {
    uint32_t count = listing->nodes.count;
    ListedNode *sorted = NEW_ARRAY(listing->scratch, ListedNode, count);
    for (uint32_t i = 0; i < count; i++) {
        const ListedNode *node = &listing->nodes.items[i];
        if (node->id >= count) {
            diag_error(listing->diag, node->position,
                       "node id %" PRIu64 " is out of range: %u nodes have the ids 0 to %u",
                       node->id, count, count - 1);
        } else if (sorted[node->id].op) {
            diag_error(listing->diag, node->position, "node id %" PRIu64 " is used twice",
                       node->id);
            diag_note(listing->diag, sorted[node->id].position, "first used here");
        } else {
            sorted[node->id] = *node;
        }
    }
    listing->nodes.items = sorted;
    listing->nodes.capacity = count;
}

static void list_buffers(Listing *listing) {
    Keyed *allocs = NEW_ARRAY(listing->scratch, Keyed, listing->nodes.count);
    uint32_t count = 0;
    for (uint32_t id = 0; id < listing->nodes.count; id++) {
        if (listing->nodes.items[id].kind == LISTED_ALLOC) {
            allocs[count++] = (Keyed){listing->nodes.items[id].buffers.items[0], id};
        }
    }
    sort_keyed(allocs, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && allocs[i].key == allocs[i - 1].key) {
            diag_error(listing->diag, listing->nodes.items[allocs[i].id].position,
                       "buffer %" PRIu64 " has a second ALLOC", allocs[i].key);
            diag_note(listing->diag, listing->nodes.items[allocs[i - 1].id].position,
                      "the other is here");
            continue;
        }
        ListedBuffer buffer = {.id = allocs[i].key, .alloc_node = allocs[i].id, .free_node = NO_ID};
        VEC_PUSH(listing->scratch, &listing->buffers, buffer);
    }
}

static uint32_t find_buffer(const Listing *listing, uint64_t id) {
    const ListedBuffer *buffers = listing->buffers.items;
    uint32_t count = listing->buffers.count;
    uint32_t found = count ? bisect_field(&buffers->id, sizeof *buffers, 0, count, id) : 0;
    return found < count && buffers[found].id == id ? found : NO_ID;
}

static void match_free(Listing *listing, const ListedNode *node, ListedBuffer *buffer) {
    const ListedNode *alloc = &listing->nodes.items[buffer->alloc_node];
    if (buffer->free_node != NO_ID) {
        diag_error(listing->diag, node->position, "buffer %" PRIu64 " has a second FREE",
                   buffer->id);
        diag_note(listing->diag, listing->nodes.items[buffer->free_node].position,
                  "the other is here");
    } else if (node->amount != alloc->amount || strcasecmp(node->place, alloc->place) != 0) {
        diag_error(listing->diag, node->position,
                   "the FREE of buffer %" PRIu64 " differs from its ALLOC in Size or Type",
                   buffer->id);
        diag_note(listing->diag, alloc->position,
                  "the ALLOC is here, with Size %" PRIu64 " and Type '%s'", alloc->amount,
                  alloc->place);
    }
    buffer->free_node = (uint32_t)node->id;
}

/* A buffer that a node names twice is kept once. */
static void resolve_buffers(Listing *listing, ListedNode *node) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->buffers.count; i++) {
        uint32_t index = find_buffer(listing, node->buffers.items[i]);
        if (index == NO_ID) {
            diag_error(listing->diag, node->position, "buffer %" PRIu64 " has no ALLOC",
                       node->buffers.items[i]);
            continue;
        }
        ListedBuffer *buffer = &listing->buffers.items[index];
        if (node->kind == LISTED_FREE) {
            match_free(listing, node, buffer);
        } else if (node->kind == LISTED_OP) {
            if (buffer->users.count && buffer->users.items[buffer->users.count - 1] == node->id) {
                continue;
            }
            VEC_PUSH(listing->scratch, &buffer->users, (uint32_t)node->id);
        }
        node->buffers.items[kept++] = index;
    }
    node->buffers.count = kept;
}

static void link_buffers(Listing *listing) {
    list_buffers(listing);
    for (uint32_t id = 0; id < listing->nodes.count; id++) {
        resolve_buffers(listing, &listing->nodes.items[id]);
    }
    for (uint32_t i = 0; i < listing->buffers.count; i++) {
        const ListedBuffer *buffer = &listing->buffers.items[i];
        if (buffer->free_node == NO_ID) {
            diag_error(listing->diag, listing->nodes.items[buffer->alloc_node].position,
                       "buffer %" PRIu64 " has no FREE", buffer->id);
        }
    }
}

static void connect(Listing *listing, uint32_t from, uint32_t to) {
    VEC_PUSH(listing->scratch, &listing->nodes.items[from].after, to);
    VEC_PUSH(listing->scratch, &listing->nodes.items[to].before, from);
}

static void link_edges(Listing *listing) {
    for (uint32_t i = 0; i < listing->edges.count; i++) {
        const ListedEdge *edge = &listing->edges.items[i];
        uint64_t highest = edge->from > edge->to ? edge->from : edge->to;
        if (highest >= listing->nodes.count) {
            diag_error(listing->diag, edge->position, "no node has the id %" PRIu64, highest);
        } else {
            connect(listing, (uint32_t)edge->from, (uint32_t)edge->to);
        }
    }
}

/* `owner` holds, for each node, the last buffer that it was seen to belong to. */
static bool all_belong(const IdVec *nodes, const uint32_t *owner, uint32_t buffer) {
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (owner[nodes->items[i]] != buffer) {
            return false;
        }
    }
    return true;
}

/* Finds the ALLOC and FREE nodes that need no op, and ties the others to their buffers' users. */
static void link_lifetimes(Listing *listing) {
    uint32_t *owner = region_no_ids(listing->scratch, listing->nodes.count);
    for (uint32_t index = 0; index < listing->buffers.count; index++) {
        const ListedBuffer *buffer = &listing->buffers.items[index];
        ListedNode *alloc = &listing->nodes.items[buffer->alloc_node];
        ListedNode *release = &listing->nodes.items[buffer->free_node];
        owner[buffer->alloc_node] = owner[buffer->free_node] = index;
        for (uint32_t i = 0; i < buffer->users.count; i++) {
            owner[buffer->users.items[i]] = index;
        }
        alloc->is_implied = buffer->users.count > 0 && alloc->before.count == 0 &&
                            all_belong(&alloc->after, owner, index);
        release->is_implied =
            release->after.count == 0 && all_belong(&release->before, owner, index);
        for (uint32_t i = 0; i < buffer->users.count; i++) {
            if (!alloc->is_implied) {
                connect(listing, buffer->alloc_node, buffer->users.items[i]);
            }
            if (!release->is_implied) {
                connect(listing, buffer->users.items[i], buffer->free_node);
            }
        }
        connect(listing, buffer->alloc_node, buffer->free_node);
    }
}

static uint32_t waiting_predecessor(const ListedNode *node, const uint32_t *waits) {
    uint32_t i = 0;
    while (waits[node->before.items[i]] == 0) {
        i++;
    }
    return node->before.items[i];
}

/* Every node that still waits has a predecessor that does, so walking back must come round. */
static void report_cycle(const Listing *listing, const uint32_t *waits) {
    const ListedNode *nodes = listing->nodes.items;
    uint32_t *next = region_no_ids(listing->scratch, listing->nodes.count);
    uint32_t start = 0;
    while (waits[start] == 0) {
        start++;
    }
    for (bool seen = false; !seen;) {
        uint32_t earlier = waiting_predecessor(&nodes[start], waits);
        seen = next[earlier] != NO_ID;
        next[earlier] = start;
        start = earlier;
    }
    for (uint32_t first = start, at = next[first]; at != first; at = next[at]) {
        start = at < start ? at : start;
    }
    const char *path = "";
    uint32_t at = start, shown = 0;
    do {
        path = region_printf(listing->scratch, "%s%u (%s) -> ", path, at, nodes[at].op);
        at = next[at];
    } while (at != start && ++shown < CYCLE_SHOWN_LIMIT);
    diag_error(listing->diag, nodes[start].position, "the edges form a cycle: %s%s%u (%s)", path,
               at == start ? "" : "... -> ", start, nodes[start].op);
}

static void order_nodes(Listing *listing) {
    const ListedNode *nodes = listing->nodes.items;
    uint32_t *waits = NEW_ARRAY(listing->scratch, uint32_t, listing->nodes.count);
    Heap ready = {0};
    for (uint32_t id = 0; id < listing->nodes.count; id++) {
        waits[id] = nodes[id].before.count;
        if (waits[id] == 0) {
            heap_push(listing->scratch, &ready, !nodes[id].is_implied, id);
        }
    }
    while (ready.count > 0) {
        uint32_t id = heap_pop(&ready).id;
        VEC_PUSH(listing->scratch, &listing->order, id);
        for (uint32_t i = 0; i < nodes[id].after.count; i++) {
            uint32_t later = nodes[id].after.items[i];
            if (--waits[later] == 0) {
                heap_push(listing->scratch, &ready, !nodes[later].is_implied, later);
            }
        }
    }
    if (listing->order.count < listing->nodes.count) {
        report_cycle(listing, waits);
    }
}

bool listing_link(Listing *listing) {
    static void (*const STAGES[])(Listing *) = {sort_nodes, link_buffers, link_edges,
                                                link_lifetimes, order_nodes};
    uint32_t earlier_errors = listing->diag->error_count;
    for (size_t i = 0; i < COUNT_OF(STAGES); i++) {
        STAGES[i](listing);
        if (listing->diag->error_count != earlier_errors) {
            return false;
        }
    }
    return true;
}
