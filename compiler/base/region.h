/* A region hands out zeroed memory and frees all of it at once.
 *
 * Allocation never fails: when memory runs out, the process reports it and exits with status 1.
 * Outputs are written last (base/outputs.h), so that leaves the user's files as they were. */
#ifndef SCHEDC_BASE_REGION_H
#define SCHEDC_BASE_REGION_H

#include "base/types.h"

typedef struct Region Region;

Region *region_new(void);
void region_free(Region *region);

/* Never NULL, even for a count of 0. */
__attribute__((returns_nonnull)) void *region_alloc(Region *region, uint64_t count,
                                                    size_t item_size);
__attribute__((returns_nonnull)) void *region_copy(Region *region, const void *items, size_t count,
                                                   size_t item_size);

/* Lengthens an array of this region, which may move it. The new items are not zeroed. */
__attribute__((returns_nonnull)) void *region_grow(Region *region, void *items, size_t old_count,
                                                   size_t new_count, size_t item_size);

/* An array of `count` ids, each NO_ID. */
__attribute__((returns_nonnull)) uint32_t *region_no_ids(Region *region, size_t count);

char *region_string(Region *region, const char *text, size_t length);
char *region_printf(Region *region, const char *format, ...) PRINTF_LIKE(2);

_Noreturn void out_of_memory(void);

#define NEW(region, Type) ((Type *)region_alloc((region), 1, sizeof(Type)))
#define NEW_ARRAY(region, Type, count) ((Type *)region_alloc((region), (count), sizeof(Type)))
#define COPY_ARRAY(region, items, count) region_copy((region), (items), (count), sizeof *(items))

#endif
