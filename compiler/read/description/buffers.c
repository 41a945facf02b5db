/* Buffers: their own keys first, then aliases, which may name a buffer that comes later. */
#include <inttypes.h>

#include "read/description/reader.h"

static const Shape BUFFER = {
    "a buffer", 2, {"name", "size", "role", "align", "pool", "offset", "alias"}};

typedef enum { LINK_DONE, LINK_WAITING, LINK_VISITED } LinkState;

/* An alias on its way to a root. */
typedef struct {
    BufferId target;
    LinkState state;
    Bytes offset;
    bool is_faulty; /* a mistake in it was reported, so nothing is checked against it */
} Link;

static const Node *buffer_member(const Reader *reader, BufferId id, const char *key) {
    return tree_member(&reader->buffers.list->items[id], key);
}

static void add_pool_choice(Reader *reader, const Node *node, Buffer *buffer) {
    PoolId pool = scope_find(reader, &reader->pools, node);
    if (pool == NO_ID) {
        return;
    }
    if (reader->last_chooser[pool] == buffer->root) {
        diag_error(reader->diag, node_position(node), "buffer '%s' lists pool '%s' twice",
                   buffer->name, node->text);
        return;
    }
    reader->last_chooser[pool] = buffer->root; /* still its own id */
    VEC_PUSH(reader->graph->region, &buffer->pools, pool);
}

static void read_pool_choices(Reader *reader, const Node *node, Buffer *buffer) {
    if (node->kind != NODE_LIST) {
        add_pool_choice(reader, node, buffer);
    } else if (node->count == 0) {
        diag_error(reader->diag, node_position(node), "buffer '%s' must list at least one pool",
                   buffer->name);
    }
    for (uint32_t i = 0; node->kind == NODE_LIST && i < node->count; i++) {
        add_pool_choice(reader, &node->items[i], buffer);
    }
}

/* A pin is held to the alignments that the user wrote, not to the default one. */
static void check_pin_alignment(Reader *reader, const Node *offset, const Buffer *buffer) {
    PoolId id = buffer->pools.items[0];
    const Pool *pool = &reader->graph->pools.items[id];
    const Node *pools = reader->pools.list;
    bool pool_has_align = pools && id < pools->count && tree_member(&pools->items[id], "align");
    Bytes align = buffer->align ? buffer->align : pool_has_align ? pool->align : 1;
    if (buffer->pin % align != 0) {
        diag_error(reader->diag, node_position(offset),
                   "buffer '%s' is pinned at offset %" PRIu64 ", but %s '%s' is aligned to %" PRIu64
                   " bytes; move it, or give the buffer a smaller 'align'",
                   buffer->name, buffer->pin, buffer->align ? "buffer" : "pool",
                   buffer->align ? buffer->name : pool->name, align);
    }
}

static void pin_buffer(Reader *reader, const Node *offset, Bytes pin, Buffer *buffer) {
    if (buffer->pools.count > 1) {
        diag_error(reader->diag, node_key_position(offset),
                   "buffer '%s' is pinned by 'offset', so it must name one pool", buffer->name);
        return;
    }
    if (buffer->pools.count == 0 && buffer->role != ROLE_TEMP && buffer->role != ROLE_STATE) {
        diag_error(reader->diag, node_key_position(offset),
                   "%s buffer '%s' is the caller's memory, so 'offset' cannot pin it%s",
                   ROLE_NAMES[buffer->role], buffer->name,
                   buffer->role == ROLE_CONST ? "" : "; give it a 'pool'");
        return;
    }
    if (buffer->pools.count == 0) {
        VEC_PUSH(reader->graph->region, &buffer->pools, 0);
    }
    buffer->pinned = true;
    buffer->pin = pin;
    check_pin_alignment(reader, offset, buffer);
}

static void read_buffer(Reader *reader, BufferId id, Link *link) {
    Diag *diag = reader->diag;
    uint32_t errors_before = diag->error_count, role = ROLE_TEMP;
    Position position;
    const char *name = scope_declare(reader, &reader->buffers, id, &BUFFER, &position);
    reader->may_lack_writes |= diag->error_count > errors_before &&
                               has_key_like(&reader->buffers.list->items[id], "alias");
    Bytes size = 0;
    field_integer(diag, buffer_member(reader, id, "size"), 0, TOTAL_LIMIT, &size);
    field_choice(diag, buffer_member(reader, id, "role"), ROLE_NAMES, ROLE_SCRATCH, &role);
    graph_add_buffer(reader->graph, name, size, (Role)role, position);
    Buffer *buffer = &reader->graph->buffers.items[id];
    read_alignment(reader, buffer_member(reader, id, "align"), &buffer->align);
    const Node *pool = buffer_member(reader, id, "pool");
    const Node *offset = buffer_member(reader, id, "offset");
    if (pool) {
        read_pool_choices(reader, pool, buffer);
    }
    field_integer(diag, offset, 0, TOTAL_LIMIT, &link->offset);
    link->is_faulty = diag->error_count > errors_before || (pool && buffer->pools.count == 0);
    if (buffer_member(reader, id, "alias")) {
        link->state = LINK_WAITING;
    } else if (pool && role == ROLE_CONST) {
        diag_error(diag, node_key_position(pool),
                   "const buffer '%s' is the caller's memory, and cannot live in a pool", name);
    } else if (offset && !link->is_faulty) {
        pin_buffer(reader, offset, link->offset, buffer);
    }
}

static bool check_alias_extent(Reader *reader, BufferId id, const Link *link) {
    const Buffer *alias = &reader->graph->buffers.items[id];
    const Buffer *target = &reader->graph->buffers.items[link->target];
    if (link->offset + alias->size <= target->size) {
        return true;
    }
    diag_error(reader->diag, alias->position,
               "alias '%s' does not fit inside '%s': it takes %" PRIu64 " bytes at offset %" PRIu64
               ", and '%s' has %" PRIu64,
               alias->name, target->name, alias->size, link->offset, target->name, target->size);
    diag_note(reader->diag, target->position, "'%s' is declared here", target->name);
    return false;
}

static bool repeats_root_pool(const Buffer *alias, const Buffer *root) {
    if (root->pools.count == 0) {
        bool has_default = root->role == ROLE_TEMP || root->role == ROLE_STATE;
        return has_default && alias->pools.count == 1 && alias->pools.items[0] == 0;
    }
    bool same = alias->pools.count == root->pools.count;
    for (uint32_t i = 0; same && i < root->pools.count; i++) {
        same = alias->pools.items[i] == root->pools.items[i];
    }
    return same;
}

/* An alias may repeat its root's role and pool, but not contradict them. */
static void check_alias_against_root(Reader *reader, BufferId id) {
    const Buffer *alias = &reader->graph->buffers.items[id];
    const Buffer *root = graph_root(reader->graph, id);
    const Node *role = buffer_member(reader, id, "role");
    if (role && alias->role != root->role) {
        diag_error(reader->diag, node_position(role),
                   "alias '%s' has the role of '%s', which is %s; remove its 'role'", alias->name,
                   root->name, ROLE_NAMES[root->role]);
    }
    if (alias->pools.count > 0 && !repeats_root_pool(alias, root)) {
        diag_error(reader->diag, node_position(buffer_member(reader, id, "pool")),
                   "alias '%s' lives where '%s' does; give the 'pool' to that buffer", alias->name,
                   root->name);
    }
    Bytes start = root->pin + alias->root_offset;
    if (alias->align && start % alias->align != 0) {
        diag_error(reader->diag, node_position(buffer_member(reader, id, "align")),
                   "alias '%s' cannot be aligned to %" PRIu64 " bytes: it starts %" PRIu64
                   " bytes into %s'%s'",
                   alias->name, alias->align, start, root->pinned ? "the pool of " : "",
                   root->name);
    }
}

/* The target is resolved already. */
static void resolve_alias(Reader *reader, BufferId id, Link *links) {
    Link *link = &links[id];
    link->state = LINK_DONE;
    if (link->target == NO_ID) {
        link->is_faulty = true;
        return;
    }
    Buffer *alias = &reader->graph->buffers.items[id];
    const Buffer *target = &reader->graph->buffers.items[link->target];
    alias->root = target->root;
    link->is_faulty =
        link->is_faulty || links[link->target].is_faulty || !check_alias_extent(reader, id, link);
    if (!link->is_faulty) {
        alias->root_offset = target->root_offset + link->offset;
        check_alias_against_root(reader, id);
    }
    alias->role = target->role;
    alias->pools = (IdVec){0};
}

static void report_alias_cycle(Reader *reader, BufferId id, BufferId target) {
    const Buffer *buffers = reader->graph->buffers.items;
    Position position = node_position(buffer_member(reader, id, "alias"));
    if (id == target) {
        diag_error(reader->diag, position, "buffer '%s' is an alias of itself", buffers[id].name);
    } else {
        diag_error(reader->diag, position,
                   "aliases form a cycle: '%s' is an alias of '%s', which leads back to '%s'",
                   buffers[id].name, buffers[target].name, buffers[id].name);
    }
}

/* Follows a chain of any length to its end, then resolves it backwards. */
static void resolve_chain(Reader *reader, BufferId first, Link *links, IdVec *chain) {
    for (BufferId id = first; id != NO_ID && links[id].state == LINK_WAITING;
         id = links[id].target) {
        Link *link = &links[id];
        link->state = LINK_VISITED;
        link->target = scope_find(reader, &reader->buffers, buffer_member(reader, id, "alias"));
        VEC_PUSH(reader->scratch, chain, id);
        if (link->target != NO_ID && links[link->target].state == LINK_VISITED) {
            report_alias_cycle(reader, id, link->target);
            link->target = NO_ID;
        }
    }
    while (chain->count > 0) {
        resolve_alias(reader, chain->items[--chain->count], links);
    }
}

void read_buffers(Reader *reader, const Node *root) {
    uint32_t count = scope_open(reader, &reader->buffers, root, "buffers");
    reader->last_chooser = region_no_ids(reader->scratch, reader->graph->pools.count);
    Link *links = NEW_ARRAY(reader->scratch, Link, count);
    for (BufferId id = 0; id < count; id++) {
        read_buffer(reader, id, &links[id]);
    }
    IdVec chain = {0};
    for (BufferId id = 0; id < count; id++) {
        resolve_chain(reader, id, links, &chain);
    }
    reader->is_excused = NEW_ARRAY(reader->scratch, bool, count);
    for (BufferId id = 0; id < count; id++) {
        reader->is_excused[id] = links[id].is_faulty;
        reader->may_lack_writes |= links[id].is_faulty && buffer_member(reader, id, "alias");
    }
}
