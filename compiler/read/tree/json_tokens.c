#include "read/tree/json_tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char PUNCTUATION[] = "{}[],:";

static bool is_one_of(char byte, const char *set) {
    return byte != '\0' && strchr(set, byte);
}

/* The code of a `\uXXXX` escape, or -1. */
static long escaped_code(const char *escape) {
    char digits[5] = {0};
    if (escape[0] != '\\' || escape[1] != 'u') {
        return -1;
    }
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)escape[2 + i])) {
            return -1;
        }
        digits[i] = escape[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static const char *skip_escape(const char **at) {
    enum { CODE_LENGTH = 6, HALF_MASK = ~0x3ff, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00 };
    if (is_one_of((*at)[1], "\"\\/bfnrt")) {
        *at += 2;
        return NULL;
    }
    long code = escaped_code(*at);
    if (code <= 0) {
        return code == 0 ? "text cannot hold the NUL character"
                         : "this is no JSON escape; write a backslash as \\\\";
    }
    bool is_pair = (code & HALF_MASK) == HIGH_HALF;
    if (is_pair ? (escaped_code(*at + CODE_LENGTH) & HALF_MASK) != LOW_HALF
                : (code & HALF_MASK) == LOW_HALF) {
        return "this escape is half of a surrogate pair";
    }
    *at += is_pair ? 2 * CODE_LENGTH : CODE_LENGTH;
    return NULL;
}

const char *json_skip_string(const char **at) {
    const char *next = *at + 1;
    while (*next != '"') {
        if (*next == '\\') {
            const char *problem = skip_escape(&next);
            if (problem) {
                *at = next;
                return problem;
            }
        } else if (*next == '\0' || *next == '\n' || *next == '\r') {
            return "this string has no closing quote on its line";
        } else if ((unsigned char)*next++ < ' ') {
            *at = next - 1;
            return "a tab or other control character in a string must be escaped";
        }
    }
    *at = next + 1;
    return NULL;
}

const char *json_skip_word(const char *at) {
    while (isalnum((unsigned char)*at) || is_one_of(*at, "+-._")) {
        at++;
    }
    return at;
}

static bool word_is(const char *word, const char *end, const char *expected) {
    return (size_t)(end - word) == strlen(expected) &&
           memcmp(word, expected, strlen(expected)) == 0;
}

static const char *word_problem(const char *word, const char *end) {
    if (word_is(word, end, "true") || word_is(word, end, "false") || word_is(word, end, "null")) {
        return NULL;
    }
    if (word_is(word, end, "NaN") || word_is(word + (*word == '-'), end, "Infinity")) {
        return "JSON has no NaN or Infinity; give a finite number";
    }
    if (isdigit((unsigned char)*word) || *word == '-') {
        char *number_end = NULL;
        strtod(word, &number_end);
        bool is_decimal = number_end == end && word + strspn(word, "0123456789+-.eE") == end;
        return is_decimal ? NULL
                          : "this is no JSON number; put \"0x4000\" or \"64KiB\" in double quotes";
    }
    return "JSON needs double quotes around keys and text, and true, false and null in lower case";
}

static const char *stray_problem(const char *at) {
    if (*at == '/' || *at == '#') {
        return "JSON has no comments; remove this one, or name the file .yaml and use '#'";
    }
    if (*at == '\'' || strncmp(at, "“", strlen("“")) == 0 || strncmp(at, "”", strlen("”")) == 0) {
        return "JSON strings need straight double quotes";
    }
    return "this character has no place in JSON outside a string";
}

/* A walk over the tokens that cJSON took, looking for the usual slips. */
typedef struct {
    const char *at;
    const char *previous; /* the start of the last token, or NULL */
    const char *open[TREE_DEPTH_LIMIT + 1];
    uint32_t depth;
} Review;

static const char *closing_problem(Review *review) {
    if (review->previous && *review->previous == ',') {
        review->at = review->previous;
        return "JSON allows no trailing comma; remove it";
    }
    if (review->depth == 0) {
        return "this bracket closes nothing";
    }
    bool is_list = *review->open[--review->depth] == '[';
    if (is_list != (*review->at == ']')) {
        return is_list ? "expected ']' to close the list" : "expected '}' to close the object";
    }
    return NULL;
}

static const char *order_problem(Review *review) {
    bool follows_value = review->previous && !is_one_of(*review->previous, "{[,:");
    if (is_one_of(*review->at, "]}")) {
        return closing_problem(review);
    }
    if (follows_value && review->depth == 0) {
        return "text follows the end of the JSON document";
    }
    if (follows_value && !is_one_of(*review->at, ",:")) {
        return *review->open[review->depth - 1] == '[' ? "expected ',' or ']' before this"
                                                       : "expected ',' or ':' before this";
    }
    return NULL;
}

/* Passes one token and returns NULL, or stays at a fault and returns its message. */
static const char *review_token(Review *review) {
    const char *token = review->at, *word_end = json_skip_word(token);
    if (word_end == token && *token != '"' && !is_one_of(*token, PUNCTUATION)) {
        return stray_problem(token);
    }
    const char *problem = order_problem(review);
    if (problem) {
        return problem;
    }
    if (*token == '"') {
        problem = json_skip_string(&review->at);
    } else if (word_end > token) {
        problem = word_problem(token, word_end);
        review->at = problem ? token : word_end;
    } else {
        review->at++;
    }
    if (is_one_of(*token, "[{")) {
        review->open[review->depth++] = token;
    }
    review->previous = token;
    return problem;
}

void json_report_mistake(const TreeInput *input, const char *stop) {
    const char *text = input->source->text, *problem = NULL;
    Review review = {.at = json_skip_blanks(text + input->start)};
    while (*review.at && review.at <= stop && review.depth <= TREE_DEPTH_LIMIT && !problem) {
        problem = review_token(&review);
        review.at = problem ? review.at : json_skip_blanks(review.at);
    }
    if (review.depth > TREE_DEPTH_LIMIT) {
        report_too_deep(input, (uint32_t)(review.previous - text));
        return;
    }
    if (!problem && *review.at == '\0' && review.depth > 0) {
        review.at = review.open[review.depth - 1];
        problem = "the file ends before this bracket is closed";
    } else if (!problem) {
        review.at = review.previous ? review.previous : review.at;
        problem = "this is not valid JSON here; is a key, a value, ':' or ',' missing?";
    }
    diag_error(input->diag, (Position){input->source, (uint32_t)(review.at - text)}, "%s", problem);
}
