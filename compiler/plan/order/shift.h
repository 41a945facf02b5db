/* The move of the local searches: one task changes its place in a stretch of an order, and takes
 * along the tasks that would otherwise end up on the wrong side of it. */
#ifndef SCHEDC_PLAN_ORDER_SHIFT_H
#define SCHEDC_PLAN_ORDER_SHIFT_H

#include "base/random.h"
#include "plan/order/net.h"

typedef struct {
    const Net *net;
    Random random;
    uint32_t *marks; /* by task: equal to `mark` when it moves */
    uint32_t mark;
} Shifter;

Shifter shifter_new(Region *region, const Net *net, uint64_t seed);

/* From 2 to `longest`, short ones most often. `longest` is at least 2. */
uint32_t shift_length(Shifter *shifter, uint32_t longest);

/* Writes `from` to `to` with its last task moved to the front, or its first to the back. False if
 * that changes nothing. */
bool shift_tasks(Shifter *shifter, const TaskId *from, TaskId *to, uint32_t length);

/* A number with roughly an exponential spread and a mean of 1, which annealing needs. It is made
 * without the maths library, whose results differ between machines. */
static inline double random_exponential(Random *random) {
    uint64_t bits = random_next(random);
    return 0.6931 * (__builtin_ctzll(bits | UINT64_C(1) << 40) + (double)(bits >> 48) / 65536);
}

#endif
