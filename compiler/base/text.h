/* Small questions about UTF-8 text and file names. */
#ifndef SCHEDC_BASE_TEXT_H
#define SCHEDC_BASE_TEXT_H

#include "base/region.h"

/* The ending of an English noun, of which there are `count`. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* True for any byte of a character but its first. */
static inline bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Faster than strcmp for words, most of which differ at once. */
static inline bool is_same_text(const char *left, const char *right) {
    while (*left == *right && *left != '\0') {
        left++;
        right++;
    }
    return *left == *right;
}

size_t count_characters(const char *from, const char *to);

/* The length of the longest prefix that is UTF-8. */
size_t utf8_length(const char *text);

/* From the last dot of the file's name on, or else the empty end of `path`. */
const char *path_extension(const char *path);

/* The path with `ending` in place of its extension. */
const char *path_with_ending(Region *region, const char *path, const char *ending);

/* The file's name with no folder or extension. A name that is all extension is kept whole. */
const char *path_stem(Region *region, const char *path);

/* True when C can name this file in an #include, which has no escapes. */
bool can_include(const char *name);

#endif
