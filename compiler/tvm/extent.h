/* What the sites of one handle add up to. Each answer errs on the safe side. */
#ifndef SCHEDC_TVM_EXTENT_H
#define SCHEDC_TVM_EXTENT_H

#include "tvm/walk.h"

typedef struct {
    const Site *const *items; /* in program order */
    uint32_t count;
} Sites;

/* From the first byte to the last, or NO_VALUES. */
typedef struct {
    Range possible;
    Range certain; /* both ends are touched, whatever the data */
} Extent;

Extent sites_extent(Sites sites);

/* True when they surely write every byte of the extent. */
bool sites_write_all(Sites sites, Range extent);

/* True when each read surely sees only bytes that an earlier site has written. */
bool sites_read_only_their_writes(Sites sites);

#endif
