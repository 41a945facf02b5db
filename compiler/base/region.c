#include "base/region.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arith.h"

/* Small requests share a chunk. A large one is a chunk of its own, so that it can be resized.
 * Under AddressSanitizer every request counts as large, which keeps overruns visible. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { LARGE_REQUEST = 0 };
#else
enum { LARGE_REQUEST = 4096 };
#endif
enum { FIRST_SHARED_SIZE = 1 << 15, HUGE_PAGE_SIZE = 1 << 21, LARGEST_SHARED_SIZE = 1 << 23 };
enum { LARGEST_RECYCLED_SIZE = 1 << 25, MOST_BYTES_KEPT = 1 << 28 };

typedef struct Chunk {
    struct Chunk *previous, *next;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Region {
    Chunk *chunks;
    char *spare;
    size_t spare_size;
    size_t shared_size; /* of its shared chunks together */
};

/* Each pass frees what the next asks for again, so malloc should not return it to the kernel. */
__attribute__((constructor)) static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, LARGEST_RECYCLED_SIZE);
    mallopt(M_TRIM_THRESHOLD, MOST_BYTES_KEPT);
}

void out_of_memory(void) {
    fputs("schedc: error: out of memory\n", stderr);
    exit(1);
}

static void *must(void *memory) {
    if (!memory) {
        out_of_memory();
    }
    return memory;
}

static size_t array_size(uint64_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        out_of_memory();
    }
    return size;
}

static bool is_large(size_t size) {
    return LARGE_REQUEST == 0 || size > LARGE_REQUEST;
}

/* A large graph is walked at random, so with small pages much of its time goes on finding them. */
static void ask_for_huge_pages(Chunk *chunk, size_t size) {
    if (size >= HUGE_PAGE_SIZE) {
        size_t into_page = (uintptr_t)chunk % (size_t)getpagesize();
        madvise((char *)chunk - into_page, into_page + sizeof(Chunk) + size, MADV_HUGEPAGE);
    }
}

static void link_chunk(Region *region, Chunk *chunk) {
    *(chunk->previous ? &chunk->previous->next : &region->chunks) = chunk;
    if (chunk->next) {
        chunk->next->previous = chunk;
    }
}

static char *add_chunk(Region *region, size_t size) {
    Chunk *chunk = must(calloc(1, sizeof(Chunk) + size));
    ask_for_huge_pages(chunk, size);
    chunk->next = region->chunks;
    link_chunk(region, chunk);
    return chunk->bytes;
}

Region *region_new(void) {
    return must(calloc(1, sizeof(Region)));
}

void region_free(Region *region) {
    if (!region) {
        return;
    }
    while (region->chunks) {
        Chunk *next = region->chunks->next;
        free(region->chunks);
        region->chunks = next;
    }
    free(region);
}

static void ensure_spare(Region *region, size_t size) {
    if (size > region->spare_size || !region->spare) {
        region->spare_size =
            (size_t)min_u64(FIRST_SHARED_SIZE + region->shared_size / 2, LARGEST_SHARED_SIZE);
        region->spare = add_chunk(region, region->spare_size);
        region->shared_size += region->spare_size;
    }
}

void *region_alloc(Region *region, uint64_t count, size_t item_size) {
    size_t size = array_size(count, item_size);
    if (is_large(size)) {
        return add_chunk(region, size);
    }
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ensure_spare(region, size);
    region->spare += size;
    region->spare_size -= size;
    return region->spare - size;
}

/* Text needs no alignment, so it is packed from the far end of the shared chunk. */
static char *alloc_text(Region *region, size_t size) {
    if (is_large(size)) {
        return region_alloc(region, size, 1);
    }
    ensure_spare(region, size);
    region->spare_size -= size;
    return region->spare + region->spare_size;
}

void *region_copy(Region *region, const void *items, size_t count, size_t item_size) {
    void *copy = region_alloc(region, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

void *region_grow(Region *region, void *items, size_t old_count, size_t new_count,
                  size_t item_size) {
    if (!items) {
        return region_alloc(region, new_count, item_size);
    }
    if (!is_large(old_count * item_size)) {
        return memcpy(region_alloc(region, new_count, item_size), items, old_count * item_size);
    }
    Chunk *chunk = (Chunk *)(void *)((char *)items - offsetof(Chunk, bytes));
    chunk = must(realloc(chunk, sizeof(Chunk) + array_size(new_count, item_size)));
    ask_for_huge_pages(chunk, new_count * item_size);
    link_chunk(region, chunk);
    return chunk->bytes;
}

uint32_t *region_no_ids(Region *region, size_t count) {
    return memset(NEW_ARRAY(region, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

char *region_string(Region *region, const char *text, size_t length) {
    return memcpy(alloc_text(region, length + 1), text, length);
}

char *region_printf(Region *region, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        out_of_memory();
    }
    char *copy = region_string(region, text, (size_t)length);
    free(text);
    return copy;
}
