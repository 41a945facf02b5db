#include "kernels.h"

static int32_t add(const void *from, int32_t amount, void *to) {
    *(int32_t *)to = *(const int32_t *)from + amount;
    return 0;
}

int32_t add1(const void *input, void *sid_1) {
    return add(input, 1, sid_1);
}

int32_t sub2(const void *sid_1, void *sid_2) {
    return add(sid_1, -2, sid_2);
}

int32_t add3(const void *input, void *sid_3) {
    return add(input, 3, sid_3);
}

int32_t sub4(const void *sid_3, void *sid_4) {
    return add(sid_3, -4, sid_4);
}

int32_t add5(const void *sid_4, void *sid_5) {
    return add(sid_4, 5, sid_5);
}

int32_t sum(const void *sid_2, const void *sid_5, void *output) {
    return add(sid_2, *(const int32_t *)sid_5, output);
}
