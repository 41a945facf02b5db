/* libclang's cursors to Code. */
#ifndef SCHEDC_TVM_LOWER_H
#define SCHEDC_TVM_LOWER_H

#include <clang-c/Index.h>

#include "tvm/code.h"

/* The function, and through its calls every other that it can reach. */
const Function *lower_function(Region *region, const Source *source, CXCursor function);

/* The file as a whole, for a place in a header. */
Position position_of(CXTranslationUnit unit, const Source *source, CXSourceLocation location);

/* Copies the text, and disposes of it. */
const char *take_text(Region *region, CXString text);

#endif
