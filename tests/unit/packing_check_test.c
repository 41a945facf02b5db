#include "base/random.h"
#include "unit/unit.h"
#include "verify/packing.h"

enum { BUFFERS = 5, TIMES = 8, ADDRESSES = 24 };

static PackingBuffer random_buffer(Random *random, PackingGap *gap) {
    PackingBuffer buffer = {.id = "buffer", .alignment = 1, .gaps = gap};
    buffer.lower = random_below(random, TIMES / 2);
    buffer.upper = buffer.lower + random_below(random, TIMES / 2 + 1);
    buffer.size = random_below(random, 5);
    buffer.gap_count = buffer.upper > buffer.lower + 1 && buffer.size > 1;
    *gap = (PackingGap){buffer.lower + 1, buffer.lower + 2, 1, 1 + random_below(random, 2)};
    return buffer;
}

/* Marks each byte that the buffer holds at each time. False if one was marked already. */
static bool paint(bool held[TIMES][ADDRESSES], const PackingBuffer *buffer, Bytes offset) {
    bool apart = true;
    for (uint64_t time = buffer->lower; time < buffer->upper; time++) {
        bool in_gap = buffer->gap_count > 0 && time == buffer->gaps->lower;
        Bytes end = in_gap ? buffer->gaps->to : buffer->size;
        for (Bytes byte = in_gap ? buffer->gaps->from : 0; byte < end; byte++) {
            apart &= !held[time][offset + byte];
            held[time][offset + byte] = true;
        }
    }
    return apart;
}

TEST(packing_check, agrees_with_painting_each_byte) {
    Random random = {1};
    uint32_t valid_count = 0;
    for (uint32_t round = 0; round < 3000; round++) {
        PackingBuffer buffers[BUFFERS];
        PackingGap gaps[BUFFERS];
        Bytes offsets[BUFFERS];
        bool held[TIMES][ADDRESSES] = {0};
        bool valid = true;
        for (uint32_t id = 0; id < BUFFERS; id++) {
            buffers[id] = random_buffer(&random, &gaps[id]);
            offsets[id] = random_below(&random, ADDRESSES / 2);
            valid &= paint(held, &buffers[id], offsets[id]);
        }
        Packing packing = {NULL, buffers, BUFFERS};
        CHECK_EQUAL(verify_packing(&packing, offsets, ADDRESSES, &(Diag){0}), valid);
        valid_count += valid;
    }
    CHECK(valid_count > 500 && valid_count < 2500);
}

TEST(packing_check, refuses_a_wrong_offset) {
    PackingBuffer buffer = {.id = "buffer", .upper = 1, .size = 4, .alignment = 4};
    Packing packing = {NULL, &buffer, 1};
    CHECK(verify_packing(&packing, &(Bytes){4}, 8, &(Diag){0}));
    CHECK(!verify_packing(&packing, &(Bytes){2}, 8, &(Diag){0}));
    CHECK(!verify_packing(&packing, &(Bytes){8}, 8, &(Diag){0}));
    buffer.fixed = true;
    CHECK(!verify_packing(&packing, &(Bytes){4}, 8, &(Diag){0}));
}
