/* Prints the kernels' prototypes, and the functions through which rows call them. */
#include <string.h>

#include "emit/tables/calls.h"

static const char *type_of(char letter, bool is_parameter) {
    switch (letter) {
    case VALUE_PLACE:
        return is_parameter ? "void *" : "SchedcPlace";
    case PARAMETER_CONST_POINTER:
        return "const void *";
    case VALUE_INT32:
        return "int32_t";
    case VALUE_INT64:
        return "int64_t";
    case VALUE_REAL:
        return "double";
    default:
        return "size_t";
    }
}

static void print_prototype(FILE *out, const Kernel *kernel) {
    fprintf(out, "%s %s(", kernel->returns_void ? "void" : "int32_t", kernel->fn);
    for (const char *letter = kernel->parameters; *letter; letter++) {
        fprintf(out, "%s%s", letter == kernel->parameters ? "" : ", ", type_of(*letter, true));
    }
    fputs(*kernel->parameters ? ");\n" : "void);\n", out);
}

/* `ppi` for two places and a number; a long run is counted, as in `p40i`. */
static const char *spell_signature(Region *region, const Shape *shape) {
    char *letters = region_alloc(region, (size_t)shape->column_count + 1, 1), *end = letters;
    for (uint32_t i = 0; i < shape->column_count; i++) {
        if (shape->columns[i].varies) {
            *end++ = (char)shape->columns[i].first.kind;
        }
    }
    end = letters;
    for (const char *run = letters; *run;) {
        size_t length = strspn(run, (char[]){*run, '\0'});
        if (length > 4) {
            end += sprintf(end, "%c%zu", *run, length);
        } else {
            end = (char *)memmove(end, run, length) + length;
        }
        run += length;
    }
    *end = '\0';
    return letters;
}

static void print_type(FILE *out, const Shape *shape) {
    fputs("typedef struct {", out);
    for (uint32_t i = 0, field = 0; i < shape->column_count; i++) {
        if (shape->columns[i].varies) {
            fprintf(out, " %s a%u;", type_of((char)shape->columns[i].first.kind, false), field++);
        }
    }
    fprintf(out, " } %s;\n", shape->type);
}

static void print_types(Tables *tables, Calls *calls, FILE *out) {
    NameTable printed = {0};
    for (uint32_t id = 0; id < calls->shapes.count; id++) {
        Shape *shape = &calls->shapes.items[id];
        const char *signature = spell_signature(tables->region, shape);
        if (!*signature) {
            continue;
        }
        uint32_t earlier = names_add(tables->region, &printed, signature, id);
        if (earlier != NO_ID) {
            shape->type = calls->shapes.items[earlier].type;
        } else {
            shape->type = tables_symbol(tables, "args", signature);
            fputs(printed.count == 1 ? "\n" : "", out);
            print_type(out, shape);
        }
    }
}

static void print_call(FILE *out, const Shape *shape, const char *callee) {
    const Column *column = shape->columns;
    uint32_t field = 0;
    fprintf(out, "return SCHEDC_TRACED(%s(", callee);
    for (const char *letter = shape->arguments; *letter; letter++) {
        if (*letter != VALUE_MARK) {
            putc_unlocked(*letter, out);
            continue;
        }
        if (column->varies) {
            fprintf(out, "SCHEDC_%s(a%u)", column->first.kind == VALUE_PLACE ? "AT" : "ARG",
                    field++);
        } else {
            fputs(column->first.text, out);
        }
        column++;
    }
    fputs(shape->returns_void ? "), 0);\n" : "));\n", out);
}

static void print_thunk(FILE *out, const Shape *shape) {
    fprintf(out, "\nSCHEDC_CALL(%s) {\n    ", shape->function);
    if (shape->type) {
        fprintf(out, "SCHEDC_TAKES(%s);\n    ", shape->type);
    }
    print_call(out, shape, shape->fn);
    fputs("}\n", out);
}

static bool passes_numbers_from_rows(const Calls *calls) {
    for (uint32_t id = 0; id < calls->shapes.count; id++) {
        const Shape *shape = &calls->shapes.items[id];
        for (uint32_t i = 0; i < shape->column_count; i++) {
            if (shape->columns[i].varies && shape->columns[i].first.kind != VALUE_PLACE) {
                return true;
            }
        }
    }
    return false;
}

static bool has_empty_steps(const Tables *tables, const Calls *calls) {
    for (StepId step = 0; step < tables->plan->steps.count; step++) {
        if (calls->shape_of[step] == NO_ID) {
            return true;
        }
    }
    return false;
}

void print_calls(Tables *tables, Calls *calls, FILE *out) {
    fputs(calls->kernels.count ? "\n" : "", out);
    for (uint32_t i = 0; i < calls->kernels.count; i++) {
        print_prototype(out, &calls->kernels.items[i]);
    }
    print_types(tables, calls, out);
    if (tables->graph->has_includes && passes_numbers_from_rows(calls)) {
        fputs("\nSCHEDC_ALLOW_CONVERSIONS\n", out);
    }
    for (uint32_t id = 0; id < calls->shapes.count; id++) {
        Shape *shape = &calls->shapes.items[id];
        shape->function = tables_symbol(tables, "call", shape->fn);
        print_thunk(out, shape);
    }
    if (has_empty_steps(tables, calls)) {
        tables_print(tables, out,
                     "\nSCHEDC_CALL($_call_nothing) {\n    return SCHEDC_NOTHING;\n}\n");
    }
}

void print_call_fields(const Tables *tables, const Calls *calls, StepId step, FILE *out) {
    fputs("SCHEDC_OP(", out);
    print_c_string(out, tables->step_names[step]);
    if (calls->shape_of[step] == NO_ID) {
        fprintf(out, ", %s_call_nothing)", tables->prefix);
        return;
    }
    const Shape *shape = &calls->shapes.items[calls->shape_of[step]];
    fprintf(out, ", %s)", shape->function);
    if (!shape->type) {
        return;
    }
    fprintf(out, ", SCHEDC_ARGS(%s", shape->type);
    for (uint32_t i = 0; i < shape->column_count; i++) {
        const CallValue *value = &calls->values.items[calls->first_value[step] + i];
        if (shape->columns[i].varies) {
            fprintf(out, value->kind == VALUE_PLACE ? ", {%s}" : ", %s", value->text);
        }
    }
    fputs(")", out);
}
