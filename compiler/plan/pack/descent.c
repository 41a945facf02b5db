#include "plan/pack/descent.h"

enum {
    CACHED_SECTIONS = 4096,
    OBSTACLE_LIMIT = 1 << 21,
    PROGRESS_TILES = 10 /* getting this much further than before renews an attempt's patience */
};

bool descent_is_affordable(const Instance *instance, Bytes ceiling) {
    uint64_t obstacles = 0;
    for (uint32_t id = 0; id < instance->block_count; id++) {
        const Block *block = &instance->blocks[id];
        for (uint32_t i = 0; i < block->slab_count && (block->pinned || block->slab_count > 1);
             i++) {
            obstacles += slabs_of(instance, block)[i].end - slabs_of(instance, block)[i].first;
        }
    }
    return obstacles <= OBSTACLE_LIMIT && max_u64(ceiling, instance->grain) < OUTLINE_HEIGHT_LIMIT;
}

Descent *descent_new(Region *region, const Instance *instance) {
    Descent *descent = NEW(region, Descent);
    descent->outline = outline_new(region, instance);
    descent->tactics.trouble = NEW_ARRAY(region, double, instance->section_count);
    descent->trouble_before = NEW_ARRAY(region, double, instance->section_count + 1);
    descent->surveyor = surveyor_new(region, &descent->outline, &descent->tactics);
    return descent;
}

static void add_move(Descent *descent, Stretch effect, Stretch basis, uint32_t chosen_tile) {
    Move move = {effect, basis, chosen_tile, descent->outline.log.count};
    VEC_PUSH(descent->outline.region, &descent->moves, move);
}

static Stretch life_of_block(const Outline *outline, uint32_t tile) {
    const Block *block = &outline->instance->blocks[outline->tiles[tile].block];
    return (Stretch){block->first, block->end};
}

static bool blame(Descent *descent, uint32_t section, Stretch conflict) {
    descent->tactics.trouble[section] += 1;
    descent->conflict = conflict;
    return false;
}

static bool continues_ledge(const Column *columns, uint32_t section) {
    return columns[section].crossing > 0 && columns[section].floor == columns[section - 1].floor;
}

/* Drops the valleys that changes may have affected, and returns the sections to look at again. */
static Stretch forget_changed(Descent *descent) {
    Outline *outline = &descent->outline;
    Stretch stale = {max_u32(outline->changed.first, 1) - 1,
                     min_u32(outline->changed.end + 1, outline->instance->section_count)};
    /* Only with shaped blocks does a verdict depend on more than a valley and its walls. */
    for (uint32_t i = 0; i < descent->valleys.count && outline->instance->shaped_count > 0; i++) {
        if (stretches_meet(descent->valleys.items[i].basis, outline->changed)) {
            stale = stretch_over(stale, descent->valleys.items[i].floor);
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < descent->valleys.count; i++) {
        if (!stretches_meet(descent->valleys.items[i].floor, stale)) {
            descent->valleys.items[kept++] = descent->valleys.items[i];
        }
    }
    outline->work += 2 * (uint64_t)descent->valleys.count + stale.end - stale.first + 20;
    descent->valleys.count = kept;
    while (continues_ledge(outline->columns, stale.first)) {
        stale.first--;
    }
    outline->changed = (Stretch){NO_ID, 0};
    return stale;
}

/* False at a dead end. */
static bool act_on(Descent *descent, const Valley *valley) {
    switch (valley->verdict) {
    case VALLEY_DEAD_END:
        return blame(descent, valley->section, valley->basis);
    case VALLEY_EMPTY:
        add_move(descent, valley->floor, valley->basis, NO_ID);
        outline_raise(&descent->outline, valley->floor, valley->level);
        break;
    case VALLEY_FORCED:
        add_move(descent, life_of_block(&descent->outline, valley->tile), valley->basis, NO_ID);
        outline_place(&descent->outline, valley->tile);
        break;
    case VALLEY_CHOICE:
        VEC_PUSH(descent->outline.region, &descent->valleys, *valley);
        break;
    }
    return true;
}

static bool is_valley(const Column *columns, Stretch ledge) {
    Bytes floor = columns[ledge.first].floor;
    return columns[ledge.first].waiting > 0 &&
           (columns[ledge.first].crossing == 0 || columns[ledge.first - 1].floor > floor) &&
           (columns[ledge.end].crossing == 0 || columns[ledge.end].floor > floor);
}

/* Surveys the valleys that have changed and makes their forced moves. False at a dead end. */
static bool survey_changes(Descent *descent) {
    Outline *outline = &descent->outline;
    Stretch stale = forget_changed(descent);
    for (Stretch ledge = {stale.first, 0}; ledge.first < stale.end; ledge.first = ledge.end) {
        for (ledge.end = ledge.first + 1; continues_ledge(outline->columns, ledge.end);) {
            ledge.end++;
        }
        if (is_valley(outline->columns, ledge)) {
            Valley valley = survey_valley(&descent->surveyor, ledge);
            if (!act_on(descent, &valley) || outline->overfull != NO_ID) {
                outline->changed =
                    stretch_over(outline->changed, (Stretch){ledge.first, stale.end});
                return valley.verdict != VALLEY_DEAD_END;
            }
        }
    }
    return true;
}

static void choose(Descent *descent) {
    const Valley *best = &descent->valleys.items[0];
    for (uint32_t i = 1; i < descent->valleys.count; i++) {
        best =
            descent->valleys.items[i].urgency > best->urgency ? &descent->valleys.items[i] : best;
    }
    Stretch life = life_of_block(&descent->outline, best->tile);
    add_move(descent, life, life, best->tile);
    outline_place(&descent->outline, best->tile);
}

/* Reverses the last choice that the conflict depends on. False when there is none. */
static bool back_up(Descent *descent) {
    while (descent->moves.count > 0) {
        Move move = descent->moves.items[--descent->moves.count];
        if (!stretches_meet(move.effect, descent->conflict)) {
            continue;
        }
        descent->conflict = stretch_over(descent->conflict, move.basis);
        if (move.chosen_tile != NO_ID) {
            outline_undo(&descent->outline, move.log_count);
            add_move(descent, move.effect, descent->conflict, NO_ID);
            outline_ban(&descent->outline, move.chosen_tile);
            return true;
        }
    }
    return false;
}

/* False at a dead end. */
static bool advance(Descent *descent) {
    const Outline *outline = &descent->outline;
    if (outline->overfull != NO_ID) {
        return blame(descent, outline->overfull,
                     (Stretch){outline->overfull, outline->overfull + 1});
    }
    if (outline->changed.first < outline->changed.end) {
        return survey_changes(descent);
    }
    choose(descent);
    return true;
}

typedef enum { PREFER_LONG, PREFER_AREA, PREFER_TROUBLED, PREFERENCE_COUNT } Preference;

static double priority_of(const Descent *descent, uint32_t tile, Preference preference) {
    Stretch life = life_of_block(&descent->outline, tile);
    double share = (double)descent->outline.tiles[tile].size / (double)descent->outline.ceiling;
    if (preference == PREFER_TROUBLED) {
        return descent->trouble_before[life.end] - descent->trouble_before[life.first];
    }
    double length = life.end - life.first;
    return preference == PREFER_AREA ? length * share : length + share;
}

/* Fades each section's trouble towards 1, so that recent dead ends count most. */
static void fade_trouble(Descent *descent) {
    double *trouble = descent->tactics.trouble;
    for (uint32_t section = 0; section < descent->outline.instance->section_count; section++) {
        trouble[section] = 0.9 * trouble[section] + 0.1;
        descent->trouble_before[section + 1] = descent->trouble_before[section] + trouble[section];
    }
}

/* No one way suits every problem, and a bad early choice is cheaper to forget than to refute. */
static void draw_tactics(Descent *descent, Random *random) {
    static const double THRIFTS[] = {0, 10, 40, 200};
    descent->tactics.focus = (Focus)random_below(random, FOCUS_COUNT);
    descent->tactics.fit_bonus = 1 + random_below(random, 4);
    descent->tactics.thrift = THRIFTS[random_below(random, COUNT_OF(THRIFTS))];
    Preference preference = (Preference)random_below(random, PREFERENCE_COUNT);
    uint32_t noise_percent = random_below(random, 2) ? 50 : 100;
    for (uint32_t id = 0; id < descent->outline.tile_count; id++) {
        descent->outline.tiles[id].priority = priority_of(descent, id, preference) *
                                              (1000 + random_below(random, 10 * noise_percent));
    }
}

static SearchOutcome descend(Descent *descent, uint64_t dead_end_limit, uint64_t work_limit) {
    const Outline *outline = &descent->outline;
    uint32_t fewest_waiting = outline->waiting_count;
    for (uint64_t dead_ends = 0; dead_ends < dead_end_limit && outline->work < work_limit;) {
        if (outline->waiting_count == 0 && outline->overfull == NO_ID) {
            return SEARCH_FOUND;
        }
        if (advance(descent)) {
            continue;
        }
        dead_ends++;
        if (outline->waiting_count + PROGRESS_TILES < fewest_waiting) {
            fewest_waiting = outline->waiting_count;
            dead_ends = 0;
        }
        if (!back_up(descent)) {
            return outline->instance->shaped_count == 0 ? SEARCH_REFUTED : SEARCH_GAVE_UP;
        }
    }
    return SEARCH_GAVE_UP;
}

SearchOutcome descent_attempt(Descent *descent, Random *random, Bytes ceiling,
                              uint64_t dead_end_limit, uint64_t *steps, uint64_t step_limit) {
    Outline *outline = &descent->outline;
    /* Work is slower once the sections outgrow the processor's nearest caches. */
    uint64_t work_per_step = outline->instance->section_count <= CACHED_SECTIONS ? 7 : 5;
    uint64_t work_limit = saturating_mul(step_limit - min_u64(*steps, step_limit), work_per_step);
    outline->work = 0;
    descent->moves.count = descent->valleys.count = 0;
    outline_reset(outline, ceiling);
    fade_trouble(descent);
    draw_tactics(descent, random);
    SearchOutcome outcome = descend(descent, dead_end_limit, work_limit);
    *steps += outline->work / work_per_step + 1;
    return outcome;
}
