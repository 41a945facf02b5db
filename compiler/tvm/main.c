/* schedc-tvm: TVM's ahead-of-time C in; a description and the glue that runs its tables out. */
#include <string.h>
#include <unistd.h>

#include "base/outputs.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "tvm/write.h"

static const Flag FLAGS[] = {
    {"output", 'o', "MODEL.json", "Write the description, MODEL.glue.c and MODEL.kernels.h"},
    {"workers", 0, "N", "How many workers to plan for and start (default: 4)"},
    {"include", 'I', "DIR", "Search this folder for headers; may repeat"},
    {"define", 'D', "MACRO[=VALUE]", "Define a macro, as when compiling the kernels; may repeat"},
    {"declare", 0, "FILE", "Take what some kernels touch from this YAML or JSON file"},
    {"lib0", 0, "FILE", "TVM's file of constants (default: the lib0 beside the input)"},
    {"header", 0, "FILE", "The tables' header, for the glue to include (default: sched.gen.h)"},
    {"help", 'h', NULL, "Show this help"},
    {"version", 0, NULL, "Show the version"},
    {0},
};

typedef struct {
    Region *region;
    Diag diag;
    Outputs outputs;
    Arguments arguments;
} Import;

static const Function *parse_kernels(Import *import, const char *path) {
    VEC(const char *) flags = {0};
    for (uint32_t i = 0; i < import->arguments.flags.count; i++) {
        GivenFlag flag = import->arguments.flags.items[i];
        bool is_folder = strcmp(flag.name, "include") == 0;
        if (is_folder || strcmp(flag.name, "define") == 0) {
            VEC_PUSH(import->region, &flags, is_folder ? "-isystem" : "-D");
            VEC_PUSH(import->region, &flags, flag.value);
        }
    }
    const Source *source = source_load(import->region, &import->diag, path);
    return source ? parse_tvm_main(import->region, source, flags.items, flags.count, &import->diag)
                  : NULL;
}

static Model *read_model(Import *import, const char *path) {
    const char *declared = argument_text(&import->arguments, "declare");
    const Source *source = declared ? source_load(import->region, &import->diag, declared) : NULL;
    const Node *declarations = source ? tree_read(import->region, source, &import->diag) : NULL;
    const Function *main = import->diag.error_count ? NULL : parse_kernels(import, path);
    return main ? survey_model(import->region, main, declarations, &import->diag) : NULL;
}

/* NULL when there is none. It is never read, but it must not be overwritten. */
static const char *find_constants(Import *import, const char *kernels) {
    const char *path = argument_text(&import->arguments, "lib0");
    const char *mark = strstr(basename(kernels), "lib1");
    if (!path && mark) {
        path = region_printf(import->region, "%.*slib0%s", (int)(mark - kernels), kernels,
                             mark + strlen("lib1"));
        path = access(path, F_OK) == 0 ? path : NULL;
    }
    if (path) {
        source_protect(import->region, &import->diag, path);
    }
    return path ? basename(path) : NULL;
}

static bool check_include(const char *name, Diag *diag) {
    bool can = !name || (can_include(name) && strcmp(name, "-") != 0);
    if (!can) {
        diag_error(diag, NO_POSITION, "C cannot #include a file named '%s'", name);
    }
    return can;
}

static ExitStatus import_model(Import *import) {
    const Arguments *given = &import->arguments;
    const char *output = argument_text(given, "output"), *header = argument_text(given, "header");
    uint64_t workers = DEFAULT_WORKERS;
    if (given->operands.count != 1 || !output || strcmp(output, "-") == 0) {
        return usage_error("expected default_lib1.c -o MODEL.json");
    }
    if (!argument_number(given, "workers", 1, WORKER_LIMIT, &workers)) {
        return STATUS_USAGE;
    }
    const char *path = given->operands.items[0];
    const char *prototypes = path_with_ending(import->region, output, ".kernels.h");
    GlueSettings glue = {basename(path), find_constants(import, path),
                         header ? header : "sched.gen.h", basename(prototypes), (uint32_t)workers};
    Diag *diag = &import->diag;
    if (!check_include(glue.kernels, diag) || !check_include(glue.constants, diag) ||
        !check_include(glue.header, diag) || !check_include(glue.prototypes, diag)) {
        return STATUS_FAILED;
    }
    Model *model = read_model(import, path);
    Naming naming;
    if (!model || !name_tensors(model, &naming, diag)) {
        return STATUS_FAILED;
    }
    Outputs *outputs = &import->outputs;
    write_description(outputs_add(outputs, output), model, &naming, &glue);
    write_glue(outputs_add(outputs, path_with_ending(import->region, output, ".glue.c")), model,
               &naming, &glue);
    write_prototypes(outputs_add(outputs, prototypes), model);
    return STATUS_DONE;
}

static ExitStatus run(Import *import) {
    if (argument_text(&import->arguments, "help")) {
        FILE *stream = outputs_add(&import->outputs, "-");
        fputs(
            "Usage: schedc-tvm default_lib1.c -o MODEL.json [OPTION]...\n"
            "Turns the C that TVM's AOT executor writes into a description for schedc.\n\nOptions:\n",
            stream);
        flags_print(stream, FLAGS);
        return STATUS_DONE;
    }
    if (argument_text(&import->arguments, "version")) {
        fputs("schedc-tvm " SCHEDC_VERSION "\n", outputs_add(&import->outputs, "-"));
        return STATUS_DONE;
    }
    return import_model(import);
}

int main(int argc, char **argv) {
    Region *region = region_new();
    Import import = {region, .diag = {.stream = stderr}, .outputs = {.region = region}};
    const Flag *const flag_lists[] = {FLAGS, NULL};
    ExitStatus status = arguments_parse(region, flag_lists, argc, argv, &import.arguments)
                            ? run(&import)
                            : STATUS_USAGE;
    if (status == STATUS_DONE && !outputs_write(&import.outputs, &import.diag)) {
        status = STATUS_FAILED;
    }
    region_free(region);
    return (int)status;
}
