/* What the verifier's checks share. verify.c runs them in the order declared here, and each may
 * rely on those before it having passed. */
#ifndef SCHEDC_VERIFY_CHECK_H
#define SCHEDC_VERIFY_CHECK_H

#include "base/diag.h"
#include "verify/layout.h"

typedef struct {
    Region *region; /* for what several checks use */
    const Plan *plan;
    const Graph *graph;
    Diag *diag;
    const char **step_names; /* made when first needed */

    /* Set by check_shape. */
    StepId *first_part, *last_part; /* by op */
    StepId *next_part;              /* by step: the op's next part, or NO_ID */

    /* Set by check_storage. By root: it must stay at its pin, or is free to move and has not. */
    const bool *keeps_pin;

    /* Set once the addresses are known to be within their pools. */
    Layout layout;
    Grid grid;         /* cut at both ends of every operand, home and placement */
    Cells *footprints; /* by operand */
    Cells *homes;      /* by buffer: its footprint there */
} Check;

/* Each takes a region that is freed when it returns. */
void check_shape(Check *check, Region *scratch);      /* indices, and each part exactly once */
void check_pools(Check *check, Region *scratch);      /* their sizes and alignments */
void check_storage(Check *check, Region *scratch);    /* each address: pool, pin, alignment, home */
void check_operands(Check *check, Region *scratch);   /* how one step's operands overlap */
void check_bytes(Check *check, Region *scratch);      /* each read sees the serial bytes */
void check_order(Check *check, Region *scratch);      /* conflicting steps have a path */
void check_timing(Check *check, Region *scratch);     /* lanes, depths, times and traffic */
void check_placements(Check *check, Region *scratch); /* they describe the operands */
void check_links(Check *check, Region *scratch);      /* they describe the dag */

/* For messages. A step's name comes with its quotes; an address reads `arena+16`. */
const char *check_step_name(Check *check, StepId id);
const char *check_address_name(Check *check, Address address);

/* Reports an error at the step's op or buffer. The message follows the step's name. */
void step_fault(Check *check, StepId id, const char *format, ...) PRINTF_LIKE(3);

/* Reports an error at the buffer. The message follows the buffer's name. */
void buffer_fault(Check *check, BufferId id, const char *format, ...) PRINTF_LIKE(3);

static inline const Step *check_step(const Check *check, StepId step) {
    return &check->plan->steps.items[step];
}

static inline const Buffer *check_buffer(const Check *check, BufferId buffer) {
    return &check->graph->buffers.items[buffer];
}

/* The parts of an op share their operands, so the first stands for all. A join stands for none. */
static inline bool step_leads(const Step *step) {
    return step->kind != STEP_JOIN && step->part == 0;
}

static inline StepId check_lead(const Check *check, StepId id) {
    const Step *step = check_step(check, id);
    return step->kind == STEP_CALL ? check->first_part[step->op] : id;
}

static inline bool step_runs_op(const Step *step) {
    return step->kind == STEP_CALL || step->kind == STEP_RELOAD;
}

/* The operand through which a spill, drop or reload empties or fills a pool. */
const Operand *moved_operand(const Plan *plan, const Step *step);

static inline bool check_keeps_pin(const Check *check, BufferId buffer) {
    return check->keeps_pin[check_buffer(check, buffer)->root];
}

/* grid_cells, for an extent that is likely to be at the buffer's home. */
static inline Cells check_cells(const Check *check, BufferId buffer, Extent extent) {
    return grid_cells_near(&check->grid, extent, check->homes[buffer]);
}

/* Where a placement is judged. A pinned buffer is judged in its declared storage, because the
 * placements of pins may overlap so long as the bytes in use do not. */
Extent check_held_bytes(const Check *check, BufferId buffer, Address address, Bytes size);

#endif
