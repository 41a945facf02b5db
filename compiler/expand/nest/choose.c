/* Checks the user's part of the design, and takes the best of the space choices left open. */
#include <inttypes.h>
#include <math.h>

#include "expand/nest/steps.h"

static bool check_request(const Nest *nest, Diag *diag) {
    const NestRequest *request = &nest->request;
    bool is_refused = false;
    for (uint32_t dimension = 0; dimension < request->space.count; dimension++) {
        is_refused |= refuse_loop(nest, request->space.loops[dimension], true,
                                  request->space_positions[dimension], diag);
    }
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        int64_t part = request->array_part[loop];
        if (nest->update == UPDATE_RECURRENCE && part &&
            part < nest->statement.loops.items[loop].extent) {
            is_refused |= refuse_loop(nest, loop, false, request->part_positions[loop], diag);
        }
    }
    return !is_refused;
}

typedef struct {
    uint64_t amount, limit;
    const char *unit, *limit_name;
    Position position;
} Demand;

/* The pool's capacity steers the choice but is not checked here: the planner may still fit it. */
static bool check_limits(const Nest *nest, Diag *diag) {
    const NestRequest *request = &nest->request;
    const Design *design = &nest->design;
    const Demand demands[] = {
        {design_pe_count(design), request->max_pes, "PEs", "'max_pes'", request->max_pes_position},
        {target_bytes(nest, design), request->max_bytes, "bytes", "'max_bytes'",
         request->max_bytes_position},
        {design_pe_count(design), NEST_PE_LIMIT, "PEs", "the limit", request->position},
        {design->tile_count, NEST_TILE_LIMIT, "tiles", "the limit", request->position},
        {table_bytes(nest, design), NEST_BYTE_LIMIT, "bytes", "the limit", request->position},
    };
    for (size_t index = 0; index < COUNT_OF(demands); index++) {
        const Demand *demand = &demands[index];
        if (demand->limit && demand->amount > demand->limit) {
            diag_error(diag, demand->position,
                       "the nearest design has %" PRIu64 " %s, but %s is %" PRIu64
                       "; change 'array_part' or 'latency', or leave them out",
                       demand->amount, demand->unit, demand->limit_name, demand->limit);
            return false;
        }
    }
    return true;
}

bool choose_design(const Graph *graph, Nest *nest, Diag *diag) {
    if (!check_request(nest, diag)) {
        return false;
    }
    bool is_given = nest->request.space.count > 0;
    Tuned best = {.excess = INFINITY};
    for (uint32_t index = 0; index < (is_given ? 1 : nest->space_choices.count); index++) {
        Tuned tuned = tune_design(
            graph, nest, is_given ? nest->request.space : nest->space_choices.items[index]);
        VEC_PUSH(graph->region, &nest->candidates, tuned.candidate);
        if (tuned.excess < best.excess || (tuned.excess == best.excess && tuned.cost < best.cost)) {
            best = tuned;
        }
    }
    nest->design = best.candidate.design;
    return check_limits(nest, diag);
}
