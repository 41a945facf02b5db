#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

size_t count_characters(const char *from, const char *to) {
    size_t count = 0;
    for (; from < to; from++) {
        count += !is_continuation(*from);
    }
    return count;
}

size_t utf8_length(const char *text) {
    char *from = (char *)text;
    while ((signed char)*from > 0) {
        from++;
    }
    if (*from == '\0') {
        return (size_t)(from - text);
    }
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    if (converter == (iconv_t)-1) {
        out_of_memory();
    }
    size_t left = strlen(from), result;
    do {
        wchar_t decoded[4096];
        char *to = (char *)decoded;
        size_t room = sizeof decoded;
        result = iconv(converter, &from, &left, &to, &room);
    } while (result == (size_t)-1 && errno == E2BIG);
    iconv_close(converter);
    return (size_t)(from - text);
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *path_with_ending(Region *region, const char *path, const char *ending) {
    return region_printf(region, "%.*s%s", (int)(path_extension(path) - path), path, ending);
}

const char *path_stem(Region *region, const char *path) {
    const char *name = basename(path), *extension = path_extension(name);
    return region_string(region, name,
                         extension > name ? (size_t)(extension - name) : strlen(name));
}

bool can_include(const char *name) {
    for (const char *letter = name; *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == '"' || *letter == '\\') {
            return false;
        }
    }
    return !strstr(name, "??");
}
