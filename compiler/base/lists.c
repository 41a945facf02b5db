#include "base/lists.h"

#include "base/arith.h"

void lists_end_one(Region *region, ListsBuilder *builder) {
    if (builder->first.count == 0) {
        VEC_PUSH(region, &builder->first, 0);
    }
    VEC_PUSH(region, &builder->first, builder->items.count);
}

Lists lists_built(Region *region, ListsBuilder *builder) {
    return (Lists){builder->first.items ? builder->first.items : NEW(region, uint32_t),
                   builder->items.items ? builder->items.items : NEW(region, uint32_t)};
}

Lists lists_inverted(Region *region, Lists lists, uint32_t list_count, uint32_t item_count) {
    uint32_t *first = NEW_ARRAY(region, uint32_t, (size_t)item_count + 2);
    uint32_t *items = NEW_ARRAY(region, uint32_t, lists.first[list_count]);
    for (uint32_t i = 0; i < lists.first[list_count]; i++) {
        first[lists.items[i] + 2]++;
    }
    sum_counts(first, (size_t)item_count + 2);
    for (uint32_t list = 0; list < list_count; list++) {
        FOR_EACH_IN(item, lists, list) {
            items[first[*item + 1]++] = list;
        }
    }
    return (Lists){first, items};
}
