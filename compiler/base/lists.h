/* Many lists of ids in two arrays, as for the neighbours of each node of a graph. */
#ifndef SCHEDC_BASE_LISTS_H
#define SCHEDC_BASE_LISTS_H

#include "base/vec.h"

/* List i is `items[first[i]]` up to `items[first[i + 1]]`. */
typedef struct {
    const uint32_t *first;
    const uint32_t *items;
} Lists;

/* Lists that are filled one after the other: push a list's items, then end it. */
typedef struct {
    IdVec first, items;
} ListsBuilder;

void lists_end_one(Region *region, ListsBuilder *builder);
Lists lists_built(Region *region, ListsBuilder *builder);

/* For each of `item_count` items, the lists that hold it, rising. */
Lists lists_inverted(Region *region, Lists lists, uint32_t list_count, uint32_t item_count);

static inline uint32_t list_length(Lists lists, uint32_t list) {
    return lists.first[list + 1] - lists.first[list];
}

/* FOR_EACH_IN(item, lists, list) { ... *item ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here. */
#define FOR_EACH_IN(item, lists, list)                                                             \
    for (const uint32_t *item = (lists).items + (lists).first[list],                               \
                        *item##_end = (lists).items + (lists).first[(list) + 1];                   \
         item != item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
