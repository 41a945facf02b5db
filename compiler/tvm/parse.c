/* Parses TVM's C with libclang. Any error stops the import, because clang drops the statements that
 * it cannot make sense of, and with them their accesses. */
#include <fnmatch.h>
#include <string.h>

#include "tvm/lower.h"

/* Searched after the user's folders, so that a model can be imported where TVM is not installed.
 * They declare only what generated kernels name, and exist only in memory. */
static const struct {
    const char *path, *text;
} STAND_INS[] = {
    {"/tvm/runtime/c_runtime_api.h", "#include <stddef.h>\n"
                                     "#include <stdint.h>\n"
                                     "#define TVM_DLL\n"},
    {"/tvm/runtime/c_backend_api.h",
     "#include <stdint.h>\n"
     "void *TVMBackendAllocWorkspace(int, int, uint64_t, int, int);\n"
     "int TVMBackendFreeWorkspace(int, int, void *);\n"},
    {"/tvm/runtime/crt/error_codes.h", "#define kTvmErrorFunctionCallInvalidArg 1\n"},
    {"/arm_nnsupportfunctions.h",
     "#pragma once\n"
     "#include <stdint.h>\n"
     "#include <string.h>\n"
     "#define __STATIC_FORCEINLINE static inline\n"
     "uint32_t __SMLAD(uint32_t, uint32_t, uint32_t);\n"
     "static inline const int8_t *read_and_pad(const int8_t *bytes, int32_t *low, int32_t *high) {\n"
     "    *low = bytes[0] + bytes[1] * 65536;\n"
     "    *high = bytes[2] + bytes[3] * 65536;\n"
     "    return bytes + 4;\n"
     "}\n"},
};

static const char *const BASE_FLAGS[] = {"-xc", "-Wno-everything", "-fbracket-depth=1000",
                                         "-idirafter", "/"};

static bool refuses_packed_api(const Source *source, Diag *diag) {
    const char *sign = strstr(source->text, "arg_type_ids");
    if (sign) {
        diag_error(diag, (Position){source, (uint32_t)(sign - source->text)},
                   "this is TVM's packed API, which passes tensors through shared stacks");
        diag_note(diag, NO_POSITION,
                  "compile the model with --executor=aot --executor-aot-unpacked-api=1 "
                  "--executor-aot-interface-api=c, or in Python with "
                  "Executor(\"aot\", {\"unpacked-api\": True, \"interface-api\": \"c\"})");
    }
    return sign != NULL;
}

static CXTranslationUnit parse(Region *region, CXIndex index, const Source *source,
                               const char *const *flags, uint32_t flag_count) {
    const char **words = NEW_ARRAY(region, const char *, COUNT_OF(BASE_FLAGS) + flag_count);
    for (size_t i = 0; i < COUNT_OF(BASE_FLAGS) + flag_count; i++) {
        words[i] = i < COUNT_OF(BASE_FLAGS) ? BASE_FLAGS[i] : flags[i - COUNT_OF(BASE_FLAGS)];
    }
    const char *path =
        source->path[0] == '-' ? region_printf(region, "./%s", source->path) : source->path;
    struct CXUnsavedFile files[COUNT_OF(STAND_INS) + 1] = {{path, source->text, source->size}};
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++) {
        files[i + 1] =
            (struct CXUnsavedFile){STAND_INS[i].path, STAND_INS[i].text, strlen(STAND_INS[i].text)};
    }
    return clang_parseTranslationUnit(index, path, words, (int)(COUNT_OF(BASE_FLAGS) + flag_count),
                                      files, COUNT_OF(files), CXTranslationUnit_None);
}

static bool is_clean(Region *region, CXTranslationUnit unit, const Source *source, Diag *diag) {
    uint32_t earlier_errors = diag->error_count;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            Position position = position_of(unit, source, clang_getDiagnosticLocation(diagnostic));
            CXString text =
                position.offset == NO_ID
                    ? clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation)
                    : clang_getDiagnosticSpelling(diagnostic);
            diag_error(diag, position, "%s", take_text(region, text));
        }
        clang_disposeDiagnostic(diagnostic);
    }
    if (diag->error_count > earlier_errors) {
        diag_note(diag, NO_POSITION, "give the -I and -D options with which the file compiles");
    }
    return diag->error_count == earlier_errors;
}

static enum CXChildVisitResult find_main(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor)) {
        return CXChildVisit_Continue;
    }
    CXString name = clang_getCursorSpelling(cursor);
    bool is_main = fnmatch("?*" TVM_MAIN_SUFFIX, clang_getCString(name), 0) == 0;
    clang_disposeString(name);
    *(CXCursor *)found = cursor;
    return is_main ? CXChildVisit_Break : CXChildVisit_Continue;
}

static const Function *lower_main(Region *region, CXTranslationUnit unit, const Source *source,
                                  Diag *diag) {
    CXCursor found = clang_getNullCursor();
    if (!clang_visitChildren(clang_getTranslationUnitCursor(unit), find_main, &found)) {
        diag_error(diag, (Position){source, NO_ID},
                   "no function here is named like tvmgen_default" TVM_MAIN_SUFFIX
                   "; give the file of kernels that TVM's AOT executor writes, default_lib1.c");
        return NULL;
    }
    return lower_function(region, source, found);
}

const Function *parse_tvm_main(Region *region, const Source *source, const char *const *flags,
                               uint32_t flag_count, Diag *diag) {
    if (refuses_packed_api(source, diag)) {
        return NULL;
    }
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit = parse(region, index, source, flags, flag_count);
    const Function *function = NULL;
    if (!unit) {
        diag_error(diag, (Position){source, NO_ID}, "libclang cannot parse it with these options");
    } else if (is_clean(region, unit, source, diag)) {
        function = lower_main(region, unit, source, diag);
    }
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return function;
}
