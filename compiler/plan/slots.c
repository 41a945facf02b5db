#include "plan/slots.h"

#include "base/arith.h"
#include "model/nest.h"
#include "plan/depend.h"

static void measure_chains(Region *region, const Flow *flow, SlotTrial *trial) {
    const Dag *dag = &flow->dag;
    uint32_t *depths = NEW_ARRAY(region, uint32_t, flow->tasks.count);
    Cycles *ends = NEW_ARRAY(region, Cycles, flow->tasks.count);
    for (TaskId task = 0; task < flow->tasks.count; task++) {
        for (uint32_t edge = dag->first_edge[task]; edge < dag->first_edge[task + 1]; edge++) {
            depths[task] = max_u32(depths[task], depths[dag->edges[edge].from]);
            ends[task] = max_u64(ends[task], ends[dag->edges[edge].from]);
        }
        depths[task] += flow->tasks.items[task].op != NO_ID;
        ends[task] += flow->tasks.items[task].cycles;
        trial->depth = max_u32(trial->depth, depths[task]);
        trial->cycles = max_u64(trial->cycles, ends[task]);
    }
}

bool measure_slots(Graph *graph, Diag *diag) {
    if (!graph->nest) {
        return true;
    }
    Nest *nest = region_copy(graph->region, graph->nest, 1, sizeof *nest);
    Region *scratch = region_new();
    bool is_measured = true;
    for (size_t index = 0; index < COUNT_OF(nest->trials) && is_measured; index++) {
        const Flow *flow = depend(scratch, nest->trials[index].graph, false, diag);
        is_measured = flow != NULL;
        if (flow) {
            measure_chains(scratch, flow, &nest->trials[index]);
        }
    }
    region_free(scratch);
    graph->nest = nest;
    return is_measured;
}
