/* Indented lines, and sums without needless terms. */
#include "emit/nest/code.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 0))) static void start_line(Code *code, const char *format,
                                                             va_list arguments) {
    fprintf(code->stream, "%*s", *format == '#' ? 0 : (int)(4 * code->depth), "");
    vfprintf(code->stream, format, arguments);
}

void code_line(Code *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    start_line(code, format, arguments);
    va_end(arguments);
    fputc('\n', code->stream);
}

void code_open(Code *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    start_line(code, format, arguments);
    va_end(arguments);
    fputs(" {\n", code->stream);
    code->depth++;
}

void code_close(Code *code) {
    code->depth--;
    code_line(code, "}");
}

void code_close_to(Code *code, uint32_t depth) {
    while (code->depth > depth) {
        code_close(code);
    }
}

void code_blank(Code *code) {
    fputc('\n', code->stream);
}

void code_end_function(Code *code) {
    code_close_to(code, 0);
    code_blank(code);
}

void open_counted_loop(Code *code, const char *name, uint64_t count) {
    code_open(code, "for (ptrdiff_t %s = 0; %s < %" PRIu64 "; %s++)", name, name, count, name);
}

void print_return_if(Code *code, const char *condition) {
    code_open(code, "if (%s)", condition);
    code_line(code, "return;");
    code_close(code);
}

/* The grammar puts an operand between any two of '*' and '/', so the text opens and ends none. */
void code_statement_comment(Code *code) {
    fputs("/*", code->stream);
    bool follows_space = true;
    for (const char *at = code->nest->statement.text; *at; at++) {
        bool is_space = isspace((unsigned char)*at);
        if (!is_space) {
            fprintf(code->stream, "%s%c", follows_space ? " " : "", *at);
        }
        follows_space = is_space;
    }
    fputs(" */\n", code->stream);
}

const char *code_join(Code *code, const char *left, const char *separator, const char *right) {
    return region_printf(code->region, "%s%s%s", left, *left && *right ? separator : "", right);
}

const char *code_add(Code *code, const char *sum, int64_t factor, const char *name) {
    if (factor == 0) {
        return *sum || name ? sum : "0";
    }
    const char *sign = *sum ? (factor < 0 ? " - " : " + ") : (factor < 0 ? "-" : "");
    int64_t size = llabs(factor);
    if (name && size == 1) {
        return region_printf(code->region, "%s%s%s", sum, sign, name);
    }
    return region_printf(code->region, "%s%s%" PRId64 "%s%s", sum, sign, size, name ? " * " : "",
                         name ? name : "");
}
