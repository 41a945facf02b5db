/* Puts a set of outputs on disk. Each is first written beside its target, and only when all of them
 * are there are they renamed into place, with signals held back. If a rename fails, those before it
 * are undone. */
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

typedef enum { TARGET_FILE, TARGET_STANDARD_OUTPUT, TARGET_DEVICE /* or a pipe */ } TargetKind;

typedef struct {
    const Output *file;
    TargetKind kind;
    const char *path; /* absolute, past any symbolic links */
    char *draft;      /* the file that will replace it */
    char *backup;     /* a second name for the old file, while others are being replaced */
    struct stat status;
    bool exists, has_draft, has_backup;
} Target;

static bool fail(Diag *diag, const char *path) {
    diag_error(diag, NO_POSITION, "cannot write '%s': %s", path, strerror(errno));
    return false;
}

/* dirname and basename may change their argument. */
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

bool paths_name_one_file(const char *one, const char *other) {
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && is_same_file(&first, &second);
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

/* A file that the shell has opened, named as /dev/stdout say, may hold other text. */
static TargetKind kind_of_existing(const struct stat *status) {
    struct stat standard;
    if (!S_ISREG(status->st_mode)) {
        return TARGET_DEVICE;
    }
    return fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, status)
               ? TARGET_STANDARD_OUTPUT
               : TARGET_FILE;
}

/* False, with errno set, for a path that no file can be written to. */
static bool inspect(Target *target) {
    const char *path = target->file->path;
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && (errno != ENOENT || *path == '\0')) {
        return false;
    }
    target->kind = target->exists ? kind_of_existing(&target->status) : TARGET_FILE;
    errno = EISDIR;
    return target->exists ? !S_ISDIR(target->status.st_mode) : path[strlen(path) - 1] != '/';
}

/* All that a target needs is allocated here, so that running out of memory leaves no draft. */
static bool find_target(Region *region, Target *target, Diag *diag) {
    const char *path = target->file->path;
    if (strcmp(path, "-") == 0) {
        target->kind = TARGET_STANDARD_OUTPUT;
        return true;
    }
    if (!inspect(target)) {
        return fail(diag, path);
    }
    if (target->kind == TARGET_FILE) {
        target->path = resolve(region, path);
        if (!target->path) {
            return fail(diag, path);
        }
        const char *folder = dirname(copy_of(region, target->path));
        target->draft = region_printf(region, "%s/.schedc-XXXXXX", folder);
        target->backup = region_printf(region, "%s~", target->draft);
    }
    return target->kind == TARGET_DEVICE || spares_inputs(target, diag);
}

/* A device such as /dev/null may take several outputs. */
static bool collide(const Target *one, const Target *other) {
    return one->kind == other->kind &&
           (one->kind == TARGET_STANDARD_OUTPUT ||
            (one->kind == TARGET_FILE && strcmp(one->path, other->path) == 0));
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

static bool write_draft(Target *target, Diag *diag) {
    int descriptor = mkstemp(target->draft);
    if (descriptor < 0) {
        return fail(diag, target->file->path);
    }
    target->has_draft = true;
    fchmod(descriptor, mode_for(target)); /* a file system with no modes may refuse */
    return fill(fdopen(descriptor, "w"), target->file, diag);
}

static bool write_streams(const Target *targets, uint32_t count, Diag *diag) {
    for (uint32_t i = 0; i < count; i++) {
        const Output *file = targets[i].file;
        if (targets[i].kind != TARGET_FILE &&
            !fill(targets[i].kind == TARGET_DEVICE ? fopen(file->path, "w") : stdout, file, diag)) {
            return false;
        }
    }
    return true;
}

static bool put_in_place(Target *target, Diag *diag) {
    memcpy(target->backup, target->draft, strlen(target->draft));
    target->has_backup = target->exists && link(target->path, target->backup) == 0;
    target->has_draft = rename(target->draft, target->path) != 0;
    return !target->has_draft || fail(diag, target->file->path);
}

static void take_back(Target *target) {
    if (target->has_backup) {
        rename(target->backup, target->path);
        target->has_backup = false;
    } else if (target->kind == TARGET_FILE && !target->exists) {
        unlink(target->path);
    }
}

static bool put_all_in_place(Target *targets, uint32_t count, Diag *diag) {
    for (uint32_t i = 0; i < count; i++) {
        if (targets[i].kind == TARGET_FILE && !put_in_place(&targets[i], diag)) {
            while (i-- > 0) {
                take_back(&targets[i]);
            }
            return false;
        }
    }
    return true;
}

static bool replace_files(Target *targets, uint32_t count, Diag *diag) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, as a full disk does */
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = targets[i].kind != TARGET_FILE || write_draft(&targets[i], diag);
    }
    ok = ok && put_all_in_place(targets, count, diag);
    for (uint32_t i = 0; i < count; i++) {
        if (targets[i].has_draft) {
            unlink(targets[i].draft);
        }
        if (targets[i].has_backup) {
            unlink(targets[i].backup);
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
           replace_files(targets, count, diag);
}
