/* Portable forms of the few CMSIS and Arm intrinsics that TVM's kernels use. */
#ifndef TVM_HOST_ARM_H
#define TVM_HOST_ARM_H

#include <stdint.h>

#define __STATIC_FORCEINLINE static inline
#define __builtin_arm_smlabb(left, right, sum) ((sum) + (int16_t)(left) * (int16_t)(right))
#define __builtin_arm_smlatt(left, right, sum)                                                     \
    __builtin_arm_smlabb((left) >> 16, (right) >> 16, sum)
#define __SMLAD(left, right, sum)                                                                  \
    __builtin_arm_smlatt(left, right, __builtin_arm_smlabb(left, right, sum))

static inline const int8_t *read_and_pad(const int8_t *bytes, int32_t *low, int32_t *high) {
    *low = (uint16_t)bytes[0] + bytes[1] * 65536;
    *high = (uint16_t)bytes[2] + bytes[3] * 65536;
    return bytes + 4;
}

#endif
