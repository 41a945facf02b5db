#include "plan/spill/moves.h"

#include <string.h>

enum { SHORT_GAP = 4 }; /* turns between two uses, within which a spill cannot pay */

typedef enum { CHANGED_ORDER, CHANGED_HINT } Change;

struct Mover {
    Region *region;
    const Window *window;
    const Leads *leads;
    Draft *draft;
    Random *random;
    uint32_t first, end;

    IdVec placed, left, forced, waiting, hinted; /* uses */
    bool *is_pressed;                            /* by pool: something leaves it */

    uint32_t *marks; /* by lead */
    uint32_t mark;
    bool keeps_stages; /* the current change moves them with their leads */

    /* For mover_undo. */
    Change change;
    uint32_t changed_from, changed_count; /* places in the order */
    LeadId *old_order;
    UseId changed_use;
    Hint old_hint;
};

Mover *mover_new(Region *region, Window *window, Draft *draft, Random *random) {
    const Leads *leads = window->leads;
    Mover *mover = NEW(region, Mover);
    *mover = (Mover){.region = region,
                     .window = window,
                     .leads = leads,
                     .draft = draft,
                     .random = random,
                     .is_pressed = NEW_ARRAY(region, bool, window->problem->graph->pools.count),
                     .marks = NEW_ARRAY(region, uint32_t, leads->count),
                     .old_order = NEW_ARRAY(region, LeadId, leads->count)};
    return mover;
}

static void survey_use(Mover *mover, UseId use, uint32_t now) {
    const Problem *problem = mover->window->problem;
    const Prospect *prospect = &mover->window->prospects[use];
    const Tile *tile = &problem->tiles.items[problem->uses.items[use].tile];
    Hint hint = mover->draft->hints[use];
    if (prospect->was_placed && !problem->pools[tile->pool].is_uniform) {
        VEC_PUSH(mover->region, &mover->placed, use);
    }
    if (hint.place || hint.stay) {
        VEC_PUSH(mover->region, &mover->hinted, use);
    }
    if (prospect->leaves || prospect->was_forced) {
        mover->is_pressed[tile->pool] = true;
        VEC_PUSH(mover->region, prospect->leaves ? &mover->left : &mover->forced, use);
    } else if (tile->can_leave && prospect->next != NEVER && prospect->next - now > SHORT_GAP) {
        VEC_PUSH(mover->region, &mover->waiting, use);
    }
}

void mover_survey(Mover *mover, uint32_t end) {
    const Window *window = mover->window;
    const Problem *problem = window->problem;
    mover->first = window->first;
    mover->end = end;
    mover->placed.count = mover->left.count = mover->forced.count = 0;
    mover->waiting.count = mover->hinted.count = 0;
    memset(mover->is_pressed, 0, problem->graph->pools.count * sizeof(bool));
    for (uint32_t now = window->first_turn; now < window->end_turn; now++) {
        const Node *node = &problem->nodes.items[window->turns[now].node];
        for (UseId use = node->first_use; use < node->use_end; use++) {
            survey_use(mover, use, now);
        }
    }
}

/* From 1 to `most`, with small numbers as likely as large ones of any one magnitude. */
static uint32_t random_span(Mover *mover, uint32_t most) {
    uint32_t bits = random_below(mover->random, 32 - (uint32_t)__builtin_clz(most));
    return min_u32(most, (1U << bits) + random_below(mover->random, 1U << bits));
}

static bool is_stage(const Mover *mover, uint32_t place) {
    LeadId lead = mover->draft->order[place];
    return mover->leads->served[lead] != lead_node(mover->leads, lead);
}

/* The nearest places, before and after, that part no stage from the lead that follows it. */
static uint32_t cut_before(const Mover *mover, uint32_t place) {
    while (mover->keeps_stages && place > mover->first && is_stage(mover, place - 1)) {
        place--;
    }
    return place;
}

static uint32_t cut_after(const Mover *mover, uint32_t place) {
    while (mover->keeps_stages && place < mover->end && is_stage(mover, place - 1)) {
        place++;
    }
    return place;
}

/* Of the leads from `first` to `end`, puts those that are marked before or after the others. */
static bool regroup(Mover *mover, uint32_t first, uint32_t end, bool marked_first) {
    LeadId *order = mover->draft->order + first;
    mover->change = CHANGED_ORDER;
    mover->changed_from = first;
    mover->changed_count = end - first;
    memcpy(mover->old_order, order, mover->changed_count * sizeof *order);
    uint32_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < mover->changed_count; i++) {
            if ((mover->marks[mover->old_order[i]] == mover->mark) == (marked_first != pass)) {
                order[count++] = mover->old_order[i];
            }
        }
    }
    return memcmp(mover->old_order, order, mover->changed_count * sizeof *order) != 0;
}

static void mark_block(Mover *mover, uint32_t first, uint32_t end) {
    mover->mark++;
    for (uint32_t place = first; place < end; place++) {
        mover->marks[mover->draft->order[place]] = mover->mark;
    }
}

static void spread_mark(Mover *mover, uint32_t place, Lists neighbours) {
    if (mover->marks[mover->draft->order[place]] == mover->mark) {
        FOR_EACH_IN(other, neighbours, mover->draft->order[place]) {
            mover->marks[*other] = mover->mark;
        }
    }
}

/* Moves the leads from `first` to `end` back to `target`, with those that they wait for. */
static bool advance(Mover *mover, uint32_t first, uint32_t end, uint32_t target) {
    end = cut_after(mover, end);
    target = cut_before(mover, target);
    mark_block(mover, first, end);
    for (uint32_t place = end; place-- > target;) {
        spread_mark(mover, place, mover->leads->before);
    }
    return regroup(mover, target, end, true);
}

/* Moves them on to just before `target`, with those that wait for them. A stage has one successor,
 * so it can follow that. */
static bool postpone(Mover *mover, uint32_t first, uint32_t end, uint32_t target) {
    const LeadId *order = mover->draft->order;
    Lists after = mover->leads->after;
    mark_block(mover, first, end);
    first = cut_before(mover, first);
    target = cut_after(mover, target);
    for (uint32_t place = first; place < target; place++) {
        spread_mark(mover, place, after);
    }
    for (uint32_t place = target; mover->keeps_stages && place-- > first;) {
        if (is_stage(mover, place) &&
            mover->marks[after.items[after.first[order[place]]]] == mover->mark) {
            mover->marks[order[place]] = mover->mark;
        }
    }
    return regroup(mover, first, target, false);
}

static bool shift_block(Mover *mover) {
    uint32_t first = mover->first + random_below(mover->random, mover->end - mover->first);
    uint32_t length = random_below(mover->random, 2) ? 1 : random_span(mover, mover->end - first);
    uint32_t end = first + length;
    if (random_below(mover->random, 2)) {
        return first > mover->first &&
               advance(mover, first, end, first - random_span(mover, first - mover->first));
    }
    return end < mover->end &&
           postpone(mover, first, end, end + random_span(mover, mover->end - end));
}

/* Within a range, brings to the front the leads that are connected with one of them. */
static bool untangle(Mover *mover) {
    uint32_t chosen = mover->first + random_below(mover->random, mover->end - mover->first);
    uint32_t reach = (mover->end - mover->first + 1) / 2;
    uint32_t first =
        chosen - min_u32(chosen - mover->first, random_below(mover->random, reach + 1));
    uint32_t end = min_u32(mover->end, chosen + 1 + random_below(mover->random, reach));
    first = cut_before(mover, first);
    end = cut_after(mover, end);
    mark_block(mover, chosen, chosen + 1);
    for (int round = 0; round < 2; round++) {
        for (uint32_t place = first; place < end; place++) {
            spread_mark(mover, place, mover->leads->after);
        }
        for (uint32_t place = end; place-- > first;) {
            spread_mark(mover, place, mover->leads->before);
        }
    }
    return regroup(mover, first, end, true);
}

static bool touches(const Leads *leads, LeadId lead, TileId wanted) {
    FOR_EACH_IN(tile, leads->tiles, lead) {
        if (*tile == wanted) {
            return true;
        }
    }
    return false;
}

/* Brings two successive users of a tile together. */
static bool close_gap(Mover *mover) {
    const LeadId *order = mover->draft->order;
    uint32_t first = mover->first + random_below(mover->random, mover->end - mover->first);
    Lists tiles = mover->leads->tiles;
    uint32_t count = list_length(tiles, order[first]), second = first + 1;
    if (count == 0) {
        return false;
    }
    TileId tile = tiles.items[tiles.first[order[first]] + random_below(mover->random, count)];
    while (second < mover->end && !touches(mover->leads, order[second], tile)) {
        second++;
    }
    if (second == mover->end || second == first + 1) {
        return false;
    }
    uint32_t extra = random_below(mover->random, 2) ? 0 : random_span(mover, second - first) - 1;
    if (random_below(mover->random, 2)) {
        return advance(mover, second, min_u32(second + 1 + extra, mover->end), first + 1);
    }
    return postpone(mover, first - min_u32(extra, first - mover->first), first + 1, second);
}

/* The hint of one of the uses, ready to be changed; or NULL. */
static Hint *pick_hint(Mover *mover, const IdVec *uses) {
    if (uses->count == 0) {
        return NULL;
    }
    mover->change = CHANGED_HINT;
    mover->changed_use = uses->items[random_below(mover->random, uses->count)];
    mover->old_hint = mover->draft->hints[mover->changed_use];
    return &mover->draft->hints[mover->changed_use];
}

static bool set_stay(Mover *mover, const IdVec *uses, StayHint stay) {
    const Problem *problem = mover->window->problem;
    Hint *hint = pick_hint(mover, uses);
    if (!hint || hint->stay == stay ||
        !mover->is_pressed[problem->tiles.items[problem->uses.items[mover->changed_use].tile]
                               .pool]) {
        return false;
    }
    hint->stay = (uint8_t)stay;
    return true;
}

static bool set_place(Mover *mover) {
    Hint *hint = pick_hint(mover, &mover->placed);
    if (hint) {
        hint->place = (uint8_t)(1 + random_below(mover->random, UINT8_MAX));
    }
    return hint != NULL;
}

static bool clear_hint(Mover *mover) {
    Hint *hint = pick_hint(mover, &mover->hinted);
    if (!hint || (!hint->place && !hint->stay)) {
        return false;
    }
    *hint = (Hint){0};
    return true;
}

static bool change_hint(Mover *mover) {
    uint32_t draw = random_below(mover->random, 16);
    return draw < 7    ? set_place(mover)
           : draw < 9  ? set_stay(mover, &mover->left, STAY_LONGER)
           : draw < 10 ? set_stay(mover, &mover->forced, STAY_LONGER)
           : draw < 11 ? set_stay(mover, &mover->forced, STAY_NO_LONGER)
           : draw < 13 ? set_stay(mover, &mover->waiting, STAY_NO_LONGER)
                       : clear_hint(mover);
}

bool mover_change(Mover *mover) {
    const Options *options = mover->window->problem->options;
    uint32_t draw = random_below(mover->random, options->order_only ? 11 : 16);
    mover->keeps_stages = random_below(mover->random, 4) > 0;
    return options->keep_order || draw >= 11 ? change_hint(mover)
           : draw < 6                        ? shift_block(mover)
           : draw < 7                        ? untangle(mover)
                                             : close_gap(mover);
}

bool mover_added_hint(const Mover *mover) {
    const Hint *hints = mover->draft->hints;
    return mover->change == CHANGED_HINT &&
           (hints[mover->changed_use].place || hints[mover->changed_use].stay);
}

void mover_undo(Mover *mover) {
    Draft *draft = mover->draft;
    if (mover->change == CHANGED_ORDER) {
        memcpy(draft->order + mover->changed_from, mover->old_order,
               mover->changed_count * sizeof(LeadId));
    } else {
        draft->hints[mover->changed_use] = mover->old_hint;
    }
}
