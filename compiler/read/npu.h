/* NPU kernels in the format of the 2025 Huawei Cup modelling contest: pipes become units, and
 * caches become pools that spill. The readers return NULL after an error. */
#ifndef SCHEDC_READ_NPU_H
#define SCHEDC_READ_NPU_H

#include "model/graph.h"
#include "read/tree.h"

bool is_npu_json(const Node *root);
Graph *read_npu_json(Region *region, const Node *root, Diag *diag);

/* `path` is either of `<case>_Nodes.csv` and `<case>_Edges.csv`. */
Graph *read_npu_csv(Region *region, const char *path, Diag *diag);

#endif
