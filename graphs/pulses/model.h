/* A simulated board: a clock, one instruction stream and a staging register for each channel. */
#ifndef PULSES_MODEL_H
#define PULSES_MODEL_H

#include "schedc_board.h"

enum { MOST_OUTPUTS = 16, MOST_EPOCHS = 8 };

/* A waveform that a PLAY latched, or the level of an edge. */
typedef struct {
    uint32_t epoch;
    uint64_t cycle;
    int channel, value;
} Output;

typedef struct {
    Output outputs[MOST_OUTPUTS];
    uint32_t count;
} Recording;

/* Simulate the master first: the others hear the triggers that it sent. */
int32_t simulate(const SchedcBoard *board, uint64_t load_switch, Recording *recording);

#endif
