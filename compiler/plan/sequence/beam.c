/* Beam search that spends its steps where they are needed. At level 0 it only follows a hinted
 * order. Each failure doubles the beam and backs it up, further if the same spot fails again; each
 * calm run of jobs narrows it. Distances count in overlaps, because a bad choice shows only when a
 * window closes. */
#include "plan/sequence/layer.h"

enum {
    FIRST_LEVEL = 3,  /* after the hint fails. The beam's width is 2 to the level */
    CRUISE_LEVEL = 4, /* the most that is kept once the trouble is past */
    TOP_LEVEL = 14,
    CALM_OVERLAPS = 16,
    RETREAT_GROWTH = 3,
    LEAST_OVERLAP = 4,
};

/* Some timelines need the urgent jobs seen to first, and others the gaps filled at any cost. A spot
 * that fails again gets the next of these. */
static const uint32_t URGENCIES[] = {20, 5, 10, 2};

/* What holds after some number of jobs of the order. */
typedef struct {
    Cursor cursor;
    uint32_t first_unplaced; /* by release */
    uint32_t next_hint;      /* every job before this place in the hint is placed */
} Milestone;

struct Beam {
    const Stretch *stretch;
    const uint32_t *hint;
    Layer layer;

    uint32_t *order;
    bool *is_placed;
    Milestone *milestones;
    uint32_t placed; /* the jobs in `order` */
    uint32_t length; /* those, and the jobs in each of the layer's partials */

    uint32_t overlap; /* about how many windows are open at once */
    uint32_t level;
    uint32_t retreat;   /* in jobs; 0 once the trouble is past */
    uint32_t calm_from; /* the length past which jobs count as calm */
    uint32_t repeats;   /* of a failure, in all */
    Trouble trouble;
    uint32_t *longest; /* the order when it was longest */
    uint32_t shared;   /* how many jobs that and `order` have in common */
};

static uint32_t mean_overlap(const Stretch *stretch) {
    double open = 0;
    Cycles end = 0;
    for (uint32_t job = 0; job < stretch->count; job++) {
        const JobWindow *window = &stretch->windows[job];
        open += (double)(window->deadline.time - window->release.time);
        end = max_u64(end, window->deadline.time);
    }
    double overlap = open / (double)(end - stretch->windows[0].release.time + 1);
    return LEAST_OVERLAP + min_u32((uint32_t)overlap, LAYER_SLOTS);
}

Beam *beam_new(Region *region, const Stretch *stretch, const uint32_t *hint) {
    Beam *beam = NEW(region, Beam);
    *beam = (Beam){.stretch = stretch,
                   .hint = hint,
                   .order = NEW_ARRAY(region, uint32_t, stretch->count),
                   .is_placed = NEW_ARRAY(region, bool, stretch->count),
                   .milestones = NEW_ARRAY(region, Milestone, stretch->count + 1),
                   .longest = NEW_ARRAY(region, uint32_t, stretch->count),
                   .overlap = mean_overlap(stretch)};
    beam->layer = layer_new(region, stretch, beam->is_placed);
    beam->milestones[0].cursor = FIRST_CURSOR;
    return beam;
}

static void place_job(Beam *beam, uint32_t job) {
    const Stretch *stretch = beam->stretch;
    Milestone next = beam->milestones[beam->placed];
    beam->is_placed[job] = true;
    next.cursor = run_after(stretch->calendar, next.cursor, &stretch->windows[job]);
    while (next.first_unplaced < stretch->count && beam->is_placed[next.first_unplaced]) {
        next.first_unplaced++;
    }
    while (next.next_hint < stretch->count && beam->is_placed[beam->hint[next.next_hint]]) {
        next.next_hint++;
    }
    beam->order[beam->placed++] = job;
    beam->milestones[beam->placed] = next;
    beam->layer.steps++;
}

/* Makes the best partial part of the order. */
static void commit(Beam *beam) {
    if (beam->placed < beam->length) {
        layer_best(&beam->layer, beam->order + beam->placed, beam->length - beam->placed);
    }
    while (beam->placed < beam->length) {
        place_job(beam, beam->order[beam->placed]);
    }
}

/* Each returns the job in the way, or NO_ID after adding one. */
static uint32_t follow_hint(Beam *beam) {
    commit(beam);
    const Milestone *last = &beam->milestones[beam->placed];
    uint32_t job = beam->hint[last->next_hint];
    const JobWindow *window = &beam->stretch->windows[job];
    if (run_after(beam->stretch->calendar, last->cursor, window).time > window->deadline.time) {
        return job;
    }
    place_job(beam, job);
    return NO_ID;
}

static uint32_t advance_layer(Beam *beam) {
    bool advanced = layer_advance(&beam->layer, UINT32_C(1) << beam->level);
    return advanced ? NO_ID : layer_most_urgent(&beam->layer);
}

static void keep_if_longest(Beam *beam) {
    for (; beam->length > beam->trouble.length && beam->shared < beam->length; beam->shared++) {
        beam->longest[beam->shared] = beam->order[beam->shared];
    }
}

/* Backs up to well before the last time at which the culprit could have started. */
static void back_up(Beam *beam, uint32_t culprit) {
    commit(beam);
    keep_if_longest(beam);
    beam->layer.blame[culprit]++;
    beam->repeats += beam->retreat > 0;
    beam->layer.urgency = URGENCIES[beam->repeats % COUNT_OF(URGENCIES)];
    beam->trouble = (Trouble){culprit, max_u32(beam->trouble.length, beam->length), false};
    beam->calm_from = beam->trouble.length;
    beam->level = min_u32(max_u32(beam->level + 1, FIRST_LEVEL), TOP_LEVEL);
    beam->retreat =
        min_u32(max_u32(RETREAT_GROWTH * beam->retreat, beam->overlap), beam->stretch->count);
    Cycles too_late = latest_start(&beam->stretch->windows[culprit]);
    for (uint32_t left = beam->retreat; left > 0 && beam->placed > 0;) {
        left -= beam->milestones[beam->placed].cursor.time <= too_late;
        beam->is_placed[beam->order[--beam->placed]] = false;
    }
    beam->length = beam->placed;
    beam->shared = min_u32(beam->shared, beam->placed);
    const Milestone *last = &beam->milestones[beam->placed];
    layer_restart(&beam->layer, last->cursor, last->first_unplaced);
}

static void move_on(Beam *beam) {
    uint32_t calm_needed = beam->overlap * (beam->level > CRUISE_LEVEL ? 1 : CALM_OVERLAPS);
    beam->length++;
    if (beam->length >= beam->trouble.length + beam->overlap) {
        beam->retreat = 0;
    }
    if (beam->level > 0 && beam->length >= beam->calm_from + calm_needed) {
        beam->level = min_u32(beam->level - 1, CRUISE_LEVEL);
        beam->calm_from = beam->length;
    }
}

const uint32_t *beam_run(Beam *beam, uint64_t steps) {
    beam->layer.steps = 0;
    while (beam->length < beam->stretch->count) {
        if (beam->layer.steps > steps) {
            return NULL;
        }
        uint32_t culprit = beam->level == 0 ? follow_hint(beam) : advance_layer(beam);
        if (culprit != NO_ID) {
            back_up(beam, culprit);
        } else {
            move_on(beam);
        }
    }
    commit(beam);
    return beam->order;
}

const uint32_t *beam_best(Region *region, const Beam *beam) {
    uint32_t *order = COPY_ARRAY(region, beam->longest, beam->stretch->count);
    bool *is_listed = NEW_ARRAY(region, bool, beam->stretch->count);
    uint32_t count = 0;
    for (; count < beam->trouble.length; count++) {
        is_listed[order[count]] = true;
    }
    for (uint32_t i = 0; i < beam->stretch->count; i++) {
        if (!is_listed[beam->hint[i]]) {
            order[count++] = beam->hint[i];
        }
    }
    return order;
}

Trouble beam_trouble(const Beam *beam) {
    Trouble trouble = beam->trouble;
    trouble.is_past = beam->length > trouble.length;
    return trouble;
}
