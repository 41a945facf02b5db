#include "emit/depfile.h"

#include <string.h>

/* Make has no escape for these: they end the rule, start a recipe or assignment, or name an archive
 * member. */
static bool can_spell(const char *path) {
    size_t length = strlen(path);
    return !strpbrk(path, "\n\r\t;=|") && path[length - 1] != '\\' && path[length - 1] != ')';
}

static bool print_path(FILE *stream, const char *path, bool is_target, Diag *diag) {
    if (!can_spell(path)) {
        diag_error(diag, NO_POSITION, "--depfile: a make rule cannot name '%s'; rename the file",
                   path);
        return false;
    }
    size_t backslashes = 0;
    for (; *path; path++) {
        if (strchr(" #:*?[", *path) || (is_target && *path == '%')) {
            for (size_t i = 0; i <= backslashes; i++) {
                fputc('\\', stream);
            }
        } else if (*path == '$') {
            fputc('$', stream);
        }
        fputc(*path, stream);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
    return true;
}

bool emit_depfile(Outputs *outputs, const char *path, Diag *diag) {
    uint32_t target_count = outputs->files.count;
    FILE *stream = outputs_add(outputs, path);
    bool ok = true;
    const char *separator = "";
    for (uint32_t i = 0; i < target_count; i++) {
        if (strcmp(outputs->files.items[i]->path, "-") != 0) {
            fputs(separator, stream);
            ok &= print_path(stream, outputs->files.items[i]->path, true, diag);
            separator = " ";
        }
    }
    fputc(':', stream);
    for (uint32_t i = 0; i < diag->sources.count; i++) {
        if (strcmp(diag->sources.items[i]->path, "-") != 0) {
            fputc(' ', stream);
            ok &= print_path(stream, diag->sources.items[i]->path, false, diag);
        }
    }
    fputc('\n', stream);
    /* An empty rule for each input, so that make goes on when one is renamed. */
    for (uint32_t i = 0; ok && i < diag->sources.count; i++) {
        if (strcmp(diag->sources.items[i]->path, "-") != 0) {
            print_path(stream, diag->sources.items[i]->path, true, diag);
            fputs(":\n", stream);
        }
    }
    return ok;
}
