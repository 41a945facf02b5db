#ifndef TVMGEN_DEFAULT_H
#define TVMGEN_DEFAULT_H

#include <stdint.h>

struct tvmgen_default_inputs {
    void *samples;
};

struct tvmgen_default_outputs {
    void *output;
};

int32_t tvmgen_default_run(struct tvmgen_default_inputs *inputs,
                           struct tvmgen_default_outputs *outputs);

#endif
