#include "read/tree.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>

#include "read/tree/formats.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
static const char BLANKS[] = " \t\r\n";

/* The length of the longest prefix that is UTF-8. */
static size_t utf8_length(const Source *source) {
    size_t ascii = 0;
    while ((signed char)source->text[ascii] > 0) {
        ascii++;
    }
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    if (converter == (iconv_t)-1) {
        out_of_memory();
    }
    char *from = (char *)source->text + ascii;
    size_t left = source->size - ascii, result;
    do {
        wchar_t decoded[4096];
        char *to = (char *)decoded;
        size_t room = sizeof decoded;
        result = iconv(converter, &from, &left, &to, &room);
    } while (result == (size_t)-1 && errno == E2BIG);
    iconv_close(converter);
    return source->size - left;
}

static bool check_encoding(const Source *source, Diag *diag) {
    if (strlen(source->text) != source->size) {
        diag_error(diag, (Position){source, NO_ID},
                   "the file holds NUL bytes, so it is UTF-16 or is not text; save it as UTF-8");
        return false;
    }
    size_t valid = utf8_length(source);
    if (valid < source->size) {
        diag_error(diag, (Position){source, (uint32_t)valid},
                   "byte 0x%02x is not UTF-8; save the file as UTF-8",
                   (unsigned char)source->text[valid]);
    }
    return valid == source->size;
}

static bool is_json(const char *path, char opening) {
    const char *dot = strrchr(path, '.');
    if (dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0)) {
        return false;
    }
    return (dot && strcasecmp(dot, ".json") == 0) || opening == '{' || opening == '[';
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
    if (!check_encoding(source, diag)) {
        return NULL;
    }
    const char *recent_texts[1 << RECENT_TEXT_BITS] = {0};
    TreeInput input = {region, source, diag, 0, recent_texts};
    if (strncmp(source->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        input.start = (uint32_t)strlen(BYTE_ORDER_MARK);
    }
    const char *text = source->text + input.start;
    char opening = text[strspn(text, BLANKS)];
    if (opening == '\0' || opening == '`') {
        diag_error(diag, (Position){source, input.start}, "%s",
                   opening ? "the file starts with a Markdown fence; remove the ``` lines"
                           : "the file is empty");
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
        const Node *member = &object->items[i];
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0) {
            return member;
        }
    }
    return NULL;
}

const char *tree_keep_text(const TreeInput *input, const char *text, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = (hash + (unsigned char)text[i]) * UINT32_C(0x9e3779b1);
    }
    const char **slot = &input->recent_texts[hash >> (32 - RECENT_TEXT_BITS)];
    if (!*slot || strncmp(*slot, text, length) != 0 || (*slot)[length] != '\0') {
        *slot = region_string(input->region, text, length);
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
