#include "base/identifier.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Each word has a space on both sides. */
static const char RESERVED_WORDS[] =
    " EOF NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char"
    " char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast"
    " consteval constexpr constinit continue decltype default delete do double dynamic_cast else"
    " enum errno explicit export extern false float for friend goto i386 if inline int int16_t"
    " int32_t int64_t int8_t intptr_t linux long mutable namespace new noexcept not not_eq nullptr"
    " offsetof operator or or_eq private protected ptrdiff_t public register reinterpret_cast"
    " requires restrict return short signed size_t sizeof static static_assert static_cast stderr"
    " stdin stdout struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual uint16_t uint32_t uint64_t uint8_t uintptr_t union unix unsigned using"
    " virtual void volatile wchar_t while xor xor_eq _Alignas _Alignof _Atomic _Bool _Complex"
    " _Generic _Imaginary _Noreturn _Pragma _Static_assert _Thread_local ";

enum { LONGEST_RESERVED_WORD = 16 };

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

bool has_identifier_form(const char *text) {
    const char *end = text;
    while (is_word_letter(*end)) {
        end++;
    }
    return end > text && !*end && !is_digit(*text);
}

static bool is_limit_macro(const char *text) {
    return *text >= 'I' && *text <= 'W' &&
           fnmatch("@(?(U)INT*|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)_@(MAX|MIN|WIDTH)", text,
                   FNM_EXTMATCH) == 0;
}

/* The compiler's own keywords and macros start so. */
static bool starts_with_two_underscores(const char *text) {
    return text[0] == '_' && text[1] == '_';
}

bool is_reserved_word(const char *text) {
    if (is_limit_macro(text)) {
        return true;
    }
    char spaced[LONGEST_RESERVED_WORD + 3] = " ";
    size_t length = strlen(text);
    if (length > LONGEST_RESERVED_WORD || !has_identifier_form(text)) {
        return false;
    }
    *(char *)mempcpy(spaced + 1, text, length) = ' ';
    return strstr(RESERVED_WORDS, spaced) != NULL;
}

const char *identifier_from(Region *region, const char *name) {
    if (has_identifier_form(name) && !is_reserved_word(name) &&
        !starts_with_two_underscores(name)) {
        return name;
    }
    char *text = region_alloc(region, 2 * strlen(name) + 3, 1);
    char *start = text + 1, *end = start;
    for (; *name; name++) {
        if ((unsigned char)*name > 0x7f) {
            end += sprintf(end, "%02x", (unsigned char)*name);
        } else if (is_word_letter(*name)) {
            *end++ = *name;
        } else {
            *end++ = '_';
        }
    }
    if (start == end || is_digit(*start) || starts_with_two_underscores(start)) {
        *--start = 'n';
    }
    if (is_reserved_word(start)) {
        *end = '_';
    }
    return start;
}

const char *function_name_from(Region *region, const char *name) {
    return strcmp(name, "main") == 0 ? "main_" : identifier_from(region, name);
}
