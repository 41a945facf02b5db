#include "tvm/cursors.h"

#include <ctype.h>
#include <string.h>

/* A comma is left out: between a macro's arguments, it is no operator. */
static const char *const OPERATORS[] = {"+", "-", "*",  "/", "%",  "<<", ">>", "&",  "|",
                                        "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};

typedef struct {
    Region *region;
    Cursors cursors;
} Collector;

const char *take_text(Region *region, CXString text) {
    const char *letters = clang_getCString(text);
    const char *copy = region_string(region, letters, strlen(letters));
    clang_disposeString(text);
    return copy;
}

Position position_of(CXTranslationUnit unit, const Source *source, CXSourceLocation location) {
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    if (!file) {
        return (Position){source, NO_ID};
    }
    /* A place inside a macro's expansion is in no file, so ask about where it was expanded. */
    CXSourceLocation expansion = clang_getLocationForOffset(unit, file, offset);
    return (Position){source, clang_Location_isFromMainFile(expansion) ? offset : NO_ID};
}

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    Collector *collector = data;
    if (!clang_isReference(child.kind) && !clang_isAttribute(child.kind)) {
        VEC_PUSH(collector->region, &collector->cursors, child);
    }
    return CXChildVisit_Continue;
}

Cursors children_of(Region *region, CXCursor cursor) {
    Collector collector = {.region = region};
    clang_visitChildren(cursor, collect, &collector);
    return collector.cursors;
}

/* 0 for an array of variable length. An incomplete type counts as a byte, as `void` does in GNU C.
 */
static Bytes size_of(CXType type) {
    long long size = clang_Type_getSizeOf(type);
    return size > 0 ? (Bytes)size : size != CXTypeLayoutError_NotConstantSize;
}

Type type_of(CXCursor cursor) {
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (type.kind == CXType_Invalid) {
        return (Type){0};
    }
    if (type.kind == CXType_Pointer) {
        return (Type){TYPE_POINTER, size_of(type), size_of(clang_getPointeeType(type))};
    }
    CXType element = clang_getArrayElementType(type);
    if (element.kind != CXType_Invalid) {
        return (Type){TYPE_ARRAY, size_of(type), size_of(element)};
    }
    TypeKind kind = type.kind == CXType_Void                                    ? TYPE_VOID
                    : type.kind == CXType_Bool                                  ? TYPE_BOOL
                    : type.kind >= CXType_Char_U && type.kind <= CXType_UInt128 ? TYPE_UNSIGNED
                    : type.kind >= CXType_Char_S && type.kind <= CXType_Int128  ? TYPE_SIGNED
                                                                                : TYPE_OTHER;
    return (Type){kind, size_of(type), 0};
}

Spelling spelling_between(CXTranslationUnit unit, CXSourceLocation from, CXSourceLocation to) {
    CXFile file, other_file;
    unsigned begin, end;
    clang_getFileLocation(from, &file, NULL, NULL, &begin);
    clang_getFileLocation(to, &other_file, NULL, NULL, &end);
    Spelling spelling = {""};
    if (!file || !clang_File_isEqual(file, other_file)) {
        return spelling;
    }
    const char *text = clang_getFileContents(unit, file, NULL);
    for (size_t length = 0; text && begin < end; begin++) {
        if (!isspace((unsigned char)text[begin])) {
            if (length + 1 == SPELLING_SIZE) {
                return (Spelling){""};
            }
            spelling.text[length++] = text[begin];
        }
    }
    return spelling;
}

Operator spelled_operator(Spelling spelling, bool is_compound) {
    if (is_compound) {
        spelling.text[strcspn(spelling.text, "=")] = '\0';
    }
    for (size_t op = 0; op < COUNT_OF(OPERATORS); op++) {
        if (strcmp(spelling.text, OPERATORS[op]) == 0) {
            return (Operator)op;
        }
    }
    return OP_HIDDEN;
}
