/* JSON into a tree. cJSON keeps no positions and rounds numbers, so a cursor follows its values
 * through the text in document order and takes both from there.
 *
 * The two outer levels hold a file's long lists. Their entries go to cJSON one at a time, so that
 * its copy of the file is never more than one entry. */
#include <cJSON.h>
#include <errno.h>
#include <string.h>

#include "read/tree/json_tokens.h"

enum { OUTER_LEVELS = 2 };

/* When a step fails, `at` is where. */
typedef struct {
    const TreeInput *input;
    const char *at;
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
    node->source = cursor->input->source;
    node->offset = offset_of(cursor);
}

static bool copy_string(Cursor *cursor, const char *decoded, const char **text) {
    *text = tree_keep_text(cursor->input, decoded, strlen(decoded));
    return *cursor->at == '"' && !json_skip_string(&cursor->at);
}

static bool copy_key(Cursor *cursor, const char *decoded, Node *member) {
    cursor->at = json_skip_blanks(cursor->at);
    member->key_offset = offset_of(cursor);
    return copy_string(cursor, decoded, &member->key) && take(cursor, ':');
}

static bool copy_value(Cursor *cursor, const cJSON *value, uint32_t depth, Node *node);

static bool copy_children(Cursor *cursor, const cJSON *value, uint32_t depth, Node *node) {
    bool is_list = node->kind == NODE_LIST;
    if (depth == TREE_DEPTH_LIMIT || !take(cursor, is_list ? '[' : '{')) {
        return false;
    }
    node->count = (uint32_t)cJSON_GetArraySize(value);
    Node *item = NEW_ARRAY(cursor->input->region, Node, node->count);
    node->items = item;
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
    start_node(cursor, node);
    if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        node->kind = cJSON_IsArray(value) ? NODE_LIST : NODE_OBJECT;
        return copy_children(cursor, value, depth, node);
    }
    if (cJSON_IsString(value)) {
        node->kind = NODE_TEXT;
        return copy_string(cursor, value->valuestring, &node->text);
    }
    node->kind = cJSON_IsNumber(value) ? NODE_NUMBER : cJSON_IsNull(value) ? NODE_NULL : NODE_BOOL;
    const char *word = cursor->at;
    cursor->at = json_skip_word(word);
    node->text = tree_keep_text(cursor->input, word, (size_t)(cursor->at - word));
    return cursor->at > word;
}

/* Parses the value at the cursor, which moves only after a failure. */
static cJSON *parse_entry(Cursor *cursor, const char **end) {
    size_t left = cursor->input->source->size - offset_of(cursor);
    errno = 0;
    cJSON *value = cJSON_ParseWithLengthOpts(cursor->at, left + 1, end, false);
    if (!value && errno == ENOMEM) {
        out_of_memory();
    }
    cursor->at = value ? cursor->at : *end;
    return value;
}

static bool read_key(Cursor *cursor, Node *member) {
    const char *end = NULL;
    cJSON *key = parse_entry(cursor, &end);
    cursor->at = json_skip_blanks(cursor->at);
    bool read = cJSON_IsString(key) && copy_key(cursor, key->valuestring, member);
    cJSON_Delete(key);
    return read;
}

static bool read_value(Cursor *cursor, uint32_t depth, Node *node);

static bool read_outer(Cursor *cursor, uint32_t depth, Node *node) {
    node->kind = *cursor->at++ == '[' ? NODE_LIST : NODE_OBJECT;
    char closing = node->kind == NODE_LIST ? ']' : '}';
    if (take(cursor, closing)) {
        return true;
    }
    NodeVec items = {0};
    do {
        Node item = {0};
        if ((node->kind == NODE_OBJECT && !read_key(cursor, &item)) ||
            !read_value(cursor, depth + 1, &item)) {
            return false;
        }
        VEC_PUSH(cursor->input->region, &items, item);
    } while (take(cursor, ','));
    node->items = items.items;
    node->count = items.count;
    return take(cursor, closing);
}

static bool read_value(Cursor *cursor, uint32_t depth, Node *node) {
    start_node(cursor, node);
    if (depth < OUTER_LEVELS && (*cursor->at == '[' || *cursor->at == '{')) {
        return read_outer(cursor, depth, node);
    }
    const char *end = NULL;
    cJSON *value = parse_entry(cursor, &end);
    bool read = value && copy_value(cursor, value, depth, node) && cursor->at == end;
    cJSON_Delete(value);
    return read;
}

/* Counts commas, so that an oversized file is refused before it takes memory. */
static bool has_too_many_values(const Source *source) {
    size_t count = 0;
    for (size_t i = 0; source->size > TREE_VALUE_LIMIT && i < source->size; i++) {
        count += source->text[i] == ',';
    }
    return count >= TREE_VALUE_LIMIT;
}

bool tree_read_json(const TreeInput *input, Node *root) {
    if (has_too_many_values(input->source)) {
        report_too_many_values(input);
        return false;
    }
    Cursor cursor = {input, input->source->text + input->start};
    if (read_value(&cursor, 0, root) && take(&cursor, '\0')) {
        return true;
    }
    json_report_mistake(input, cursor.at);
    return false;
}
