/* Which tasks come before which, as bit sets. It takes memory quadratic in the tasks. */
#ifndef SCHEDC_PLAN_ORDER_ANCESTRY_H
#define SCHEDC_PLAN_ORDER_ANCESTRY_H

#include "base/bits.h"
#include "plan/order/net.h"

enum { ANCESTRY_LIMIT = 2048 };

/* A set of `words` words for each task. */
typedef struct {
    uint32_t words;
    const uint64_t *up_to; /* the task and its ancestors */
    const uint64_t *from;  /* the task and its descendants */
} Ancestry;

/* `words` is 0 when the net has more than ANCESTRY_LIMIT tasks. */
Ancestry ancestry_new(Region *region, const Net *net);

static inline bool is_ancestor(const Ancestry *ancestry, TaskId earlier, TaskId later) {
    return earlier != later && bits_has(ancestry->from + (size_t)earlier * ancestry->words, later);
}

#endif
