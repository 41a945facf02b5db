/* An application that knows nothing of schedc. Usage: program RUNS BYTES float|int8
 *
 * It runs a model with one input and one output of at most BYTES, on new input each time, and
 * prints a hash of each output, then the seconds of the fastest run. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tvm/runtime/c_backend_api.h"

int32_t tvmgen_default_run(void **inputs, void **outputs);

/* A stack, as on a microcontroller, which two workers would corrupt. */
static _Alignas(16) char stack[1 << 20], *top = stack;

void *TVMBackendAllocWorkspace(int device_type, int device, uint64_t size, int type, int bits) {
    (void)device_type, (void)device, (void)type, (void)bits;
    char *block = top;
    top += (size + 15) / 16 * 16;
    return block;
}

int TVMBackendFreeWorkspace(int device_type, int device, void *block) {
    (void)device_type, (void)device;
    top = block;
    return 0;
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void fill(void *input, size_t size, int is_float) {
    static uint32_t state = 1;
    for (size_t i = 0; i < size / 4; i++) {
        state = state * 1664525U + 1013904223U;
        if (is_float) {
            ((float *)input)[i] = (float)(state >> 24) / 64;
        } else {
            ((uint32_t *)input)[i] = state ^ state >> 16;
        }
    }
}

int main(int argc, char **argv) {
    size_t size = argc == 4 ? strtoul(argv[2], NULL, 10) + 4 : 4;
    void *input = calloc(1, size), *output = calloc(1, size);
    double fastest = 1e9;
    int32_t status = argc != 4;
    for (long run = status ? 0 : strtol(argv[1], NULL, 10); run > 0 && status == 0; run--) {
        fill(input, size, argv[3][0] == 'f');
        double start = now();
        status = tvmgen_default_run(&input, &output);
        double seconds = now() - start;
        fastest = seconds < fastest ? seconds : fastest;
        uint32_t hash = 0;
        for (size_t i = 0; i < size; i++) {
            hash = hash * 31 + ((unsigned char *)output)[i];
        }
        printf("%08x ", (unsigned)hash);
    }
    printf("\n%f\n", fastest);
    free(input);
    free(output);
    return status != 0;
}
