/* Kernels that hash what they read into what they write, and a program that compares the emitted
 * tables with a serial run on the declared storage. hashing.py writes the cases. */
#ifndef SCHEDC_TESTS_HASHING_H
#define SCHEDC_TESTS_HASHING_H

#include <stdbool.h>

#include "schedc.h"

enum { HASH_READ = 1, HASH_WRITE = 2, HASH_SLICED = 4 /* each part touches only its share */ };

typedef struct {
    uint32_t root;
    size_t start, size, align;
    unsigned flags;
} HashOperand;

typedef struct {
    size_t offset, size;
} HashRange;

typedef struct {
    const char *name;
    const HashOperand *operands;
    uint32_t operand_count;
    const HashRange *scratch;
    uint32_t scratch_count;
    uint32_t parts;
    bool reloadable;
} HashOp;

typedef enum { HASH_TEMP, HASH_INPUT, HASH_CONST, HASH_INOUT, HASH_OUTPUT, HASH_STATE } HashRole;

typedef struct {
    const char *name;
    size_t size, align;
    HashRole role;
    bool pooled;
} HashRoot;

typedef struct {
    const char *name;
    const HashRoot *roots;
    uint32_t root_count;
    const HashOp *ops;
    uint32_t op_count;
    void (*reset)(void **addresses); /* also sets the addresses of the roots that are pooled */
    int32_t (*run)(SchedcWorkers *workers, void **addresses);
} HashCase;

extern const HashCase *const HASH_CASES[]; /* up to a NULL */

/* Every op's kernel. The address of each operand follows. `token` is NULL unless it is async. */
int32_t hash_kernel(uint32_t op, uint32_t part, void *token, void *scratch, ...);

#endif
