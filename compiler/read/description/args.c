/* An op's `args`: buffers, numbers, `$` words, and the user's C cut into pieces. */
#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "read/description/reader.h"

enum { BRACKET_DEPTH_LIMIT = 63 }; /* what C promises */

static const Shape EXPRESSION = {"a C expression", 1, {"c"}};

static const char *const WORDS[] = {"$scratch", "$part", "$parts", "$token"};
static const ArgKind WORD_KINDS[] = {ARG_SCRATCH, ARG_PART, ARG_PARTS, ARG_TOKEN};

typedef struct {
    Reader *reader;
    OpId id;
    Op *op;
    const Node *entry;
    bool passes_token;
} Call;

static uint32_t find_word(const char *text) {
    for (uint32_t i = 0; text[0] == '$' && i < COUNT_OF(WORDS); i++) {
        if (strcmp(text, WORDS[i]) == 0) {
            return i;
        }
    }
    return NO_ID;
}

static void report_unknown_word(Call *call, const char *text, Position position) {
    const char *nearest = nearest_word(WORDS, COUNT_OF(WORDS), text);
    if (nearest) {
        diag_error(call->reader->diag, position, "unknown word '%s'; did you mean '%s'?", text,
                   nearest);
    } else {
        diag_error(call->reader->diag, position,
                   "unknown word '%s'; there are $scratch, $part, $parts and $token, and in a C "
                   "expression ${buffer} and $$",
                   text);
    }
}

/* A key with a wrong value counts as given, since that is reported already. */
static bool is_left_off(const Call *call, const char *key, ArgKind kind) {
    const Node *given = tree_member(call->entry, key);
    return !given || (kind == ARG_TOKEN && given->kind == NODE_BOOL && !call->op->async);
}

static Arg word_arg(Call *call, uint32_t word, Position position) {
    ArgKind kind = WORD_KINDS[word];
    const char *key = kind == ARG_SCRATCH ? "scratch" : kind == ARG_TOKEN ? "async" : "parts";
    if (call->reader->operands_are_sure && is_left_off(call, key, kind)) {
        diag_error(call->reader->diag, position, "op '%s' passes %s, which needs '%s%s'",
                   call->op->name, WORDS[word], key, kind == ARG_TOKEN ? ": true" : "");
    }
    if (kind == ARG_SCRATCH && call->op->scratch.count == 0) {
        graph_add_scratch(call->reader->graph, call->id, 0);
    }
    call->passes_token |= kind == ARG_TOKEN;
    return (Arg){.kind = kind};
}

static Arg buffer_arg(Call *call, const char *name, Position position) {
    Reader *reader = call->reader;
    BufferId id = scope_find_name(reader, &reader->buffers, name, position);
    if (id != NO_ID && reader->operands_are_sure && reader->listed[id].reader != call->id + 1 &&
        reader->listed[id].writer != call->id + 1 &&
        reader->graph->buffers.items[id].role != ROLE_CONST) {
        diag_error(reader->diag, position,
                   "op '%s' passes buffer '%s' in 'args', but neither reads nor writes it; add it "
                   "to 'reads' or 'writes'",
                   call->op->name, name);
    }
    return (Arg){.kind = ARG_BUFFER, .buffer = id};
}

static Arg integer_arg(Call *call, const Node *node) {
    Arg arg = {.kind = ARG_INTEGER};
    if (field_signed(call->reader->diag, node, INT64_MIN, INT64_MAX, &arg.integer) &&
        !call->reader->graph->has_includes &&
        (arg.integer < INT32_MIN || arg.integer > INT32_MAX)) {
        diag_error(call->reader->diag, node_position(node),
                   "%s does not fit the int32_t of a generated prototype; declare the kernel of op "
                   "'%s' in one of the 'includes'",
                   node->text, call->op->name);
    }
    return arg;
}

static Arg number_arg(Call *call, const Node *node) {
    BufferId namesake = names_find(&call->reader->buffers.names, node->text);
    if (namesake != NO_ID && call->reader->listed[namesake].as_number == call->id + 1) {
        diag_error(call->reader->diag, node_position(node),
                   "%s could be a number or the buffer of that name; put the buffer's name in "
                   "quotes throughout op '%s'",
                   node->text, call->op->name);
    }
    if (strchr(node->text, 'x') || !strpbrk(node->text, ".eE")) {
        return integer_arg(call, node);
    }
    Arg arg = {.kind = ARG_REAL};
    field_real(call->reader->diag, node, &arg.real);
    return arg;
}

static Arg text_arg(Call *call, const Node *node) {
    const char *text = node->text;
    uint32_t word = find_word(text);
    if (word != NO_ID) {
        return word_arg(call, word, node_position(node));
    }
    if (names_find(&call->reader->buffers.names, text) == NO_ID) {
        uint64_t number;
        if (number_parse(text + (*text == '-'), &number) != NUMBER_MALFORMED) {
            return integer_arg(call, node);
        }
        if (*text == '$') {
            report_unknown_word(call, text, node_position(node));
            return (Arg){.kind = ARG_INTEGER};
        }
    }
    return buffer_arg(call, text, node_position(node));
}

/* Reads what follows a `$` at `*at`, and moves past it. */
static Arg placeholder_arg(Call *call, const char **at, Position position) {
    const char *start = *at, *end = start + 1;
    Region *scratch = call->reader->scratch;
    const char *closing = *end == '{' ? strchr(end, '}') : NULL;
    if (closing) {
        *at = closing + 1;
        return buffer_arg(call, region_string(scratch, end + 1, (size_t)(closing - end - 1)),
                          position);
    }
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    *at = end + (end == start + 1 && *end == '$');
    const char *text = region_string(scratch, start, (size_t)(*at - start));
    uint32_t word = find_word(text);
    if (word != NO_ID) {
        return word_arg(call, word, position);
    }
    if (strcmp(text, "$$") != 0 && end[0] != '{') {
        report_unknown_word(call, text, position);
    } else if (end[0] == '{') {
        diag_error(call->reader->diag, position, "'%s{' must be '${', a buffer's name and '}'",
                   text);
    }
    return (Arg){.kind = ARG_TEXT, .text = "$"};
}

/* A YAML block may spread the expression over lines; the tables keep a call on one. */
static Arg text_piece(Region *region, const char *start, size_t length) {
    char *text = region_string(region, start, length);
    for (char *at = text; *at; at++) {
        *at = isspace((unsigned char)*at) ? ' ' : *at;
    }
    return (Arg){.kind = ARG_TEXT, .text = text};
}

/* The last byte of the literal, comment or `${name}` at `at`, or NULL when it is left open. For
 * anything else, `at` itself. */
static const char *skip_opaque(const char *at) {
    if (at[0] == '$') {
        return at[1] == '{' ? strchr(at, '}') : at + (at[1] == '$');
    }
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 1 : NULL;
    }
    if (*at != '"' && *at != '\'') {
        return at;
    }
    const char *end = at + 1;
    while (*end && *end != *at) {
        end += *end == '\\' && end[1] ? 2 : 1;
    }
    return *end ? end : NULL;
}

/* What would make the text spill out of its place among the arguments, or NULL. */
static const char *expression_problem(const char *text) {
    static const char OPENING[] = "([{", CLOSING[] = ")]}";
    char awaited[BRACKET_DEPTH_LIMIT];
    size_t depth = 0;
    for (const char *at = text; *at; at++) {
        const char *end = skip_opaque(at), *opening = strchr(OPENING, *at);
        if (!end) {
            return "leaves a quote, a comment or '${' open";
        }
        if (at[0] == '/' && at[1] == '/') {
            return "holds a '//' comment; use /* */";
        }
        if (depth == 0 && (*at == ';' || *at == ',')) {
            return "must be one argument, with no ',' or ';' outside brackets";
        }
        if (opening && depth == BRACKET_DEPTH_LIMIT) {
            return "nests its brackets too deeply";
        }
        if (opening) {
            awaited[depth++] = CLOSING[opening - OPENING];
        } else if (strchr(CLOSING, *at) && (depth == 0 || awaited[--depth] != *at)) {
            return "closes a bracket that is not open";
        }
        at = end;
    }
    return depth > 0                               ? "leaves a bracket open"
           : text[strspn(text, " \t\r\n")] == '\0' ? "is empty"
                                                   : NULL;
}

static Arg expression_arg(Call *call, const Node *object) {
    Diag *diag = call->reader->diag;
    Region *region = call->reader->graph->region;
    Arg arg = {.kind = ARG_EXPRESSION, .pieces = {0}};
    const Node *node = tree_member(object, "c");
    const char *at = NULL;
    if (!field_object(diag, object, &EXPRESSION) || !field_text(diag, node, &at)) {
        return arg;
    }
    const char *problem = expression_problem(at);
    if (problem) {
        diag_error(diag, node_position(node), "this C expression %s", problem);
        return arg;
    }
    while (*at) {
        size_t length = strcspn(at, "$");
        Arg piece = length ? text_piece(region, at, length)
                           : placeholder_arg(call, &at, node_position(node));
        VEC_PUSH(region, &arg.pieces, piece);
        at += length;
    }
    return arg;
}

static Arg read_arg(Call *call, const Node *node) {
    switch (node->kind) {
    case NODE_NUMBER:
        return number_arg(call, node);
    case NODE_TEXT:
        return text_arg(call, node);
    case NODE_OBJECT:
        return expression_arg(call, node);
    default:
        report_wrong_value(call->reader->diag, node,
                           "a buffer's name, a number, a $ word or {c: EXPRESSION}");
        return (Arg){.kind = ARG_INTEGER};
    }
}

void read_args(Reader *reader, OpId id, const Node *entry) {
    const Node *list = tree_member(entry, "args");
    if (!list) {
        return;
    }
    Call call = {reader, id, &reader->graph->ops.items[id], entry, false};
    uint32_t errors_before = reader->diag->error_count, count = field_list(reader->diag, list);
    call.op->has_args = true;
    call.op->args = (ArgVec){NEW_ARRAY(reader->graph->region, Arg, count), count, count};
    for (uint32_t i = 0; i < count; i++) {
        call.op->args.items[i] = read_arg(&call, &list->items[i]);
    }
    if (call.op->async && !call.passes_token && reader->diag->error_count == errors_before) {
        diag_error(reader->diag, node_key_position(list),
                   "op '%s' is 'async', so its 'args' must pass $token, or it could never end",
                   call.op->name);
    }
}
