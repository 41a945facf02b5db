/* The instructions of a board. */
#ifndef PULSES_BOARD_H
#define PULSES_BOARD_H

#include <stdint.h>

enum { NO_WAVEFORM, REPUMP, COOL, PUMP, RED, BLUE, RAMP, DETECT };

int32_t load(int channel, int waveform);
int32_t play(int channel, int waveform);
int32_t set_ttl(int line, int level);

#endif
