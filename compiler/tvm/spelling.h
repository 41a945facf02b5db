/* What libclang 14 does not say of an expression: its operator, read from the source. */
#ifndef SCHEDC_TVM_SPELLING_H
#define SCHEDC_TVM_SPELLING_H

#include <clang-c/Index.h>

#include "tvm/range.h"

enum { SPELLING_SIZE = 4 };

/* The punctuation between two places. It is empty where a macro or a comment hides it. */
typedef struct {
    char text[SPELLING_SIZE];
} Spelling;

Spelling spelling_between(CXTranslationUnit unit, CXSourceLocation from, CXSourceLocation to);

/* A compound assignment gives its operator without the `=`. */
Operator spelled_operator(Spelling spelling, bool is_compound);

#endif
