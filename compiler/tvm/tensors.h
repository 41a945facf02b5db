/* Names the bytes that calls touch, as a description's buffers.
 *
 * Data is followed by address, not by TVM's `sid` names, which serve several tensors. Stretches of
 * the workspace that pass bytes to each other are one pinned buffer, and aliases of it. */
#ifndef SCHEDC_TVM_TENSORS_H
#define SCHEDC_TVM_TENSORS_H

#include "tvm/model.h"

typedef uint32_t TensorId;

typedef struct {
    const char *name;
    Role role;
    TensorId root; /* itself, unless it is an alias */
    Stretch bytes; /* in its memory */
} Tensor;

typedef struct {
    const TensorId *arguments; /* NO_ID for one that names no buffer */
    IdVec undefined;           /* bytes in the stretch of an operand that hold no tensor */
} CallTensors;

typedef struct {
    Bytes align; /* of the workspace */
    VEC(Tensor) tensors;
    CallTensors *calls;
} Naming;

/* Settles each argument's `access` and `bytes`. False after errors. */
bool name_tensors(Model *model, Naming *naming, Diag *diag);

#endif
