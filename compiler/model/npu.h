/* What a graph in the NPU contest's format adds to its Graph: the ids that its plan files use.
 *
 * Such a graph also follows the contest's accounting. Every spill is a pair of steps: a DROP and a
 * RELOAD while the buffer is as its COPY_IN left it, else a SPILL_OUT and a SPILL_IN. A RELOAD runs
 * on the pool's `in_unit` and takes spill_cycles, not its op's unit and cycles. */
#ifndef SCHEDC_MODEL_NPU_H
#define SCHEDC_MODEL_NPU_H

#include "model/graph.h"

/* An ALLOC or FREE that edges tie to more than its buffer's users is an op, and NO_ID here. */
typedef struct {
    uint64_t id;
    uint32_t alloc_node, free_node;
} NpuBuffer;

struct NpuKernel {
    const char *case_name;
    uint32_t node_count;
    const uint32_t *op_nodes; /* by op */
    const NpuBuffer *buffers; /* for the graph's first buffers, which are those in caches */
    uint32_t buffer_count;
    const bool *is_single; /* by pool: in an order alone it holds one buffer, and adds no peak */
};

static inline bool npu_pool_is_single(const Graph *graph, PoolId pool) {
    return graph->npu && graph->npu->is_single[pool];
}

#endif
