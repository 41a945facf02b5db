/* Picks the command, runs it, and writes what it made. */
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "base/progress.h"
#include "cli/command.h"

/* The first is the one that runs when no other is named. */
static const Command *const COMMANDS[] = {&COMPILE_COMMAND, &PACK_COMMAND, &VERIFY_COMMAND,
                                          &EXPLAIN_COMMAND, &DIFF_COMMAND, &TRADEOFF_COMMAND};

static const Flag COMMON_FLAGS[] = {
    {"help", 'h', NULL, "Show this help"},
    {"version", 0, NULL, "Show the version"},
    {0},
};

static const Command *find_command(const char *word) {
    for (size_t i = 1; word && i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(word, COMMANDS[i]->name) == 0) {
            return COMMANDS[i];
        }
    }
    return COMMANDS[0];
}

static void print_help(FILE *stream, const Command *command) {
    bool is_default = command == COMMANDS[0];
    fprintf(stream, "Usage: schedc %s%s%s [OPTION]...\n%s\n", is_default ? "" : command->name,
            is_default ? "" : " ", command->operands, command->summary);
    fputs("\nOptions:\n", stream);
    if (command->flags) {
        flags_print(stream, command->flags);
    }
    flags_print(stream, COMMON_FLAGS);
    if (command->plans) {
        fputs("\nPlanning:\n", stream);
        flags_print(stream, PLAN_FLAGS);
    }
    if (is_default) {
        fputs("\nOther commands, each with its own --help:\n", stream);
        for (size_t i = 1; i < COUNT_OF(COMMANDS); i++) {
            fprintf(stream, "  schedc %s %s\n      %s\n", COMMANDS[i]->name, COMMANDS[i]->operands,
                    COMMANDS[i]->summary);
        }
    }
    fputs("\nExit status: 0 done; 1 bad input, no feasible plan or stale outputs; 2 bad usage.\n",
          stream);
}

static bool parse_command_line(Job *job, const Command *command, int word_count, char **words) {
    const Flag *flag_lists[4] = {COMMON_FLAGS};
    size_t list_count = 1;
    if (command->flags) {
        flag_lists[list_count++] = command->flags;
    }
    if (command->plans) {
        flag_lists[list_count++] = PLAN_FLAGS;
    }
    int skipped = command != COMMANDS[0];
    return arguments_parse(job->region, flag_lists, word_count - skipped, words + skipped,
                           &job->arguments);
}

/* The command that a word may be a slip for, if it names no file; or NULL. */
static const char *misspelt_command(const char *word) {
    const char *names[COUNT_OF(COMMANDS)] = {"--help"};
    for (size_t i = 1; i < COUNT_OF(COMMANDS); i++) {
        names[i] = COMMANDS[i]->name;
    }
    if (access(word, F_OK) == 0 || strchr(word, '.')) {
        return NULL;
    }
    return strcmp(word, "help") == 0 ? names[0] : nearest_word(names, COUNT_OF(names), word);
}

static ExitStatus run_command(Job *job, const Command *command) {
    uint32_t operand_count = job->arguments.operands.count;
    if (argument_text(&job->arguments, "help")) {
        print_help(outputs_add(&job->outputs, "-"), command);
        return STATUS_DONE;
    }
    if (argument_text(&job->arguments, "version")) {
        fputs("schedc " SCHEDC_VERSION "\n", outputs_add(&job->outputs, "-"));
        return STATUS_DONE;
    }
    if (operand_count < command->least_operands) {
        return usage_error("expected %s", command->operands);
    }
    const char *meant =
        command == COMMANDS[0] ? misspelt_command(job->arguments.operands.items[0]) : NULL;
    if (meant) {
        return usage_error("'%s' is no file; did you mean 'schedc %s'?",
                           job->arguments.operands.items[0], meant);
    }
    if (operand_count > command->most_operands) {
        return usage_error(
            "unexpected argument '%s' after '%s'", job->arguments.operands.items[operand_count - 1],
            operand_count > 1 ? job->arguments.operands.items[operand_count - 2] : command->name);
    }
    return !command->plans || job_read_options(job) ? command->run(job) : STATUS_USAGE;
}

int main(int argc, char **argv) {
    Region *region = region_new();
    Job job = {.region = region, .diag = {.stream = stderr}, .outputs = {.region = region}};
    const Command *command = find_command(argc > 1 ? argv[1] : NULL);
    ExitStatus status =
        parse_command_line(&job, command, argc, argv) ? run_command(&job, command) : STATUS_USAGE;
    progress_clear();
    if (status == STATUS_DONE && !outputs_write(&job.outputs, &job.diag)) {
        status = STATUS_FAILED;
    }
    outputs_close(&job.outputs);
    plan_free(job.plan);
    region_free(region);
    return (int)status;
}
