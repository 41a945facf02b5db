/* Spells out each step's call, and groups the calls by shape and by kernel. */
#include "emit/tables/calls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_LIMIT = 64 };

typedef VEC(char) Text;

typedef struct {
    Tables *tables;
    Calls *calls;
    Diag *diag;
    NameTable shapes, kernels;

    /* The call being spelled. */
    const Step *step;
    const char *fn;
    bool returns_void;
    Position position;
    Text arguments, parameters, key;
} Speller;

static void append(Speller *speller, Text *text, const char *more) {
    for (; *more; more++) {
        VEC_PUSH(speller->tables->region, text, *more);
    }
}

static const char *terminated(Speller *speller, Text *text) {
    VEC_PUSH(speller->tables->region, text, '\0');
    text->count--;
    return text->items;
}

static const char *kept(Speller *speller, Text *text) {
    return region_string(speller->tables->region, terminated(speller, text), text->count);
}

static char add_value(Speller *speller, ValueKind kind, const char *text) {
    VEC_PUSH(speller->tables->region, &speller->calls->values, (CallValue){text, kind});
    VEC_PUSH(speller->tables->region, &speller->arguments, VALUE_MARK);
    return (char)kind;
}

static char add_integer(Speller *speller, int64_t number) {
    const char *text = number == INT64_MIN ? "INT64_MIN"
                                           : JOIN(speller->tables->region, number < 0 ? "-" : "",
                                                  DECIMAL((uint64_t)llabs(number)));
    bool is_narrow = number >= INT32_MIN && number <= INT32_MAX;
    return add_value(speller, is_narrow ? VALUE_INT32 : VALUE_INT64, text);
}

/* The shorter of two spellings that reads back as the same number. */
static char add_real(Speller *speller, double number) {
    Region *region = speller->tables->region;
    const char *text = region_printf(region, "%.15g", number);
    if (strtod(text, NULL) != number) {
        text = region_printf(region, "%.17g", number);
    }
    return add_value(speller, VALUE_REAL,
                     strpbrk(text, ".e") ? text : region_printf(region, "%s.0", text));
}

static char add_operand(Speller *speller, uint32_t index) {
    const Operand *operand = &step_operands(speller->tables->plan, speller->step)[index];
    add_value(speller, VALUE_PLACE, tables_place(speller->tables, operand));
    return operand->access == ACCESS_READ ? PARAMETER_CONST_POINTER : VALUE_PLACE;
}

static char add_scratch(Speller *speller, const Op *op, uint32_t touch) {
    Tables *tables = speller->tables;
    const Operand *operand = &step_operands(tables->plan, speller->step)[touch];
    const Buffer *buffer = &tables->graph->buffers.items[operand->buffer];
    const char *place = tables_place(tables, operand);
    if (buffer->pinned && buffer->pin) {
        place = region_printf(tables->region, "%s - (size_t)%" PRIu64, place, buffer->pin);
    } else if (speller->step->part) {
        place = region_printf(tables->region, "%s + %" PRIu64, place,
                              speller->step->part * op->scratch_stride);
    }
    return add_value(speller, VALUE_PLACE, place);
}

/* Returns the letter of the parameter that would take it. */
static char add_argument(Speller *speller, const Op *op, const Arg *arg) {
    switch (arg->kind) {
    case ARG_BUFFER:
        return add_operand(speller, arg->touch);
    case ARG_INTEGER:
        return add_integer(speller, arg->integer);
    case ARG_REAL:
        return add_real(speller, arg->real);
    case ARG_SCRATCH:
        return add_scratch(speller, op, arg->touch);
    case ARG_PART:
        return add_integer(speller, speller->step->part);
    case ARG_PARTS:
        return add_integer(speller, op->parts);
    case ARG_TOKEN:
        append(speller, &speller->arguments, "SCHEDC_TOKEN");
        return VALUE_PLACE;
    case ARG_EXPRESSION:
        for (uint32_t i = 0; i < arg->pieces.count; i++) {
            add_argument(speller, op, &arg->pieces.items[i]);
        }
        return PARAMETER_EXPRESSION;
    case ARG_TEXT:
        for (const char *letter = arg->text; *letter; letter++) {
            char safe[] = {(char)(*letter == VALUE_MARK ? ' ' : *letter), '\0'};
            append(speller, &speller->arguments, safe);
        }
        break;
    }
    return PARAMETER_EXPRESSION;
}

static void spell_op(Speller *speller, const Op *op) {
    speller->fn = op->fn;
    speller->returns_void = op->returns_void;
    speller->position = op->position;
    for (uint32_t i = 0; i < op->args.count; i++) {
        append(speller, &speller->arguments, i ? ", " : "");
        char letter = add_argument(speller, op, &op->args.items[i]);
        VEC_PUSH(speller->tables->region, &speller->parameters, letter);
    }
}

/* Returns false when the runtime makes the copy, so that no prototype is needed. */
static bool spell_copy(Speller *speller) {
    const Graph *graph = speller->tables->graph;
    const Operand *operands = step_operands(speller->tables->plan, speller->step);
    const Operand *near = &operands[speller->step->kind == STEP_SPILL_OUT ? 0 : 1];
    const Pool *pool = &graph->pools.items[near->address.pool];
    speller->fn = pool->spill.fn ? pool->spill.fn : "schedc_copy";
    speller->returns_void = !pool->spill.fn;
    speller->position = pool->position;
    add_operand(speller, 1);
    append(speller, &speller->arguments, ", ");
    add_operand(speller, 0);
    append(speller, &speller->arguments, ", ");
    add_value(
        speller, VALUE_SIZE,
        region_printf(speller->tables->region, "%" PRIu64, graph_footprint(graph, near->buffer)));
    append(speller, &speller->parameters, "pcz");
    return pool->spill.fn != NULL;
}

/* The type that can take both arguments, or 0. */
static char merge_parameter(char old, char new) {
    if (old == new || new == PARAMETER_EXPRESSION) {
        return old;
    }
    if (old == PARAMETER_EXPRESSION) {
        return new;
    }
    if (strchr("cp", old) && strchr("cp", new)) {
        return VALUE_PLACE;
    }
    return strchr("id", old) && strchr("id", new) ? VALUE_REAL : 0;
}

static bool merge_prototype(Kernel *kernel, const char *parameters, bool returns_void) {
    if (kernel->returns_void != returns_void || strlen(kernel->parameters) != strlen(parameters)) {
        return false;
    }
    for (size_t i = 0; parameters[i]; i++) {
        char merged = merge_parameter(kernel->parameters[i], parameters[i]);
        if (!merged) {
            return false;
        }
        kernel->parameters[i] = merged;
    }
    return true;
}

static const char *sample_of(Speller *speller, const Arg *expression) {
    speller->key.count = 0;
    for (uint32_t i = 0; i < expression->pieces.count; i++) {
        const Arg *piece = &expression->pieces.items[i];
        bool is_number = piece->kind == ARG_PART || piece->kind == ARG_PARTS;
        append(speller, &speller->key,
               piece->kind == ARG_TEXT ? piece->text
               : is_number             ? "1"
                                       : "((void *)1)");
    }
    return terminated(speller, &speller->key);
}

/* False when one parameter is passed too many different expressions. */
static bool add_samples(Speller *speller, Kernel *kernel) {
    const Graph *graph = speller->tables->graph;
    const ArgVec *args =
        speller->step->op == NO_ID ? NULL : &graph->ops.items[speller->step->op].args;
    for (uint32_t i = 0; args && i < args->count; i++) {
        if (args->items[i].kind != ARG_EXPRESSION) {
            continue;
        }
        Samples *samples = &kernel->samples[i];
        const char *sample = sample_of(speller, &args->items[i]);
        uint32_t same = 0;
        while (same < samples->count && strcmp(samples->items[same], sample) != 0) {
            same++;
        }
        if (same == SAMPLE_LIMIT) {
            return false;
        }
        if (same == samples->count) {
            VEC_PUSH(speller->tables->region, samples, kept(speller, &speller->key));
        }
    }
    return true;
}

static void refuse_prototype(Speller *speller, Kernel *kernel, const char *obstacle) {
    diag_error(speller->diag, speller->position,
               "cannot write a prototype for '%s', which is passed %s", kernel->fn, obstacle);
    diag_note(speller->diag, NO_POSITION, "declare the kernels in a header named in 'includes'");
    kernel->is_refused = true;
}

static void check_prototype(Speller *speller, Kernel *kernel, const char *parameters) {
    if (strchr(parameters, VALUE_INT64)) {
        refuse_prototype(speller, kernel, "a number that int32_t cannot hold");
    } else if (!merge_prototype(kernel, parameters, speller->returns_void)) {
        diag_error(speller->diag, speller->position,
                   "'%s' is called with different arguments or result than before", kernel->fn);
        diag_note(speller->diag, kernel->position,
                  "first called here; use another 'fn', or declare it in a header named in "
                  "'includes'");
        kernel->is_refused = true;
    } else if (!add_samples(speller, kernel)) {
        refuse_prototype(speller, kernel, "so many different C expressions");
    }
}

static uint32_t declare_kernel(Speller *speller) {
    Region *region = speller->tables->region;
    Calls *calls = speller->calls;
    const char *parameters = terminated(speller, &speller->parameters);
    uint32_t id = names_add(region, &speller->kernels, speller->fn, calls->kernels.count);
    if (id == NO_ID) {
        Kernel kernel = {speller->fn,
                         region_string(region, parameters, strlen(parameters)),
                         NEW_ARRAY(region, Samples, strlen(parameters)),
                         speller->returns_void,
                         false,
                         speller->position};
        id = calls->kernels.count;
        VEC_PUSH(region, &calls->kernels, kernel);
    }
    if (!calls->kernels.items[id].is_refused) {
        check_prototype(speller, &calls->kernels.items[id], parameters);
    }
    return id;
}

/* Gives the step the shape that is like `wanted`, whose columns are not yet set. */
static void give_shape(Speller *speller, StepId step, Shape wanted) {
    Region *region = speller->tables->region;
    Calls *calls = speller->calls;
    const CallValue *values =
        wanted.column_count ? &calls->values.items[calls->first_value[step]] : NULL;
    speller->key.count = 0;
    append(speller, &speller->key, wanted.is_shared ? "*" : wanted.fn);
    append(speller, &speller->key,
           wanted.is_shared ? calls->kernels.items[wanted.kernel].parameters : "");
    append(speller, &speller->key, wanted.returns_void ? "!" : "?");
    for (uint32_t i = 0; i < wanted.column_count; i++) {
        VEC_PUSH(region, &speller->key, (char)values[i].kind);
    }
    append(speller, &speller->key, "(");
    append(speller, &speller->key, wanted.arguments);
    uint32_t id = names_find(&speller->shapes, terminated(speller, &speller->key));
    if (id == NO_ID) {
        id = calls->shapes.count;
        wanted.arguments = region_string(region, wanted.arguments, strlen(wanted.arguments));
        wanted.columns = NEW_ARRAY(region, Column, wanted.column_count);
        for (uint32_t i = 0; i < wanted.column_count; i++) {
            wanted.columns[i] = (Column){values[i], values[i].kind == VALUE_PLACE};
        }
        names_add(region, &speller->shapes, kept(speller, &speller->key), id);
        VEC_PUSH(region, &calls->shapes, wanted);
    }
    calls->shape_of[step] = id;
    Column *columns = calls->shapes.items[id].columns;
    for (uint32_t i = 0; i < wanted.column_count; i++) {
        columns[i].varies = columns[i].varies || strcmp(columns[i].first.text, values[i].text) != 0;
    }
}

static void spell_step(Speller *speller, StepId id) {
    const Graph *graph = speller->tables->graph;
    Calls *calls = speller->calls;
    bool needs_prototype = !graph->has_includes;
    calls->first_value[id] = calls->values.count;
    speller->arguments.count = speller->parameters.count = 0;
    if (speller->step->op != NO_ID) {
        spell_op(speller, &graph->ops.items[speller->step->op]);
    } else {
        needs_prototype &= spell_copy(speller);
    }
    calls->fn_of[id] = speller->fn;
    give_shape(speller, id,
               (Shape){.fn = speller->fn,
                       .arguments = terminated(speller, &speller->arguments),
                       .returns_void = speller->returns_void,
                       .column_count = calls->values.count - calls->first_value[id],
                       .kernel = needs_prototype ? declare_kernel(speller) : NO_ID});
}

static bool has_plain_prototype(const Kernel *kernel) {
    for (size_t i = 0; kernel->parameters[i]; i++) {
        if (kernel->samples[i].count) {
            return false;
        }
    }
    return true;
}

/* A C compiler takes far longer over a call than over a pointer in a row. */
static void share_shapes(Speller *speller) {
    Calls *calls = speller->calls;
    const Shape *apart = calls->shapes.items;
    memset(&calls->shapes, 0, sizeof calls->shapes);
    speller->shapes = (NameTable){0};
    for (StepId id = 0; id < speller->tables->plan->steps.count; id++) {
        if (calls->shape_of[id] != NO_ID) {
            Shape shape = apart[calls->shape_of[id]];
            shape.is_shared =
                shape.kernel != NO_ID && has_plain_prototype(&calls->kernels.items[shape.kernel]);
            shape.fn = shape.is_shared ? "kernel" : shape.fn;
            give_shape(speller, id, shape);
        }
    }
}

Calls *calls_new(Tables *tables, Diag *diag) {
    const Plan *plan = tables->plan;
    Calls *calls = NEW(tables->region, Calls);
    calls->shape_of = region_no_ids(tables->region, plan->steps.count);
    calls->first_value = NEW_ARRAY(tables->region, uint32_t, plan->steps.count);
    calls->fn_of = NEW_ARRAY(tables->region, const char *, plan->steps.count);
    Speller speller = {.tables = tables, .calls = calls, .diag = diag};
    uint32_t old_errors = diag->error_count;
    for (StepId id = 0; id < plan->steps.count; id++) {
        speller.step = &plan->steps.items[id];
        if (speller.step->kind != STEP_JOIN && speller.step->kind != STEP_DROP) {
            spell_step(&speller, id);
        }
    }
    if (calls->kernels.count > FEW_FUNCTIONS) {
        share_shapes(&speller);
    }
    return diag->error_count == old_errors ? calls : NULL;
}
