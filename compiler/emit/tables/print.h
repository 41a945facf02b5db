/* The parts of the two files, in the order in which they are printed. */
#ifndef SCHEDC_EMIT_TABLES_PRINT_H
#define SCHEDC_EMIT_TABLES_PRINT_H

#include "emit/tables/calls.h"

/* header.c: all that depends on the layout, and nothing that depends on an op's name. */
void print_declarations(const Tables *tables, FILE *out);

/* rows.c */
void print_places(Tables *tables, FILE *out);
void print_step_ids(const Tables *tables, FILE *out);
void print_schedule(Tables *tables, const Calls *calls, FILE *out);

/* order.c: the steps by falling priority, and the tables that only one engine reads. */
StepId *steps_by_rank(const Tables *tables);
void print_order(Tables *tables, const StepId *by_rank, FILE *out);

/* check.c: what SCHEDC_CHECK needs. */
Bytes check_staging_size(const Tables *tables);
void print_check(Tables *tables, FILE *out);

/* api.c */
void print_accessor(const Tables *tables, const Accessor *accessor, FILE *out);
void print_static_instance(const Tables *tables, FILE *out);
void print_api(const Tables *tables, FILE *out);

/* boards.c: for a timeline, in place of all of those. */
void print_board_declarations(const Tables *tables, FILE *out);
void print_board_tables(Tables *tables, Calls *calls, FILE *out);

#endif
