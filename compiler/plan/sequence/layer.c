#include "plan/sequence/layer.h"

#include <string.h>

#include "base/bits.h"
#include "base/random.h"

enum {
    ROUTINE_SLOTS = 128, /* the rest are kept for jobs more urgent than those in slots */
    RELEASE_LEAD = 4,    /* in jobs of mean length */
    MOST_CHANCES = 24,   /* counting stops here */
    CYCLE_PRICE = 16,    /* scores are in fractions of a cycle */
    BLAME_PRICE = 2,     /* for each cycle of a job, each time that it was blamed */
    STEPS_PER_CHILD = 3, /* to score, sort and sift it */
};

/* Scores only rank partials, so it does no harm that times near the limit make them wrap. */

typedef struct {
    uint8_t items[LAYER_SLOTS];
    uint32_t count;
} SlotList;

static void list_slots(const SlotSet *set, SlotList *list) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < SLOT_WORDS; word++) {
        for (uint64_t bits = set->words[word]; bits; bits &= bits - 1) {
            list->items[count++] = (uint8_t)bits_least(word, bits);
        }
    }
    list->count = count;
}

static void add_slots(SlotSet *set, const SlotSet *more) {
    for (uint32_t word = 0; word < SLOT_WORDS; word++) {
        set->words[word] |= more->words[word];
    }
}

static Cycles work_of(const Layer *layer, const JobWindow *window) {
    return window->length + layer->stretch->calendar->switch_cycles;
}

Layer layer_new(Region *region, const Stretch *stretch, const bool *is_placed) {
    Layer layer = {.region = region,
                   .stretch = stretch,
                   .is_placed = is_placed,
                   .blame = NEW_ARRAY(region, uint32_t, stretch->count)};
    for (uint32_t job = 0; job < stretch->count; job++) {
        layer.mean_work += work_of(&layer, &stretch->windows[job]);
    }
    layer.mean_work = layer.mean_work / max_u32(stretch->count, 1) + 1;
    return layer;
}

void layer_restart(Layer *layer, Cursor cursor, uint32_t first_unplaced) {
    layer->next_release = first_unplaced;
    layer->released.count = 0;
    layer->trails.count = 0;
    layer->partials.count = 0;
    VEC_PUSH(layer->region, &layer->partials, (Partial){cursor, {{0}}, NO_ID, NO_ID});
}

/* Releases at least one job, if any is left. */
static void release_jobs(Layer *layer, Cycles time) {
    const Stretch *stretch = layer->stretch;
    for (; layer->next_release < stretch->count; layer->next_release++) {
        const JobWindow *window = &stretch->windows[layer->next_release];
        if (window->release.time > time && layer->released.count > 0) {
            break;
        }
        if (!layer->is_placed[layer->next_release]) {
            heap_push(layer->region, &layer->released, window->deadline.time, layer->next_release);
        }
        layer->steps++;
    }
}

/* Gives free slots to released jobs, the most urgent first, and adds them to the list. */
static SlotSet seat_jobs(Layer *layer, const SlotSet *taken, SlotList *used) {
    Cycles last_deadline = 0;
    for (uint32_t i = 0; i < used->count; i++) {
        last_deadline = max_u64(last_deadline, layer->windows[used->items[i]].deadline.time);
    }
    SlotSet added = {{0}};
    for (uint32_t slot = 0; layer->released.count > 0; slot++) {
        bool is_urgent = layer->released.items[0].key < last_deadline;
        if (used->count >= (is_urgent ? LAYER_SLOTS : ROUTINE_SLOTS)) {
            break;
        }
        if (!bits_has(taken->words, slot)) {
            layer->slots[slot] = heap_pop(&layer->released).id;
            layer->windows[slot] = layer->stretch->windows[layer->slots[slot]];
            used->items[used->count++] = (uint8_t)slot;
            bits_flip(added.words, slot);
        }
    }
    return added;
}

/* Brings in the jobs that could run soon, and lists the slots in use. */
static void fill_slots(Layer *layer, SlotList *used) {
    SlotSet taken = {{0}};
    Cycles latest = 0;
    for (uint32_t i = 0; i < layer->partials.count; i++) {
        add_slots(&taken, &layer->partials.items[i].pending);
        latest = max_u64(latest, layer->partials.items[i].cursor.time);
    }
    release_jobs(layer, saturating_add(latest, RELEASE_LEAD * layer->mean_work));
    list_slots(&taken, used);
    SlotSet added = seat_jobs(layer, &taken, used);
    for (uint32_t i = 0; i < layer->partials.count; i++) {
        add_slots(&layer->partials.items[i].pending, &added);
    }
}

/* About how many places the job has left after the cursor. */
static uint64_t count_chances(Layer *layer, const JobWindow *window, Cursor cursor) {
    const Gap *gaps = layer->stretch->calendar->gaps;
    Cycles from = max_u64(cursor.time, window->release.time);
    uint64_t chances = 0;
    uint32_t gap = window->deadline.gap;
    for (; gap != NO_ID && gaps[gap].end >= from && chances < MOST_CHANCES; layer->steps++) {
        Cycles end = max_u64(gaps[gap].start, from) + window->length;
        Cycles limit = min_u64(gaps[gap].end, window->deadline.time);
        if (end <= limit) {
            chances += limit - end < layer->mean_work ? 1 : 1 + (limit - end) / layer->mean_work;
        }
        gap = end <= limit ? gap - 1 : gaps[gap].last_wider;
    }
    return chances;
}

/* To leave a job pending costs its work, and more as it runs out of places. */
static void set_prices(Layer *layer, const SlotList *used) {
    for (uint32_t i = 0; i < used->count; i++) {
        uint32_t slot = used->items[i];
        const JobWindow *window = &layer->windows[slot];
        Cycles work = work_of(layer, window);
        uint64_t chances = count_chances(layer, window, layer->partials.items[0].cursor);
        uint64_t blame = layer->blame[layer->slots[slot]];
        layer->prices[slot] =
            work * (CYCLE_PRICE + BLAME_PRICE * blame) + work * layer->urgency / (chances + 2);
    }
}

/* What one partial's pending jobs would each do if they went next. */
typedef struct {
    SlotList pending;
    Cursor ends[LAYER_SLOTS];
    Cycles first_end, shortest;
    Cycles last_starts[2]; /* the two earliest of the jobs' latest starts */
    uint64_t price;
} Outlook;

/* False when a pending job is already late. */
static bool look_ahead(Layer *layer, const Partial *partial, Outlook *outlook) {
    outlook->first_end = outlook->shortest = UNLIMITED;
    outlook->last_starts[0] = outlook->last_starts[1] = UNLIMITED;
    outlook->price = 0;
    list_slots(&partial->pending, &outlook->pending);
    for (uint32_t i = 0; i < outlook->pending.count; i++) {
        uint32_t slot = outlook->pending.items[i];
        const JobWindow *window = &layer->windows[slot];
        layer->steps++;
        outlook->ends[slot] = run_after(layer->stretch->calendar, partial->cursor, window);
        if (outlook->ends[slot].time > window->deadline.time) {
            return false;
        }
        Cycles *last = outlook->last_starts;
        last[1] = min_u64(last[1], max_u64(last[0], latest_start(window)));
        last[0] = min_u64(last[0], latest_start(window));
        outlook->first_end = min_u64(outlook->first_end, outlook->ends[slot].time);
        outlook->shortest = min_u64(outlook->shortest, window->length);
        outlook->price += layer->prices[slot];
    }
    return true;
}

/* The lane's working time up to where a job of `shortest` cycles could next start. */
static Cycles time_used(const Calendar *calendar, Cursor cursor, Cycles shortest) {
    Moment ready = {cursor.time + calendar->switch_cycles, cursor.gap};
    Moment start = calendar_first_fit(calendar, ready, shortest);
    return calendar_free_until(calendar, start) + calendar->gaps[start.gap].cover_before;
}

static void add_children(Layer *layer, const Partial *partial, const Outlook *outlook) {
    const Calendar *calendar = layer->stretch->calendar;
    for (uint32_t i = 0; i < outlook->pending.count; i++) {
        uint32_t slot = outlook->pending.items[i];
        const JobWindow *window = &layer->windows[slot];
        Cursor end = outlook->ends[slot];
        Cycles others_by = outlook->last_starts[latest_start(window) == outlook->last_starts[0]];
        if (end.time - window->length > outlook->first_end + calendar->switch_cycles ||
            end.time > others_by) {
            continue;
        }
        Partial child = {end, partial->pending, layer->slots[slot], partial->trail};
        bits_flip(child.pending.words, slot);
        uint64_t score = CYCLE_PRICE * time_used(calendar, end, outlook->shortest) +
                         outlook->price - layer->prices[slot];
        VEC_PUSH(layer->region, &layer->scores, (Keyed){score, layer->children.count});
        VEC_PUSH(layer->region, &layer->children, child);
        layer->steps += STEPS_PER_CHILD;
    }
}

static bool dominates(const Stretch *stretch, const Partial *kept, const Partial *child) {
    return memcmp(&kept->pending, &child->pending, sizeof(SlotSet)) == 0 &&
           kept->cursor.time <= child->cursor.time &&
           (kept->job == child->job ||
            !family_matters(stretch->calendar, child->cursor, &stretch->windows[child->job]));
}

static void keep_unless_dominated(Layer *layer, Partial child) {
    uint32_t mask = layer->seen.count - 1;
    uint64_t hash = 0;
    for (uint32_t word = 0; word < SLOT_WORDS; word++) {
        hash = mix_bits(hash + child.pending.words[word]);
    }
    uint32_t at = (uint32_t)hash & mask;
    for (; layer->seen.items[at] != NO_ID; at = (at + 1) & mask) {
        if (dominates(layer->stretch, &layer->partials.items[layer->seen.items[at]], &child)) {
            return;
        }
    }
    layer->seen.items[at] = layer->partials.count;
    VEC_PUSH(layer->region, &layer->trails, (Trail){child.job, child.trail});
    child.trail = layer->trails.count - 1;
    VEC_PUSH(layer->region, &layer->partials, child);
}

static void keep_best(Layer *layer, uint32_t width) {
    width = min_u32(width, layer->scores.count);
    sort_keyed(layer->scores.items, layer->scores.count);
    layer->partials.count = 0;
    layer->seen.count = 0;
    while (layer->seen.count < 2 * width || !is_power_of_two(layer->seen.count)) {
        VEC_PUSH(layer->region, &layer->seen, NO_ID);
    }
    for (uint32_t i = 0; i < layer->scores.count && layer->partials.count < width; i++) {
        keep_unless_dominated(layer, layer->children.items[layer->scores.items[i].id]);
    }
}

bool layer_advance(Layer *layer, uint32_t width) {
    SlotList used;
    fill_slots(layer, &used);
    set_prices(layer, &used);
    layer->children.count = 0;
    layer->scores.count = 0;
    for (uint32_t i = 0; i < layer->partials.count; i++) {
        Outlook outlook;
        if (look_ahead(layer, &layer->partials.items[i], &outlook)) {
            add_children(layer, &layer->partials.items[i], &outlook);
        }
    }
    if (layer->children.count > 0) {
        keep_best(layer, width);
    }
    return layer->children.count > 0;
}

uint32_t layer_most_urgent(const Layer *layer) {
    Keyed urgent = {UNLIMITED, layer->stretch->count - 1};
    SlotList pending;
    list_slots(&layer->partials.items[0].pending, &pending);
    for (uint32_t i = 0; i < pending.count; i++) {
        uint32_t slot = pending.items[i];
        if (latest_start(&layer->windows[slot]) < urgent.key) {
            urgent = (Keyed){latest_start(&layer->windows[slot]), layer->slots[slot]};
        }
    }
    return urgent.id;
}

void layer_best(const Layer *layer, uint32_t *jobs, uint32_t count) {
    uint32_t trail = layer->partials.items[0].trail;
    for (; count-- > 0; trail = layer->trails.items[trail].previous) {
        jobs[count] = layer->trails.items[trail].job;
    }
}
