/* The glue is one C file that includes TVM's own, unchanged. Macros rename TVM's main and take away
 * its workspace, and a new main runs the tables. */

#include "base/identifier.h"
#include "base/names.h"
#include "tvm/write.h"

static const char STACK_MACROS[] =
    "/* Workers cannot share TVM's allocator, so a kernel that allocates gains a first parameter: a\n"
    " * stack of its own. `SchedcStack (schedc_stack)` declares that parameter. In TVM's main, which is\n"
    " * never run, SchedcStack names a function, and the same words are an argument. */\n"
    "typedef unsigned char *SchedcStack;\n"
    "typedef SchedcStack SchedcStackCall(SchedcStack);\n"
    "static inline void *schedc_push(SchedcStack *top, size_t size) {\n"
    "    void *block = *top;\n"
    "    *top += (size + %d) / %d * %d;\n"
    "    return block;\n"
    "}\n"
    "#define TVMBackendAllocWorkspace(type, id, size, code, bits) schedc_push(&schedc_stack, size)\n"
    "#define TVMBackendFreeWorkspace(type, id, block) (schedc_stack = (block), 0)\n"
    "#define %s(...) \\\n"
    "    %s_unplanned(SchedcStack schedc_stack, SchedcStackCall *SchedcStack, __VA_ARGS__)\n";

static void write_kernels(FILE *stream, const Model *model, const GlueSettings *settings) {
    const char *main = model->main->name;
    if (model->has_planned_workspace) {
        fprintf(stream, "#define %s %s_unplanned\n", main, main);
    } else {
        fprintf(stream, STACK_MACROS, STACK_ALIGN - 1, STACK_ALIGN, STACK_ALIGN, main, main);
    }
    NameTable stacked = {0};
    for (uint32_t i = 0; i < model->calls.count; i++) {
        const char *name = model->calls.items[i].kernel->name;
        if (model->calls.items[i].stack_size &&
            names_add(model->region, &stacked, name, i) == NO_ID) {
            fprintf(stream,
                    "#define %s(...) \\\n    %s" STACKED_SUFFIX
                    "(SchedcStack (schedc_stack), __VA_ARGS__)\n",
                    name, name);
        }
    }
    fprintf(stream, "#include \"%s\"\n#undef %s\n\n", settings->kernels, main);
    if (settings->constants) {
        fprintf(stream,
                "/* The plan has its own workspace. This turns TVM's array into a pointer. */\n"
                "#define global_workspace (*global_workspace)\n"
                "#include \"%s\"\n#undef global_workspace\n\n",
                settings->constants);
    }
}

static void write_workers(FILE *stream, const char *prefix) {
    fprintf(stream,
            "/* Starts them at its first call. NULL with one worker, or if they cannot start. */\n"
            "SchedcWorkers *%s_workers(void) {\n"
            "#if SCHEDC_TVM_WORKERS > 1\n"
            "    static SchedcWorkers workers;\n"
            "    static int started;\n"
            "    started = started || schedc_workers_start(&workers, SCHEDC_TVM_WORKERS) == 0;\n"
            "    return started ? &workers : NULL;\n"
            "#else\n"
            "    return NULL;\n"
            "#endif\n"
            "}\n\n"
            "int32_t %s" NOTHING_SUFFIX "(void) {\n    return 0;\n}\n\n",
            prefix, prefix);
}

static bool is_in_io(const Naming *naming, TensorId id) {
    return naming->tensors.items[id].root == id && naming->tensors.items[id].role != ROLE_TEMP;
}

static void write_io(FILE *stream, const Model *model, const Naming *naming) {
    bool has_fields = false;
    for (TensorId id = 0; id < naming->tensors.count; id++) {
        const char *name = naming->tensors.items[id].name;
        if (is_in_io(naming, id)) {
            if (!has_fields) {
                fprintf(stream, "    const %s" PLAN_SUFFIX "_io *io = &(%s" PLAN_SUFFIX "_io){\n",
                        model->prefix, model->prefix);
            }
            fprintf(stream, "        .%s = %s,\n", identifier_from(model->region, name), name);
            has_fields = true;
        }
    }
    fputs(has_fields ? "    };\n" : "    const void *io = NULL;\n", stream);
}

static void write_main(FILE *stream, const Model *model, const Naming *naming) {
    fprintf(stream, "int32_t %s(", model->main->name);
    for (uint32_t i = 0; i < model->parameters.count; i++) {
        const Handle *parameter = &model->parameters.items[i];
        fprintf(stream, "%s%s *%s", i ? ", " : "", parameter->is_pool ? "uint8_t" : "void",
                parameter->name);
    }
    fputs(") {\n", stream);
    write_io(stream, model, naming);
    for (uint32_t i = 0; i < model->parameters.count; i++) {
        fprintf(stream, "    (void)%s;\n", model->parameters.items[i].name);
    }
    fprintf(stream,
            "    SchedcWorkers *workers = %s_workers();\n"
            "    if (SCHEDC_TVM_WORKERS > 1 && !workers) {\n        return -1;\n    }\n"
            "    return %s" PLAN_SUFFIX "_run(workers, io) == 0 ? 0 : -1;\n}\n",
            model->prefix, model->prefix);
}

void write_glue(FILE *stream, const Model *model, const Naming *naming,
                const GlueSettings *settings) {
    fprintf(
        stream,
        "/* Generated by schedc-tvm. Compile it in place of the TVM files that it includes. */\n"
        "#ifndef SCHEDC_TVM_WORKERS\n#define SCHEDC_TVM_WORKERS %u\n#endif\n\n"
        "#include \"%s\"\n\n"
        "#define TVM_EXPORTS\n"
        "#include \"tvm/runtime/c_backend_api.h\"\n"
        "#include \"tvm/runtime/c_runtime_api.h\"\n\n",
        settings->workers, settings->header);
    write_kernels(stream, model, settings);
    write_workers(stream, model->prefix);
    write_main(stream, model, naming);
}

static void write_prototype(FILE *stream, const Call *call) {
    fprintf(stream, "%s %s%s", call->returns_void ? "void" : "int32_t", call->kernel->name,
            call->stack_size ? STACKED_SUFFIX "(void *" : "(");
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        fprintf(stream, "%s%s", i || call->stack_size ? ", " : "",
                call->arguments.items[i].is_pointer ? "void *" : "int32_t");
    }
    fputs(");\n", stream);
}

void write_prototypes(FILE *stream, const Model *model) {
    fprintf(
        stream,
        "/* Generated by schedc-tvm: the kernels, as the tables call them. */\n#include <stdint.h>\n\n"
        "int32_t %s" NOTHING_SUFFIX "(void);\n",
        model->prefix);
    NameTable written = {0};
    for (uint32_t i = 0; i < model->calls.count; i++) {
        if (names_add(model->region, &written, model->calls.items[i].kernel->name, i) == NO_ID) {
            write_prototype(stream, &model->calls.items[i]);
        }
    }
}
