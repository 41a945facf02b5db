/* The commands. Each is defined in the file of its name and listed in main.c. */
#ifndef SCHEDC_CLI_COMMAND_H
#define SCHEDC_CLI_COMMAND_H

#include "cli/job.h"

typedef struct {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *summary;
    uint32_t least_operands, most_operands;
    const Flag *flags; /* up to one with no name */
    bool plans;        /* it also takes the flags that shape a plan, which job_read_graph reads */

    /* When it returns STATUS_DONE, main writes whatever it added to `job->outputs`. */
    ExitStatus (*run)(Job *job);
} Command;

extern const Command COMPILE_COMMAND;
extern const Command PACK_COMMAND;
extern const Command VERIFY_COMMAND;
extern const Command EXPLAIN_COMMAND;
extern const Command DIFF_COMMAND;
extern const Command TRADEOFF_COMMAND;

#endif
