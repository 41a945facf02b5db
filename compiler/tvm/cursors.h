/* What the importer asks of libclang's cursors. */
#ifndef SCHEDC_TVM_CURSORS_H
#define SCHEDC_TVM_CURSORS_H

#include <clang-c/Index.h>

#include "tvm/code.h"

typedef VEC(CXCursor) Cursors;

/* The file as a whole, for a place in a header. */
Position position_of(CXTranslationUnit unit, const Source *source, CXSourceLocation location);

/* Copies the text, and disposes of it. */
const char *take_text(Region *region, CXString text);

/* Without the names of types, and without attributes. */
Cursors children_of(Region *region, CXCursor cursor);

Type type_of(CXCursor cursor);

enum { SPELLING_SIZE = 4 };

/* The punctuation between two places, since libclang 14 does not name an operator. It is empty
 * where a macro or a comment hides it. */
typedef struct {
    char text[SPELLING_SIZE];
} Spelling;

Spelling spelling_between(CXTranslationUnit unit, CXSourceLocation from, CXSourceLocation to);

/* A compound assignment gives its operator without the `=`. */
Operator spelled_operator(Spelling spelling, bool is_compound);

#endif
