/* An application written for TVM's own code. It knows nothing of schedc. */
#include <stdio.h>

#include "tvmgen_default.h"

int main(void) {
    int32_t samples[194] = {1, 2, 3, 4}, output[194];
    struct tvmgen_default_inputs inputs = {samples};
    struct tvmgen_default_outputs outputs = {output};
    if (tvmgen_default_run(&inputs, &outputs) != 0) {
        return 1;
    }
    printf("%d %d %d %d\n", (int)output[0], (int)output[1], (int)output[2], (int)output[3]);
    return 0;
}
