/* Chooses what to spill from capacities alone. The victim is the tile that buys the most time for
 * its price, which for tiles of one size is the one needed last: Belady's optimal choice. */
#include "plan/spill/window.h"

static const float LONGER_STAY_FACTOR = 1.0F / 64;

typedef struct {
    TileId id;
    uint32_t upcoming, last_turn;
    UseId first_use, last_use; /* of this stay, inside the window; or NO_ID */
    Content content;
    Bytes size;
} Resident;

typedef struct {
    Resident *residents;
    uint32_t count;
    Bytes used, limit, live;
} Occupancy;

struct Forecast {
    Occupancy *occupancies; /* by pool */
    uint32_t *seats;        /* by tile: its place among the residents, or NO_ID */
    uint8_t *contents;      /* by tile, while it is away */
    Bytes traffic;
};

Forecast *forecast_new(Region *region, const Problem *problem) {
    Forecast *forecast = NEW(region, Forecast);
    forecast->occupancies = NEW_ARRAY(region, Occupancy, problem->graph->pools.count);
    forecast->seats = NEW_ARRAY(region, uint32_t, problem->tiles.count);
    forecast->contents = NEW_ARRAY(region, uint8_t, problem->tiles.count);
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        forecast->occupancies[pool].residents =
            NEW_ARRAY(region, Resident, problem->pools[pool].tile_count);
    }
    return forecast;
}

static inline void admit(Forecast *forecast, Occupancy *occupancy, Resident resident) {
    forecast->seats[resident.id] = occupancy->count;
    occupancy->residents[occupancy->count++] = resident;
    occupancy->used += resident.size;
}

static inline void dismiss(Window *window, Occupancy *occupancy, uint32_t seat) {
    Resident *resident = &occupancy->residents[seat];
    TileId id = resident->id;
    if (resident->first_use != NO_ID) {
        window->prospects[resident->first_use].until = resident->last_turn;
    }
    occupancy->used -= resident->size;
    *resident = occupancy->residents[--occupancy->count];
    window->forecast->seats[resident->id] = seat;
    window->forecast->seats[id] = NO_ID;
}

static void send_away(Window *window, Occupancy *occupancy, uint32_t seat) {
    const Resident *resident = &occupancy->residents[seat];
    Forecast *forecast = window->forecast;
    forecast->traffic +=
        leaving_traffic(&window->problem->tiles.items[resident->id], resident->content);
    forecast->contents[resident->id] =
        (uint8_t)content_after_leaving(window->problem, resident->content);
    if (resident->last_use == NO_ID) {
        VEC_PUSH(window->region, &window->early_leavers, resident->id);
    } else {
        window->prospects[resident->last_use].leaves = true;
    }
    dismiss(window, occupancy, seat);
}

/* Among the first `count` residents. NO_ID when none can leave. */
static uint32_t choose_victim(Window *window, const Occupancy *occupancy, uint32_t count,
                              Bytes shortage, uint32_t now) {
    const Policy *policy = &window->draft->policy;
    uint32_t best = NO_ID, first = crowd_start(now + count, count), seen = 0;
    float best_gain = 0, best_price = 1;
    for (; seen < count && (seen < CROWD || best == NO_ID); seen++) {
        uint32_t seat = first + seen - (first + seen < count ? 0 : count);
        const Resident *resident = &occupancy->residents[seat];
        const Tile *tile = &window->problem->tiles.items[resident->id];
        if (resident->upcoming == now || !tile->can_leave) {
            continue;
        }
        float span =
            (float)(resident->upcoming - now) + policy->age * (float)(now - resident->last_turn);
        float gain = span * (float)(int64_t)min_u64(tile->size, shortage);
        float price = leaving_price(policy, tile, resident->content);
        if (gain * best_price <= best_gain * price) {
            continue;
        }
        UseId use =
            resident->last_use == NO_ID ? window->tiles[resident->id].last_use : resident->last_use;
        if (use != NO_ID && window->draft->hints[use].stay == STAY_LONGER) {
            gain *= LONGER_STAY_FACTOR;
        }
        if (gain * best_price > best_gain * price) {
            best = seat;
            best_gain = gain;
            best_price = price;
        }
    }
    window->steps += seen / 16;
    return best;
}

static void swap_seats(Forecast *forecast, Occupancy *occupancy, uint32_t one, uint32_t other) {
    Resident resident = occupancy->residents[one];
    occupancy->residents[one] = occupancy->residents[other];
    occupancy->residents[other] = resident;
    forecast->seats[occupancy->residents[one].id] = one;
    forecast->seats[resident.id] = other;
}

/* Victims gather in the last seats. A later, larger one can make an earlier one needless. */
static void make_room(Window *window, Occupancy *occupancy, Bytes shared, uint32_t now) {
    uint32_t staying = occupancy->count;
    Bytes used = occupancy->used - shared;
    while (used > occupancy->limit) {
        uint32_t seat = choose_victim(window, occupancy, staying, used - occupancy->limit, now);
        if (seat == NO_ID) {
            break;
        }
        used -= occupancy->residents[seat].size;
        swap_seats(window->forecast, occupancy, seat, --staying);
    }
    for (uint32_t seat = occupancy->count; seat-- > staying;) {
        Bytes size = occupancy->residents[seat].size;
        if (used + size <= occupancy->limit) {
            used += size;
        } else {
            send_away(window, occupancy, seat);
        }
    }
}

static void start_forecast(Window *window) {
    const Problem *problem = window->problem;
    const Policy *policy = &window->draft->policy;
    Forecast *forecast = window->forecast;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        Occupancy *occupancy = &forecast->occupancies[pool];
        Bytes capacity = problem->pools[pool].capacity;
        float reserve = pool == policy->reserved_pool ? policy->reserve : 0;
        occupancy->count = 0;
        occupancy->used = 0;
        occupancy->live = window->machine.live[pool];
        occupancy->limit =
            policy->forecasts ? capacity - (Bytes)(reserve * (float)capacity) : UNLIMITED;
    }
    for (uint32_t i = 0; i < window->saved.count; i++) {
        TileId id = window->saved.items[i].id;
        const TileState *state = &window->tiles[id];
        forecast->seats[id] = NO_ID;
        forecast->contents[id] = state->content;
        if (state->is_resident) {
            const Tile *tile = &problem->tiles.items[id];
            admit(forecast, &forecast->occupancies[tile->pool],
                  (Resident){id, state->upcoming, state->last_turn, NO_ID, NO_ID, state->content,
                             tile->size});
        }
    }
    forecast->traffic = 0;
    window->early_leavers.count = 0;
}

static inline void finish_use(Window *window, UseId id, uint32_t now) {
    TileUse use = window->problem->uses.items[id];
    Occupancy *occupancy = &window->forecast->occupancies[use.pool];
    uint32_t seat = window->forecast->seats[use.tile];
    Resident *resident = &occupancy->residents[seat];
    resident->upcoming = window->prospects[id].next;
    resident->last_turn = now;
    resident->last_use = id;
    resident->content = content_after(use.kind, resident->content);
    if (resident->upcoming == NEVER) {
        occupancy->live -= use.size;
        dismiss(window, occupancy, seat);
    } else if (window->draft->hints[id].stay == STAY_NO_LONGER &&
               window->problem->tiles.items[use.tile].can_leave) {
        send_away(window, occupancy, seat);
    }
}

static inline void start_use(Window *window, UseId id, uint32_t now, Cost *cost) {
    Forecast *forecast = window->forecast;
    TileUse use = window->problem->uses.items[id];
    if (forecast->seats[use.tile] != NO_ID) {
        return;
    }
    Occupancy *occupancy = &forecast->occupancies[use.pool];
    Content content = forecast->contents[use.tile];
    admit(forecast, occupancy, (Resident){use.tile, now, now, id, id, content, use.size});
    if (content == CONTENT_NONE) {
        occupancy->live += use.size;
        Bytes capacity = window->problem->pools[use.pool].capacity;
        cost->pressure += (double)(int64_t)(occupancy->live - min_u64(occupancy->live, capacity));
    }
    if (occupancy->used > occupancy->limit) {
        make_room(window, occupancy, inherits(window, id) ? use.size : 0, now);
    }
}

Cost forecast_spills(Window *window) {
    Cost cost = window->settled.cost;
    start_forecast(window);
    for (uint32_t now = window->first_turn; now < window->end_turn; now++) {
        const Node *node = &window->problem->nodes.items[window->turns[now].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            start_use(window, use, now, &cost);
        }
        for (UseId use = node->first_use; use < node->use_end; use++) {
            finish_use(window, use, now);
        }
    }
    cost.bytes += window->forecast->traffic;
    return cost;
}
