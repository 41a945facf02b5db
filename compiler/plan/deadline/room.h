/* The deadline search, held to a limit on live bytes. */
#ifndef SCHEDC_PLAN_DEADLINE_ROOM_H
#define SCHEDC_PLAN_DEADLINE_ROOM_H

#include "plan/order/ledger.h"

typedef struct {
    const Accounts *accounts;
    Load limit;
    uint64_t seed;  /* any but 0 shuffles the search, for another answer */
    uint32_t share; /* it takes one part in this many of the effort's steps */
} Room;

/* NULL when none is found, which proves nothing. */
const Schedule *schedule_in_room(Region *region, const Net *net, const Options *options,
                                 const Room *room);

#endif
