/* Compares what a stored report says with what its plan makes of the same fields. */
#include "base/text.h"
#include "read/fields.h"
#include "read/report.h"

/* Another tool may have rewritten 16 as 16.0. */
static bool is_same_number(const Node *stored, const Node *expected) {
    Diag unheard = {0};
    uint64_t left = 0, right = 0;
    return expected->kind == NODE_NUMBER &&
           field_integer(&unheard, expected, 0, UINT64_MAX, &right) &&
           field_integer(&unheard, stored, 0, UINT64_MAX, &left) && left == right;
}

static bool same_scalar(const Node *stored, const Node *expected) {
    return (stored->kind == expected->kind &&
            (stored->kind == NODE_NULL || is_same_text(stored->text, expected->text))) ||
           is_same_number(stored, expected);
}

static bool agrees(const Node *stored, const Node *expected, const char *key, Diag *diag);

static bool members_agree(const Node *stored, const Node *expected, Diag *diag) {
    bool all = true;
    for (uint32_t i = 0; i < expected->count; i++) {
        const char *key = node_key(&expected->items[i]);
        const Node *member = tree_member(stored, key);
        if (!member) {
            diag_error(diag, node_position(stored), "the key '%s' is missing here", key);
        }
        all &= member && agrees(member, &expected->items[i], key, diag);
        if (!all && is_same_text(key, "name")) {
            break;
        }
    }
    return all;
}

/* Stops at the first row that differs, since a row out of place shifts all the rest. */
static bool items_agree(const Node *stored, const Node *expected, const char *key, Diag *diag) {
    for (uint32_t i = 0; i < stored->count && i < expected->count; i++) {
        if (!agrees(&stored->items[i], &expected->items[i], key, diag)) {
            return false;
        }
    }
    if (stored->count != expected->count) {
        diag_error(diag, node_position(stored), "'%s' has %u entries, but the plan's steps give %u",
                   key, stored->count, expected->count);
    }
    return stored->count == expected->count;
}

static bool agrees(const Node *stored, const Node *expected, const char *key, Diag *diag) {
    if (!node_is_scalar(expected) && stored->kind == expected->kind) {
        return stored->kind == NODE_LIST ? items_agree(stored, expected, key, diag)
                                         : members_agree(stored, expected, diag);
    }
    if (!node_is_scalar(expected) || !node_is_scalar(stored)) {
        diag_error(diag, node_position(stored), "'%s' has a value of the wrong form", key);
        return false;
    }
    if (!same_scalar(stored, expected)) {
        const char *quote = expected->kind == NODE_TEXT ? "'" : "";
        diag_error(diag, node_position(stored), "by the plan's steps, this '%s' should be %s%s%s",
                   key, quote, expected->text, quote);
        return false;
    }
    return true;
}

bool report_agrees(const Node *stored, const Node *expected, Diag *diag) {
    return agrees(stored, expected, "the report", diag);
}
