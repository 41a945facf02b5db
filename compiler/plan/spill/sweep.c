#include "plan/spill/sweep.h"

#include "plan/spill/moves.h"

enum { MOVABLE_STRIDES = 2, WINDOW_STRIDES = 3 };

static const double FAULT_SCORE = 1e15;
static const double LATE_PRICE = 16;   /* in units of heat, for each typical lead's time */
static const double EXCESS_PRICE = 16; /* like `traffic_price`, past the limit */
static const double TIME_IN_TRAFFIC =
    0.01; /* what copying time is worth when traffic is the goal */
static const double PACE_AT_THE_END = 0.0625;   /* beside the makespan */
static const double PRESSURE_IN_TRAFFIC = 0.01; /* it leads the way across flat traffic */
static const double PACE_IN_PEAK = 0.1;
static const double MOST_LEADS_GAINED = 8; /* by one change */

struct Sweeper {
    Seeker *seeker;
    Window *window;
    Mover *mover;
    Draft draft, kept;                               /* `kept` has the best of the current window */
    double lead_cycles, tile_bytes, cycles_per_byte; /* typical ones */

    /* For the current sweep, in the score's units. */
    const Sweep *sweep;
    double byte_price, pace_price, pressure_price, unit;
};

Sweeper *sweeper_new(Region *region, Seeker *seeker) {
    const Leads *leads = seeker->leads;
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
        cycles += (double)problem->nodes.items[leads->served[lead]].cycles;
    }
    Sweeper *sweeper = NEW(region, Sweeper);
    *sweeper = (Sweeper){.seeker = seeker,
                         .window = seeker->window,
                         .draft = draft_new(region, leads),
                         .kept = draft_new(region, leads),
                         .lead_cycles = cycles / (leads->count + 1),
                         .tile_bytes = squares / bytes,
                         .cycles_per_byte = copying / bytes};
    sweeper->mover = mover_new(region, seeker->window, &sweeper->draft, &seeker->random);
    return sweeper;
}

static void set_prices(Sweeper *sweeper, const Sweep *sweep) {
    sweeper->sweep = sweep;
    sweeper->window->peak_goal = sweep->peak_goal;
    sweeper->byte_price = sweeper->pace_price = sweeper->pressure_price = 1;
    sweeper->unit = sweeper->tile_bytes;
    if (sweeper->seeker->goal.objective == OBJECTIVE_TIME) {
        sweeper->byte_price = sweep->traffic_price * sweeper->cycles_per_byte;
        sweeper->unit = sweeper->lead_cycles;
        sweeper->pressure_price = 0;
    } else if (sweeper->seeker->goal.objective == OBJECTIVE_TRAFFIC) {
        sweeper->pressure_price = PRESSURE_IN_TRAFFIC;
        sweeper->pace_price = TIME_IN_TRAFFIC / sweeper->cycles_per_byte;
    } else {
        sweeper->unit /= 8;
        sweeper->pace_price = PACE_IN_PEAK;
    }
}

static double score(const Sweeper *sweeper, Cost cost) {
    const Goal *goal = &sweeper->seeker->goal;
    const Window *window = sweeper->window;
    double bytes = (double)cost.bytes + (double)cost.debt + sweeper->pressure_price * cost.pressure;
    double pace = cost.pace;
    if (goal->objective != OBJECTIVE_PEAK && window->end == window->leads->count) {
        pace = (double)cost.cycles + PACE_AT_THE_END * pace;
    }
    if (goal->objective == OBJECTIVE_TIME && cost.bytes > goal->most_bytes) {
        pace += EXCESS_PRICE * sweeper->cycles_per_byte * (double)(cost.bytes - goal->most_bytes);
    }
    double late_leads = (cost.lateness > window->settled.cost.lateness) +
                        (double)cost.lateness / sweeper->lead_cycles;
    return FAULT_SCORE * cost.faults + LATE_PRICE * sweeper->unit * late_leads +
           sweeper->byte_price * bytes + sweeper->pace_price * pace;
}

static void copy_window(Draft *to, const Draft *from, const Window *window) {
    for (uint32_t place = window->first; place < window->end; place++) {
        to->order[place] = from->order[place];
    }
    for (uint32_t turn = window->first_turn; turn < window->end_turn; turn++) {
        const Node *node = &window->problem->nodes.items[window->turns[turn].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            to->hints[use] = from->hints[use];
        }
    }
}

/* The window's claim on the sweep's steps; 0 when it has nothing to gain. */
static double promise(const Sweeper *sweeper, Cost cost) {
    Objective objective = sweeper->seeker->goal.objective;
    Cost settled = sweeper->window->settled.cost;
    double faults = cost.faults - settled.faults + (cost.lateness > settled.lateness);
    return objective == OBJECTIVE_TIME ? 1
           : objective == OBJECTIVE_PEAK
               ? faults + (cost.pressure > 0)
               : faults + (double)(cost.bytes - settled.bytes) / sweeper->tile_bytes;
}

/* A change whose forecast has more traffic than this is not worth simulating. */
static Bytes traffic_cutoff(const Sweeper *sweeper, Cost current, double slack) {
    double gain = sweeper->pace_price * MOST_LEADS_GAINED * sweeper->lead_cycles;
    double extra = (slack + gain) / sweeper->byte_price;
    return !cost_is_sound(current) || extra > 0x1p60 ? UNLIMITED
                                                     : current.bytes + current.debt + (Bytes)extra;
}

/* How much worse a change may be. Mostly little, and nothing once the window has cooled. */
static double draw_slack(Sweeper *sweeper, double warmth) {
    double draw = random_below(&sweeper->seeker->random, 1 << 20) * 0x1p-20;
    return sweeper->sweep->heat * sweeper->unit * warmth * draw * draw * draw;
}

/* A hint must pay at once: one that makes no difference here may well do harm further on. */
static void anneal_window(Sweeper *sweeper, Cost current, uint32_t movable_end, uint64_t steps) {
    Window *window = sweeper->window;
    uint64_t step_limit = window->steps + steps;
    double current_score = score(sweeper, current), best_score = current_score;
    mover_survey(sweeper->mover, movable_end);
    copy_window(&sweeper->kept, &sweeper->draft, window);
    while (++window->steps < step_limit && promise(sweeper, current) > 0) {
        if (!mover_change(sweeper->mover)) {
            continue;
        }
        double slack = draw_slack(sweeper, (double)(step_limit - window->steps) / (double)steps);
        Cost cost = window_try(window, traffic_cutoff(sweeper, current, slack));
        double new_score = score(sweeper, cost);
        if (mover_added_hint(sweeper->mover) ? new_score >= current_score
                                             : new_score > current_score + slack) {
            mover_undo(sweeper->mover);
            continue;
        }
        if (new_score != current_score) {
            mover_survey(sweeper->mover, movable_end);
        }
        if (new_score <= best_score) {
            copy_window(&sweeper->kept, &sweeper->draft, window);
            best_score = new_score;
        }
        current = cost;
        current_score = new_score;
    }
    copy_window(&sweeper->draft, &sweeper->kept, window);
}

/* Shares the steps among windows that promise `total`. With a total of 0, it only adds that up. */
static double slide(Sweeper *sweeper, uint32_t next, double total, uint64_t step_limit) {
    Window *window = sweeper->window;
    uint32_t count = window->leads->count, stride = sweeper->sweep->stride;
    double seen = 0;
    window_rehearse(window, &sweeper->draft, sweeper->seeker->lane_weights);
    for (;; next += stride) {
        uint32_t end = (uint32_t)min_u64(count, next + (uint64_t)(WINDOW_STRIDES - 1) * stride);
        window_extend(window, end);
        Cost cost = window_try(window, UNLIMITED);
        double claim = promise(sweeper, cost) * (end == count ? MOVABLE_STRIDES : 1);
        if (claim > 0 && total > 0) {
            double left = (double)(step_limit - min_u64(step_limit, window->steps));
            double rest = total - seen > total / 64 ? total - seen : total / 64;
            double share = end == count ? 1 : 2 * claim > rest ? 0.5 : claim / rest;
            uint32_t movable_end = end == count ? end : next + (MOVABLE_STRIDES - 1) * stride;
            anneal_window(sweeper, cost, movable_end, (uint64_t)(left * share));
        }
        seen += claim;
        if (end == count) {
            return seen;
        }
        window_settle(window, next);
    }
}

Cost run_sweep(Sweeper *sweeper, Draft *draft, const Sweep *sweep) {
    Window *window = sweeper->window;
    uint64_t step_limit = window->steps + sweep->steps;
    uint32_t count = window->leads->count, windows = count / sweep->stride + 1;
    uint32_t first_cut = 1 + random_below(&sweeper->seeker->random, sweep->stride);
    set_prices(sweeper, sweep);
    draft_copy(&sweeper->draft, draft, window->leads);
    double total = sweeper->seeker->goal.objective == OBJECTIVE_TIME
                       ? windows
                       : slide(sweeper, first_cut, 0, step_limit);
    slide(sweeper, first_cut, total, step_limit);
    draft_copy(draft, &sweeper->draft, window->leads);
    return window_settle(window, count);
}
