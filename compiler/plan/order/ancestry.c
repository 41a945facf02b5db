#include "plan/order/ancestry.h"

static uint64_t *close_over(Region *region, const Net *net, uint32_t words, Lists lists,
                            bool rising) {
    uint64_t *sets = NEW_ARRAY(region, uint64_t, (uint64_t)net->count * words);
    for (uint32_t step = 0; step < net->count; step++) {
        size_t task = rising ? step : net->count - 1 - step;
        bits_add(sets + task * words, task);
        FOR_EACH_IN(other, lists, task) {
            for (size_t word = 0; word < words; word++) {
                sets[task * words + word] |= sets[(size_t)*other * words + word];
            }
        }
    }
    return sets;
}

Ancestry ancestry_new(Region *region, const Net *net) {
    if (net->count > ANCESTRY_LIMIT) {
        return (Ancestry){0};
    }
    uint32_t words = (uint32_t)divide_up(net->count, WORD_BITS);
    return (Ancestry){words, close_over(region, net, words, net->before, true),
                      close_over(region, net, words, net->after, false)};
}
