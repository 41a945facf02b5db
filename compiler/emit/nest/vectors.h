/* The tables' PE kernel with a block of results held in vector registers.
 *
 * Compilers vectorise such a block well only at some settings, so it is written with the vector
 * types of GCC and Clang. Other compilers, and targets without vectors, get the plain loops. */
#ifndef SCHEDC_EMIT_NEST_VECTORS_H
#define SCHEDC_EMIT_NEST_VECTORS_H

#include "emit/nest/code.h"

/* Defines the macro `<prefix>vector_bytes` where there are vectors, and then their helpers. */
void print_vector_helpers(Code *code);

/* The loops over a share, on windows named `buf_<group>`. They run whole blocks, so a ragged
 * window must be padded with numbers. */
void print_vector_loops(Code *code);

#endif
