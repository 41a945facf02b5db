/* Users' names in C: as string literals, and as identifiers that no other name has. */
#ifndef SCHEDC_EMIT_TABLES_TEXT_H
#define SCHEDC_EMIT_TABLES_TEXT_H

#include <stdio.h>

#include "base/names.h"
#include "base/vec.h"

/* Prints a literal of ASCII characters, safe in a comment too. */
void print_c_string(FILE *out, const char *text);

/* The identifiers taken in one scope. Start with `(Symbols){.region = region}`. */
typedef struct {
    Region *region;
    NameTable taken;
    IdVec last_suffix; /* for each of those */
} Symbols;

/* Returns `wanted`, or if that is taken, `wanted` followed by _2, _3 and so on. */
const char *symbols_claim(Symbols *symbols, const char *wanted);

/* The part of an identifier that follows a prefix, and so may be a keyword. */
const char *word_from(Region *region, const char *name);

const char *upper_case(Region *region, const char *identifier);

#endif
