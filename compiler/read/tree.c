#include "read/tree.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "read/tree/formats.h"

static const char BLANKS[] = " \t\r\n";

static bool check_encoding(const Source *source, Diag *diag) {
    if (strlen(source->text) != source->size) {
        diag_error(diag, (Position){source, NO_ID},
                   "the file holds NUL bytes, so it is UTF-16 or is not text; save it as UTF-8");
        return false;
    }
    size_t valid = utf8_length(source->text);
    if (valid < source->size) {
        diag_error(diag, (Position){source, (uint32_t)valid},
                   "byte 0x%02x is not UTF-8; save the file as UTF-8",
                   (unsigned char)source->text[valid]);
    }
    return valid == source->size;
}

static bool is_json(const char *path, char opening) {
    const char *extension = path_extension(path);
    if (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0) {
        return false;
    }
    return strcasecmp(extension, ".json") == 0 || opening == '{' || opening == '[';
}

/* Refuses an oversized file before it takes memory. A value follows each comma and each bracket
 * that is not closed at once. In YAML's blocks, one follows each dash or colon that ends a word. */
static bool has_too_many_values(const Source *source) {
    const char *text = source->text;
    size_t in_brackets = 0, in_blocks = 0;
    for (size_t i = 0; source->size / 2 >= TREE_VALUE_LIMIT && i < source->size; i++) {
        in_brackets += (text[i] == ',') | ((text[i] == '[') & (text[i + 1] != ']')) |
                       ((text[i] == '{') & (text[i + 1] != '}'));
        in_blocks += ((text[i] == '-') | (text[i] == ':')) & ((unsigned char)text[i + 1] <= ' ');
    }
    return in_brackets >= TREE_VALUE_LIMIT || in_blocks >= TREE_VALUE_LIMIT;
}

/* Text pasted from a web page has these, and they look just like spaces. */
static void note_no_break_space(const Source *source, Diag *diag) {
    const char *found = strstr(source->text, "\xc2\xa0");
    if (found) {
        diag_note(diag, (Position){source, (uint32_t)(found - source->text)},
                  "this is a no-break space (U+00A0), which does not count as a space");
    }
}

const Node *tree_read(Region *region, const Source *source, Diag *diag) {
    return tree_read_apart(region, &(Bulk){0}, source, diag);
}

const Node *tree_read_apart(Region *region, const Bulk *bulk, const Source *source, Diag *diag) {
    if (!check_encoding(source, diag)) {
        return NULL;
    }
    const Label *recent_labels[1 << RECENT_LABEL_BITS] = {0};
    const Label *keyless = COPY_ARRAY(region, &(Label){.source = source}, 1);
    TreeInput input = {region, bulk, source, diag, source_start(source), keyless, recent_labels};
    const char *text = source->text + input.start;
    char opening = text[strspn(text, BLANKS)];
    if (opening == '\0' || opening == '`') {
        diag_error(diag, (Position){source, input.start}, "%s",
                   opening ? "the file starts with a Markdown fence; remove the ``` lines"
                           : "the file is empty");
        return NULL;
    }
    if (has_too_many_values(source)) {
        report_too_many_values(&input);
        return NULL;
    }
    Node *root = NEW(region, Node);
    bool read = is_json(source->path, opening) ? tree_read_json(&input, root)
                                               : tree_read_yaml(&input, root);
    if (!read) {
        note_no_break_space(source, diag);
    }
    return read ? root : NULL;
}

const Node *tree_member(const Node *object, const char *key) {
    uint32_t count = object && object->kind == NODE_OBJECT ? object->count : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_same_text(node_key(&object->items[i]), key)) {
            return &object->items[i];
        }
    }
    return NULL;
}

const Label *tree_label(const TreeInput *input, const char *key, uint32_t key_distance) {
    uint32_t hash = key_distance;
    for (const char *letter = key; *letter; letter++) {
        hash = (hash + (unsigned char)*letter) * UINT32_C(0x9e3779b1);
    }
    const Label **slot = &input->recent_labels[hash >> (32 - RECENT_LABEL_BITS)];
    if (!*slot || (*slot)->key_distance != key_distance || !is_same_text((*slot)->key, key)) {
        Label label = {input->source, region_string(input->region, key, strlen(key)), key_distance};
        *slot = COPY_ARRAY(input->region, &label, 1);
    }
    return *slot;
}

void report_too_deep(const TreeInput *input, uint32_t offset) {
    diag_error(input->diag, (Position){input->source, offset},
               "lists and objects are nested deeper than the limit of %d", TREE_DEPTH_LIMIT);
}

void report_too_many_values(const TreeInput *input) {
    diag_error(input->diag, (Position){input->source, NO_ID},
               "the file has more values than the limit of %d", TREE_VALUE_LIMIT);
}
