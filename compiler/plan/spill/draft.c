#include "plan/spill/draft.h"

#include <string.h>

Draft draft_new(Region *region, const Leads *leads) {
    return (Draft){.order = NEW_ARRAY(region, LeadId, leads->count),
                   .hints = NEW_ARRAY(region, Hint, leads->problem->uses.count)};
}

void draft_copy(Draft *to, const Draft *from, const Leads *leads) {
    memcpy(to->order, from->order, leads->count * sizeof *to->order);
    memcpy(to->hints, from->hints, leads->problem->uses.count * sizeof *to->hints);
    to->policy = from->policy;
}
