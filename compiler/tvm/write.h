/* The importer's outputs. */
#ifndef SCHEDC_TVM_WRITE_H
#define SCHEDC_TVM_WRITE_H

#include "tvm/tensors.h"

/* Added to the model's prefix: the description's name, and the kernel that does nothing. */
#define PLAN_SUFFIX "_plan"
#define NOTHING_SUFFIX "_nothing"

/* Added to the name of a kernel that allocates, whose first argument is then a stack. */
#define STACKED_SUFFIX "_on_stack"

/* Files as they are included. */
typedef struct {
    const char *kernels;
    const char *constants; /* NULL when the program links its own */
    const char *header, *prototypes;
    uint32_t workers;
} GlueSettings;

void write_description(FILE *stream, const Model *model, const Naming *naming,
                       const GlueSettings *settings);
void write_prototypes(FILE *stream, const Model *model);
void write_glue(FILE *stream, const Model *model, const Naming *naming,
                const GlueSettings *settings);

#endif
