/* Preloaded by test_faults.py. It fails the allocation or the rename whose number, from 1, is in
 * FAIL_ALLOCATION or FAIL_RENAME, and raises SIGTERM before the rename in STOP_AT_RENAME. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static bool is_chosen(const char *variable, long number) {
    const char *chosen = getenv(variable);
    return chosen && strtol(chosen, NULL, 10) == number;
}

static bool allocation_fails(void) {
    static const char NOTICE[] = "injected\n";
    static long count;
    if (!is_chosen("FAIL_ALLOCATION", ++count) ||
        write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1) < 0) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return allocation_fails() ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    return allocation_fails() ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return allocation_fails() ? NULL : real_realloc(ptr, size);
}

int rename(const char *old, const char *new) {
    static long count;
    if (is_chosen("STOP_AT_RENAME", ++count)) {
        raise(SIGTERM);
    }
    if (is_chosen("FAIL_RENAME", count)) {
        errno = EBUSY;
        return -1;
    }
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
