/* Puts a set of outputs on disk. Each is first written beside its target, and only when all of them
 * are there are they renamed into place, with signals held back. */
#include "base/outputs.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SYMLINK_LIMIT = 40 };

typedef struct {
    const Output *file;
    const char *path; /* absolute, past any symbolic links */
    char *draft;      /* the file that will replace it, once created */
    struct stat status;
    bool exists;
    bool is_stream; /* standard output, a pipe or a device, which is written in place */
} Target;

static bool fail(Diag *diag, const char *path) {
    diag_error(diag, NO_POSITION, "cannot write '%s': %s", path, strerror(errno));
    return false;
}

static char *copy_of(Region *region, const char *text) {
    return region_string(region, text, strlen(text));
}

/* Like realpath, but the file itself need not exist. NULL with errno set. */
static const char *resolve(Region *region, const char *path) {
    for (int links = 0; links < SYMLINK_LIMIT; links++) {
        char folder[PATH_MAX], link[PATH_MAX];
        if (!realpath(dirname(copy_of(region, path)), folder)) {
            return NULL;
        }
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0) {
            return region_printf(region, "%s/%s", folder, basename(copy_of(region, path)));
        }
        link[length] = '\0';
        path =
            link[0] == '/' ? copy_of(region, link) : region_printf(region, "%s/%s", folder, link);
    }
    errno = ELOOP;
    return NULL;
}

static bool is_same_file(const struct stat *left, const struct stat *right) {
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool spares_inputs(const Target *target, Diag *diag) {
    for (uint32_t i = 0; target->exists && i < diag->sources.count; i++) {
        const char *path = diag->sources.items[i]->path;
        struct stat input;
        int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input);
        if (!failed && is_same_file(&input, &target->status)) {
            diag_error(diag, NO_POSITION, "the output '%s' would overwrite the input '%s'",
                       target->file->path, path);
            return false;
        }
    }
    return true;
}

static bool is_standard_output(const Target *target) {
    return strcmp(target->file->path, "-") == 0;
}

static bool find_target(Region *region, Target *target, Diag *diag) {
    const char *path = target->file->path;
    bool is_stdout = is_standard_output(target);
    target->exists = !is_stdout && stat(path, &target->status) == 0;
    if ((target->exists && S_ISDIR(target->status.st_mode)) ||
        (*path && path[strlen(path) - 1] == '/')) {
        errno = EISDIR;
        return fail(diag, path);
    }
    target->is_stream = is_stdout || (target->exists && !S_ISREG(target->status.st_mode));
    if (target->is_stream) {
        return true;
    }
    target->path = resolve(region, path);
    return target->path ? spares_inputs(target, diag) : fail(diag, path);
}

/* A device such as /dev/null may take several outputs. */
static bool collide(const Target *one, const Target *other) {
    return one->path && other->path ? strcmp(one->path, other->path) == 0
                                    : is_standard_output(one) && is_standard_output(other);
}

static bool find_targets(const Outputs *outputs, Target *targets, Diag *diag) {
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        targets[i].file = outputs->files.items[i];
        if (!find_target(outputs->region, &targets[i], diag)) {
            return false;
        }
        for (uint32_t other = 0; other < i; other++) {
            if (collide(&targets[other], &targets[i])) {
                diag_error(diag, NO_POSITION, "two outputs would both be written to '%s'",
                           targets[i].file->path);
                return false;
            }
        }
    }
    return true;
}

static bool fill(FILE *stream, const Output *file, Diag *diag) {
    if (!stream) {
        return fail(diag, file->path);
    }
    bool written = fwrite(file->text, 1, file->size, stream) == file->size;
    bool ended = (stream == stdout ? fflush(stream) : fclose(stream)) == 0;
    return (written && ended) || fail(diag, file->path);
}

static mode_t mode_for(const Target *target) {
    mode_t mask = umask(0);
    umask(mask);
    return target->exists ? target->status.st_mode & 0777 : 0666 & ~mask;
}

static bool write_draft(Region *region, Target *target, Diag *diag) {
    char *draft =
        region_printf(region, "%s/.schedc-XXXXXX", dirname(copy_of(region, target->path)));
    int descriptor = mkstemp(draft);
    if (descriptor < 0) {
        return fail(diag, target->file->path);
    }
    target->draft = draft;
    fchmod(descriptor, mode_for(target)); /* a file system with no modes may refuse */
    return fill(fdopen(descriptor, "w"), target->file, diag);
}

static bool write_streams(const Target *targets, uint32_t count, Diag *diag) {
    for (uint32_t i = 0; i < count; i++) {
        const Output *file = targets[i].file;
        if (targets[i].is_stream &&
            !fill(targets[i].exists ? fopen(file->path, "w") : stdout, file, diag)) {
            return false;
        }
    }
    return true;
}

static bool replace_files(Region *region, Target *targets, uint32_t count, Diag *diag) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, as a full disk does */
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = targets[i].is_stream || write_draft(region, &targets[i], diag);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (ok && targets[i].draft && rename(targets[i].draft, targets[i].path) != 0) {
            ok = fail(diag, targets[i].file->path);
        }
        if (!ok && targets[i].draft) {
            unlink(targets[i].draft);
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool make_folder(Region *region, const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST) {
        return true;
    }
    return errno == ENOENT && *path && make_folder(region, dirname(copy_of(region, path))) &&
           mkdir(path, 0777) == 0;
}

bool outputs_write(Outputs *outputs, Diag *diag) {
    outputs_close(outputs);
    if (outputs->folder && !make_folder(outputs->region, outputs->folder)) {
        return fail(diag, outputs->folder);
    }
    uint32_t count = outputs->files.count;
    Target *targets = NEW_ARRAY(outputs->region, Target, count);
    return find_targets(outputs, targets, diag) && write_streams(targets, count, diag) &&
           replace_files(outputs->region, targets, count, diag);
}
