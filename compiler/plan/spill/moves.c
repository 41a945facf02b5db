#include "plan/spill/moves.h"

#include <string.h>

enum { SHORT_GAP = 4 }; /* turns between two uses, within which a spill cannot pay */

typedef enum { CHANGED_ORDER, CHANGED_FEEDERS, CHANGED_HINT } Change;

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
    LeadId *moving, *staying;

    /* For mover_undo. */
    Change change;
    uint32_t subject, length; /* a place and a count, a lead, or a use */
    LeadId *old_order;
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
                     .moving = NEW_ARRAY(region, LeadId, leads->count),
                     .staying = NEW_ARRAY(region, LeadId, leads->count),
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
        const Activity *node = &problem->nodes.items[window->turns[now].node];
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

static bool rewrite(Mover *mover, uint32_t first, const LeadId *head, uint32_t head_count,
                    const LeadId *tail, uint32_t tail_count) {
    LeadId *order = mover->draft->order + first;
    mover->change = CHANGED_ORDER;
    mover->subject = first;
    mover->length = head_count + tail_count;
    memcpy(mover->old_order, order, mover->length * sizeof *order);
    memcpy(order, head, head_count * sizeof *order);
    memcpy(order + head_count, tail, tail_count * sizeof *order);
    return head_count > 0 && tail_count > 0;
}

/* Moves the leads from `first` to `end` back to `target`, with those that they wait for. */
static bool advance(Mover *mover, uint32_t first, uint32_t end, uint32_t target) {
    uint32_t length = end - target, moving = length, staying = length;
    mover->mark++;
    for (uint32_t place = end; place-- > target;) {
        LeadId lead = mover->draft->order[place];
        if (place < first && mover->marks[lead] != mover->mark) {
            mover->staying[--staying] = lead;
            continue;
        }
        mover->moving[--moving] = lead;
        FOR_EACH_IN(earlier, mover->leads->before, lead) {
            mover->marks[*earlier] = mover->mark;
        }
    }
    return rewrite(mover, target, mover->moving + moving, length - moving, mover->staying + staying,
                   length - staying);
}

/* Moves them on to just before `target`, with those that wait for them. */
static bool postpone(Mover *mover, uint32_t first, uint32_t end, uint32_t target) {
    uint32_t moving = 0, staying = 0;
    mover->mark++;
    for (uint32_t place = first; place < target; place++) {
        LeadId lead = mover->draft->order[place];
        if (place >= end && mover->marks[lead] != mover->mark) {
            mover->staying[staying++] = lead;
            continue;
        }
        mover->moving[moving++] = lead;
        FOR_EACH_IN(later, mover->leads->after, lead) {
            mover->marks[*later] = mover->mark;
        }
    }
    return rewrite(mover, first, mover->staying, staying, mover->moving, moving);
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

static bool reverse_feeders(Mover *mover) {
    uint32_t place = mover->first + random_below(mover->random, mover->end - mover->first);
    LeadId lead = mover->draft->order[place];
    const Lists *nodes = mover->leads->nodes;
    if (nodes[0].items[nodes[0].first[lead]] == nodes[1].items[nodes[1].first[lead]]) {
        return false;
    }
    mover->change = CHANGED_FEEDERS;
    mover->subject = lead;
    mover->draft->reverses[lead] = !mover->draft->reverses[lead];
    return true;
}

/* The hint of one of the uses, ready to be changed; or NULL. */
static Hint *pick_hint(Mover *mover, const IdVec *uses) {
    if (uses->count == 0) {
        return NULL;
    }
    mover->change = CHANGED_HINT;
    mover->subject = uses->items[random_below(mover->random, uses->count)];
    mover->old_hint = mover->draft->hints[mover->subject];
    return &mover->draft->hints[mover->subject];
}

static bool set_stay(Mover *mover, const IdVec *uses, Stay stay) {
    const Problem *problem = mover->window->problem;
    Hint *hint = pick_hint(mover, uses);
    if (!hint || hint->stay == stay ||
        !mover->is_pressed[problem->tiles.items[problem->uses.items[mover->subject].tile].pool]) {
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
    return options->keep_order || draw >= 11 ? change_hint(mover)
           : draw < 7                        ? shift_block(mover)
           : draw < 10                       ? close_gap(mover)
                                             : reverse_feeders(mover);
}

bool mover_added_hint(const Mover *mover) {
    const Hint *hints = mover->draft->hints;
    return mover->change == CHANGED_HINT &&
           (hints[mover->subject].place || hints[mover->subject].stay);
}

void mover_undo(Mover *mover) {
    Draft *draft = mover->draft;
    if (mover->change == CHANGED_ORDER) {
        memcpy(draft->order + mover->subject, mover->old_order, mover->length * sizeof(LeadId));
    } else if (mover->change == CHANGED_FEEDERS) {
        draft->reverses[mover->subject] = !draft->reverses[mover->subject];
    } else {
        draft->hints[mover->subject] = mover->old_hint;
    }
}
