/* A hash map from text to ids. A zeroed table is empty; it keeps the callers' strings. */
#ifndef SCHEDC_BASE_NAMES_H
#define SCHEDC_BASE_NAMES_H

#include "base/region.h"

typedef struct {
    const char *name;
    uint32_t hash, id;
} NameSlot;

typedef struct {
    NameSlot *slots;
    uint32_t count, capacity;
} NameTable;

/* The same on every machine. */
uint32_t text_hash(const char *text);

/* NO_ID when the name is absent. */
uint32_t names_find(const NameTable *table, const char *name);

/* Returns NO_ID after adding the name, or the id that it already has. */
uint32_t names_add(Region *region, NameTable *table, const char *name, uint32_t id);

/* The name that `wrong` is most likely a slip for, or NULL. Linear in the table. */
const char *names_nearest(const NameTable *table, const char *wrong);

/* The same, among `count` words. */
const char *nearest_word(const char *const *words, size_t count, const char *wrong);

#endif
