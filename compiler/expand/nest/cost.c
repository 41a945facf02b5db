/* The cost model. Its cycles are rough, and serve to rank designs and to order the tables' ops.
 *
 * For tables it pictures workers with 32-byte vectors. For HLS it pictures PEs that take one step
 * a cycle, and a memory port for each group that moves one element a cycle. */
#include <math.h>

#include "expand/nest/steps.h"

static const double OP_CYCLES = 400;        /* to hand an op to a worker and start it */
static const double SCALAR_CYCLES = 1.5;    /* for an iteration without vectors */
static const double DOT_CYCLES = 0.06;      /* for one in a dot product of narrow integers */
static const double ROW_CYCLES = 12;        /* to start copying a row of a window */
static const double TRANSPOSE_CYCLES = 1.5; /* for an element that is copied on its own */
static const double STEP_CYCLES = 2;        /* for a block's loads and its loop, in each step */
static const double VECTOR_BYTES = 32;
static const double ADDER_LATENCY = 4;
static const double CACHE_BYTES = 256 * 1024;

static double share_iterations(const Nest *nest, const Design *design, LoopSet loops) {
    double iterations = 1;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        iterations *= loop_is_in(loops, loop) ? (double)design->share[loop] : 1;
    }
    return iterations;
}

static double blocked_cycles(const Nest *nest, const Design *design, int64_t rows) {
    const Blocking *blocking = &design->blocking;
    double size = SCALAR_SIZES[nest_array(nest, nest_results(nest))->type];
    double vectors = (double)rows * fmax(2, (double)blocking->width * size / VECTOR_BYTES);
    double blocks =
        share_iterations(nest, design, ~nest->reductions) / (double)(rows * blocking->width);
    double steps = share_iterations(nest, design, nest->reductions);
    double issue =
        scalar_is_real(nest_array(nest, nest_results(nest))->type) ? vectors / 2 : vectors;
    double step_cycles = STEP_CYCLES + fmax(issue, nest->reductions ? ADDER_LATENCY : 0);
    return blocks * (steps * step_cycles + 2 * vectors + ROW_CYCLES);
}

static double plain_cycles(const Nest *nest, const Design *design) {
    LoopId dot_loop = design->blocking.dot_loop;
    double iterations = share_iterations(nest, design, ~0U);
    if (has_narrow_dot_product(nest, design, dot_loop)) {
        return iterations * (DOT_CYCLES + ADDER_LATENCY / (double)design->share[dot_loop]);
    }
    return iterations * SCALAR_CYCLES;
}

double estimate_pe_op(const Nest *nest, const Design *design) {
    const Blocking *blocking = &design->blocking;
    double cycles = blocking->lane_loop == NO_ID
                        ? plain_cycles(nest, design)
                        : (blocked_cycles(nest, design, blocking->rows) +
                           blocked_cycles(nest, design, blocking->fewer_rows)) /
                              2;
    double bytes = 0;
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        bytes += (double)window_bytes(nest, design, group);
    }
    return OP_CYCLES + cycles * (bytes > CACHE_BYTES ? 1.2 : 1) + bytes / VECTOR_BYTES;
}

double estimate_transfer_op(const Nest *nest, const Design *design, uint32_t group) {
    const ReferenceGroup *windows = &nest->groups.items[group];
    const Route *route = &design->routes[group];
    double cells = (double)route->cells;
    if (windows->axes.count == 0) {
        return OP_CYCLES;
    }
    uint32_t last = windows->axes.count - 1;
    LoopId fast_loop = blocking_fast_loop(&design->blocking);
    uint32_t fast_axis = fast_loop == NO_ID ? NO_ID : group_axis(windows, fast_loop);
    bool is_straight =
        windows->axes.items[last].stride == 1 && (fast_axis == NO_ID || fast_axis == last);
    double copying = is_straight ? 3 * (double)window_bytes(nest, design, group) / VECTOR_BYTES
                                 : TRANSPOSE_CYCLES * cells;
    return OP_CYCLES + copying + ROW_CYCLES * cells / (double)route->shape[last];
}

/* How many PEs run one after another in a tile, because each needs the last one's results. */
static double chain_length(const Nest *nest, const Design *design) {
    double length = 1;
    for (uint32_t dimension = 0; dimension < design->space.count; dimension++) {
        if (nest_has_edges(nest, &design->space, dimension) ||
            design->routes[nest_results(nest)].flows[dimension]) {
            length += (double)design->pes[dimension] - 1;
        }
    }
    return length;
}

/* The part of the PEs' shares that they run, which ragged tiles bring below 1. */
static double busy_fraction(const Nest *nest, const Design *design) {
    const Blocking *blocking = &design->blocking;
    double fraction = 1;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        uint32_t dimension = space_dimension(&design->space, loop);
        double pes = dimension == NO_ID ? 1 : (double)design->pes[dimension];
        double block = (double)(loop == blocking->lane_loop  ? blocking->width
                                : loop == blocking->row_loop ? blocking->rows
                                                             : 1);
        double run = ceil((double)nest->statement.loops.items[loop].extent / block) * block;
        fraction *= run / ((double)design->tiles[loop] * pes * (double)design->share[loop]);
    }
    return fraction;
}

static double moves_of(const Nest *nest, const Design *design, uint32_t group) {
    return (double)design->tile_count /
           (double)route_period(nest, &design->routes[group], design->tiles);
}

static double estimate_tables(const Nest *nest, const Design *design, double workers) {
    double pes = (double)design_pe_count(design);
    double pe_op = estimate_pe_op(nest, design);
    double transfers = 0;
    double stores = 0; /* these take turns, since they all update one array */
    double longest_transfer = 0;
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        double op = estimate_transfer_op(nest, design, group);
        double moving = op * design->routes[group].holders * moves_of(nest, design, group);
        transfers += moving;
        stores += group == nest_results(nest) ? moving : 0;
        longest_transfer = fmax(longest_transfer, op);
    }
    double tiles = (double)design->tile_count;
    double work = tiles * pes * fmax(OP_CYCLES, pe_op * busy_fraction(nest, design)) + transfers;
    double longest_chain = tiles * chain_length(nest, design) * pe_op + stores;
    /* No list schedule is longer than work / workers + chain, and few come near that. */
    double shared = work / workers;
    double waiting = workers > 1 ? 0.1 * fmin(shared, longest_chain) + longest_transfer : 0;
    return fmax(shared, longest_chain) + waiting;
}

static double estimate_hls(const Nest *nest, const Design *design) {
    double steps = 1;
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        steps *= (double)design_steps(nest, design, loop);
    }
    const Route *results = &design->routes[nest_results(nest)];
    if (nest->reductions && scalar_is_real(nest_array(nest, nest_results(nest))->type)) {
        bool is_interleaved = !route_flows(results);
        bool has_one_sum = share_iterations(nest, design, nest->reductions) <= (double)design->simd;
        steps *=
            has_one_sum ? 1 : ceil(ADDER_LATENCY / (is_interleaved ? (double)results->cells : 1));
    }
    double waves = nest->update == UPDATE_RECURRENCE ? chain_length(nest, design) : 1;
    double computing = (double)design->tile_count * steps * waves;
    double hidden = 0;
    double exposed = 0;
    double first_windows = 0;
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        const Route *route = &design->routes[group];
        double cells = (double)route->cells * route->holders;
        double moving = cells * moves_of(nest, design, group);
        bool overlaps = route->slots == 2 || (route->slots == 0 && route_flows(route));
        hidden = fmax(hidden, overlaps ? moving : 0);
        exposed = fmax(exposed, overlaps ? 0 : moving);
        first_windows = fmax(first_windows, route->slots == 2 ? cells : 0);
    }
    return fmax(computing, hidden) + exposed + first_windows +
           (double)(design->pes[0] + design->pes[1]);
}

double estimate_run(const Nest *nest, const Design *design, uint32_t workers) {
    return nest->request.target == TARGET_HLS ? estimate_hls(nest, design)
                                              : estimate_tables(nest, design, workers);
}
