#include "plan/pack/packer.h"

#include <string.h>

Bytes packer_offer(Packer *packer, const Bytes *origins) {
    Bytes height = height_of(&packer->instance, origins);
    if (!packer->best) {
        packer->best = NEW_ARRAY(packer->region, Bytes, packer->instance.block_count);
    } else if (height >= packer->height) {
        return height;
    }
    memcpy(packer->best, origins, packer->instance.block_count * sizeof(Bytes));
    packer->height = height;
    return height;
}
