#include "cli/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"

/* What getopt_long returns for an operand, and for the first of the flags that have no letter. */
enum { CODE_OPERAND = 1, CODE_FIRST_FLAG = 256 };

enum { HELP_COLUMN = 34 };

typedef struct {
    VEC(struct option) options;
    VEC(const char *) names;
    const char *letters;
} Syntax;

ExitStatus usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0) {
        out_of_memory();
    }
    va_end(arguments);
    diag_error(&(Diag){.stream = stderr}, NO_POSITION, "%s", message);
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
    free(message);
    return STATUS_USAGE;
}

static bool is_optional(const Flag *flag) {
    return flag->value[0] == '[' && flag->value[strlen(flag->value) - 1] == ']';
}

static Syntax syntax_of(Region *region, const Flag *const *flag_lists) {
    Syntax syntax = {.letters = "-:"}; /* operands come in order; errors are ours to print */
    for (; *flag_lists; flag_lists++) {
        for (const Flag *flag = *flag_lists; flag->name; flag++) {
            int takes = !flag->value        ? no_argument
                        : is_optional(flag) ? optional_argument
                                            : required_argument;
            int code = flag->letter ? flag->letter : CODE_FIRST_FLAG + (int)syntax.names.count;
            VEC_PUSH(region, &syntax.options, (struct option){flag->name, takes, NULL, code});
            VEC_PUSH(region, &syntax.names, flag->name);
            if (flag->letter) {
                syntax.letters = region_printf(region, "%s%c%s", syntax.letters, flag->letter,
                                               takes == required_argument ? ":" : "");
            }
        }
    }
    VEC_PUSH(region, &syntax.options, (struct option){0});
    return syntax;
}

static const char *name_of(const Syntax *syntax, int code) {
    const struct option *option = syntax->options.items;
    while (option->name && option->val != code) {
        option++;
    }
    return option->name;
}

static void reject_flag(Region *region, const Syntax *syntax, int code, const char *word) {
    const char *known = name_of(syntax, optopt);
    if (known) {
        usage_error(code == ':' ? "--%s needs a value" : "--%s takes no value", known);
    } else if (optopt) {
        usage_error("unknown option '-%c'", optopt);
    } else {
        const char *name = region_string(region, word + 2, strcspn(word + 2, "="));
        const char *near = nearest_word(syntax->names.items, syntax->names.count, name);
        usage_error("unknown option '--%s'%s", name,
                    near ? region_printf(region, "; did you mean '--%s'?", near) : "");
    }
}

bool arguments_parse(Region *region, const Flag *const *flag_lists, int word_count, char **words,
                     Arguments *arguments) {
    Syntax syntax = syntax_of(region, flag_lists);
    int code;
    while ((code = getopt_long(word_count, words, syntax.letters, syntax.options.items, NULL)) >=
           0) {
        if (code == CODE_OPERAND) {
            VEC_PUSH(region, &arguments->operands, optarg);
        } else if (code == '?' || code == ':') {
            reject_flag(region, &syntax, code, words[optind - 1]);
            return false;
        } else if (optarg && !*optarg) {
            usage_error("--%s needs a value", name_of(&syntax, code));
            return false;
        } else {
            GivenFlag given = {name_of(&syntax, code), optarg ? optarg : ""};
            VEC_PUSH(region, &arguments->flags, given);
        }
    }
    for (; optind < word_count; optind++) {
        VEC_PUSH(region, &arguments->operands, words[optind]);
    }
    return true;
}

void flags_print(FILE *stream, const Flag *flags) {
    for (const Flag *flag = flags; flag->name; flag++) {
        int width =
            flag->letter ? fprintf(stream, "  -%c, ", flag->letter) : fprintf(stream, "      ");
        width += fprintf(stream, "--%s", flag->name);
        if (flag->value) {
            width += is_optional(flag) ? fprintf(stream, "[=%s", flag->value + 1)
                                       : fprintf(stream, " %s", flag->value);
        }
        if (width + 2 > HELP_COLUMN) {
            fputc('\n', stream);
            width = 0;
        }
        fprintf(stream, "%*s%s\n", HELP_COLUMN - width, "", flag->help);
    }
}

const char *argument_text(const Arguments *arguments, const char *name) {
    for (uint32_t i = arguments->flags.count; i-- > 0;) {
        if (strcmp(arguments->flags.items[i].name, name) == 0) {
            return arguments->flags.items[i].value;
        }
    }
    return NULL;
}

bool flag_number(GivenFlag flag, uint64_t least, uint64_t most, uint64_t *number) {
    uint64_t parsed = 0;
    NumberStatus status = number_parse(flag.value, &parsed);
    if (status == NUMBER_AMBIGUOUS_UNIT) {
        usage_error("--%s: the unit of '%s' is ambiguous; write KiB, MiB or GiB", flag.name,
                    flag.value);
    } else if (status == NUMBER_MALFORMED) {
        usage_error("--%s takes a whole number, not '%s'", flag.name, flag.value);
    } else if (status == NUMBER_TOO_LARGE || parsed < least || parsed > most) {
        usage_error("--%s must be from %" PRIu64 " to %" PRIu64 ", not %s", flag.name, least, most,
                    flag.value);
    } else {
        *number = parsed;
        return true;
    }
    return false;
}

const char *flag_take_name(Region *region, GivenFlag *flag) {
    const char *name = flag->value, *equals = strrchr(name, '=');
    if (!equals) {
        return NULL;
    }
    flag->value = equals + 1;
    return region_string(region, name, (size_t)(equals - name));
}

bool argument_number(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                     uint64_t *number) {
    const char *text = argument_text(arguments, name);
    return !text || flag_number((GivenFlag){name, text}, least, most, number);
}

bool argument_choice(const Arguments *arguments, const char *name, const char *const *choices,
                     uint32_t choice_count, uint32_t *choice) {
    const char *text = argument_text(arguments, name);
    if (!text) {
        return true;
    }
    for (uint32_t i = 0; i < choice_count; i++) {
        if (strcmp(text, choices[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    Region *region = region_new();
    const char *list = choices[0];
    for (uint32_t i = 1; i < choice_count; i++) {
        list =
            region_printf(region, "%s%s%s", list, i + 1 < choice_count ? ", " : " or ", choices[i]);
    }
    usage_error("--%s takes %s, not '%s'", name, list, text);
    region_free(region);
    return false;
}
