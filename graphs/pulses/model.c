#include "model.h"

#include "board.h"

enum { CHANNELS = 2, PLAY_CYCLES = 15, EDGE_CYCLES = 1, FAULT = 1 };

static const uint64_t LOAD_CYCLES[] = {
    [REPUMP] = 9, [COOL] = 20, [PUMP] = 14, [RED] = 14, [BLUE] = 14, [RAMP] = 350, [DETECT] = 20};

typedef struct {
    const SchedcBoard *tables;
    Recording *recording;
    uint64_t now, busy_until, epoch_start;
    uint32_t epoch;
    int staged[CHANNELS];
    int last_loaded; /* a channel, or -1 */
    uint64_t load_switch, load_end;
} Model;

static Model model;
static uint64_t triggers[MOST_EPOCHS];

static int32_t record(int channel, int value, uint64_t cycles) {
    if (model.recording->count == MOST_OUTPUTS) {
        return FAULT;
    }
    model.recording->outputs[model.recording->count++] =
        (Output){model.epoch, model.now - model.epoch_start, channel, value};
    model.busy_until = model.now + cycles;
    return 0;
}

int32_t load(int channel, int waveform) {
    if (model.last_loaded >= 0 && model.last_loaded != channel &&
        model.now < model.load_end + model.load_switch) {
        return FAULT;
    }
    model.staged[channel] = waveform;
    model.last_loaded = channel;
    model.busy_until = model.load_end = model.now + LOAD_CYCLES[waveform];
    return 0;
}

/* As the hardware does, it plays whatever is staged. */
int32_t play(int channel, int waveform) {
    (void)waveform;
    return record(channel, model.staged[channel], PLAY_CYCLES);
}

int32_t set_ttl(int line, int level) {
    return record(line, level, EDGE_CYCLES);
}

static uint64_t wait_until(void *context, uint64_t cycle) {
    Model *board = context;
    board->now = cycle > board->busy_until ? cycle : board->busy_until;
    return board->now;
}

/* A board that is not ready when the trigger comes misses it. */
static int32_t start_epoch(Model *board) {
    uint64_t trigger = triggers[board->epoch++];
    int is_ready = board->busy_until + board->tables->sync_cycles <= trigger;
    board->now = board->busy_until = board->epoch_start = trigger;
    return is_ready ? 0 : FAULT;
}

static int32_t send_trigger(void *context) {
    Model *board = context;
    triggers[board->epoch] = board->now;
    return start_epoch(board);
}

static int32_t await_trigger(void *context, uint64_t *cycle) {
    Model *board = context;
    *cycle = triggers[board->epoch];
    return start_epoch(board);
}

int32_t simulate(const SchedcBoard *board, uint64_t load_switch, Recording *recording) {
    SchedcBoardPort port = {&model, wait_until, send_trigger, await_trigger, .tolerance = 0};
    model = (Model){board, recording, .last_loaded = -1, .load_switch = load_switch};
    return schedc_board_run(board, &port, 0, NULL);
}
