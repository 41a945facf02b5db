/* What the importer learns of a model: its calls, and the bytes that each touches. */
#ifndef SCHEDC_TVM_MODEL_H
#define SCHEDC_TVM_MODEL_H

#include "model/graph.h"
#include "read/tree.h"
#include "tvm/walk.h"

/* The most bytes in a memory. An access that may reach further counts as unbounded. */
enum { MEMORY_SIZE_LIMIT = INT32_MAX };

typedef struct {
    Bytes begin, end;
} Stretch;

typedef struct {
    bool is_pointer;
    int64_t number; /* its value, or where it points in its memory */
    Handle handle;
    Access access; /* 0: the kernel does not touch it, or it is the workspace itself */
    Stretch bytes; /* in the handle's memory */
    uint32_t first_stage, last_stage; /* of its sites */
} Argument;

typedef struct {
    const Function *kernel;
    Position position;
    VEC(Argument) arguments;
    VEC(Stretch) scratch; /* in the workspace: rising, and apart */
    Bytes stack_size;     /* for TVMBackendAllocWorkspace */
    bool has_side_effects, returns_void;
    Cycles cycles;
} Call;

typedef struct {
    Region *region;
    const Function *main;
    const char *prefix;     /* tvmgen_default */
    VEC(Handle) parameters; /* main's */
    bool has_planned_workspace;
    Bytes offset_bits; /* set in some offset into the workspace, which shows its alignment */
    VEC(Call) calls;
} Model;

/* `declarations` is the user's map from kernels to what they touch, or NULL. NULL after errors. */
Model *survey_model(Region *region, const Function *main, const Node *declarations, Diag *diag);

/* Fills in a call from its kernel's entry in that map. */
void read_declaration(Model *model, Call *call, const Node *entry, Diag *diag);

/* An entry for the user to complete. */
const char *declaration_outline(const Model *model, const Call *call);

static inline bool is_workspace_pool(const Argument *argument) {
    return argument->is_pointer && argument->handle.is_pool &&
           argument->handle.kind == MEMORY_WORKSPACE;
}

#endif
