#include "base/heights.h"

#include "base/arith.h"

static HeightsNode combine(HeightsNode left, HeightsNode right) {
    int64_t through = left.sum + right.highest_prefix;
    return (HeightsNode){left.sum + right.sum,
                         through > left.highest_prefix ? through : left.highest_prefix};
}

Heights heights_new(Region *region, const Bytes *first, uint32_t count) {
    uint32_t leaf_count = (uint32_t)power_of_two_from((uint64_t)count + 1);
    HeightsNode *nodes = NEW_ARRAY(region, HeightsNode, 2 * (size_t)leaf_count);
    for (uint32_t i = 0; first && i < count; i++) {
        int64_t step = (int64_t)first[i] - (i > 0 ? (int64_t)first[i - 1] : 0);
        nodes[leaf_count + i] = (HeightsNode){step, step};
    }
    for (size_t node = leaf_count - 1; first && node > 0; node--) {
        nodes[node] = combine(nodes[2 * node], nodes[2 * node + 1]);
    }
    return (Heights){nodes, leaf_count};
}

static void raise_from(Heights *heights, uint32_t place, int64_t amount) {
    HeightsNode *nodes = heights->nodes;
    size_t node = heights->leaf_count + place;
    nodes[node].sum += amount;
    nodes[node].highest_prefix = nodes[node].sum;
    for (node /= 2; node > 0; node /= 2) {
        nodes[node] = combine(nodes[2 * node], nodes[2 * node + 1]);
    }
}

void heights_raise(Heights *heights, uint32_t lower, uint32_t upper, int64_t amount) {
    if (lower < upper) {
        raise_from(heights, lower, amount);
        raise_from(heights, upper, -amount);
    }
}

int64_t heights_highest(const Heights *heights, uint32_t lower, uint32_t upper) {
    if (lower >= upper) {
        return 0;
    }
    const HeightsNode *nodes = heights->nodes;
    size_t left = heights->leaf_count + lower;
    size_t right = heights->leaf_count + upper - 1;
    int64_t before = 0;
    for (size_t node = left; node > 1; node /= 2) {
        before += node % 2 ? nodes[node - 1].sum : 0;
    }
    if (left == right) {
        return before + nodes[left].sum;
    }
    HeightsNode front = nodes[left];
    HeightsNode back = nodes[right];
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
        front = left % 2 ? front : combine(front, nodes[left + 1]);
        back = right % 2 ? combine(nodes[right - 1], back) : back;
    }
    return before + combine(front, back).highest_prefix;
}
