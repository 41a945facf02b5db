#include "schedc_board.h"

typedef struct {
    const SchedcBoard *board;
    const SchedcBoardPort *port;
    uint64_t epoch_start;
    SchedcBoardFailure failure;
} BoardRun;

/* Waits for one cycle of the epoch, and fails if the clock is then past another. */
static int32_t reach(BoardRun *run, uint64_t earliest, uint64_t latest) {
    uint64_t now = run->port->wait_until(run->port->context, run->epoch_start + earliest);
    uint64_t due = run->epoch_start + latest;
    if (now > due && now - due > run->port->tolerance) {
        run->failure.late_by = now - due;
        return SCHEDC_ERROR_LATE;
    }
    return SCHEDC_OK;
}

static int32_t run_instruction(BoardRun *run, const SchedcInstruction *instruction) {
    OpMetadata op = {.name = instruction->name, .args = instruction->args};
    run->failure.instruction = instruction;
    if (instruction->at != SCHEDC_SAME_SLOT &&
        reach(run, instruction->at, instruction->at) != SCHEDC_OK) {
        return SCHEDC_ERROR_LATE;
    }
    run->failure.status = instruction->call(NULL, &op);
    return run->failure.status == 0 ? SCHEDC_OK : SCHEDC_ERROR_KERNEL;
}

/* The master does not listen for the slaves, so each checks that it can be ready in time. */
static int32_t run_sync(BoardRun *run, const SchedcEpoch *epoch) {
    const SchedcBoardPort *port = run->port;
    uint64_t trigger = epoch->ready + epoch->wait;
    uint64_t lead = run->board->sync_cycles;
    run->failure.instruction = NULL;
    if (run->board->is_master) {
        if (reach(run, trigger, trigger) != SCHEDC_OK) {
            return SCHEDC_ERROR_LATE;
        }
        run->epoch_start += trigger;
        run->failure.status = port->send_trigger(port->context);
    } else {
        if (reach(run, epoch->ready - lead, trigger - lead) != SCHEDC_OK) {
            return SCHEDC_ERROR_LATE;
        }
        run->failure.status = port->await_trigger(port->context, &run->epoch_start);
    }
    return run->failure.status == 0 ? SCHEDC_OK : SCHEDC_ERROR_SYNC;
}

static int32_t run_epochs(BoardRun *run) {
    const SchedcBoard *board = run->board;
    const SchedcInstruction *next = board->instructions;
    int32_t result = SCHEDC_OK;
    for (uint32_t index = 0; index < board->epoch_count && result == SCHEDC_OK; index++) {
        const SchedcEpoch *epoch = &board->epochs[index];
        run->failure.epoch = index;
        for (uint32_t i = 0; i < epoch->instruction_count && result == SCHEDC_OK; i++) {
            result = run_instruction(run, next++);
        }
        if (result == SCHEDC_OK && index + 1 < board->epoch_count) {
            result = run_sync(run, epoch);
        }
    }
    return result;
}

int32_t schedc_board_run(const SchedcBoard *board, const SchedcBoardPort *port, uint64_t start,
                         SchedcBoardFailure *failure) {
    BoardRun run = {.board = board, .port = port, .epoch_start = start};
    int can_sync = board->is_master ? port->send_trigger != NULL : port->await_trigger != NULL;
    int32_t result = board->epoch_count > 1 && !can_sync ? SCHEDC_ERROR_SYNC : run_epochs(&run);
    if (failure) {
        *failure = result == SCHEDC_OK ? (SchedcBoardFailure){0} : run.failure;
    }
    return result;
}
