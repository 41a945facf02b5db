/* What the writer and the reader of reports agree on. */
#ifndef SCHEDC_MODEL_REPORT_H
#define SCHEDC_MODEL_REPORT_H

#include "model/plan.h"

enum { REPORT_VERSION = 1 };

extern const char *const ACCESS_NAMES[ACCESS_UPDATE + 1];

/* Where an operand is when its step gives no address: the buffer's home, or the caller's memory. */
static inline Address home_address(const Plan *plan, BufferId buffer) {
    return plan->homes[buffer].pool != NO_ID
               ? plan->homes[buffer]
               : (Address){NO_ID, plan->graph->buffers.items[buffer].root_offset};
}

static inline bool same_address(Address left, Address right) {
    return left.pool == right.pool && left.offset == right.offset;
}

#endif
