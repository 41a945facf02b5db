/* Chooses what to spill from capacities alone. The victim is the tile that buys the most time for
 * its price, which for tiles of one size is the one needed last: Belady's optimal choice. */
#include "plan/spill/window.h"

static const float LONGER_STAY_FACTOR = 1.0F / 64;

typedef struct {
    TileId id;
    uint32_t upcoming, last_turn;
    UseId first_use, last_use; /* of this stay, inside the window; or NO_ID */
    Content content;
} Guest;

typedef struct {
    Guest *guests;
    uint32_t count;
    Bytes used, limit, live;
} Room;

struct Forecast {
    Room *rooms;       /* by pool */
    uint32_t *seats;   /* by tile: its place among the guests, or NO_ID */
    uint8_t *contents; /* by tile, while it is away */
    Bytes traffic;
};

Forecast *forecast_new(Region *region, const Problem *problem) {
    Forecast *forecast = NEW(region, Forecast);
    forecast->rooms = NEW_ARRAY(region, Room, problem->graph->pools.count);
    forecast->seats = NEW_ARRAY(region, uint32_t, problem->tiles.count);
    forecast->contents = NEW_ARRAY(region, uint8_t, problem->tiles.count);
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        forecast->rooms[pool].guests = NEW_ARRAY(region, Guest, problem->pools[pool].tile_count);
    }
    return forecast;
}

static inline void admit(Forecast *forecast, const Tile *tile, Guest guest) {
    Room *room = &forecast->rooms[tile->pool];
    forecast->seats[guest.id] = room->count;
    room->guests[room->count++] = guest;
    room->used += tile->size;
}

static inline void dismiss(Window *window, Room *room, uint32_t seat) {
    Guest *guest = &room->guests[seat];
    TileId id = guest->id;
    if (guest->first_use != NO_ID) {
        window->prospects[guest->first_use].until = guest->last_turn;
    }
    room->used -= window->problem->tiles.items[id].size;
    *guest = room->guests[--room->count];
    window->forecast->seats[guest->id] = seat;
    window->forecast->seats[id] = NO_ID;
}

static void send_away(Window *window, Room *room, uint32_t seat) {
    const Guest *guest = &room->guests[seat];
    Forecast *forecast = window->forecast;
    forecast->traffic += leaving_traffic(&window->problem->tiles.items[guest->id], guest->content);
    forecast->contents[guest->id] = (uint8_t)content_after_leaving(window->problem, guest->content);
    if (guest->last_use == NO_ID) {
        VEC_PUSH(window->region, &window->early_leavers, guest->id);
    } else {
        window->prospects[guest->last_use].leaves = true;
    }
    dismiss(window, room, seat);
}

/* Among the first `count` guests. NO_ID when none can leave. */
static uint32_t choose_victim(Window *window, const Room *room, uint32_t count, Bytes shortage,
                              uint32_t now) {
    const Policy *policy = &window->draft->policy;
    uint32_t best = NO_ID;
    float best_gain = 0, best_price = 1;
    for (uint32_t seat = 0; seat < count; seat++) {
        const Guest *guest = &room->guests[seat];
        const Tile *tile = &window->problem->tiles.items[guest->id];
        if (guest->upcoming == now || !tile->can_leave) {
            continue;
        }
        float span = (float)(guest->upcoming - now) + policy->age * (float)(now - guest->last_turn);
        float gain = span * (float)(int64_t)min_u64(tile->size, shortage);
        float price = leaving_price(policy, tile, guest->content);
        if (gain * best_price <= best_gain * price) {
            continue;
        }
        UseId use = guest->last_use == NO_ID ? window->tiles[guest->id].last_use : guest->last_use;
        if (use != NO_ID && window->draft->hints[use].stay == STAY_LONGER) {
            gain *= LONGER_STAY_FACTOR;
        }
        if (gain * best_price > best_gain * price) {
            best = seat;
            best_gain = gain;
            best_price = price;
        }
    }
    window->steps += count / 16;
    return best;
}

static void swap_seats(Forecast *forecast, Room *room, uint32_t one, uint32_t other) {
    Guest guest = room->guests[one];
    room->guests[one] = room->guests[other];
    room->guests[other] = guest;
    forecast->seats[room->guests[one].id] = one;
    forecast->seats[guest.id] = other;
}

/* Victims gather in the last seats. A later, larger one can make an earlier one needless. */
static void make_room(Window *window, Room *room, Bytes shared, uint32_t now) {
    const Tile *tiles = window->problem->tiles.items;
    uint32_t staying = room->count;
    Bytes used = room->used - shared;
    while (used > room->limit) {
        uint32_t seat = choose_victim(window, room, staying, used - room->limit, now);
        if (seat == NO_ID) {
            break;
        }
        used -= tiles[room->guests[seat].id].size;
        swap_seats(window->forecast, room, seat, --staying);
    }
    for (uint32_t seat = room->count; seat-- > staying;) {
        Bytes size = tiles[room->guests[seat].id].size;
        if (used + size <= room->limit) {
            used += size;
        } else {
            send_away(window, room, seat);
        }
    }
}

static void open_rooms(Window *window) {
    const Problem *problem = window->problem;
    const Policy *policy = &window->draft->policy;
    Forecast *forecast = window->forecast;
    for (PoolId pool = 0; pool < problem->graph->pools.count; pool++) {
        Room *room = &forecast->rooms[pool];
        Bytes capacity = problem->pools[pool].capacity;
        float reserve = pool == policy->reserved_pool ? policy->reserve : 0;
        room->count = 0;
        room->used = 0;
        room->live = window->machine.live[pool];
        room->limit = policy->forecasts ? capacity - (Bytes)(reserve * (float)capacity) : UNLIMITED;
    }
    for (uint32_t i = 0; i < window->saved.count; i++) {
        TileId id = window->saved.items[i].id;
        const TileState *state = &window->tiles[id];
        forecast->seats[id] = NO_ID;
        forecast->contents[id] = state->content;
        if (state->is_resident) {
            admit(forecast, &problem->tiles.items[id],
                  (Guest){id, state->upcoming, state->last_turn, NO_ID, NO_ID, state->content});
        }
    }
    forecast->traffic = 0;
    window->early_leavers.count = 0;
}

static inline void finish_use(Window *window, UseId id, uint32_t now) {
    Use use = window->problem->uses.items[id];
    const Tile *tile = &window->problem->tiles.items[use.tile];
    Room *room = &window->forecast->rooms[tile->pool];
    uint32_t seat = window->forecast->seats[use.tile];
    Guest *guest = &room->guests[seat];
    guest->upcoming = window->prospects[id].next;
    guest->last_turn = now;
    guest->last_use = id;
    guest->content = content_after(use.kind, guest->content);
    if (guest->upcoming == NEVER) {
        room->live -= tile->size;
        dismiss(window, room, seat);
    } else if (window->draft->hints[id].stay == STAY_NO_LONGER && tile->can_leave) {
        send_away(window, room, seat);
    }
}

static inline void start_use(Window *window, UseId use, uint32_t now, Cost *cost) {
    const Problem *problem = window->problem;
    Forecast *forecast = window->forecast;
    TileId id = problem->uses.items[use].tile;
    if (forecast->seats[id] != NO_ID) {
        return;
    }
    const Tile *tile = &problem->tiles.items[id];
    Room *room = &forecast->rooms[tile->pool];
    Content content = forecast->contents[id];
    admit(forecast, tile, (Guest){id, now, now, use, use, content});
    if (content == CONTENT_NONE) {
        room->live += tile->size;
        Bytes capacity = problem->pools[tile->pool].capacity;
        cost->pressure += (double)(int64_t)(room->live - min_u64(room->live, capacity));
    }
    if (room->used > room->limit) {
        make_room(window, room, inherits(window, use) ? tile->size : 0, now);
    }
}

Cost forecast_spills(Window *window) {
    Cost cost = window->settled.cost;
    open_rooms(window);
    for (uint32_t now = window->first_turn; now < window->end_turn; now++) {
        const Activity *node = &window->problem->nodes.items[window->turns[now].node];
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
