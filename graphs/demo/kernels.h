/* Kernels are plain C functions. They take what they read, then what they write, and return 0. */
#ifndef DEMO_KERNELS_H
#define DEMO_KERNELS_H

#include <stdint.h>

int32_t add1(const void *input, void *sid_1);
int32_t sub2(const void *sid_1, void *sid_2);
int32_t add3(const void *input, void *sid_3);
int32_t sub4(const void *sid_3, void *sid_4);
int32_t add5(const void *sid_4, void *sid_5);
int32_t sum(const void *sid_2, const void *sid_5, void *output);

#endif
