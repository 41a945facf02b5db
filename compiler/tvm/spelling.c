#include "tvm/spelling.h"

#include <ctype.h>
#include <string.h>

/* A comma is left out: between a macro's arguments, it is no operator. */
static const char *const OPERATORS[] = {"+", "-", "*",  "/", "%",  "<<", ">>", "&",  "|",
                                        "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};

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
