/* The steps of expand_nest, in the order that it takes them. Each fills in its part of the Nest. */
#ifndef SCHEDC_EXPAND_NEST_STEPS_H
#define SCHEDC_EXPAND_NEST_STEPS_H

#include "base/diag.h"
#include "model/nest.h"

/* dependences.c: the kind of update, the distances, the band and the space choices. False after
 * an error: no array can run the statement. */
bool find_dependences(Region *region, Nest *nest, Diag *diag);

/* True when the reference reads the written array, in a range that the statement writes. */
bool reads_written_range(const Statement *statement, uint32_t reference);

/* Reports why a loop cannot be spread over PEs or, without `as_space`, cannot be cut into tiles.
 * False when it can be. */
bool refuse_loop(const Nest *nest, LoopId loop, bool as_space, Position position, Diag *diag);

/* groups.c: the reference groups and their windows' axes. */
void find_groups(Region *region, Nest *nest);

/* design.c: the derived part of a design, from its space loops and tile sizes. */
void derive_design(const Nest *nest, Design *design);

/* How many buffers the tables give each window of a group when modules have `slots`. Ops cannot
 * stream, so a module with no buffer gets them too. */
uint32_t table_slots(const Nest *nest, const Design *design, uint32_t group, uint32_t slots);

/* blocking.c: how the tables' PE kernel uses vector registers. */
Blocking choose_blocking(const Nest *nest, const Design *design);

/* True for a long sum of 8- or 16-bit operands. Compilers have instructions for those that
 * multiply and widen at once, which beat widening each operand to a lane. */
bool has_narrow_dot_product(const Nest *nest, const Design *design, LoopId dot_loop);

/* cost.c: estimates in cycles, of a whole run on the request's target and of the tables' ops. */
double estimate_run(const Nest *nest, const Design *design, uint32_t workers);
double estimate_pe_op(const Nest *nest, const Design *design);
double estimate_transfer_op(const Nest *nest, const Design *design, uint32_t group);

typedef struct {
    Candidate candidate;
    double excess; /* how many times over the limits it is; 1 within them */
    double cost;   /* its cycles, with a price on PEs and bytes */
} Tuned;

/* tune.c: the design with the least excess, then the least cost, that it finds for a space. */
Tuned tune_design(const Graph *graph, const Nest *nest, Space space);

/* choose.c: the candidates and the design. False after an error: what was asked for is not legal,
 * or is over a limit. */
bool choose_design(const Graph *graph, Nest *nest, Diag *diag);

/* modules.c: the modules and their streams. */
void list_modules(Region *region, Nest *nest);

/* lower.c: the rounds, and then one round's ops and buffers with this many slots. */
void plan_rounds(Nest *nest);
void lower_modules(Graph *graph, const Nest *nest, uint32_t slots);

/* The most that those buffers can take in a pool. */
Bytes table_bytes(const Nest *nest, const Design *design);

/* What `max_bytes` limits. */
static inline Bytes target_bytes(const Nest *nest, const Design *design) {
    return nest->request.target == TARGET_HLS ? design->bytes : table_bytes(nest, design);
}

#endif
