/* Text made of pieces, for what is printed once for each step or edge. There printf would spend
 * most of its time on reading its format. */
#ifndef SCHEDC_EMIT_PIECES_H
#define SCHEDC_EMIT_PIECES_H

#include <stdio.h>

#include "base/region.h"

/* Each takes one or more strings. */
#define PRINT(out, ...) print_pieces((out), (const char *const[]){__VA_ARGS__, NULL})
#define JOIN(region, ...) join_pieces((region), (const char *const[]){__VA_ARGS__, NULL})

/* The number as a string that lasts to the end of the block. */
#define DECIMAL(number) spell_decimal((char[DECIMAL_SIZE]){0}, (number))

enum { DECIMAL_SIZE = sizeof "18446744073709551615" };

void print_pieces(FILE *out, const char *const *pieces);
const char *join_pieces(Region *region, const char *const *pieces);

/* Puts the digits before the last byte of `room`, and returns the first. */
static inline const char *spell_decimal(char room[DECIMAL_SIZE], uint64_t number) {
    char *first = room + DECIMAL_SIZE - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return first;
}

#endif
