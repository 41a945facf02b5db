/* What the test firmware needs of a board. */
#ifndef SCHEDC_TESTS_BOARD_H
#define SCHEDC_TESTS_BOARD_H

#include <stdint.h>

uint32_t board_core(void);

/* The core calls firmware_helper. */
void board_start_core(uint32_t core);

/* An interrupt calls firmware_timer once, a little later. */
void board_start_timer(void);

void firmware_helper(void);
void firmware_timer(void);

#endif
