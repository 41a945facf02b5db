/* The exact search behind verify/needs.h. */
#ifndef SCHEDC_VERIFY_NEEDS_FLOOD_H
#define SCHEDC_VERIFY_NEEDS_FLOOD_H

#include "verify/needs.h"

enum { FLOOD_BATCH = 256 }; /* the steps whose paths are followed at once */

/* Some of the pairs, among the open needs, that have no path. None only when there are none. */
NeedVec flood_unmet(const Needs *needs);

#endif
