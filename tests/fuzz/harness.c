/* A libFuzzer harness that runs schedc's own main on each input, so that whatever a reader accepts
 * is planned, verified and emitted. targets.py makes each target out of these options:
 *
 *   --file=NAME     where the input is saved. With several, form feeds divide it among them
 *   --head=TEXT     is saved before the input
 *   --run=WORDS     a command line. With several, the input's length picks one
 *   --import=WORDS  a command line of schedc-tvm, which goes first. What it writes must compile
 *
 * Beside what the sanitizers find, a run fails when it reports an internal error, which is how the
 * verifier refuses a plan, or when it fails without saying why. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"

typedef int Main(int argc, char **argv);

Main schedc_main;
Main schedc_tvm_main __attribute__((weak)); /* only harness-tvm has it, and with it libclang */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct {
    Region *region;
    VEC(const char *) files, command_lines;
    const char *head, *import;
} target = {.head = ""};

static const char *option_value(const char *word, const char *option) {
    return strncmp(word, option, strlen(option)) == 0 ? word + strlen(option) : NULL;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    target.region = region_new();
    for (int i = 1; i < *argc; i++) {
        const char *word = (*argv)[i];
        if (option_value(word, "--file=")) {
            VEC_PUSH(target.region, &target.files, option_value(word, "--file="));
        } else if (option_value(word, "--run=")) {
            VEC_PUSH(target.region, &target.command_lines, option_value(word, "--run="));
        } else if (option_value(word, "--head=")) {
            target.head = option_value(word, "--head=");
        } else if (option_value(word, "--import=")) {
            target.import = option_value(word, "--import=");
        }
    }
    if (target.files.count == 0 || target.command_lines.count == 0) {
        fputs("run this through `make fuzz`\n", stderr);
        exit(2);
    }
    return 0;
}

static void save_input(const uint8_t *data, size_t size) {
    for (uint32_t i = 0; i < target.files.count; i++) {
        const uint8_t *end = i + 1 < target.files.count ? memchr(data, '\f', size) : NULL;
        size_t length = end ? (size_t)(end - data) : size;
        remove(target.files.items[i]); /* some file systems flush a file that is rewritten */
        FILE *file = fopen(target.files.items[i], "wb");
        if (!file || fputs(target.head, file) < 0 || fwrite(data, 1, length, file) != length ||
            fclose(file) != 0) {
            perror(target.files.items[i]);
            abort();
        }
        data += length + (end != NULL);
        size -= length + (end != NULL);
    }
}

static int run_command_line(Main *program, const char *command_line) {
    Region *region = region_new();
    VEC(char *) words = {0};
    char *rest = region_printf(region, "schedc %s", command_line);
    while (rest) {
        char *word = strsep(&rest, " ");
        VEC_PUSH(region, &words, word);
    }
    VEC_PUSH(region, &words, NULL);
    optind = 0;
    int status = program((int)words.count - 1, words.items);
    region_free(region);
    return status;
}

/* Messages also quote the input, which may hold any words, but never at the start of a line. */
static bool reports_internal_error(const char *messages) {
    static const char WORDS[] = " error: internal error";
    for (const char *line = messages; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (strncmp(line + strcspn(line, " \n"), WORDS, strlen(WORDS)) == 0) {
            return true;
        }
    }
    return false;
}

/* Aborts on a fault. False after a refusal. */
static bool check_run(Main *program, const char *command_line, bool may_refuse) {
    char *messages = NULL;
    size_t length = 0;
    FILE *real_stdout = stdout, *real_stderr = stderr;
    stdout = stderr = open_memstream(&messages, &length);
    int status = run_command_line(program, command_line);
    fclose(stderr);
    stdout = real_stdout;
    stderr = real_stderr;
    if (status > may_refuse || (status == 1 && length == 0) || reports_internal_error(messages)) {
        fprintf(stderr, "%s: exit status %d\n%s", command_line, status, messages);
        abort();
    }
    free(messages);
    return status == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    save_input(data, size);
    if (!target.import || check_run(schedc_tvm_main, target.import, true)) {
        check_run(schedc_main, target.command_lines.items[size % target.command_lines.count],
                  !target.import);
    }
    return 0;
}
