/* Arrays that grow inside a region. A zeroed vector is empty. Use one region for a vector's whole
 * life, and keep no pointer to an item across a push. */
#ifndef SCHEDC_BASE_VEC_H
#define SCHEDC_BASE_VEC_H

#include "base/region.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type. */
#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *vec_make_room(Region *region, void *items, uint32_t count, uint32_t *capacity,
                                  size_t item_size) {
    if (items && count < *capacity) {
        return items;
    }
    if (count > UINT32_MAX / 2) {
        out_of_memory();
    }
    uint32_t old_capacity = *capacity;
    *capacity = count < 2 ? 4 : 2 * count;
    return region_grow(region, items, old_capacity, *capacity, item_size);
}

/* VEC_PUSH(region, &vec, item). The item must not mention the vector. */
#define VEC_PUSH(region, vec, ...)                                                                 \
    ((vec)->items = vec_make_room((region), (vec)->items, (vec)->count, &(vec)->capacity,          \
                                  sizeof *(vec)->items),                                           \
     (vec)->items[(vec)->count++] = (__VA_ARGS__))

typedef VEC(uint32_t) IdVec;

#endif
