/* The timed executor, which runs one board of a timeline. Valid C99 and C++. It needs
 * schedc_board.c alone: no workers and no atomics. */
#ifndef SCHEDC_BOARD_H
#define SCHEDC_BOARD_H

#include "schedc_tables.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As `at`: a PLAY on the cycle of the one before it. It is called straight after, unchecked. */
#define SCHEDC_SAME_SLOT UINT64_MAX

typedef struct {
    uint64_t at; /* cycles from the start of its epoch */
    const char *name;
    SchedcCall call;
    const void *args;
} SchedcInstruction;

/* The trigger that ends an epoch comes `wait` cycles after this board is planned to be ready. */
typedef struct {
    uint64_t ready, wait;
    uint32_t instruction_count;
} SchedcEpoch;

typedef struct {
    const char *name;
    const SchedcInstruction *instructions;
    const SchedcEpoch *epochs;
    uint32_t epoch_count;
    uint8_t is_master;
    uint64_t sync_cycles;
} SchedcBoard;

/* What the board's firmware supplies. Its clock counts the timeline's cycles and does not wrap. */
typedef struct {
    void *context;

    /* Returns the clock, once that has reached `cycle`. */
    uint64_t (*wait_until)(void *context, uint64_t cycle);

    /* These return 0, or a status that stops the run. A timeline of one epoch needs neither. The
     * master's sends the trigger; a slave's blocks until it comes, and gives its clock then. */
    int32_t (*send_trigger)(void *context);
    int32_t (*await_trigger)(void *context, uint64_t *cycle);

    /* How many cycles after its own an instruction may start, for the executor's overhead. */
    uint64_t tolerance;
} SchedcBoardPort;

/* Why a run failed. All zero after a success. */
typedef struct {
    const SchedcInstruction *instruction; /* NULL when it was the sync */
    uint32_t epoch;
    int32_t status;   /* what the kernel or the port returned */
    uint64_t late_by; /* in cycles */
} SchedcBoardFailure;

/* Runs every epoch; the first starts when the clock reads `start`. Returns 0, SCHEDC_ERROR_LATE,
 * SCHEDC_ERROR_KERNEL or SCHEDC_ERROR_SYNC. A late instruction is not run, nor is any after it.
 * `failure` may be NULL. */
int32_t schedc_board_run(const SchedcBoard *board, const SchedcBoardPort *port, uint64_t start,
                         SchedcBoardFailure *failure);

#ifdef __cplusplus
}
#endif

#endif
