#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW_ITEMS = 48 };

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        Keyed item = items[next];
        size_t slot = next;
        for (; slot > 0 && items[slot - 1].key > item.key; slot--) {
            items[slot] = items[slot - 1];
        }
        items[slot] = item;
    }
}

static void sort_by_digit(const Keyed *from, Keyed *to, size_t count, unsigned shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[((from[i].key >> shift) & (DIGITS - 1)) + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(from[i].key >> shift) & (DIGITS - 1)]++] = from[i];
    }
}

/* The bits in which keys differ; none when they are already in order. */
static uint64_t bits_to_sort(const Keyed *items, size_t count) {
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    return sorted ? 0 : differing;
}

void sort_keyed(Keyed *items, size_t count) {
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return;
    }
    uint64_t bits = bits_to_sort(items, count);
    Keyed *spare = malloc(count * sizeof(Keyed));
    if (!spare) {
        out_of_memory();
    }
    bool in_spare = false;
    while (bits) {
        unsigned shift = (unsigned)__builtin_ctzll(bits);
        sort_by_digit(in_spare ? spare : items, in_spare ? items : spare, count, shift);
        in_spare = !in_spare;
        bits &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (in_spare) {
        memcpy(items, spare, count * sizeof(Keyed));
    }
    free(spare);
}

uint32_t *sort_to_ids(Keyed *items, size_t count, uint32_t *ids) {
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++) {
        ids[i] = items[i].id;
    }
    return ids;
}

static bool comes_first(Keyed left, Keyed right) {
    return left.key < right.key || (left.key == right.key && left.id < right.id);
}

void heap_push(Region *region, Heap *heap, uint64_t key, uint32_t id) {
    Keyed item = {key, id};
    uint32_t slot = heap->count;
    VEC_PUSH(region, heap, item);
    for (; slot > 0 && comes_first(item, heap->items[(slot - 1) / 2]); slot = (slot - 1) / 2) {
        heap->items[slot] = heap->items[(slot - 1) / 2];
    }
    heap->items[slot] = item;
}

Keyed heap_pop(Heap *heap) {
    Keyed *items = heap->items;
    Keyed least = items[0];
    Keyed last = items[--heap->count];
    uint32_t slot = 0;
    for (uint32_t child = 1; child < heap->count; slot = child, child = 2 * slot + 1) {
        child += child + 1 < heap->count && comes_first(items[child + 1], items[child]);
        if (!comes_first(items[child], last)) {
            break;
        }
        items[slot] = items[child];
    }
    items[slot] = last;
    return least;
}
