/* A timeline's tables. Each board has a section of its own, which a macro can single out, so that
 * its firmware holds no other board's rows and needs no other board's kernels. */
#ifndef SCHEDC_EMIT_BOARDS_H
#define SCHEDC_EMIT_BOARDS_H

#include "emit/tables/calls.h"

/* The bodies of sched.gen.h and of sched.c. */
void print_board_declarations(const Tables *tables, FILE *out);
void print_board_tables(Tables *tables, Calls *calls, FILE *out);

#endif
