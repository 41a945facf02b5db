/* `schedc pack`: gives offsets to the buffers of a MiniMalloc CSV file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/progress.h"
#include "cli/command.h"
#include "emit/packing.h"
#include "plan/pack/pack.h"
#include "read/packing.h"
#include "verify/packing.h"

#define STEPS_PER_SECOND UINT64_C(100000000)

/* A search for a fit ends when it succeeds, and to give up fails the build, so it gets longer. */
enum { FITTING_PATIENCE = 10 };

static const Flag FLAGS[] = {
    {"output", 'o', "FILE", "Write the placed buffers here; default: standard output"},
    {"capacity", 0, "BYTES", "Stop at the first packing that fits; default: seek the lowest"},
    {"minimize_capacity", 0, "[BOOL]", "Seek the lowest packing within --capacity"},
    {"effort", 0, "fast|default|max", "How long to search"},
    {"timeout", 0, "DURATION", "Instead of --effort: as many steps as take about 500ms, 2m, inf"},
    {"validate", 0, "[BOOL]", "Print the height and its bound; every packing is checked anyway"},
    {"input", 0, "FILE", "Another way to name BUFFERS.csv"},
    {0},
};

typedef struct {
    const char *input, *output;
    Bytes capacity;
    uint64_t budget;
    bool minimize, validate;
} Settings;

static bool seeks_lowest(const Settings *settings) {
    return settings->minimize || settings->capacity == UNLIMITED;
}

static bool read_switch(const Arguments *arguments, const char *name, bool *on) {
    static const char *const WORDS[] = {"false", "true", "0", "1", "no", "yes"};
    const char *text = argument_text(arguments, name);
    uint32_t word = text != NULL;
    bool known = !text || !*text || argument_choice(arguments, name, WORDS, COUNT_OF(WORDS), &word);
    *on = word % 2 == 1;
    return known;
}

/* Takes a unit off the front of the text and returns its seconds, or 0 if there is none. */
static double scan_unit(char **text) {
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        size_t length = strlen(UNITS[i].name);
        if (strncmp(*text, UNITS[i].name, length) == 0) {
            *text += length;
            return UNITS[i].seconds;
        }
    }
    return 0;
}

/* `1m30s`, `0.5s`, `inf`, or a bare number of seconds. */
static bool parse_timeout(const char *text, uint64_t *budget) {
    if (strcmp(text, "inf") == 0) {
        *budget = UNLIMITED;
        return true;
    }
    double steps = 0;
    const char *part = text;
    do {
        char *rest = NULL;
        double amount = strtod(part, &rest);
        if (rest == part || rest != part + strspn(part, "0123456789.")) {
            return false;
        }
        double seconds = part == text && *rest == '\0' ? 1 : scan_unit(&rest);
        if (seconds == 0) {
            return false;
        }
        steps += amount * seconds * STEPS_PER_SECOND;
        part = rest;
    } while (*part != '\0');
    *budget = steps < 0x1p63 ? (uint64_t)steps : UNLIMITED;
    return true;
}

static bool read_budget(const Arguments *arguments, Settings *settings) {
    static const uint64_t BUDGETS[] = {[EFFORT_FAST] = STEPS_PER_SECOND / 20,
                                       [EFFORT_DEFAULT] = STEPS_PER_SECOND / 2,
                                       [EFFORT_MAX] = 20 * STEPS_PER_SECOND};
    uint32_t effort = EFFORT_DEFAULT;
    if (!argument_choice(arguments, "effort", EFFORT_NAMES, COUNT_OF(EFFORT_NAMES), &effort)) {
        return false;
    }
    settings->budget = BUDGETS[effort] * (seeks_lowest(settings) ? 1 : FITTING_PATIENCE);
    const char *timeout = argument_text(arguments, "timeout");
    if (timeout && argument_text(arguments, "effort")) {
        usage_error("--timeout and --effort both set the budget; give one of them");
        return false;
    }
    if (timeout && !parse_timeout(timeout, &settings->budget)) {
        usage_error("--timeout takes a duration such as 500ms, 10s, 1m30s or inf, not '%s'",
                    timeout);
        return false;
    }
    return true;
}

static bool read_settings(const Arguments *arguments, Settings *settings) {
    const char *input = argument_text(arguments, "input");
    const char *output = argument_text(arguments, "output");
    if ((input != NULL) + arguments->operands.count != 1) {
        usage_error("pack takes one file of buffers, as an operand or with --input");
        return false;
    }
    *settings = (Settings){.input = input ? input : arguments->operands.items[0],
                           .output = output ? output : "-",
                           .capacity = UNLIMITED};
    return argument_number(arguments, "capacity", 0, INT64_MAX, &settings->capacity) &&
           read_switch(arguments, "minimize_capacity", &settings->minimize) &&
           read_switch(arguments, "validate", &settings->validate) &&
           read_budget(arguments, settings);
}

typedef VEC(PackPiece) Pieces;

static void add_pieces(Region *region, Pieces *pieces, const PackingBuffer *buffer) {
    uint64_t lower = buffer->lower;
    for (uint32_t i = 0; i < buffer->gap_count; i++) {
        const PackingGap *gap = &buffer->gaps[i];
        VEC_PUSH(region, pieces, (PackPiece){lower, gap->lower, 0, buffer->size});
        VEC_PUSH(region, pieces,
                 (PackPiece){gap->lower, gap->upper, gap->from, gap->to - gap->from});
        lower = gap->upper;
    }
    VEC_PUSH(region, pieces, (PackPiece){lower, buffer->upper, 0, buffer->size});
}

static PackProblem problem_of(Region *region, const Packing *packing, const Settings *settings) {
    PackItem *items = NEW_ARRAY(region, PackItem, packing->buffer_count);
    Pieces pieces = {0};
    for (uint32_t id = 0; id < packing->buffer_count; id++) {
        const PackingBuffer *buffer = &packing->buffers[id];
        uint32_t first = pieces.count;
        add_pieces(region, &pieces, buffer);
        items[id] = (PackItem){first, pieces.count - first, buffer->alignment, buffer->fixed,
                               buffer->fixed ? buffer->offset : 0};
    }
    return (PackProblem){.items = items,
                         .pieces = pieces.items,
                         .item_count = packing->buffer_count,
                         .piece_count = pieces.count,
                         .capacity = min_u64(settings->capacity, INT64_MAX),
                         .goal = seeks_lowest(settings) ? 0 : settings->capacity,
                         .budget = settings->budget,
                         .activity = "packing"};
}

static void report_failure(Diag *diag, const Packing *packing, Bytes capacity,
                           const PackResult *result) {
    Position file = {packing->source, NO_ID};
    if (result->outcome == PACK_IMPOSSIBLE) {
        diag_error(diag, file,
                   "impossible: the buffers need at least %" PRIu64
                   " bytes, and the capacity is %" PRIu64,
                   result->lower_bound, capacity);
        return;
    }
    diag_error(diag, file,
               "not found within the budget: the lowest packing takes %" PRIu64
               " bytes, and the capacity is %" PRIu64,
               result->height, capacity);
    diag_note(diag, NO_POSITION,
              "one may exist, as the lower bound is %" PRIu64 "; raise --effort or --timeout",
              result->lower_bound);
}

static ExitStatus run_pack(Job *job) {
    Settings settings;
    if (!read_settings(&job->arguments, &settings)) {
        return STATUS_USAGE;
    }
    const Source *source = source_load(job->region, &job->diag, settings.input);
    const Packing *packing = source ? read_packing(job->region, source, &job->diag) : NULL;
    if (!packing || !verify_fixed_offsets(packing, &job->diag)) {
        return STATUS_FAILED;
    }
    PackProblem problem = problem_of(job->region, packing, &settings);
    PackResult result = pack(job->region, &problem);
    progress_clear();
    if (result.outcome != PACK_FITTED) {
        report_failure(&job->diag, packing, problem.capacity, &result);
        return STATUS_FAILED;
    }
    if (!verify_packing(packing, result.origins, min_u64(result.height, problem.capacity),
                        &job->diag)) {
        return STATUS_FAILED;
    }
    if (settings.validate) {
        fprintf(stderr, "valid: height %" PRIu64 ", lower bound %" PRIu64 "%s, %" PRIu64 " steps\n",
                result.height, result.lower_bound,
                result.height == result.lower_bound ? " (proved least)" : "", result.steps);
    }
    emit_packing(outputs_add(&job->outputs, settings.output), packing, result.origins);
    return STATUS_DONE;
}

const Command PACK_COMMAND = {
    .name = "pack",
    .operands = "BUFFERS.csv",
    .summary = "Gives offsets to buffers with known lifetimes, in MiniMalloc's CSV format.",
    .most_operands = 1,
    .flags = FLAGS,
    .run = run_pack,
};
