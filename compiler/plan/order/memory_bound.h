/* Lower bounds on the pools' sizes. They hold for every order and any number of workers. */
#ifndef SCHEDC_PLAN_ORDER_MEMORY_BOUND_H
#define SCHEDC_PLAN_ORDER_MEMORY_BOUND_H

#include "plan/order/ledger.h"

typedef struct {
    Bytes size;
    Bytes load;    /* the live bytes, as a ledger counts them */
    Bytes padding; /* the most by which a load can pass the size that holds it */
    bool is_exact; /* a ledger's count, less `padding`, also bounds the size */
} PoolBound;

/* By pool, from the values that are live at some task whatever the order. */
PoolBound *bound_pools(Region *region, const Net *net, OverwriteVec overwrites);

#endif
