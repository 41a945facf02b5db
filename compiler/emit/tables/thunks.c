/* Prints the kernels' prototypes, and the functions through which rows call them. */
#include <string.h>

#include "base/sort.h"
#include "emit/tables/calls.h"

enum { BATCH_SIZE = 256 };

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

/* Only the C compiler knows an expression's type. `?:` gives one that holds all that is passed. */
static void print_parameter(FILE *out, char letter, const Samples *samples) {
    if (samples->count == 0) {
        PRINT(out, type_of(letter, true));
        return;
    }
    fputs("__typeof__(", out);
    for (uint32_t i = 0; i < samples->count; i++) {
        fprintf(out, "1 ? (%s) : ", samples->items[i]);
    }
    if (letter == PARAMETER_EXPRESSION) {
        fprintf(out, "(%s))", samples->items[0]);
    } else {
        fprintf(out, "(%s)1)", type_of(letter, true));
    }
}

static void print_prototype(FILE *out, const Kernel *kernel, const char *name) {
    PRINT(out, kernel->returns_void ? "void " : "int32_t ", name, "(");
    for (size_t i = 0; kernel->parameters[i]; i++) {
        PRINT(out, i ? ", " : "");
        print_parameter(out, kernel->parameters[i], &kernel->samples[i]);
    }
    PRINT(out, *kernel->parameters ? ");" : "void);");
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

static bool is_batched(const Calls *calls) {
    return calls->shapes.count > FEW_FUNCTIONS;
}

static void print_type(FILE *out, const Calls *calls, const Shape *shape) {
    fputs(is_batched(calls) ? "typedef struct { uint32_t which;" : "typedef struct {", out);
    if (shape->is_shared) {
        fputs(" ", out);
        print_prototype(out, &calls->kernels.items[shape->kernel], "(*kernel)");
    }
    for (uint32_t i = 0, field = 0; i < shape->column_count; i++) {
        if (shape->columns[i].varies) {
            fprintf(out, " %s a%u;", type_of((char)shape->columns[i].first.kind, false), field++);
        }
    }
    fprintf(out, " } %s;\n", shape->type);
}

/* Returns, for each shape, the first that has its type. */
static uint32_t *print_types(Tables *tables, Calls *calls, FILE *out) {
    uint32_t *first_alike = NEW_ARRAY(tables->region, uint32_t, calls->shapes.count);
    NameTable printed = {0};
    for (uint32_t id = 0; id < calls->shapes.count; id++) {
        Shape *shape = &calls->shapes.items[id];
        const char *signature = spell_signature(tables->region, shape);
        if (shape->is_shared) {
            signature = JOIN(tables->region, signature, shape->returns_void ? "_void_" : "_to_",
                             calls->kernels.items[shape->kernel].parameters);
        }
        if (!*signature && !is_batched(calls)) {
            continue;
        }
        uint32_t earlier = names_add(tables->region, &printed, signature, id);
        first_alike[id] = earlier == NO_ID ? id : earlier;
        if (earlier != NO_ID) {
            shape->type = calls->shapes.items[earlier].type;
        } else {
            shape->type = tables_symbol(tables, "args", *signature ? signature : "none");
            fputs(printed.count == 1 ? "\n" : "", out);
            print_type(out, calls, shape);
        }
    }
    return first_alike;
}

static void print_field(FILE *out, const Column *column, uint32_t field) {
    fprintf(out, "SCHEDC_%s(a%u)", column->first.kind == VALUE_PLACE ? "AT" : "ARG", field);
}

static void print_call(FILE *out, const Shape *shape) {
    const Column *column = shape->columns;
    uint32_t field = 0;
    PRINT(out, "return SCHEDC_TRACED(", shape->is_shared ? "SCHEDC_ARG(kernel)" : shape->fn, "(");
    for (const char *letter = shape->arguments; *letter; letter++) {
        if (*letter != VALUE_MARK) {
            putc_unlocked(*letter, out);
            continue;
        }
        if (!column->varies) {
            fputs(column->first.text, out);
        } else if (shape->label) {
            PRINT(out, "schedc_a", DECIMAL(field++));
        } else {
            print_field(out, column, field++);
        }
        column++;
    }
    fputs(shape->returns_void ? "), 0);\n" : "));\n", out);
}

static void print_thunk(Tables *tables, Shape *shape, FILE *out) {
    shape->function = tables_symbol(tables, "call", shape->fn);
    fprintf(out, "\nSCHEDC_CALL(%s) {\n    ", shape->function);
    if (shape->type) {
        fprintf(out, "SCHEDC_TAKES(%s);\n    ", shape->type);
    }
    print_call(out, shape);
    fputs("}\n", out);
}

static void print_batch_start(const Shape *shape, FILE *out) {
    fprintf(out, "};\n\nSCHEDC_CALL(%s) {\n    SCHEDC_TAKES(%s);\n", shape->function, shape->type);
    for (uint32_t i = 0, field = 0; i < shape->column_count; i++) {
        const Column *column = &shape->columns[i];
        if (column->varies) {
            fprintf(out, "    %s schedc_a%u = ", type_of((char)column->first.kind, true), field);
            print_field(out, column, field++);
            fputs(";\n", out);
        }
    }
    fputs("    switch (SCHEDC_ARG(which)) {\n", out);
}

static void print_batch(Tables *tables, Shape *shapes, const Keyed *members, uint32_t count,
                        FILE *out) {
    const char *function = symbols_claim(
        &tables->symbols, region_printf(tables->region, "%s_batch%u", shapes[members->id].type,
                                        (uint32_t)members->key));
    fputs("\nenum {\n", out);
    for (uint32_t i = 0; i < count; i++) {
        Shape *shape = &shapes[members[i].id];
        shape->function = function;
        shape->label = tables_symbol(tables, "call", shape->fn);
        PRINT(out, "    ", shape->label, ",\n");
    }
    print_batch_start(&shapes[members->id], out);
    for (uint32_t i = 0; i < count; i++) {
        PRINT(out, "    case ", shapes[members[i].id].label, ": ");
        print_call(out, &shapes[members[i].id]);
    }
    fputs("    default: SCHEDC_UNREACHABLE;\n    }\n}\n", out);
}

/* A C compiler spends many times as long on a function as on a case of a switch. A hash picks each
 * shape's batch, so that one more shape moves no other. */
static void print_batches(Tables *tables, Calls *calls, const uint32_t *first_alike, FILE *out) {
    uint32_t count = calls->shapes.count;
    uint32_t *alike_count = NEW_ARRAY(tables->region, uint32_t, count);
    Keyed *order = NEW_ARRAY(tables->region, Keyed, count);
    for (uint32_t id = 0; id < count; id++) {
        alike_count[first_alike[id]]++;
    }
    for (uint32_t id = 0; id < count; id++) {
        const Shape *shape = &calls->shapes.items[id];
        uint32_t batches = 1;
        while (batches * BATCH_SIZE < alike_count[first_alike[id]]) {
            batches *= 2;
        }
        uint32_t batch = (text_hash(shape->fn) ^ text_hash(shape->arguments)) % batches;
        order[id] = (Keyed){(uint64_t)first_alike[id] << 32 | batch, id};
    }
    sort_keyed(order, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key) {
            end++;
        }
        print_batch(tables, calls->shapes.items, order + first, end - first, out);
    }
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

void print_prototypes(const Calls *calls, FILE *out) {
    fputs(calls->kernels.count ? "\n" : "", out);
    for (uint32_t i = 0; i < calls->kernels.count; i++) {
        print_prototype(out, &calls->kernels.items[i], calls->kernels.items[i].fn);
        PRINT(out, "\n");
    }
}

void print_calls(Tables *tables, Calls *calls, FILE *out) {
    const uint32_t *first_alike = print_types(tables, calls, out);
    if (tables->graph->has_includes && passes_numbers_from_rows(calls)) {
        fputs("\nSCHEDC_ALLOW_CONVERSIONS\n", out);
    }
    if (is_batched(calls)) {
        print_batches(tables, calls, first_alike, out);
    }
    for (uint32_t id = 0; !is_batched(calls) && id < calls->shapes.count; id++) {
        print_thunk(tables, &calls->shapes.items[id], out);
    }
    if (has_empty_steps(tables, calls)) {
        tables_print(tables, out,
                     "\nSCHEDC_CALL($_call_nothing) {\n    return SCHEDC_NOTHING;\n}\n");
    }
}

void print_call_fields(const Tables *tables, const Calls *calls, StepId step, FILE *out) {
    PRINT(out, "SCHEDC_OP(");
    print_c_string(out, tables->step_names[step]);
    if (calls->shape_of[step] == NO_ID) {
        PRINT(out, ", ", tables->prefix, "_call_nothing)");
        return;
    }
    const Shape *shape = &calls->shapes.items[calls->shape_of[step]];
    PRINT(out, ", ", shape->function);
    if (shape->type) {
        PRINT(out, "), SCHEDC_ARGS(", shape->type);
    }
    if (shape->label) {
        PRINT(out, ", ", shape->label);
    }
    if (shape->is_shared) {
        PRINT(out, ", ", calls->fn_of[step]);
    }
    for (uint32_t i = 0; i < shape->column_count; i++) {
        const CallValue *value = &calls->values.items[calls->first_value[step] + i];
        if (shape->columns[i].varies && value->kind == VALUE_PLACE) {
            PRINT(out, ", {", value->text, "}");
        } else if (shape->columns[i].varies) {
            PRINT(out, ", ", value->text);
        }
    }
    PRINT(out, ")");
}
