/* The items that a branching search has still to place, in a fixed order. They are put back in the
 * reverse of the order that they were taken in. */
#ifndef SCHEDC_PLAN_SEQUENCE_RING_H
#define SCHEDC_PLAN_SEQUENCE_RING_H

#include "base/region.h"

typedef struct {
    uint32_t head; /* is no item: the first follows it, and it follows the last */
    uint32_t *next, *previous;
} Ring;

/* An empty ring, for items below `count`. */
static inline Ring ring_new(Region *region, uint32_t count) {
    Ring ring = {count, NEW_ARRAY(region, uint32_t, count + 1),
                 NEW_ARRAY(region, uint32_t, count + 1)};
    ring.next[count] = ring.previous[count] = count;
    return ring;
}

static inline uint32_t ring_first(const Ring *ring) {
    return ring->next[ring->head];
}

static inline void ring_take(Ring *ring, uint32_t item) {
    ring->next[ring->previous[item]] = ring->next[item];
    ring->previous[ring->next[item]] = ring->previous[item];
}

static inline void ring_put_back(Ring *ring, uint32_t item) {
    ring->next[ring->previous[item]] = item;
    ring->previous[ring->next[item]] = item;
}

static inline void ring_append(Ring *ring, uint32_t item) {
    ring->previous[item] = ring->previous[ring->head];
    ring->next[item] = ring->head;
    ring_put_back(ring, item);
}

#endif
