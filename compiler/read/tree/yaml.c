/* YAML into a tree, from libyaml's events. Plain scalars get the types of the YAML 1.2 core schema.
 * An alias shares its anchor's items, and is charged for all of them, since readers visit them. */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/arith.h"
#include "base/names.h"
#include "base/text.h"
#include "read/tree/formats.h"

enum {
    ALIAS_ALLOWANCE = 1 << 20, /* the values that aliases may add to any file */
    ALIAS_VALUES_PER_BYTE = 4, /* and for each of its bytes */
    TEXT_BYTES_PER_VALUE = 64, /* long text is charged as several values */
    MERGED_KEY_LIMIT = 256,
};

typedef struct {
    Node node;
    uint64_t weight; /* its values, with aliases expanded; 0 until it is complete */
    uint32_t height;
} Anchor;

typedef struct {
    const TreeInput *input;
    Region *scratch;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t known_index;    /* libyaml's marks count characters: this is the last one seen, */
    uint32_t known_offset; /* and this is its byte */
    NodeVec pending;       /* the items of every open list and mapping */
    NameTable anchor_names;
    VEC(Anchor) anchors;
    uint64_t weight, alias_weight;
    uint32_t deepest; /* the depth that the current node has reached, with aliases expanded */
} Loader;

static Position position_of(Loader *loader, yaml_mark_t mark) {
    const Source *source = loader->input->source;
    uint32_t offset = loader->known_offset;
    for (; loader->known_index > mark.index; loader->known_index--) {
        while (is_continuation(source->text[--offset])) {
        }
    }
    for (; loader->known_index < mark.index && offset < source->size; loader->known_index++) {
        while (is_continuation(source->text[++offset])) {
        }
    }
    loader->known_offset = offset;
    return (Position){source, offset};
}

static bool refuse(Loader *loader, const char *message) {
    diag_error(loader->input->diag, position_of(loader, loader->event.start_mark), "%s", message);
    return false;
}

static void report_syntax(Loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    const TreeInput *input = loader->input;
    if (parser->error == YAML_MEMORY_ERROR) {
        out_of_memory();
    }
    Position position = {input->source, input->start + (uint32_t)parser->problem_offset};
    if (parser->error != YAML_READER_ERROR) {
        position = position_of(loader, parser->problem_mark);
    }
    bool at_tab =
        position.offset < input->source->size && input->source->text[position.offset] == '\t';
    diag_error(input->diag, position, "invalid YAML: %s%s", parser->problem,
               at_tab ? "; indent with spaces, not tabs" : "");
    if (parser->context && parser->context_mark.index != parser->problem_mark.index) {
        diag_note(input->diag, position_of(loader, parser->context_mark), "%s that starts here",
                  parser->context);
    }
}

static bool advance(Loader *loader) {
    yaml_event_delete(&loader->event);
    if (!yaml_parser_parse(&loader->parser, &loader->event)) {
        report_syntax(loader);
        return false;
    }
    return true;
}

static bool is_spelled(const char *text, const char *lower, const char *title, const char *upper) {
    return (*text == *lower || *text == *upper) &&
           (strcmp(text, lower) == 0 || strcmp(text, title) == 0 || strcmp(text, upper) == 0);
}

static bool is_number(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (*digits != '.' && (*digits < '0' || *digits > '9')) {
        return false;
    }
    if (strncmp(digits, "0x", 2) == 0) {
        return digits[2] && digits[2 + strspn(digits + 2, "0123456789abcdefABCDEF")] == '\0';
    }
    char *end = NULL;
    strtod(text, &end);
    return *end == '\0' && !strpbrk(text, "xX");
}

static NodeKind plain_kind(const char *text) {
    if (*text == '\0' || strcmp(text, "~") == 0 || is_spelled(text, "null", "Null", "NULL")) {
        return NODE_NULL;
    }
    if (is_spelled(text, "true", "True", "TRUE") || is_spelled(text, "false", "False", "FALSE")) {
        return NODE_BOOL;
    }
    return is_number(text) ? NODE_NUMBER : NODE_TEXT;
}

static bool check_tag(Loader *loader, const yaml_char_t *tag) {
    static const char *const KNOWN[] = {"!",           YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG,
                                        YAML_BOOL_TAG, YAML_NULL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};
    bool known = !tag;
    for (size_t i = 0; !known && i < COUNT_OF(KNOWN); i++) {
        known = strcmp((const char *)tag, KNOWN[i]) == 0;
    }
    return known ||
           refuse(loader, "this YAML tag is not supported; quote text that starts with '!'");
}

static bool load_scalar(Loader *loader, Node *node) {
    const char *text = (const char *)loader->event.data.scalar.value;
    const char *tag = (const char *)loader->event.data.scalar.tag;
    size_t length = loader->event.data.scalar.length;
    if (strlen(text) != length) {
        return refuse(loader, "text cannot hold the NUL character");
    }
    bool is_text = tag ? strcmp(tag, YAML_STR_TAG) == 0 || strcmp(tag, "!") == 0
                       : loader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    NodeKind kind = is_text ? NODE_TEXT : plain_kind(text);
    node->kind = kind;
    node->text = region_string(loader->input->region, text, length);
    loader->weight += length / TEXT_BYTES_PER_VALUE;
    return check_tag(loader, loader->event.data.scalar.tag);
}

static bool load_alias(Loader *loader, uint32_t depth, Node *node) {
    const char *name = (const char *)loader->event.data.alias.anchor;
    uint32_t id = names_find(&loader->anchor_names, name);
    if (id == NO_ID) {
        diag_error(loader->input->diag, node_position(node), "no anchor '&%s' comes before this",
                   name);
        return false;
    }
    const Anchor *anchor = &loader->anchors.items[id];
    if (anchor->weight == 0) {
        return refuse(loader, "this alias is inside its own anchor");
    }
    loader->weight += anchor->weight;
    loader->alias_weight += anchor->weight;
    if (loader->alias_weight >
        ALIAS_ALLOWANCE + ALIAS_VALUES_PER_BYTE * (uint64_t)loader->input->source->size) {
        diag_error(loader->input->diag, node_position(node),
                   "aliases expand past the limit of %d values plus %d for each byte of the file",
                   ALIAS_ALLOWANCE, ALIAS_VALUES_PER_BYTE);
        return false;
    }
    loader->deepest = depth + anchor->height;
    uint32_t offset = node->offset;
    *node = anchor->node;
    node->offset = offset;
    return true;
}

/* In quotes, it is an ordinary key. */
static bool is_merge_key(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.plain_implicit &&
           is_same_text((const char *)event->data.scalar.value, "<<");
}

/* Adds the members of `from` whose keys the pending mapping, which starts at `first`, lacks. */
static bool merge_mapping(Loader *loader, uint32_t first, const Node *from) {
    if (from->kind != NODE_OBJECT) {
        diag_error(loader->input->diag, node_position(from),
                   "'<<' takes a mapping or a list of mappings");
        return false;
    }
    uint32_t own_count = loader->pending.count - first;
    if (own_count + from->count > MERGED_KEY_LIMIT) {
        diag_error(loader->input->diag, node_position(from),
                   "a mapping with '<<' has a limit of %d keys", MERGED_KEY_LIMIT);
        return false;
    }
    for (uint32_t i = 0; i < from->count; i++) {
        Node own = {.kind = NODE_OBJECT};
        node_set_items(&own, own_count ? loader->pending.items + first : NULL, own_count);
        if (!tree_member(&own, node_key(&from->items[i]))) {
            VEC_PUSH(loader->scratch, &loader->pending, from->items[i]);
        }
    }
    return true;
}

static bool merge(Loader *loader, uint32_t first, const Node *value) {
    if (value->kind != NODE_LIST) {
        return merge_mapping(loader, first, value);
    }
    for (uint32_t i = 0; i < value->count; i++) {
        if (!merge_mapping(loader, first, &value->items[i])) {
            return false;
        }
    }
    return true;
}

static bool load_node(Loader *loader, uint32_t depth, Node *node);

static bool load_member(Loader *loader, uint32_t depth, Node *member) {
    Node key;
    if (!load_node(loader, depth, &key)) {
        return false;
    }
    if (!node_is_scalar(&key)) {
        diag_error(loader->input->diag, node_position(&key),
                   "a key must be text; put text that holds brackets or commas in quotes");
        return false;
    }
    bool loaded = advance(loader) && load_node(loader, depth, member);
    member->label = tree_label(loader->input, key.text, member->offset - key.offset);
    return loaded;
}

/* Leaves the items of a list or mapping at the end of `pending`. */
static bool load_items(Loader *loader, uint32_t depth, NodeKind kind) {
    uint32_t first = loader->pending.count;
    Node merged = {0};
    while (advance(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT ||
            loader->event.type == YAML_MAPPING_END_EVENT) {
            return !merged.label || merge(loader, first, &merged);
        }
        bool is_merge = kind == NODE_OBJECT && is_merge_key(&loader->event);
        Node item = {0};
        if (!(kind == NODE_LIST ? load_node : load_member)(loader, depth + 1, &item)) {
            return false;
        }
        if (!is_merge) {
            VEC_PUSH(loader->scratch, &loader->pending, item);
        } else if (merged.label) {
            diag_error(loader->input->diag, node_key_position(&item),
                       "the key '<<' is repeated; merge several mappings with '<<: [*a, *b]'");
            return false;
        } else {
            merged = item;
        }
    }
    return false;
}

static bool load_collection(Loader *loader, uint32_t depth, Node *node) {
    bool is_list = loader->event.type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *tag =
        is_list ? loader->event.data.sequence_start.tag : loader->event.data.mapping_start.tag;
    uint32_t first = loader->pending.count;
    node->kind = is_list ? NODE_LIST : NODE_OBJECT;
    loader->deepest = depth + 1;
    if (depth == TREE_DEPTH_LIMIT) {
        return true; /* load_node refuses it */
    }
    if (!check_tag(loader, tag) || !load_items(loader, depth, node->kind)) {
        return false;
    }
    uint32_t count = loader->pending.count - first;
    if (count > 0) {
        node_set_items(
            node, COPY_ARRAY(loader->input->region, loader->pending.items + first, count), count);
    }
    loader->pending.count = first;
    return true;
}

/* Returns the id of the current event's anchor, or NO_ID. A later anchor replaces an earlier,
 * even one that it is inside. */
static uint32_t open_anchor(Loader *loader) {
    const yaml_event_t *event = &loader->event;
    const char *name = (const char *)(event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                                      : event->type == YAML_SEQUENCE_START_EVENT
                                          ? event->data.sequence_start.anchor
                                          : event->data.mapping_start.anchor);
    if (!name) {
        return NO_ID;
    }
    uint32_t id =
        names_add(loader->scratch, &loader->anchor_names,
                  region_string(loader->scratch, name, strlen(name)), loader->anchors.count);
    if (id == NO_ID) {
        id = loader->anchors.count;
        VEC_PUSH(loader->scratch, &loader->anchors, (Anchor){0});
    }
    loader->anchors.items[id].weight = 0;
    return id;
}

static bool check_limits(const Loader *loader, const Node *node) {
    if (loader->deepest > TREE_DEPTH_LIMIT) {
        report_too_deep(loader->input, node->offset);
        return false;
    }
    if (loader->weight > 2 * (uint64_t)TREE_VALUE_LIMIT) { /* keys are counted too */
        report_too_many_values(loader->input);
        return false;
    }
    return true;
}

/* Loads the node that starts with the current event, up to its last event. */
static bool load_node(Loader *loader, uint32_t depth, Node *node) {
    Position position = position_of(loader, loader->event.start_mark);
    *node = (Node){.label = loader->input->keyless, .offset = position.offset};
    yaml_event_type_t type = loader->event.type;
    uint32_t anchor = type == YAML_ALIAS_EVENT ? NO_ID : open_anchor(loader);
    uint64_t weight_before = loader->weight++;
    uint32_t deepest_before = loader->deepest;
    loader->deepest = depth;
    bool loaded = type == YAML_ALIAS_EVENT    ? load_alias(loader, depth, node)
                  : type == YAML_SCALAR_EVENT ? load_scalar(loader, node)
                                              : load_collection(loader, depth, node);
    if (!loaded || !check_limits(loader, node)) {
        return false;
    }
    if (anchor != NO_ID && loader->anchors.items[anchor].weight == 0) {
        loader->anchors.items[anchor] =
            (Anchor){*node, loader->weight - weight_before, loader->deepest - depth};
    }
    loader->deepest = max_u32(loader->deepest, deepest_before);
    return true;
}

/* Empty documents are passed over, such as the one that a closing `---` starts. */
static bool load_stream(Loader *loader, Node *root) {
    while (advance(loader) && loader->event.type != YAML_STREAM_END_EVENT) {
        if (loader->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        Node document;
        if (!advance(loader) || !load_node(loader, 0, &document)) {
            return false;
        }
        if (document.kind != NODE_NULL && root->kind != NODE_NULL) {
            diag_error(loader->input->diag, node_position(&document),
                       "a second YAML document starts here; a file holds only one");
            return false;
        }
        *root = document.kind == NODE_NULL ? *root : document;
    }
    return loader->event.type == YAML_STREAM_END_EVENT &&
           (root->kind != NODE_NULL || refuse(loader, "the file is empty, but for comments"));
}

bool tree_read_yaml(const TreeInput *input, Node *root) {
    Loader loader = {.input = input, .scratch = region_new(), .known_offset = input->start};
    if (!yaml_parser_initialize(&loader.parser)) {
        out_of_memory();
    }
    yaml_parser_set_encoding(&loader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&loader.parser,
                                 (const unsigned char *)input->source->text + input->start,
                                 input->source->size - input->start);
    bool loaded = load_stream(&loader, root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    region_free(loader.scratch);
    return loaded;
}
