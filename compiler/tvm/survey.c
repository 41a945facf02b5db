/* Walks main for its calls, then each kernel for what it does with its arguments. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "base/identifier.h"
#include "base/sort.h"
#include "read/fields.h"
#include "tvm/extent.h"
#include "tvm/model.h"

/* TVM names a pool `<pool>_<n>_var`, and a tensor `<name>_buffer_var`. */
static Handle classify(const Variable *parameter) {
    const char *name = parameter->name;
    Handle handle = {MEMORY_CALLER, name, name, .size = UNLIMITED};
    if (fnmatch("*_+([0-9])_var", name, FNM_EXTMATCH) == 0 && parameter->type.target_size == 1) {
        handle.is_pool = true;
        handle.kind = strstr(name, "const") ? MEMORY_CONSTANT : MEMORY_WORKSPACE;
    }
    return handle;
}

static bool list_parameters(Model *model, Diag *diag) {
    for (uint32_t i = 0; i < model->main->parameter_count; i++) {
        const Variable *parameter = &model->main->variables.items[i];
        Handle handle = classify(parameter);
        if (parameter->type.kind != TYPE_POINTER) {
            diag_error(diag, model->main->position, "the parameter '%s' is no pointer",
                       handle.name);
            return false;
        }
        if (handle.kind == MEMORY_WORKSPACE && model->has_planned_workspace) {
            diag_error(diag, model->main->position,
                       "'%s' is a second workspace pool; compile the model with one, and with "
                       "'const' in the name of each constant pool",
                       handle.name);
            return false;
        }
        model->has_planned_workspace |= handle.kind == MEMORY_WORKSPACE;
        VEC_PUSH(model->region, &model->parameters, handle);
    }
    return true;
}

static bool add_call(Model *model, const Trace *trace, const KernelCall *listed, Diag *diag) {
    Call call = {listed->kernel, listed->position, .returns_void = listed->returns_void,
                 .cycles = 1};
    for (uint32_t i = 0; i < listed->argument_count; i++) {
        Term term = listed->arguments[i];
        Argument argument = {term.handle < ANYWHERE, .number = term.formula->range.least};
        if (argument.is_pointer) {
            argument.handle = trace->handles.items[term.handle];
            model->offset_bits |=
                argument.handle.kind == MEMORY_WORKSPACE ? (Bytes)argument.number : 0;
        }
        Range allowed = {argument.is_pointer ? 0 : INT32_MIN, MEMORY_SIZE_LIMIT};
        if (term.handle == ANYWHERE || !range_is_point(term.formula->range) ||
            !range_holds(allowed, term.formula->range) || argument.handle.kind >= MEMORY_PRIVATE) {
            diag_error(
                diag, call.position,
                "argument %u of '%s' is not a fixed place in an input, an output, a constant "
                "or the workspace",
                i + 1, call.kernel->name);
            return false;
        }
        VEC_PUSH(model->region, &call.arguments, argument);
    }
    VEC_PUSH(model->region, &model->calls, call);
    return true;
}

static bool list_calls(Model *model, Diag *diag) {
    Trace trace = {0};
    Term *arguments = NEW_ARRAY(model->region, Term, model->parameters.count);
    for (uint32_t i = 0; i < model->parameters.count; i++) {
        arguments[i] = (Term){i, formula_constant(model->region, 0)};
        VEC_PUSH(model->region, &trace.handles, model->parameters.items[i]);
    }
    walk_main(model->region, &trace, model->main, arguments);
    if (trace.stack_size && model->has_planned_workspace && !trace.trouble.reason) {
        trace.trouble = (Trouble){"allocates beside its planned workspace", model->main->position};
    }
    if (trace.trouble.reason) {
        diag_error(diag, trace.trouble.position, "'%s' %s, so it cannot be imported",
                   model->main->name, trace.trouble.reason);
        return false;
    }
    bool ok = true;
    for (uint32_t i = 0; i < trace.calls.count; i++) {
        ok &= add_call(model, &trace, &trace.calls.items[i], diag);
    }
    return ok;
}

/* One kernel's survey. Its first handles are the call's arguments. */
typedef struct {
    Region *region;
    Model *model;
    Call *call;
    Trace trace;
} Survey;

static void note_trouble(Survey *survey, Position position, const char *reason) {
    if (!survey->trace.trouble.reason) {
        survey->trace.trouble = (Trouble){reason, position};
    }
}

static bool has_site(Sites sites, bool is_write) {
    for (uint32_t i = 0; i < sites.count; i++) {
        if (sites.items[i]->is_write == is_write) {
            return true;
        }
    }
    return false;
}

/* Where data decides an index, the kernel is taken to stay inside its allocation. */
static Range bound(Survey *survey, const Handle *handle, Sites sites, Range extent) {
    int64_t origin = (int64_t)handle->origin;
    if (handle->size != UNLIMITED) {
        extent = range_meet(extent, (Range){origin, origin + (int64_t)handle->size - 1});
    }
    extent = range_meet(extent, (Range){0, RANGE_LIMIT});
    if (extent.most < MEMORY_SIZE_LIMIT) {
        return extent;
    }
    const Site *widest = sites.items[0];
    for (uint32_t i = 1; i < sites.count; i++) {
        widest = sites.items[i]->offset->range.most > widest->offset->range.most ? sites.items[i]
                                                                                 : widest;
    }
    if (handle->kind != MEMORY_CONSTANT) {
        note_trouble(survey, widest->position,
                     survey->call->kernel->body
                         ? region_printf(survey->region, "may touch any number of bytes at '%s'",
                                         handle->name ? handle->name : handle->memory)
                         : "is not in this file");
    }
    return (Range){origin, origin};
}

static void survey_tensor(Survey *survey, Argument *argument, Sites sites, Range extent) {
    argument->bytes = (Stretch){(Bytes)extent.least, (Bytes)extent.most + 1};
    argument->first_stage = sites.items[0]->stage;
    argument->last_stage = sites.items[sites.count - 1]->stage;
    if (!has_site(sites, true)) {
        argument->access = ACCESS_READ;
    } else if (!survey->trace.trouble.reason && sites_write_all(sites, extent) &&
               sites_read_only_their_writes(sites)) {
        argument->access = ACCESS_WRITE;
    } else {
        argument->access = ACCESS_UPDATE;
    }
}

static void survey_constants(Survey *survey, const Handle *handle, Sites sites, Range extent) {
    if (has_site(sites, true)) {
        note_trouble(survey, survey->call->kernel->position, "writes to constants");
    }
    for (uint32_t i = 0; i < survey->call->arguments.count; i++) {
        Argument *argument = &survey->call->arguments.items[i];
        if (argument->is_pointer && argument->handle.memory == handle->memory) {
            argument->bytes.end = max_u64(argument->bytes.end, (Bytes)extent.most + 1);
        }
    }
}

/* Some of TVM's schedules do. Their results then depend on what lies beside the block. */
static void check_overrun(Survey *survey, const Handle *handle, Sites sites, Range touched) {
    Range block = {(int64_t)handle->origin, (int64_t)(handle->origin + handle->size) - 1};
    if (handle->kind != MEMORY_CONSTANT && handle->size != UNLIMITED && !range_is_empty(touched) &&
        !range_holds(block, touched)) {
        note_trouble(
            survey, sites.items[sites.count - 1]->position,
            region_printf(
                survey->region,
                "reaches outside the %" PRIu64
                " bytes allocated for '%s', so its result may depend on how memory is laid out",
                handle->size, handle->name ? handle->name : "a block"));
    }
}

static void survey_handle(Survey *survey, HandleId id, Sites sites) {
    Call *call = survey->call;
    const Handle *handle = &survey->trace.handles.items[id];
    Extent found = sites_extent(sites);
    check_overrun(survey, handle, sites, found.certain);
    Range extent = range_is_empty(found.possible) ? found.possible
                                                  : bound(survey, handle, sites, found.possible);
    if (range_is_empty(extent) || handle->kind == MEMORY_STACK) {
        return;
    }
    if (handle->kind == MEMORY_CONSTANT) {
        survey_constants(survey, handle, sites, extent);
    } else if (id < call->arguments.count && !handle->is_pool) {
        survey_tensor(survey, &call->arguments.items[id], sites, extent);
    } else {
        if (!has_site(sites, true)) {
            note_trouble(survey, sites.items[0]->position,
                         "reads workspace that it is not given as a tensor, and does not write");
        }
        survey->model->offset_bits |= handle->origin;
        Stretch range = {(Bytes)extent.least, (Bytes)extent.most + 1};
        VEC_PUSH(survey->model->region, &call->scratch, range);
    }
}

static void survey_sites(Survey *survey) {
    const Trace *trace = &survey->trace;
    Keyed *order = NEW_ARRAY(survey->region, Keyed, trace->sites.count);
    const Site **sites = NEW_ARRAY(survey->region, const Site *, trace->sites.count);
    for (uint32_t i = 0; i < trace->sites.count; i++) {
        order[i] = (Keyed){trace->sites.items[i].handle, i};
    }
    sort_keyed(order, trace->sites.count);
    for (uint32_t first = 0, end = 1; end <= trace->sites.count; end++) {
        sites[end - 1] = &trace->sites.items[order[end - 1].id];
        if (end == trace->sites.count || order[end].key != order[first].key) {
            survey_handle(survey, (HandleId)order[first].key, (Sites){sites + first, end - first});
            first = end;
        }
    }
}

static void merge_scratch(Region *scratch, Call *call) {
    Keyed *order = NEW_ARRAY(scratch, Keyed, call->scratch.count);
    const Stretch *found = COPY_ARRAY(scratch, call->scratch.items, call->scratch.count);
    uint32_t count = call->scratch.count, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (Keyed){found[i].begin, i};
    }
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++) {
        Stretch range = found[order[i].id], *last = kept ? &call->scratch.items[kept - 1] : NULL;
        if (last && range.begin <= last->end) {
            last->end = max_u64(last->end, range.end);
        } else {
            call->scratch.items[kept++] = range;
        }
    }
    call->scratch.count = kept;
}

static void walk_call(Survey *survey) {
    Call *call = survey->call;
    Term *terms = NEW_ARRAY(survey->region, Term, call->arguments.count);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        const Argument *argument = &call->arguments.items[i];
        terms[i] = (Term){argument->is_pointer ? i : NUMBER,
                          formula_constant(survey->region, argument->number)};
        VEC_PUSH(survey->region, &survey->trace.handles, argument->handle);
    }
    KernelCall walked = {call->kernel, call->position, terms,
                         .argument_count = call->arguments.count};
    walk_kernel(survey->region, &survey->trace, &walked);
    if (!survey->trace.trouble.reason) {
        survey_sites(survey);
    }
    call->stack_size = survey->trace.stack_size;
    call->has_side_effects = survey->trace.has_side_effects;
    call->cycles = max_u64(min_u64(survey->trace.cost, UINT64_C(1) << 40), 1);
    if (call->stack_size && call->scratch.count) {
        note_trouble(survey, call->kernel->position, "allocates beside its planned scratch");
    }
}

static void survey_call(Model *model, Call *call, const Node *declaration, Diag *diag) {
    Survey survey = {region_new(), model, .call = call};
    if (declaration) {
        read_declaration(model, call, declaration, diag);
    } else {
        walk_call(&survey);
    }
    merge_scratch(survey.region, call);
    Trouble trouble = survey.trace.trouble;
    if (trouble.reason) {
        diag_error(diag, trouble.position, "kernel '%s' %s", call->kernel->name, trouble.reason);
        diag_note(diag, NO_POSITION, "say what it touches in a file for --declare: %s",
                  declaration_outline(model, call));
    }
    region_free(survey.region);
}

static void check_declared_names(const Model *model, const Node *declarations, Diag *diag) {
    NameTable kernels = {0};
    for (uint32_t i = 0; i < model->calls.count; i++) {
        names_add(model->region, &kernels, model->calls.items[i].kernel->name, i);
    }
    uint32_t count = field_map(diag, declarations) ? declarations->count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Node *entry = &declarations->items[i];
        if (names_find(&kernels, node_key(entry)) == NO_ID) {
            report_unknown_name(diag, node_key_position(entry), &kernels, "kernel",
                                node_key(entry));
        }
    }
}

Model *survey_model(Region *region, const Function *main, const Node *declarations, Diag *diag) {
    if (!has_identifier_form(main->name)) {
        diag_error(diag, main->position, "the name '%s' is not ASCII letters, digits and '_'",
                   main->name);
        return NULL;
    }
    Model *model = NEW(region, Model);
    *model = (Model){
        region, main,
        .prefix = region_string(region, main->name, strlen(main->name) - strlen(TVM_MAIN_SUFFIX))};
    if (!list_parameters(model, diag) || !list_calls(model, diag)) {
        return NULL;
    }
    check_declared_names(model, declarations, diag);
    if (diag->error_count) {
        return NULL;
    }
    for (uint32_t i = 0; i < model->calls.count; i++) {
        Call *call = &model->calls.items[i];
        survey_call(model, call,
                    declarations ? tree_member(declarations, call->kernel->name) : NULL, diag);
    }
    return diag->error_count ? NULL : model;
}
