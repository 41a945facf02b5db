#include "read/fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/identifier.h"
#include "base/number.h"
#include "base/text.h"

enum { SHOWN_BYTES = 60, MESSAGE_SIZE = 512 };

/* The names compared for all suggestions together, so that a huge file is refused quickly. */
enum { SUGGESTION_BUDGET = 1 << 20 };

/* Below this, a double holds every whole number exactly. */
static const double EXACT_LIMIT = 0x1p53;

/* How much of a text to quote, ending between characters. */
static int shown_length(const char *text) {
    size_t length = strnlen(text, SHOWN_BYTES);
    while (length > 0 && is_continuation(text[length])) {
        length--;
    }
    return (int)length;
}

static void report_wrong(Diag *diag, const Node *node, const char *expected, const char *advice) {
    const char *found = node->kind == NODE_LIST     ? "a list"
                        : node->kind == NODE_OBJECT ? "an object"
                        : node->kind == NODE_NULL   ? "null"
                                                    : node->text;
    const char *quote = node->kind == NODE_TEXT ? "'" : "", *key_quote = node_key(node) ? "'" : "";
    int length = shown_length(found);
    diag_error(diag, node_position(node), "%s%s%s must be %s, not %s%.*s%s%s%s", key_quote,
               node_key(node) ? node_key(node) : "this", key_quote, expected, quote, length, found,
               found[length] ? "..." : "", quote, advice);
}

void report_wrong_value(Diag *diag, const Node *node, const char *expected) {
    report_wrong(diag, node, expected, "");
}

void report_unknown_name(Diag *diag, Position position, const NameTable *names, const char *what,
                         const char *name) {
    bool is_costly = (uint64_t)names->count * diag->error_count > SUGGESTION_BUDGET;
    const char *nearest = is_costly || diag_is_full(diag) ? NULL : names_nearest(names, name);
    if (nearest) {
        diag_error(diag, position, "no %s is named '%s'; did you mean '%s'?", what, name, nearest);
    } else {
        diag_error(diag, position, "no %s is named '%s'", what, name);
    }
}

/* Writes "a, b or c". */
static void join_words(char text[MESSAGE_SIZE], const char *const *words, uint32_t count,
                       const char *last_separator) {
    size_t length = 0;
    text[0] = '\0';
    for (uint32_t i = 0; i < count && length < MESSAGE_SIZE; i++) {
        const char *separator = i == 0 ? "" : i + 1 < count ? ", " : last_separator;
        length +=
            (size_t)snprintf(text + length, MESSAGE_SIZE - length, "%s%s", separator, words[i]);
    }
}

static uint32_t count_keys(const Shape *shape) {
    uint32_t count = 0;
    while (count < SHAPE_KEY_LIMIT && shape->keys[count]) {
        count++;
    }
    return count;
}

static uint32_t find_key(const Shape *shape, const char *key) {
    for (uint32_t i = 0; i < SHAPE_KEY_LIMIT && shape->keys[i]; i++) {
        if (is_same_text(shape->keys[i], key)) {
            return i;
        }
    }
    return NO_ID;
}

static bool is_extension_key(const Shape *shape, const char *key) {
    return strncmp(key, "x-", 2) == 0 && find_key(shape, "x-*") != NO_ID;
}

/* Returns the index of the key that was probably meant, or NO_ID. */
static uint32_t report_unknown_key(Diag *diag, const Node *member, const Shape *shape) {
    uint32_t count = count_keys(shape);
    const char *nearest =
        diag_is_full(diag) ? NULL : nearest_word(shape->keys, count, node_key(member));
    if (nearest) {
        diag_error(diag, node_key_position(member), "unknown key '%s' in %s; did you mean '%s'?",
                   node_key(member), shape->what, nearest);
        return find_key(shape, nearest);
    }
    char keys[MESSAGE_SIZE];
    join_words(keys, shape->keys, count, " and ");
    diag_error(diag, node_key_position(member), "unknown key '%s' in %s, which takes %s",
               node_key(member), shape->what, keys);
    return NO_ID;
}

static void report_repeated_key(Diag *diag, const Node *member, const Node *first) {
    diag_error(diag, node_key_position(member), "the key '%s' is repeated", node_key(member));
    diag_note(diag, node_key_position(first), "it is first given here");
}

bool field_object(Diag *diag, const Node *node, const Shape *shape) {
    if (!node) {
        return false;
    }
    if (node->kind != NODE_OBJECT) {
        char expected[MESSAGE_SIZE];
        snprintf(expected, sizeof expected, "%s, written as an object with keys such as '%s'",
                 shape->what, shape->keys[0]);
        report_wrong_value(diag, node, expected);
        return false;
    }
    uint32_t given = 0, meant = 0; /* a bit for each key */
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *member = &node->items[i];
        uint32_t key = find_key(shape, node_key(member));
        if (key != NO_ID && given >> key & 1) {
            report_repeated_key(diag, member,
                                diag_is_full(diag) ? member : tree_member(node, node_key(member)));
        } else if (key != NO_ID) {
            given |= UINT32_C(1) << key;
        } else if (!is_extension_key(shape, node_key(member))) {
            key = report_unknown_key(diag, member, shape);
            meant |= key == NO_ID ? 0 : UINT32_C(1) << key;
        }
    }
    for (uint32_t key = 0; key < shape->required_count; key++) {
        if (!((given | meant) >> key & 1)) {
            diag_error(diag, node_position(node), "%s needs the key '%s'", shape->what,
                       shape->keys[key]);
        }
    }
    return true;
}

/* Reports a node that is there but is not `right`. */
static bool expect(Diag *diag, const Node *node, bool right, const char *expected) {
    if (node && !right) {
        report_wrong_value(diag, node, expected);
    }
    return node && right;
}

bool field_map(Diag *diag, const Node *node) {
    if (!node || !expect(diag, node, node->kind == NODE_OBJECT, "an object")) {
        return false;
    }
    Region *region = region_new();
    NameTable keys = {0};
    for (uint32_t i = 0; node->count > 1 && i < node->count; i++) {
        uint32_t first = names_add(region, &keys, node_key(&node->items[i]), i);
        if (first != NO_ID) {
            report_repeated_key(diag, &node->items[i], &node->items[first]);
        }
    }
    region_free(region);
    return true;
}

uint32_t field_list(Diag *diag, const Node *node) {
    if (node && node->kind != NODE_LIST) {
        report_wrong(diag, node, "a list",
                     node->kind == NODE_NULL ? "; write [] for an empty one" : "; put it in [ ]");
        return 0;
    }
    return node ? node->count : 0;
}

typedef struct {
    NumberStatus status;
    bool negative;
    uint64_t magnitude;
} Whole;

/* Also takes 4.0 and 1e6, which is how some JSON writers spell whole numbers. */
static Whole parse_whole(const Node *node) {
    Whole whole = {.status = NUMBER_MALFORMED};
    if (node->kind != NODE_NUMBER && node->kind != NODE_TEXT) {
        return whole;
    }
    const char *digits = node->text + (node->text[0] == '-' || node->text[0] == '+');
    whole.status = number_parse(digits, &whole.magnitude);
    if (node->kind == NODE_NUMBER && whole.status != NUMBER_OK) {
        double real = strtod(digits, NULL);
        whole.status = real >= EXACT_LIMIT   ? NUMBER_TOO_LARGE
                       : real == floor(real) ? NUMBER_OK
                                             : NUMBER_MALFORMED;
        whole.magnitude = whole.status == NUMBER_OK ? (uint64_t)real : 0;
    }
    whole.negative = node->text[0] == '-' && whole.magnitude > 0;
    return whole;
}

/* YAML 1.1 and C read 010 as eight, and YAML 1.2 as ten. */
static bool looks_octal(const Node *node, Whole whole) {
    const char *digits = node->text + strspn(node->text, "+- ");
    return digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9' && whole.magnitude > 7;
}

/* True for a whole number of any size; the caller checks the range. */
static bool read_whole(Diag *diag, const Node *node, Whole *whole) {
    *whole = parse_whole(node);
    const char *advice = NULL;
    if (whole->status == NUMBER_MALFORMED) {
        advice = node->kind == NODE_TEXT ? "; write it like 4096, 0x1000 or 4KiB" : "";
    } else if (whole->status == NUMBER_AMBIGUOUS_UNIT) {
        advice = "; that unit could count in 1000s or 1024s, so write KiB, MiB, GiB or TiB";
    } else if (looks_octal(node, *whole)) {
        advice = "; a leading zero could mean octal, so remove it";
    }
    if (advice) {
        report_wrong(diag, node, "a whole number", advice);
    }
    return !advice;
}

bool field_integer(Diag *diag, const Node *node, uint64_t least, uint64_t most, uint64_t *number) {
    Whole whole;
    if (!node || !read_whole(diag, node, &whole)) {
        return false;
    }
    bool too_large = !whole.negative && (whole.status != NUMBER_OK || whole.magnitude > most);
    if (too_large || whole.negative || whole.magnitude < least) {
        char expected[MESSAGE_SIZE];
        snprintf(expected, sizeof expected, "at %s %" PRIu64, too_large ? "most" : "least",
                 too_large ? most : least);
        report_wrong_value(diag, node, expected);
        return false;
    }
    *number = whole.magnitude;
    return true;
}

bool field_integer32(Diag *diag, const Node *node, uint32_t least, uint32_t most,
                     uint32_t *number) {
    uint64_t wide = *number;
    bool read = field_integer(diag, node, least, most, &wide);
    *number = (uint32_t)wide;
    return read;
}

bool field_signed(Diag *diag, const Node *node, int64_t least, int64_t most, int64_t *number) {
    Whole whole;
    if (!node || !read_whole(diag, node, &whole)) {
        return false;
    }
    int64_t value = 0;
    bool overflows = whole.negative ? __builtin_sub_overflow(0, whole.magnitude, &value)
                                    : __builtin_add_overflow(0, whole.magnitude, &value);
    if (whole.status != NUMBER_OK || overflows || value < least || value > most) {
        char expected[MESSAGE_SIZE];
        snprintf(expected, sizeof expected, "from %" PRId64 " to %" PRId64, least, most);
        report_wrong_value(diag, node, expected);
        return false;
    }
    *number = value;
    return true;
}

bool field_real(Diag *diag, const Node *node, double *number) {
    double real = node && node->kind == NODE_NUMBER ? strtod(node->text, NULL) : NAN;
    if (!expect(diag, node, isfinite(real), "a finite number")) {
        return false;
    }
    *number = real;
    return true;
}

bool field_bool(Diag *diag, const Node *node, bool *value) {
    if (!node || !expect(diag, node, node->kind == NODE_BOOL, "true or false")) {
        return false;
    }
    *value = node->text[0] == 't' || node->text[0] == 'T';
    return true;
}

bool field_text(Diag *diag, const Node *node, const char **text) {
    if (!node || !expect(diag, node, node_is_scalar(node) && node->kind != NODE_NULL, "text")) {
        return false;
    }
    *text = node->text;
    return true;
}

bool field_name(Diag *diag, const Node *node, Region *region, const char **name) {
    const char *text = NULL;
    if (!field_text(diag, node, &text) || !expect(diag, node, *text, "at least one character")) {
        return false;
    }
    *name = region_string(region, text, strlen(text));
    return true;
}

bool field_identifier(Diag *diag, const Node *node, Region *region, const char **identifier) {
    const char *text = NULL;
    return field_text(diag, node, &text) &&
           expect(diag, node, has_identifier_form(text), "a C identifier") &&
           expect(diag, node, !is_reserved_word(text), "a word that C and C++ do not reserve") &&
           field_name(diag, node, region, identifier);
}

bool field_choice(Diag *diag, const Node *node, const char *const *words, uint32_t count,
                  uint32_t *choice) {
    if (!node) {
        return false;
    }
    for (uint32_t i = 0; node_is_scalar(node) && i < count; i++) {
        if (strcmp(node->text, words[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    const char *nearest = node_is_scalar(node) ? nearest_word(words, count, node->text) : NULL;
    char expected[MESSAGE_SIZE], advice[MESSAGE_SIZE] = "";
    join_words(expected, words, count, " or ");
    if (nearest) {
        snprintf(advice, sizeof advice, "; did you mean '%s'?", nearest);
    }
    report_wrong(diag, node, expected, advice);
    return false;
}

bool field_reference(Diag *diag, const Node *node, const NameTable *names, const char *what,
                     uint32_t *id) {
    const char *name = NULL;
    if (!field_text(diag, node, &name)) {
        return false;
    }
    uint32_t found = names_find(names, name);
    if (found == NO_ID) {
        report_unknown_name(diag, node_position(node), names, what, name);
        return false;
    }
    *id = found;
    return true;
}
