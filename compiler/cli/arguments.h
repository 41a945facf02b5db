/* Command lines. Each command lists its flags; parsing and --help come from that list. */
#ifndef SCHEDC_CLI_ARGUMENTS_H
#define SCHEDC_CLI_ARGUMENTS_H

#include "base/diag.h"

typedef enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 } ExitStatus;

typedef struct {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* as --help shows it. NULL: it takes none. "[...]": only after `=` */
    const char *help;
} Flag;

typedef struct {
    const char *name;
    const char *value; /* "" when it has none */
} GivenFlag;

typedef struct {
    VEC(const char *) operands;
    VEC(GivenFlag) flags; /* in the order given */
} Arguments;

/* Parses `words[1]` onwards against lists of flags, each ending at one with no name; the array ends
 * at NULL. False after a usage error. */
bool arguments_parse(Region *region, const Flag *const *flag_lists, int word_count, char **words,
                     Arguments *arguments);

/* One line of --help for each flag. */
void flags_print(FILE *stream, const Flag *flags);

/* The value that the flag was last given, or NULL. */
const char *argument_text(const Arguments *arguments, const char *name);

/* These leave the result alone when the flag is absent, and return false after a usage error.
 * A number is written as in a description: 4096, 0x1000 or 4KiB. */
bool argument_number(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                     uint64_t *number);
bool argument_choice(const Arguments *arguments, const char *name, const char *const *choices,
                     uint32_t choice_count, uint32_t *choice);

/* The same for one flag among several of its name. */
bool flag_number(GivenFlag flag, uint64_t least, uint64_t most, uint64_t *number);

/* Takes `NAME=` off the front of the flag's value and returns NAME, or NULL when there is none. */
const char *flag_take_name(Region *region, GivenFlag *flag);

/* Prints the message and a pointer to --help, and returns STATUS_USAGE. */
ExitStatus usage_error(const char *format, ...) PRINTF_LIKE(1);

#endif
