/* JSON into a tree. cJSON keeps no positions and rounds numbers, so a cursor follows its values
 * through the text in document order and takes both from there.
 *
 * The two outer levels hold a file's long lists. Their entries go to cJSON one at a time, so that
 * its copy of the file is never more than one entry. */
#include <cJSON.h>
#include <string.h>

#include "read/tree/json_tokens.h"

enum { OUTER_LEVELS = 2, ENTRY_BYTES_KEPT = 28000 };

/* cJSON's values are freed in bulk, not by cJSON_Delete. Its hooks take no context. */
static struct {
    Region *region;
    size_t size;
} entries;

static void *allocate_for_entry(size_t size) {
    entries.size += size + sizeof(max_align_t);
    return region_alloc(entries.region, size, 1);
}

static void leave_to_region(void *memory) {
    (void)memory;
}

static void free_entries(void) {
    region_free(entries.region);
    entries.region = NULL;
    entries.size = 0;
}

/* When a step fails, `at` is where. */
typedef struct {
    const TreeInput *input;
    const char *at;
    Region *region; /* for the value in hand */
} Cursor;

static uint32_t offset_of(const Cursor *cursor) {
    return (uint32_t)(cursor->at - cursor->input->source->text);
}

static bool take(Cursor *cursor, char punctuation) {
    cursor->at = json_skip_blanks(cursor->at);
    bool found = *cursor->at == punctuation;
    cursor->at += found;
    return found;
}

static void start_node(Cursor *cursor, Node *node) {
    cursor->at = json_skip_blanks(cursor->at);
    node->offset = offset_of(cursor);
    node->label = node->label ? node->label : cursor->input->keyless;
}

static bool pass_string(Cursor *cursor) {
    return *cursor->at == '"' && !json_skip_string(&cursor->at);
}

static bool copy_key(Cursor *cursor, const char *decoded, Node *member) {
    const char *key = cursor->at = json_skip_blanks(cursor->at);
    if (!pass_string(cursor) || !take(cursor, ':')) {
        return false;
    }
    cursor->at = json_skip_blanks(cursor->at);
    member->label = tree_label(cursor->input, decoded, (uint32_t)(cursor->at - key));
    return true;
}

static bool copy_value(Cursor *cursor, const cJSON *value, uint32_t depth, Node *node);

static bool copy_children(Cursor *cursor, const cJSON *value, uint32_t depth, Node *node) {
    bool is_list = node->kind == NODE_LIST;
    if (depth == TREE_DEPTH_LIMIT || !take(cursor, is_list ? '[' : '{')) {
        return false;
    }
    uint32_t count = (uint32_t)cJSON_GetArraySize(value);
    Node *item = NEW_ARRAY(cursor->region, Node, count);
    node_set_items(node, item, count);
    for (const cJSON *child = value->child; child; child = child->next, item++) {
        if ((!is_list && !copy_key(cursor, child->string, item)) ||
            !copy_value(cursor, child, depth + 1, item)) {
            return false;
        }
        take(cursor, ',');
    }
    return take(cursor, is_list ? ']' : '}');
}

static bool copy_value(Cursor *cursor, const cJSON *value, uint32_t depth, Node *node) {
    Region *region = cursor->region;
    start_node(cursor, node);
    if (value->type & (cJSON_Array | cJSON_Object)) {
        node->kind = value->type & cJSON_Array ? NODE_LIST : NODE_OBJECT;
        return copy_children(cursor, value, depth, node);
    }
    if (value->type & cJSON_String) {
        node->kind = NODE_TEXT;
        node->text = region_string(region, value->valuestring, strlen(value->valuestring));
        return pass_string(cursor);
    }
    node->kind = value->type & cJSON_Number ? NODE_NUMBER
                 : value->type & cJSON_NULL ? NODE_NULL
                                            : NODE_BOOL;
    const char *word = cursor->at;
    cursor->at = json_skip_word(word);
    node->text = region_string(region, word, (size_t)(cursor->at - word));
    return cursor->at > word;
}

/* Parses the value at the cursor, which moves only after a failure. The result lasts until the
 * next call. */
static const cJSON *parse_entry(Cursor *cursor, const char **end) {
    if (entries.size > ENTRY_BYTES_KEPT) {
        free_entries();
    }
    entries.region = entries.region ? entries.region : region_new();
    size_t left = cursor->input->source->size - offset_of(cursor);
    const cJSON *value = cJSON_ParseWithLengthOpts(cursor->at, left + 1, end, false);
    cursor->at = value ? cursor->at : *end;
    return value;
}

static bool read_key(Cursor *cursor, Node *member) {
    const char *end = NULL;
    const cJSON *key = parse_entry(cursor, &end);
    cursor->at = json_skip_blanks(cursor->at);
    return cJSON_IsString(key) && copy_key(cursor, key->valuestring, member);
}

static bool read_value(Cursor *cursor, uint32_t depth, Node *node);

static bool is_bulk(const Bulk *bulk, const Node *item) {
    for (size_t i = 0; item->label && i < COUNT_OF(bulk->keys) && bulk->keys[i]; i++) {
        if (strcmp(bulk->keys[i], node_key(item)) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_outer(Cursor *cursor, uint32_t depth, Node *node) {
    const Bulk *bulk = cursor->input->bulk;
    Region *region = cursor->region;
    node->kind = *cursor->at++ == '[' ? NODE_LIST : NODE_OBJECT;
    char closing = node->kind == NODE_LIST ? ']' : '}';
    if (take(cursor, closing)) {
        return true;
    }
    NodeVec items = {0};
    do {
        Node item = {0};
        if (node->kind == NODE_OBJECT && !read_key(cursor, &item)) {
            return false;
        }
        cursor->region = depth == 0 && is_bulk(bulk, &item) ? bulk->region : region;
        if (!read_value(cursor, depth + 1, &item)) {
            return false;
        }
        VEC_PUSH(region, &items, item);
    } while (take(cursor, ','));
    node_set_items(node, items.items, items.count);
    return take(cursor, closing);
}

static bool read_value(Cursor *cursor, uint32_t depth, Node *node) {
    start_node(cursor, node);
    if (depth < OUTER_LEVELS && (*cursor->at == '[' || *cursor->at == '{')) {
        return read_outer(cursor, depth, node);
    }
    const char *end = NULL;
    const cJSON *value = parse_entry(cursor, &end);
    return value && copy_value(cursor, value, depth, node) && cursor->at == end;
}

bool tree_read_json(const TreeInput *input, Node *root) {
    Cursor cursor = {input, input->source->text + input->start, input->region};
    cJSON_InitHooks(&(cJSON_Hooks){allocate_for_entry, leave_to_region});
    bool is_read = read_value(&cursor, 0, root) && take(&cursor, '\0');
    cJSON_InitHooks(NULL);
    free_entries();
    if (!is_read) {
        json_report_mistake(input, cursor.at);
    }
    return is_read;
}
