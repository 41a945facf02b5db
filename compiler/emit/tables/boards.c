/* Prints a timeline's two files: a list of timed instructions for each board. */
#include <inttypes.h>

#include "base/arith.h"
#include "emit/tables/print.h"
#include "model/timeline.h"

typedef struct {
    Tables *tables;
    const Timeline *timeline;
    FILE *out;
    const char **words; /* by board */
    const Calls *all;
    Calls calls;         /* `all`, with the shapes of the board being printed alone */
    uint32_t *own_shape; /* by shape of `all`: its place in `calls`, or NO_ID */
    IdVec *steps;        /* by board */
} BoardPrinter;

/* What follows NAME_board_ for each board: no other board's, and no kernel's. */
static const char **board_words(const Tables *tables) {
    const Timeline *timeline = tables->graph->timeline;
    Region *region = tables->region;
    const char **words = NEW_ARRAY(region, const char *, timeline->boards.count);
    Symbols scope = {.region = region};
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        const char *name = timeline->boards.items[board].name;
        const char *word = word_from(region, name);
        const char *symbol = NULL;
        do {
            words[board] = symbols_claim(&scope, word);
            symbol = region_printf(region, "%s_board_%s", tables->prefix, words[board]);
        } while (names_find(&tables->symbols.taken, symbol) != NO_ID);
    }
    return words;
}

void print_board_declarations(const Tables *tables, FILE *out) {
    const Timeline *timeline = tables->graph->timeline;
    const char **words = board_words(tables);
    fputs("#include \"schedc_board.h\"\n\n", out);
    if (timeline->clock_hz) {
        tables_print(tables, out, "#define @_CLOCK_HZ UINT64_C(%" PRIu64 ")\n", timeline->clock_hz);
    }
    tables_print(
        tables, out,
        "#define @_EPOCHS %u\n\n"
        "/* Compile the tables with @_BOARD defined as one of these to get that board alone. */\n",
        timeline->epoch_count);
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        tables_print(tables, out, "#define @_BOARD_%s %u\n", words[board], board + 1);
    }
    fputs("\n/* Run each with schedc_board_run. */\n", out);
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        tables_print(tables, out, "extern const SchedcBoard $_board_%s;\n", words[board]);
    }
}

static void select_shapes(BoardPrinter *printer, IdVec steps) {
    const Calls *all = printer->all;
    printer->calls.shapes.count = 0;
    for (uint32_t i = 0; i < steps.count; i++) {
        printer->own_shape[all->shape_of[steps.items[i]]] = NO_ID;
    }
    for (uint32_t i = 0; i < steps.count; i++) {
        uint32_t shape = all->shape_of[steps.items[i]];
        if (printer->own_shape[shape] == NO_ID) {
            printer->own_shape[shape] = printer->calls.shapes.count;
            VEC_PUSH(printer->tables->region, &printer->calls.shapes, all->shapes.items[shape]);
        }
        printer->calls.shape_of[steps.items[i]] = printer->own_shape[shape];
    }
}

static bool is_play(const Timeline *timeline, const Step *step) {
    return timeline_event(timeline, step->op)->is_play && !timeline_is_load(timeline, step->op);
}

static void print_instruction(const BoardPrinter *printer, StepId id, const Step *previous) {
    const Step *step = &printer->tables->plan->steps.items[id];
    bool starts_epoch = !previous || previous->epoch != step->epoch;
    if (starts_epoch && printer->timeline->epoch_count > 1) {
        fprintf(printer->out, "    /* Epoch %u */\n", step->epoch);
    }
    if (!starts_epoch && previous->start == step->start && is_play(printer->timeline, previous) &&
        is_play(printer->timeline, step)) {
        fputs("    {.at = SCHEDC_SAME_SLOT, ", printer->out);
    } else {
        PRINT(printer->out, "    {.at = ", DECIMAL(step->start), ", ");
    }
    print_call_fields(printer->tables, &printer->calls, id, printer->out);
    fputs("},\n", printer->out);
}

static const char *print_instructions(BoardPrinter *printer, BoardId board) {
    IdVec steps = printer->steps[board];
    if (steps.count == 0) {
        return "NULL";
    }
    select_shapes(printer, steps);
    print_calls(printer->tables, &printer->calls, printer->out);
    const char *symbol = tables_symbol(printer->tables, "instructions", printer->words[board]);
    fprintf(printer->out, "\nstatic const SchedcInstruction %s[] = {\n", symbol);
    const Step *all_steps = printer->tables->plan->steps.items;
    for (uint32_t i = 0; i < steps.count; i++) {
        print_instruction(printer, steps.items[i], i > 0 ? &all_steps[steps.items[i - 1]] : NULL);
    }
    fputs("};\n", printer->out);
    return symbol;
}

static const char *print_epochs(const BoardPrinter *printer, BoardId board) {
    const Plan *plan = printer->tables->plan;
    IdVec steps = printer->steps[board];
    const char *symbol = tables_symbol(printer->tables, "epochs", printer->words[board]);
    fprintf(printer->out, "\nstatic const SchedcEpoch %s[] = {\n", symbol);
    uint32_t next = 0;
    for (uint32_t epoch = 0; epoch < printer->timeline->epoch_count; epoch++) {
        uint32_t first = next;
        Cycles end = 0;
        for (; next < steps.count && plan->steps.items[steps.items[next]].epoch == epoch; next++) {
            end = max_u64(end, step_end(&plan->steps.items[steps.items[next]]));
        }
        fprintf(printer->out, "    {.instruction_count = %u", next - first);
        if (epoch + 1 < printer->timeline->epoch_count) {
            Cycles ready = end + printer->timeline->boards.items[board].sync_cycles;
            fprintf(printer->out, ", .ready = %" PRIu64 ", .wait = %" PRIu64, ready,
                    sync_trigger(plan->timeline->syncs[epoch]) - ready);
        }
        fputs("},\n", printer->out);
    }
    fputs("};\n", printer->out);
    return symbol;
}

static void print_board(BoardPrinter *printer, BoardId id) {
    const Board *board = &printer->timeline->boards.items[id];
    FILE *out = printer->out;
    tables_print(printer->tables, out, "\n#if !defined(@_BOARD) || @_BOARD == @_BOARD_%s\n",
                 printer->words[id]);
    const char *instructions = print_instructions(printer, id);
    const char *epochs = print_epochs(printer, id);
    tables_print(printer->tables, out,
                 "\nconst SchedcBoard $_board_%s = {\n    .name = SCHEDC_NAME(",
                 printer->words[id]);
    print_c_string(out, board->name);
    tables_print(printer->tables, out,
                 "),\n    .instructions = %s,\n    .epochs = %s,\n    .epoch_count = @_EPOCHS,\n"
                 "    .is_master = %d,\n    .sync_cycles = %" PRIu64 ",\n};\n\n#endif\n",
                 instructions, epochs, id == printer->timeline->master, board->sync_cycles);
}

void print_board_tables(Tables *tables, Calls *calls, FILE *out) {
    const Plan *plan = tables->plan;
    const Timeline *timeline = tables->graph->timeline;
    BoardPrinter printer = {.tables = tables,
                            .timeline = timeline,
                            .out = out,
                            .words = board_words(tables),
                            .all = calls,
                            .calls = *calls,
                            .own_shape = NEW_ARRAY(tables->region, uint32_t, calls->shapes.count),
                            .steps = NEW_ARRAY(tables->region, IdVec, timeline->boards.count)};
    for (StepId id = 0; id < plan->steps.count; id++) {
        BoardId board = timeline_event(timeline, plan->steps.items[id].op)->board;
        VEC_PUSH(tables->region, &printer.steps[board], id);
    }
    tables_print(
        tables, out,
        "\n#if defined(@_BOARD) && (@_BOARD < 1 || @_BOARD > %u)\n"
        "#error \"@_BOARD names no board of $\"\n#endif\n"
        "#ifdef SCHEDC_TRACE\n#error \"SCHEDC_TRACE does not apply to a timeline\"\n#endif\n",
        timeline->boards.count);
    printer.calls.shape_of = COPY_ARRAY(tables->region, calls->shape_of, plan->steps.count);
    printer.calls.shapes.items = NULL;
    printer.calls.shapes.capacity = 0;
    print_prototypes(calls, out);
    for (BoardId board = 0; board < timeline->boards.count; board++) {
        print_board(&printer, board);
    }
}
