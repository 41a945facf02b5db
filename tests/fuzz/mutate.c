/* Edits by words and lines. Edits by bytes seldom leave a file valid, and so seldom reach the
 * planner; libFuzzer still makes those for a third of the inputs. */
#include <ctype.h>
#include <string.h>

#include "base/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum { LONGEST_PIECE = 512 };

static const char *const NUMBERS[] = {
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "7",
    "8",
    "16",
    "17",
    "32",
    "48",
    "64",
    "100",
    "256",
    "1000",
    "4096",
    "4294967295",
    "4294967296",
    "2305843009213693952",
    "4611686018427387904",
    "18446744073709551615",
};

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    uint64_t draws;
} Text;

typedef struct {
    size_t start, end;
} Span;

static size_t draw(Text *text, size_t bound) {
    return (size_t)(mix_bits(++text->draws) % bound);
}

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '_';
}

static bool is_in_line(uint8_t byte) {
    return byte != '\n';
}

static Span pick_span(Text *text, bool (*is_inside)(uint8_t)) {
    size_t at = draw(text, text->size);
    while (at < text->size && !is_inside(text->data[at])) {
        at++;
    }
    Span span = {at, at};
    while (span.start > 0 && is_inside(text->data[span.start - 1])) {
        span.start--;
    }
    while (span.end < text->size && is_inside(text->data[span.end])) {
        span.end++;
    }
    return span;
}

static Span pick_line(Text *text) {
    Span line = pick_span(text, is_in_line);
    line.end += line.end < text->size;
    return line;
}

/* `piece` may lie in the text. */
static void replace(Text *text, Span span, const void *piece, size_t length) {
    size_t size = text->size - (span.end - span.start) + length;
    if (length <= LONGEST_PIECE && size <= text->capacity) {
        uint8_t copy[LONGEST_PIECE];
        memcpy(copy, piece, length);
        memmove(text->data + span.start + length, text->data + span.end, text->size - span.end);
        memcpy(text->data + span.start, copy, length);
        text->size = size;
    }
}

static void replace_word(Text *text) {
    Span word = pick_span(text, is_in_word), other = pick_span(text, is_in_word);
    if (word.start < word.end && isdigit(text->data[word.start])) {
        const char *number = NUMBERS[draw(text, COUNT_OF(NUMBERS))];
        replace(text, word, number, strlen(number));
    } else {
        replace(text, word, text->data + other.start, other.end - other.start);
    }
}

static void copy_line(Text *text) {
    Span line = pick_line(text), place = pick_line(text);
    replace(text, (Span){place.start, place.start}, text->data + line.start, line.end - line.start);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Text text = {data, size, capacity, mix_bits(seed)};
    if (size == 0 || size > capacity || draw(&text, 3) == 0) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    size_t choice = draw(&text, 8);
    if (choice == 0) {
        copy_line(&text);
    } else if (choice == 1) {
        replace(&text, pick_line(&text), "", 0);
    } else {
        replace_word(&text);
    }
    return text.size;
}
