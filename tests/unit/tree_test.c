#include <string.h>

#include "read/description.h"
#include "read/fields.h"
#include "unit/unit.h"

static const Node *parse(const char *path, const char *text) {
    Source *source = NEW(unit_region(), Source);
    *source = (Source){path, text, strlen(text)};
    Diag diag = {0};
    const Node *root = tree_read(unit_region(), source, &diag);
    CHECK_EQUAL(diag.error_count, root == NULL);
    return root;
}

static bool stands_at(Position position, const char *text) {
    return strncmp(position.source->text + position.offset, text, strlen(text)) == 0;
}

TEST(tree, positions_count_bytes_in_both_formats) {
    static const char TEXT[] =
        "\xef\xbb\xbf{\"卷\": \"a\\\"]\",\r\n \"b\": [[{\"积\": 1, \"c\": 2e3}]]}";
    static const char *const PATHS[] = {"a.json", "a.YML"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        const Node *list = tree_member(parse(PATHS[i], TEXT), "b");
        const Node *number = tree_member(&list->items[0].items[0], "c");
        CHECK(stands_at(node_position(list), "[[{"));
        CHECK(stands_at(node_key_position(number), "\"c\""));
        CHECK(stands_at(node_position(number), "2e3"));
        CHECK(number->kind == NODE_NUMBER && strcmp(number->text, "2e3") == 0);
    }
}

TEST(tree, plain_yaml_scalars_have_core_types) {
    static const NodeKind KINDS[] = {NODE_NULL, NODE_BOOL, NODE_NUMBER, NODE_NUMBER, NODE_TEXT,
                                     NODE_TEXT, NODE_TEXT, NODE_TEXT,   NODE_TEXT,   NODE_TEXT};
    const Node *list =
        parse("a.yaml", "[~, True, -1.5e3, 0x1f, no, '1', !!str 2, 4KiB, 1.2.3, inf]");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        CHECK_EQUAL(list->items[i].kind, KINDS[i]);
    }
}

TEST(tree, own_keys_then_earlier_merges_win) {
    const Node *list = parse("a.yaml", "[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {<<: [*a, *b], x: 3}]");
    const Node *merged = &list->items[2];
    CHECK_EQUAL(merged->count, 3);
    CHECK_EQUAL(tree_member(merged, "x")->text[0], '3');
    CHECK_EQUAL(tree_member(merged, "y")->text[0], '1');
    CHECK_EQUAL(tree_member(merged, "z")->text[0], '2');
}

TEST(tree, a_quoted_merge_key_is_an_ordinary_key) {
    CHECK_EQUAL(tree_member(parse("a.yaml", "{'<<': {x: 1}}"), "<<")->count, 1);
}

TEST(tree, an_alias_takes_the_latest_anchor_of_its_name) {
    CHECK_EQUAL(parse("a.yaml", "[&a [&a 1], *a]")->items[1].kind, NODE_NUMBER);
}

TEST(tree, json_that_cjson_would_misread_is_refused) {
    static const char *const TEXTS[] = {
        "[\"a\\u0000b\"]",
        "[[[\"a\\uZZZZb\"]]]",
        "{} x",
        "[1e]",
        "[1, \xef\xbb\xbf 2]",
        "{\xef\xbb\xbf\"a\": 1}",
        "[truer]",
        "{1: 2}",
        "[[[1,]]]",
        "[",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        CHECK(!parse("a.json", TEXTS[i]));
    }
    CHECK(strcmp(parse("a.json", "[\"\\ud83d\\ude00\"]")->items[0].text, "😀") == 0);
}

TEST(tree, the_rest_outlives_its_bulk) {
    static const char TEXT[] = "{\"big\": [{\"x\": 1}], \"small\": [{\"x\": 2, \"big\": 3}]}";
    Bulk bulk = {region_new(), {"big"}};
    Source source = {"a.json", TEXT, strlen(TEXT)};
    const Node *root = tree_read_apart(unit_region(), &bulk, &source, &(Diag){0});
    region_free(bulk.region);
    const Node *row = &tree_member(root, "small")->items[0];
    CHECK_EQUAL(tree_member(row, "x")->text[0], '2');
    CHECK_EQUAL(tree_member(row, "big")->text[0], '3');
}

TEST(fields, integers_are_exact) {
    const Node *list = parse("a.json", "[9007199254740993, 18446744073709551615, \"64KiB\", 1e3,"
                                       " 18446744073709551616, 1e999, 1.5, -1, \"010\", true]");
    static const uint64_t VALUES[] = {9007199254740993U, UINT64_MAX, 65536, 1000};
    for (uint32_t i = 0; i < list->count; i++) {
        Diag diag = {0};
        uint64_t number = 7;
        bool is_good = i < COUNT_OF(VALUES);
        CHECK_EQUAL(field_integer(&diag, &list->items[i], 0, UINT64_MAX, &number), is_good);
        CHECK_EQUAL(number, is_good ? VALUES[i] : 7);
        CHECK_EQUAL(diag.error_count, !is_good);
    }
}

TEST(fields, signed_integers_reach_both_ends) {
    const Node *list = parse("a.json", "[-9223372036854775808, 9223372036854775808]");
    Diag diag = {0};
    int64_t number = 0;
    CHECK(field_signed(&diag, &list->items[0], INT64_MIN, INT64_MAX, &number));
    CHECK(!field_signed(&diag, &list->items[1], INT64_MIN, INT64_MAX, &number));
    CHECK(number == INT64_MIN);
}

static const Graph *describe(const char *text) {
    Diag diag = {.stream = stderr};
    return read_description(unit_region(), parse("dir.d/my-graph.yaml", text), &diag);
}

TEST(description, alias_chains_resolve_in_any_order) {
    const Graph *graph = describe("buffers: [{name: c, size: 2, alias: b, offset: 1},"
                                  " {name: b, size: 4, alias: a, offset: 8},"
                                  " {name: a, size: 16, role: state}]\nops: []");
    const Buffer *last = &graph->buffers.items[0];
    CHECK_EQUAL(last->root, 2);
    CHECK_EQUAL(last->root_offset, 9);
    CHECK_EQUAL(last->role, ROLE_STATE);
    CHECK(strcmp(graph->name, "my_graph") == 0);
}

TEST(description, expressions_are_cut_into_pieces) {
    const Graph *graph = describe("buffers: [{name: 'w(', size: 2, role: const}]\n"
                                  "ops: [{name: n, scratch: 8, args: [-2, 1.0, '0x10',"
                                  " {c: 'f(${w(}, $scratch, \"$$)\")'}]}]");
    const Arg *args = graph->ops.items[0].args.items;
    CHECK(args[0].kind == ARG_INTEGER && args[0].integer == -2);
    CHECK(args[1].kind == ARG_REAL && args[1].real == 1.0);
    CHECK(args[2].kind == ARG_INTEGER && args[2].integer == 16);
    const ArgVec *pieces = &args[3].pieces;
    CHECK_EQUAL(pieces->count, 7);
    CHECK_EQUAL(pieces->items[1].kind, ARG_BUFFER);
    CHECK_EQUAL(pieces->items[3].kind, ARG_SCRATCH);
    CHECK(strcmp(pieces->items[5].text, "$") == 0);
}
