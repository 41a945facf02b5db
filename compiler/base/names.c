#include "base/names.h"

#include <ctype.h>
#include <string.h>

#include "base/arith.h"
#include "base/random.h"

enum { LONGEST_COMPARED = 128, NOT_NEAR = 1000 };

static uint32_t hash_bytes(const char *bytes, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    }
    return (uint32_t)mix_bits(hash);
}

uint32_t text_hash(const char *text) {
    return hash_bytes(text, strlen(text));
}

/* Names are often numbered, and used near their neighbours. Those that differ only in their last
 * byte get slots side by side, which saves most of a large table's cache misses. */
static uint32_t slot_hash(const char *name) {
    size_t length = strlen(name);
    return length ? hash_bytes(name, length - 1) + (unsigned char)name[length - 1] : 0;
}

static NameSlot *find_slot(const NameTable *table, const char *name, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        NameSlot *slot = &table->slots[index & (table->capacity - 1)];
        if (!slot->name || (slot->hash == hash && strcmp(slot->name, name) == 0)) {
            return slot;
        }
    }
}

static void enlarge(Region *region, NameTable *table) {
    NameTable old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 16;
    table->slots = NEW_ARRAY(region, NameSlot, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].name) {
            *find_slot(table, old.slots[i].name, old.slots[i].hash) = old.slots[i];
        }
    }
}

uint32_t names_find(const NameTable *table, const char *name) {
    if (table->count == 0) {
        return NO_ID;
    }
    const NameSlot *slot = find_slot(table, name, slot_hash(name));
    return slot->name ? slot->id : NO_ID;
}

uint32_t names_add(Region *region, NameTable *table, const char *name, uint32_t id) {
    if (table->count >= table->capacity / 2) {
        enlarge(region, table);
    }
    uint32_t hash = slot_hash(name);
    NameSlot *slot = find_slot(table, name, hash);
    if (slot->name) {
        return slot->id;
    }
    *slot = (NameSlot){name, hash, id};
    table->count++;
    return NO_ID;
}

static bool same_letter(char left, char right) {
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static uint32_t edit_distance(const char *left, uint32_t rows, const char *right,
                              uint32_t columns) {
    uint32_t costs[3][LONGEST_COMPARED + 1] = {{0}};
    for (uint32_t row = 0; row <= rows; row++) {
        uint32_t *here = costs[row % 3];
        const uint32_t *above = costs[(row + 2) % 3], *two_above = costs[(row + 1) % 3];
        for (uint32_t column = 0; column <= columns; column++) {
            if (row == 0 || column == 0) {
                here[column] = row + column;
                continue;
            }
            here[column] =
                min_u32(min_u32(above[column], here[column - 1]) + 1,
                        above[column - 1] + !same_letter(left[row - 1], right[column - 1]));
            if (row > 1 && column > 1 && same_letter(left[row - 1], right[column - 2]) &&
                same_letter(left[row - 2], right[column - 1])) {
                here[column] = min_u32(here[column], two_above[column - 2] + 1);
            }
        }
    }
    return costs[rows % 3][columns];
}

/* The edit distance when it is small for the length of the words, else NOT_NEAR. */
static uint32_t slip_size(const char *word, const char *wrong) {
    uint32_t word_length = (uint32_t)strnlen(word, LONGEST_COMPARED + 1);
    uint32_t wrong_length = (uint32_t)strnlen(wrong, LONGEST_COMPARED + 1);
    uint32_t longer = max_u32(word_length, wrong_length);
    uint32_t allowed = min_u32((longer + 1) / 3, 3);
    if (longer > LONGEST_COMPARED || longer - min_u32(word_length, wrong_length) > allowed) {
        return NOT_NEAR;
    }
    uint32_t distance = edit_distance(word, word_length, wrong, wrong_length);
    return distance <= allowed ? distance : NOT_NEAR;
}

const char *names_nearest(const NameTable *table, const char *wrong) {
    const char *nearest = NULL;
    uint64_t best_rank = (uint64_t)NOT_NEAR << 32;
    for (uint32_t i = 0; i < table->capacity; i++) {
        const NameSlot *slot = &table->slots[i];
        uint64_t rank =
            slot->name ? (uint64_t)slip_size(slot->name, wrong) << 32 | slot->id : best_rank;
        if (rank < best_rank) {
            best_rank = rank;
            nearest = slot->name;
        }
    }
    return nearest;
}

const char *nearest_word(const char *const *words, size_t count, const char *wrong) {
    const char *nearest = NULL;
    uint32_t least = NOT_NEAR;
    for (size_t i = 0; i < count; i++) {
        uint32_t size = slip_size(words[i], wrong);
        if (size < least) {
            least = size;
            nearest = words[i];
        }
    }
    return nearest;
}
