#include "emit/tables/print.h"

Bytes check_staging_size(const Tables *tables) {
    (void)tables;
    return 1;
}

void print_check(Tables *tables, FILE *out) {
    (void)tables;
    (void)out;
}
