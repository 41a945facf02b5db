/* libclang's cursors to Code. */
#ifndef SCHEDC_TVM_LOWER_H
#define SCHEDC_TVM_LOWER_H

#include "tvm/cursors.h"

/* The function, and through its calls every other that it can reach. */
const Function *lower_function(Region *region, const Source *source, CXCursor function);

#endif
