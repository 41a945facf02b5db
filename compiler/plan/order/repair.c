#include "plan/order/repair.h"

#include "base/bits.h"
#include "base/random.h"
#include "plan/order/schedule.h"

enum { FIRST_RADIUS = 6, FIRST_TABLE_SIZE = 256, CHAIN_LIMIT = 16 };

/* The hashes of the sets of finished tasks that have been reached. 0 marks an empty slot. */
typedef struct {
    uint64_t *slots;
    uint32_t size, count;
} Visited;

typedef struct {
    uint32_t chosen;   /* slot */
    uint32_t furthest; /* the highest slot finished, counting `chosen` */
    bool forced;       /* no other choice here needs to be tried */
    bool continues;    /* the task was made ready by the one before */
    Load before;
} Frame;

/* The places from `lower` up to `upper`. Slots count from `lower`. */
typedef struct {
    Region *region;
    uint32_t lower, upper;
    uint32_t *waits;    /* by slot */
    uint32_t *freed_at; /* by slot: the depth at which it became ready */
    uint64_t *ready;    /* a bit for each slot */
    Frame *frames;
    uint32_t depth;
    uint64_t hash;
    Visited visited;
} Window;

typedef struct {
    const Net *net;
    TaskId *order;
    uint32_t *place; /* by task */
    Ledger ledger;   /* holds the tasks before `done` */
    uint32_t done;
    Load limit;
    Budget *budget;
} Repair;

static uint64_t *find_slot(const Visited *visited, uint64_t hash) {
    uint32_t mask = visited->size - 1;
    uint32_t slot = (uint32_t)(hash >> 32) & mask;
    while (visited->slots[slot] != 0 && visited->slots[slot] != hash) {
        slot = (slot + 1) & mask;
    }
    return &visited->slots[slot];
}

/* False if it was there already. */
static bool visit(Region *region, Visited *visited, uint64_t hash) {
    if (2 * visited->count >= visited->size) {
        Visited larger = {.size = max_u32(4 * visited->size, FIRST_TABLE_SIZE),
                          .count = visited->count};
        larger.slots = NEW_ARRAY(region, uint64_t, larger.size);
        for (uint32_t slot = 0; slot < visited->size; slot++) {
            if (visited->slots[slot] != 0) {
                *find_slot(&larger, visited->slots[slot]) = visited->slots[slot];
            }
        }
        *visited = larger;
    }
    uint64_t *slot = find_slot(visited, hash);
    bool is_new = *slot == 0;
    *slot = hash;
    visited->count += is_new;
    return is_new;
}

/* The first ready slot from `slot` on, or NO_ID. */
static uint32_t next_ready(const Window *window, uint32_t slot) {
    uint32_t word_count = (window->upper - window->lower) / WORD_BITS + 1;
    uint32_t word = slot / WORD_BITS;
    uint64_t bits = window->ready[word] & UINT64_MAX << slot % WORD_BITS;
    while (bits == 0 && ++word < word_count) {
        bits = window->ready[word];
    }
    return bits ? bits_least(word, bits) : NO_ID;
}

static uint64_t slot_hash(uint32_t slot) {
    return mix_bits(slot + UINT64_C(1));
}

static uint32_t value_count(const Repair *repair, TaskId task) {
    const uint32_t *first = repair->ledger.accounts->values.first;
    return first[task + 1] - first[task];
}

static void release_successors(Repair *repair, Window *window, TaskId task, bool undo) {
    const Lists *after = &repair->net->after;
    FOR_EACH_IN(next, *after, task) {
        uint32_t place = repair->place[*next];
        if (place < window->upper) {
            uint32_t slot = place - window->lower;
            if (undo ? window->waits[slot]++ == 0 : --window->waits[slot] == 0) {
                window->freed_at[slot] = window->depth;
                bits_flip(window->ready, slot);
            }
        }
    }
    budget_spend(repair->budget,
                 2 + (after->first[task + 1] - after->first[task] + value_count(repair, task)) / 4 +
                     (window->upper - window->lower) / (8 * WORD_BITS));
}

/* A chain of tasks that ends with no more live than at any point in it is as harmless as one such
 * task, so nothing else need be tried in its place. */
static void force_harmless_chain(Window *window, const Load *live) {
    for (uint32_t depth = window->depth; depth-- > 0 && window->depth - depth <= CHAIN_LIMIT;) {
        Frame *frame = &window->frames[depth];
        if (!load_within(live, &frame->before)) {
            return;
        }
        frame->forced = true;
        if (!frame->continues) {
            return;
        }
    }
}

static void take(Repair *repair, Window *window, uint32_t slot, bool forced) {
    TaskId task = repair->order[window->lower + slot];
    bool continues = window->depth > 0 && window->freed_at[slot] == window->depth;
    uint32_t furthest = window->depth ? window->frames[window->depth - 1].furthest : 0;
    window->frames[window->depth++] =
        (Frame){slot, max_u32(furthest, slot), forced, continues, repair->ledger.live};
    window->hash ^= slot_hash(slot);
    bits_flip(window->ready, slot);
    release_successors(repair, window, task, false);
    ledger_start(&repair->ledger, task);
    ledger_end(&repair->ledger, task);
    force_harmless_chain(window, &repair->ledger.live);
}

static Frame take_back(Repair *repair, Window *window) {
    Frame frame = window->frames[--window->depth];
    TaskId task = repair->order[window->lower + frame.chosen];
    ledger_undo_end(&repair->ledger, task);
    ledger_undo_start(&repair->ledger, task);
    release_successors(repair, window, task, true);
    bits_flip(window->ready, frame.chosen);
    window->hash ^= slot_hash(frame.chosen);
    return frame;
}

static bool fits(Repair *repair, TaskId task) {
    Load load = ledger_preview(&repair->ledger, task);
    return load_within(&load, &repair->limit);
}

/* To run at once a task that fits and leaves no more live than it found can never do harm. */
static uint32_t find_harmless(Repair *repair, const Window *window) {
    for (uint32_t slot = next_ready(window, 0); slot != NO_ID;
         slot = next_ready(window, slot + 1)) {
        TaskId task = repair->order[window->lower + slot];
        budget_spend(repair->budget, 1 + value_count(repair, task) / 4);
        if (ledger_would_shrink(&repair->ledger, task) && fits(repair, task)) {
            return slot;
        }
    }
    return NO_ID;
}

static uint32_t find_unvisited(Repair *repair, Window *window, uint32_t from) {
    for (uint32_t slot = next_ready(window, from); slot != NO_ID;
         slot = next_ready(window, slot + 1)) {
        budget_spend(repair->budget, 2);
        if (fits(repair, repair->order[window->lower + slot]) &&
            visit(window->region, &window->visited, window->hash ^ slot_hash(slot))) {
            return slot;
        }
    }
    return NO_ID;
}

/* Takes one more task, from slot `from` on. False at a dead end. */
static bool descend(Repair *repair, Window *window, uint32_t from) {
    uint32_t slot = from == 0 ? find_harmless(repair, window) : NO_ID;
    bool forced = slot != NO_ID;
    if (forced && !visit(window->region, &window->visited, window->hash ^ slot_hash(slot))) {
        return false;
    }
    slot = forced ? slot : find_unvisited(repair, window, from);
    if (slot != NO_ID) {
        take(repair, window, slot, forced);
    }
    return slot != NO_ID;
}

/* The finished tasks are just those of the old order up to some place past the trouble. */
static bool has_rejoined(const Window *window, uint32_t trouble) {
    return window->lower + window->depth > trouble &&
           window->frames[window->depth - 1].furthest + 1 == window->depth;
}

static bool explore(Repair *repair, Window *window, uint32_t trouble) {
    uint32_t from = 0;
    while (!has_rejoined(window, trouble)) {
        if (from != NO_ID && repair->budget->left > 0 && descend(repair, window, from)) {
            from = 0;
        } else if (window->depth == 0) {
            return false;
        } else {
            Frame frame = take_back(repair, window);
            from = frame.forced ? NO_ID : frame.chosen + 1;
        }
    }
    return true;
}

static Window open_window(Repair *repair, uint32_t lower, uint32_t upper) {
    while (repair->done > lower) {
        TaskId task = repair->order[--repair->done];
        ledger_undo_end(&repair->ledger, task);
        ledger_undo_start(&repair->ledger, task);
    }
    Region *region = region_new();
    uint32_t size = upper - lower;
    Window window = {.region = region,
                     .lower = lower,
                     .upper = upper,
                     .waits = NEW_ARRAY(region, uint32_t, size),
                     .freed_at = NEW_ARRAY(region, uint32_t, size),
                     .ready = NEW_ARRAY(region, uint64_t, size / WORD_BITS + 1),
                     .frames = NEW_ARRAY(region, Frame, size)};
    const Lists *before = &repair->net->before;
    for (uint32_t slot = 0; slot < size; slot++) {
        TaskId task = repair->order[lower + slot];
        FOR_EACH_IN(input, *before, task) {
            window.waits[slot] += repair->place[*input] >= lower;
        }
        if (window.waits[slot] == 0) {
            bits_flip(window.ready, slot);
        }
        budget_spend(repair->budget, 1 + (before->first[task + 1] - before->first[task]) / 4);
    }
    budget_spend(repair->budget, 100);
    return window;
}

static void adopt(Repair *repair, const Window *window) {
    const TaskId *old = COPY_ARRAY(window->region, repair->order + window->lower, window->depth);
    for (uint32_t slot = 0; slot < window->depth; slot++) {
        TaskId task = old[window->frames[slot].chosen];
        repair->order[window->lower + slot] = task;
        repair->place[task] = window->lower + slot;
    }
    repair->done = window->lower + window->depth;
}

/* Windows that are a fair part of the graph cost nearly as much as the whole, and prove nothing. */
static uint32_t wider(uint32_t radius, uint32_t count) {
    return radius >= 8 * FIRST_RADIUS && radius > count / 16 ? count : 2 * radius;
}

static RepairOutcome get_past(Repair *repair, uint32_t trouble) {
    uint32_t count = repair->net->count;
    for (uint32_t radius = FIRST_RADIUS;; radius = wider(radius, count)) {
        Window window = open_window(repair, trouble - min_u32(trouble, radius),
                                    min_u32(count, trouble + radius));
        bool found = explore(repair, &window, trouble);
        if (found) {
            adopt(repair, &window);
        }
        region_free(window.region);
        if (found || repair->budget->left == 0) {
            return found ? REPAIR_DONE : REPAIR_BUDGET_SPENT;
        }
        if (window.upper - window.lower == count) {
            return REPAIR_IMPOSSIBLE;
        }
    }
}

RepairOutcome order_repair(const Net *net, const Accounts *accounts, TaskId *order, Load limit,
                           Budget *budget) {
    if (!load_within(&accounts->initial, &limit)) {
        return REPAIR_IMPOSSIBLE;
    }
    Region *scratch = region_new();
    Repair repair = {.net = net,
                     .order = order,
                     .place = order_places(scratch, order, net->count),
                     .ledger = ledger_new(scratch, accounts),
                     .limit = limit,
                     .budget = budget};
    budget_spend(budget, net_size(net) / 2);
    RepairOutcome outcome = REPAIR_DONE;
    while (repair.done < net->count && outcome == REPAIR_DONE) {
        TaskId task = order[repair.done];
        if (fits(&repair, task)) {
            ledger_start(&repair.ledger, task);
            ledger_end(&repair.ledger, task);
            repair.done++;
        } else {
            outcome = get_past(&repair, repair.done);
        }
    }
    region_free(scratch);
    return outcome;
}
