/* Local search in sweeps. A sweep slides a window over the draft: it anneals the window's first two
 * strides, judges them at the end of the third, settles the first and moves on. Sweeps differ in
 * stride and heat, and each starts from a draft that an earlier one left. */

#include "plan/spill/moves.h"
#include "plan/spill/seeker.h"

enum { MOVABLE_STRIDES = 2, WINDOW_STRIDES = 3 };

static const double FAULT_SCORE = 1e15;

typedef struct {
    uint32_t stride;
    uint64_t steps;
    double byte_price, pace_price; /* in the score */
    double debt_weight;
    double heat; /* the most that an accepted change adds to it, at first */
} Sweep;

typedef struct {
    Seeker *seeker;
    Window *window;
    Mover *mover;
    Draft draft, kept; /* `kept` has the best of the current window */
    Sweep sweep;
    double lead_cycles, tile_bytes, cycles_per_byte; /* typical ones */
    double traffic_price;                            /* in cycles for a byte */
} Refiner;

static double score(const Refiner *refiner, Cost cost) {
    const Goal *goal = &refiner->seeker->goal;
    double pace = cost.pace,
           bytes = (double)cost.bytes + refiner->sweep.debt_weight * (double)cost.debt;
    if (goal->objective == OBJECTIVE_TIME && cost.bytes > goal->most_bytes) {
        pace += 16 * refiner->cycles_per_byte * (double)(cost.bytes - goal->most_bytes);
    }
    if (goal->objective != OBJECTIVE_PEAK &&
        refiner->window->end == refiner->window->leads->count) {
        pace = (double)cost.cycles + (pace - cost.pace) + cost.pace / 16;
    }
    return FAULT_SCORE * cost.faults + refiner->sweep.byte_price * bytes +
           refiner->sweep.pace_price * pace;
}

static void copy_window(Draft *to, const Draft *from, const Window *window) {
    for (uint32_t place = window->first; place < window->end; place++) {
        LeadId lead = to->order[place] = from->order[place];
        to->reverses[lead] = from->reverses[lead];
    }
    for (uint32_t turn = window->first_turn; turn < window->end_turn; turn++) {
        const Activity *node = &window->problem->nodes.items[window->turns[turn].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            to->hints[use] = from->hints[use];
        }
    }
}

static bool is_worth_a_search(const Refiner *refiner, Cost cost) {
    const Seeker *seeker = refiner->seeker;
    Cost settled = refiner->window->settled.cost;
    if (cost.faults > settled.faults || seeker->goal.objective == OBJECTIVE_TIME) {
        return true;
    }
    return seeker->goal.objective == OBJECTIVE_TRAFFIC
               ? cost.bytes > settled.bytes
               : cost.bytes >= seeker->best_cost.bytes - seeker->best_cost.bytes / 16;
}

/* A change whose forecast has more traffic than this is not worth simulating. */
static Bytes traffic_cutoff(const Refiner *refiner, Cost current, double slack) {
    const Sweep *sweep = &refiner->sweep;
    double extra = (slack + sweep->pace_price * 8 * refiner->lead_cycles) / sweep->byte_price;
    return current.faults > 0 || extra > 0x1p60 ? UNLIMITED
                                                : current.bytes + current.debt + (Bytes)extra;
}

static void anneal_window(Refiner *refiner, uint32_t movable_end, uint64_t steps) {
    Window *window = refiner->window;
    uint64_t step_limit = window->steps + steps;
    Cost current = window_try(window, UNLIMITED);
    double current_score = score(refiner, current), best_score = current_score;
    mover_survey(refiner->mover, movable_end);
    copy_window(&refiner->kept, &refiner->draft, window);
    while (++window->steps < step_limit && is_worth_a_search(refiner, current)) {
        if (!mover_change(refiner->mover)) {
            continue;
        }
        double cooled = (double)(step_limit - window->steps) / (double)steps;
        double draw = random_below(&refiner->seeker->random, 1 << 20) * 0x1p-20;
        double slack = refiner->sweep.heat * cooled * draw * draw * draw;
        Cost cost = window_try(window, traffic_cutoff(refiner, current, slack));
        double new_score = score(refiner, cost);
        if (new_score > current_score + slack ||
            (new_score >= current_score && mover_added_hint(refiner->mover))) {
            mover_undo(refiner->mover);
            continue;
        }
        if (new_score != current_score) {
            mover_survey(refiner->mover, movable_end);
        }
        if (new_score <= best_score) {
            copy_window(&refiner->kept, &refiner->draft, window);
            best_score = new_score;
        }
        current = cost;
        current_score = new_score;
    }
    copy_window(&refiner->draft, &refiner->kept, window);
}

static Cost run_sweep(Refiner *refiner) {
    Window *window = refiner->window;
    uint32_t count = window->leads->count, stride = refiner->sweep.stride;
    uint64_t step_limit = window->steps + refiner->sweep.steps;
    window_rehearse(window, &refiner->draft, refiner->seeker->lane_weights);
    uint32_t next = 1 + random_below(&refiner->seeker->random, stride);
    for (;; next += stride) {
        uint32_t end = (uint32_t)min_u64(count, next + (uint64_t)(WINDOW_STRIDES - 1) * stride);
        uint64_t left = step_limit - min_u64(step_limit, window->steps);
        uint32_t windows_after = (uint32_t)divide_up(count - end, stride);
        window_extend(window, end);
        if (end == count) {
            anneal_window(refiner, end, left);
            return window_settle(window, end);
        }
        anneal_window(refiner, next + (MOVABLE_STRIDES - 1) * stride, left / (windows_after + 2));
        window_settle(window, next);
    }
}

static void measure_scales(Refiner *refiner) {
    const Leads *leads = refiner->seeker->leads;
    const Problem *problem = leads->problem;
    double bytes = 1, squares = 1, copying = 1, cycles = 1;
    for (TileId id = 0; id < problem->tiles.count; id++) {
        const Tile *tile = &problem->tiles.items[id];
        if (tile->is_tracked) {
            bytes += (double)tile->size;
            squares += (double)tile->size * (double)tile->size;
            copying += (double)tile->copy_cycles;
        }
    }
    for (LeadId lead = 0; lead < leads->count; lead++) {
        cycles += (double)problem->nodes.items[lead_node(leads, lead)].cycles;
    }
    refiner->tile_bytes = squares / bytes;
    refiner->cycles_per_byte = copying / bytes;
    refiner->lead_cycles = cycles / (leads->count + 1);
}

static Sweep plan_sweep(Refiner *refiner, uint64_t steps) {
    Seeker *seeker = refiner->seeker;
    uint32_t stride = 6 << random_below(&seeker->random, 4);
    double heat = 1 * (0.25 * (1 << random_below(&seeker->random, 3)));
    Sweep sweep = {stride, steps, 1, 1, 1, heat * refiner->tile_bytes};
    if (seeker->goal.objective == OBJECTIVE_TIME) {
        sweep.byte_price = refiner->traffic_price;
        sweep.heat = heat * refiner->lead_cycles;
    } else if (seeker->goal.objective == OBJECTIVE_TRAFFIC) {
        sweep.pace_price = 0.01 / refiner->cycles_per_byte;
    } else {
        sweep.heat /= 8;
    }
    return sweep;
}

void refine(Seeker *seeker) {
    Region *region = region_new();
    const Leads *leads = seeker->leads;
    Refiner refiner = {.seeker = seeker,
                       .window = seeker->window,
                       .draft = draft_new(region, leads),
                       .kept = draft_new(region, leads)};
    refiner.mover = mover_new(region, seeker->window, &refiner.draft, &seeker->random);
    measure_scales(&refiner);
    bool is_tight =
        seeker->best_cost.bytes >= seeker->goal.most_bytes - seeker->goal.most_bytes / 32;
    refiner.traffic_price = refiner.cycles_per_byte * (is_tight ? 2 : 0.125);
    uint64_t steps = seeker_steps_left(seeker) / 8 + 1;
    steps = max_u64(steps, 100 * (uint64_t)leads->problem->nodes.count);
    draft_copy(&refiner.draft, &seeker->best, leads);
    for (uint64_t left; leads->count > 0 && (left = seeker_steps_left(seeker)) > 0;) {
        refiner.sweep = plan_sweep(&refiner, min_u64(steps, left));
        Cost cost = run_sweep(&refiner);
        refiner.traffic_price *= cost.bytes > seeker->goal.most_bytes ? 2 : 0.75;
        if (!seeker_offer(seeker, &refiner.draft, cost) && random_below(&seeker->random, 2) == 0) {
            draft_copy(&refiner.draft, &seeker->best, leads);
        }
    }
    region_free(region);
}
