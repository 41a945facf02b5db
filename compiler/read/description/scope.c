/* Declaring and finding names, so that one mistake gives one message. */
#include "read/description/reader.h"

bool has_key_like(const Node *object, const char *key) {
    for (uint32_t i = 0; object->kind == NODE_OBJECT && i < object->count; i++) {
        if (nearest_word(&key, 1, node_key(&object->items[i]))) {
            return true;
        }
    }
    return false;
}

uint32_t scope_open(Reader *reader, Scope *scope, const Node *root, const char *key) {
    scope->list = tree_member(root, key);
    scope->is_partial = scope->list ? scope->list->kind != NODE_LIST
                                    : reader->diag->error_count > 0 && has_key_like(root, key);
    return field_list(reader->diag, scope->list);
}

const char *scope_declare(Reader *reader, Scope *scope, uint32_t id, const Shape *shape,
                          Position *position) {
    const Node *entry = &scope->list->items[id];
    field_object(reader->diag, entry, shape);
    const Node *node = tree_member(entry, "name");
    *position = node_position(node ? node : entry);
    const char *name = "";
    if (!field_name(reader->diag, node, reader->graph->region, &name)) {
        scope->is_partial = true;
        return name;
    }
    uint32_t first = names_add(reader->scratch, &scope->names, name, id);
    if (first != NO_ID) {
        diag_error(reader->diag, *position, "the %s name '%s' is declared twice", scope->what,
                   name);
        diag_note(reader->diag, node_position(tree_member(&scope->list->items[first], "name")),
                  "it is first declared here");
    }
    return name;
}

uint32_t scope_find_name(Reader *reader, Scope *scope, const char *name, Position position) {
    uint32_t id = names_find(&scope->names, name);
    if (id == NO_ID && !scope->is_partial &&
        names_add(reader->scratch, &scope->reported, name, 0) == NO_ID) {
        report_unknown_name(reader->diag, position, &scope->names, scope->what, name);
    }
    return id;
}

uint32_t scope_find(Reader *reader, Scope *scope, const Node *node) {
    const char *name = NULL;
    return field_text(reader->diag, node, &name)
               ? scope_find_name(reader, scope, name, node_position(node))
               : NO_ID;
}
