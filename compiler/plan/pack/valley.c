#include "plan/pack/valley.h"

#include <math.h>

#define NO_WALL UINT64_MAX

typedef struct {
    Outline *outline;
    const Tactics *tactics;
    Plot *plots;
    uint32_t *candidates;
    uint32_t candidate_count;
    Valley valley;
    Bytes height, left_wall, right_wall;
    Bytes lowest_top;           /* of the tiles that are clear at the floor, banned or not */
    Bytes lowest_candidate_top; /* of those that are not banned */
} Survey;

Surveyor surveyor_new(Region *region, Outline *outline, const Tactics *tactics) {
    return (Surveyor){outline, tactics,
                      NEW_ARRAY(region, Plot, outline->instance->section_count + 1),
                      NEW_ARRAY(region, uint32_t, outline->tile_count)};
}

/* The top of a tile that rests on the floor, or 0 if something is in its way. Then the valley may
 * only be given up as far as the place that it could have. */
static Bytes resting_top(Survey *survey, const Tile *tile) {
    Outline *outline = survey->outline;
    if (tile->plain && outline->obstacles.count == 0) {
        return survey->height + tile->padded;
    }
    const Block *block = &outline->instance->blocks[tile->block];
    Bytes resting = outline_resting_origin(outline, tile, survey->height);
    Bytes origin = resting;
    if (block->slab_count > 1 || outline->obstacles.count > 0) {
        origin = outline_clear_origin(outline, block, resting);
        survey->valley.basis =
            stretch_over(survey->valley.basis, (Stretch){block->first, block->end});
    }
    if (saturating_add(origin, block->extent) > outline->ceiling) {
        survey->valley.section = tile->life.first;
        return 0;
    }
    if (origin > resting || tile->offset > survey->height) {
        survey->valley.level = min_u64(survey->valley.level, origin + tile->offset);
        return 0;
    }
    return origin + tile->offset + tile->padded;
}

/* False when some tile no longer fits under the ceiling. */
static bool gather_candidates(Survey *survey) {
    Outline *outline = survey->outline;
    Stretch floor = survey->valley.floor;
    for (uint32_t section = floor.first; section <= floor.end; section++) {
        survey->plots[section] = (Plot){.from_left = INFINITY};
    }
    uint32_t end = outline->tiles_from[floor.end];
    for (uint32_t id = outline->tiles_from[floor.first]; id < end; id++) {
        const Tile *tile = &outline->tiles[id];
        if (tile->placed || tile->life.end > floor.end) {
            continue;
        }
        survey->plots[tile->life.first].inner_bytes += (int64_t)tile->padded;
        survey->plots[tile->life.end].inner_bytes -= (int64_t)tile->padded;
        Bytes top = tile->twin && !tile[-1].placed ? 0 : resting_top(survey, tile);
        if (top > 0) {
            survey->lowest_top = min_u64(survey->lowest_top, top);
        }
        if (top > 0 && tile->banned_floor != survey->height) {
            survey->lowest_candidate_top = min_u64(survey->lowest_candidate_top, top);
            survey->candidates[survey->candidate_count++] = id;
        }
    }
    outline->work += end - outline->tiles_from[floor.first] +
                     4 * (uint64_t)survey->candidate_count +
                     5 * (uint64_t)(floor.end - floor.first) + 30;
    return survey->valley.section == NO_ID;
}

/* Prices leaving each section empty, dearer the less room it has. Below the lower wall only tiles
 * within the valley are of use, so this is false when a section has too few of those. */
static bool check_room(Survey *survey) {
    const Outline *outline = survey->outline;
    Bytes wall = min_u64(survey->left_wall, survey->right_wall);
    Bytes next_rest = min_u64(survey->valley.level, survey->lowest_candidate_top);
    double margin = (double)outline->ceiling / 100;
    int64_t inner_bytes = 0;
    for (uint32_t section = survey->valley.floor.first; section < survey->valley.floor.end;
         section++) {
        const Column *column = &outline->columns[section];
        Bytes obstacle =
            column->obstacle == NO_ID ? NO_WALL : outline->obstacles.items[column->obstacle].start;
        inner_bytes += survey->plots[section].inner_bytes;
        if (wall != NO_WALL &&
            min_u64(wall, obstacle) - survey->height > (Bytes)(inner_bytes + column->room)) {
            survey->valley.section = section;
            return false;
        }
        bool has_room = min_u64(next_rest, obstacle) - survey->height <= (Bytes)column->room;
        survey->plots[section].cost =
            has_room ? margin / (margin + (double)column->room) : INFINITY;
    }
    return true;
}

static double cheaper(double one, double other) {
    return one < other ? one : other;
}

/* Whether candidates and empty sections, end to end, can make up the floor. If not, the furthest
 * section that they reach takes the blame. */
static bool lay_from_left(Survey *survey) {
    const Tile *tiles = survey->outline->tiles;
    const uint32_t *next = survey->candidates;
    const uint32_t *last = next + survey->candidate_count;
    Plot *plots = survey->plots;
    Stretch floor = survey->valley.floor;
    double cost = 0;
    for (uint32_t section = floor.first; section < floor.end; section++) {
        cost = plots[section].from_left = cheaper(cost, plots[section].from_left);
        survey->valley.section = cost < INFINITY ? section : survey->valley.section;
        for (; next < last && tiles[*next].life.first == section; next++) {
            Plot *end = &plots[tiles[*next].life.end];
            end->from_left = cheaper(end->from_left, cost);
        }
        cost += plots[section].cost;
    }
    return cheaper(cost, plots[floor.end].from_left) < INFINITY;
}

static void lay_from_right(Survey *survey) {
    const Tile *tiles = survey->outline->tiles;
    const uint32_t *next = survey->candidates + survey->candidate_count;
    Plot *plots = survey->plots;
    Stretch floor = survey->valley.floor;
    double cost = 0;
    for (uint32_t section = floor.end; section-- > floor.first;) {
        cost += plots[section].cost;
        for (; next > survey->candidates && tiles[next[-1]].life.first == section; next--) {
            cost = cheaper(cost, plots[tiles[next[-1]].life.end].from_right);
        }
        plots[section].from_right = cost;
    }
}

/* The least cost of laying the floor on both sides of a stretch. */
static double cost_around(const Survey *survey, Stretch stretch) {
    return survey->plots[stretch.first].from_left + survey->plots[stretch.end].from_right;
}

/* Keeps the candidates that are part of some way to lay the floor, and counts them by section. */
static void keep_useful_candidates(Survey *survey) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < survey->candidate_count; i++) {
        Stretch life = survey->outline->tiles[survey->candidates[i]].life;
        if (cost_around(survey, life) < INFINITY) {
            survey->candidates[kept++] = survey->candidates[i];
            survey->plots[life.first].ways++;
            survey->plots[life.end].ways--;
        }
    }
    survey->candidate_count = kept;
}

static double urgency_of(const Survey *survey, uint32_t section, int32_t ways) {
    double trouble = survey->tactics->trouble[section];
    double room = (double)survey->outline->columns[section].room;
    double ceiling = (double)survey->outline->ceiling;
    switch (survey->tactics->focus) {
    case FOCUS_LOWEST:
    case FOCUS_FEWEST_WAYS:
        return trouble / ways - room / ceiling / 1024;
    case FOCUS_TIGHTEST:
        return -room * 1024 - ways;
    case FOCUS_TROUBLED_AND_TIGHT:
        break;
    }
    return trouble / (ways * (room + ceiling / 100));
}

static void choose_section(Survey *survey) {
    Valley *valley = &survey->valley;
    int32_t covering = 0;
    valley->section = NO_ID;
    valley->verdict = VALLEY_CHOICE;
    for (uint32_t section = valley->floor.first; section < valley->floor.end; section++) {
        covering += survey->plots[section].ways;
        if (covering == 0) {
            continue;
        }
        double if_empty =
            survey->plots[section].cost + cost_around(survey, (Stretch){section, section + 1});
        int32_t ways = covering + (if_empty < INFINITY);
        if (ways == 1) {
            valley->section = section;
            valley->verdict = VALLEY_FORCED;
            return;
        }
        double urgency = urgency_of(survey, section, ways);
        if (valley->section == NO_ID || urgency > valley->urgency) {
            valley->section = section;
            valley->urgency = urgency;
        }
    }
    if (survey->tactics->focus == FOCUS_LOWEST) {
        valley->urgency = -(double)survey->height;
    }
}

static double appeal_of(const Survey *survey, const Tile *tile) {
    double bonus = survey->tactics->fit_bonus;
    double least_cost = survey->plots[survey->valley.floor.first].from_right;
    double extra_cost = fabs(cost_around(survey, tile->life) - least_cost);
    double appeal = tile->priority / (1 + survey->tactics->thrift * extra_cost);
    Bytes top = survey->height + tile->padded;
    if (tile->life.first == survey->valley.floor.first) {
        appeal *= top == survey->left_wall ? bonus * bonus : bonus;
    }
    if (tile->life.end == survey->valley.floor.end) {
        appeal *= top == survey->right_wall ? bonus * bonus : bonus;
    }
    return appeal;
}

/* A tile that spans everything left of an independent part divides it into what is above and what
 * is below, so it may as well go at the bottom. */
static bool can_sink(const Survey *survey, const Tile *tile) {
    const Outline *outline = survey->outline;
    Stretch floor = survey->valley.floor;
    if (tile->life.first != floor.first || tile->life.end != floor.end || tile->overhangs ||
        survey->left_wall != NO_WALL || survey->right_wall != NO_WALL || !outline->all_plain) {
        return false;
    }
    for (uint32_t section = floor.first; section < floor.end; section++) {
        if (outline->columns[section].obstacle != NO_ID) {
            return false;
        }
    }
    return true;
}

static void choose_tile(Survey *survey) {
    Valley *valley = &survey->valley;
    double best_appeal = -1;
    for (uint32_t i = 0; i < survey->candidate_count; i++) {
        const Tile *tile = &survey->outline->tiles[survey->candidates[i]];
        if (tile->life.first > valley->section) {
            return;
        }
        if (can_sink(survey, tile)) {
            valley->tile = survey->candidates[i];
            valley->verdict = VALLEY_FORCED;
            return;
        }
        double appeal = tile->life.end > valley->section ? appeal_of(survey, tile) : -1;
        if (appeal > best_appeal) {
            best_appeal = appeal;
            valley->tile = survey->candidates[i];
        }
    }
}

static Survey start_survey(const Surveyor *surveyor, Stretch floor) {
    const Column *columns = surveyor->outline->columns;
    bool joins_left = columns[floor.first].crossing > 0;
    bool joins_right = columns[floor.end].crossing > 0;
    Survey survey = {.outline = surveyor->outline,
                     .tactics = surveyor->tactics,
                     .plots = surveyor->plots,
                     .candidates = surveyor->candidates,
                     .height = columns[floor.first].floor,
                     .left_wall = joins_left ? columns[floor.first - 1].floor : NO_WALL,
                     .right_wall = joins_right ? columns[floor.end].floor : NO_WALL,
                     .lowest_top = NO_WALL,
                     .lowest_candidate_top = NO_WALL};
    survey.valley = (Valley){.floor = floor,
                             .basis = {floor.first - joins_left, floor.end + joins_right},
                             .verdict = VALLEY_DEAD_END,
                             .section = NO_ID,
                             .level = min_u64(survey.left_wall, survey.right_wall)};
    return survey;
}

Valley survey_valley(const Surveyor *surveyor, Stretch floor) {
    Survey survey = start_survey(surveyor, floor);
    if (!gather_candidates(&survey) || !check_room(&survey) || !lay_from_left(&survey)) {
        return survey.valley;
    }
    lay_from_right(&survey);
    keep_useful_candidates(&survey);
    if (survey.candidate_count > 0) {
        choose_section(&survey);
        choose_tile(&survey);
    } else if (survey.lowest_top > survey.valley.level) {
        /* Otherwise a tile that is ruled out could move down into the bytes given up. */
        survey.valley.verdict = VALLEY_EMPTY;
    }
    return survey.valley;
}
