#include "base/arith.h"
#include "base/random.h"
#include "base/sort.h"
#include "plan/pack/pairs.h"
#include "plan/pack/stacking.h"
#include "unit/unit.h"

enum { MOST_PIECES = 3, AMPLE_BUDGET = 200000000 };

typedef struct {
    uint32_t items, times, sizes; /* the most of each */
    bool aligned, pinned, shaped;
} Mix;

/* Later pieces of an item start after the earlier ones end, or lie above them. */
static uint32_t random_pieces(Random *random, const Mix *mix, PackPiece *pieces) {
    uint32_t count = mix->shaped ? 1 + random_below(random, MOST_PIECES) : 1;
    for (uint32_t i = 0; i < count; i++) {
        PackPiece piece = {.lower = random_below(random, mix->times),
                           .offset = count > 1 ? random_below(random, 3) : 0,
                           .size =
                               random_below(random, 20) ? 1 + random_below(random, mix->sizes) : 0};
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (pieces[earlier].upper > piece.lower) {
                piece.offset = max_u64(piece.offset, pieces[earlier].offset + pieces[earlier].size +
                                                         random_below(random, 3));
            }
        }
        piece.upper = piece.lower + 1 + random_below(random, 1 + mix->times / 2);
        pieces[i] = piece;
    }
    return count;
}

static PackProblem random_problem(Region *region, Random *random, const Mix *mix) {
    uint32_t count = mix->items - random_below(random, 1 + mix->items / 3);
    PackItem *items = NEW_ARRAY(region, PackItem, count);
    PackPiece *pieces = NEW_ARRAY(region, PackPiece, (size_t)count * MOST_PIECES);
    PackProblem problem = {items, pieces, count, .capacity = UNLIMITED};
    Bytes shared_align = mix->aligned ? 1 + random_below(random, 4) : 1;
    bool mixed = mix->aligned && random_below(random, 2);
    for (uint32_t id = 0; id < count; id++) {
        items[id].first_piece = problem.piece_count;
        items[id].piece_count = random_pieces(random, mix, &pieces[problem.piece_count]);
        problem.piece_count += items[id].piece_count;
        items[id].align = mixed ? 1 + random_below(random, 4) : shared_align;
        items[id].pinned = mix->pinned && random_below(random, 4) == 0;
        items[id].pin = random_below(random, 2 * mix->sizes);
    }
    return problem;
}

static bool collide(const PackProblem *problem, const Bytes *origins, uint32_t one, uint32_t two) {
    const PackItem *items = problem->items;
    for (uint32_t i = 0; i < items[one].piece_count; i++) {
        for (uint32_t k = 0; k < items[two].piece_count; k++) {
            const PackPiece *left = &problem->pieces[items[one].first_piece + i];
            const PackPiece *right = &problem->pieces[items[two].first_piece + k];
            Bytes left_start = origins[one] + left->offset;
            Bytes right_start = origins[two] + right->offset;
            if (max_u64(left->lower, right->lower) < min_u64(left->upper, right->upper) &&
                max_u64(left_start, right_start) <
                    min_u64(left_start + left->size, right_start + right->size)) {
                return true;
            }
        }
    }
    return false;
}

static bool clears_earlier_items(const PackProblem *problem, const Bytes *origins, uint32_t id) {
    for (uint32_t other = 0; other < id; other++) {
        bool both_pinned = problem->items[id].pinned && problem->items[other].pinned;
        if (!both_pinned && collide(problem, origins, id, other)) {
            return false;
        }
    }
    return true;
}

static Bytes extent_of(const PackProblem *problem, uint32_t id) {
    Bytes extent = 0;
    for (uint32_t i = 0; i < problem->items[id].piece_count; i++) {
        const PackPiece *piece = &problem->pieces[problem->items[id].first_piece + i];
        extent = max_u64(extent, piece->offset + piece->size);
    }
    return extent;
}

static void check_valid(const PackProblem *problem, const PackResult *result) {
    Bytes height = 0;
    bool valid = true;
    for (uint32_t id = 0; id < problem->item_count; id++) {
        const PackItem *item = &problem->items[id];
        Bytes origin = result->origins[id];
        valid &= item->pinned ? origin == item->pin : origin % item->align == 0;
        valid &= clears_earlier_items(problem, result->origins, id);
        height = max_u64(height, origin + extent_of(problem, id));
    }
    CHECK(valid);
    CHECK_EQUAL(result->height, height);
    CHECK(result->lower_bound <= height);
}

static PackProblem rectangles(const PackPiece *pieces, uint32_t count, Bytes align) {
    PackItem *items = NEW_ARRAY(unit_region(), PackItem, count);
    for (uint32_t id = 0; id < count; id++) {
        items[id] = (PackItem){.first_piece = id, .piece_count = 1, .align = align};
    }
    return (PackProblem){items, pieces, count, count, .capacity = UNLIMITED};
}

TEST(pack, the_top_piece_is_not_padded) {
    const PackPiece pieces[] = {{0, 2, 0, 4}, {0, 3, 0, 4}, {1, 3, 0, 4}};
    PackProblem problem = rectangles(pieces, 3, 16);
    PackResult result = pack(unit_region(), &problem);
    CHECK_EQUAL(result.height, 36);
    CHECK_EQUAL(result.lower_bound, 36);
    problem.capacity = 35;
    CHECK_EQUAL(pack(unit_region(), &problem).outcome, PACK_IMPOSSIBLE);
}

TEST(pack, sizes_past_64_bits_are_impossible) {
    const PackPiece pieces[] = {{0, 2, 0, 1ULL << 63}, {1, 3, 0, 1ULL << 63}, {1, 2, 0, 5}};
    PackProblem problem = rectangles(pieces, 3, 16);
    problem.budget = AMPLE_BUDGET;
    CHECK_EQUAL(pack(unit_region(), &problem).outcome, PACK_IMPOSSIBLE);
}

TEST(pack, every_mix_is_valid_on_any_budget) {
    Random random = {1};
    for (uint32_t round = 0; round < 800; round++) {
        Region *region = region_new();
        Mix mix = {1 + round % 61, 1 + round % 37, 40, round & 1, round & 2, round & 4};
        PackProblem problem = random_problem(region, &random, &mix);
        problem.budget = random_below(&random, 3) * UINT64_C(30000);
        PackResult result = pack(region, &problem);
        check_valid(&problem, &result);
        CHECK_EQUAL(result.outcome, PACK_FITTED);
        region_free(region);
    }
}

/* Tries every origin for every item. */
static bool fits_by_brute_force(const PackProblem *problem, Bytes *origins, uint32_t id,
                                Bytes height) {
    if (id == problem->item_count) {
        return true;
    }
    const PackItem *item = &problem->items[id];
    Bytes last = item->pinned ? item->pin : height;
    for (origins[id] = item->pinned ? item->pin : 0;
         origins[id] <= last && origins[id] + extent_of(problem, id) <= height;
         origins[id] += item->align) {
        if (clears_earlier_items(problem, origins, id) &&
            fits_by_brute_force(problem, origins, id + 1, height)) {
            return true;
        }
    }
    return false;
}

/* Pinned and large items first, which spares the brute force most of its work. */
static PackProblem hardest_first(Region *region, PackProblem problem) {
    Keyed *order = NEW_ARRAY(region, Keyed, problem.item_count);
    PackItem *items = NEW_ARRAY(region, PackItem, problem.item_count);
    for (uint32_t id = 0; id < problem.item_count; id++) {
        order[id] = (Keyed){problem.items[id].pinned ? 0 : ~extent_of(&problem, id), id};
    }
    sort_keyed(order, problem.item_count);
    for (uint32_t i = 0; i < problem.item_count; i++) {
        items[i] = problem.items[order[i].id];
    }
    problem.items = items;
    return problem;
}

TEST(pack, the_least_height_agrees_with_brute_force) {
    Random random = {2};
    for (uint32_t round = 0; round < 4000; round++) {
        Region *region = region_new();
        Mix mix = {round & 4 ? 4 : 6, 5, round & 4 ? 3 : 4, round & 1, round & 2, round & 4};
        PackProblem problem = hardest_first(region, random_problem(region, &random, &mix));
        problem.budget = AMPLE_BUDGET;
        PackResult result = pack(region, &problem);
        check_valid(&problem, &result);
        CHECK_EQUAL(result.lower_bound, result.height);
        Bytes origins[8];
        CHECK(result.height == 0 || !fits_by_brute_force(&problem, origins, 0, result.height - 1));
        problem.capacity = result.height - 1;
        CHECK(result.height == 0 || pack(region, &problem).outcome == PACK_IMPOSSIBLE);
        region_free(region);
    }
}

/* Lowers the ceiling until the search refutes it, and returns the last height that it found. */
static Bytes descend_to_least(Region *region, Random *random, const PackProblem *problem,
                              const Instance *instance) {
    Descent *descent = descent_new(region, instance);
    PackResult result = {.origins = NEW_ARRAY(region, Bytes, problem->item_count), .height = 300};
    for (uint32_t id = 0; id < problem->item_count; id++) {
        result.origins[id] = problem->items[id].pinned ? problem->items[id].pin : 0;
    }
    while (result.height > instance->least_height &&
           descent_attempt(descent, random, result.height - 1, UNLIMITED, &result.steps,
                           UNLIMITED) == SEARCH_FOUND) {
        CHECK(height_of(instance, descent->outline.origins) < result.height);
        result.height = height_of(instance, descent->outline.origins);
        for (uint32_t id = 0; id < instance->block_count; id++) {
            result.origins[instance->blocks[id].item] = descent->outline.origins[id];
        }
        check_valid(problem, &result);
    }
    return result.height;
}

/* The heuristics solve most small cases, so here the two exact searches face each other alone. */
TEST(pack, the_exact_searches_agree) {
    Random random = {3};
    for (uint32_t round = 0; round < 3000; round++) {
        Region *region = region_new();
        bool shaped = round % 5 == 0;
        Mix mix = {shaped ? 5 : 9, 4 + round % 7, 3 + round % 9, round & 1, round & 2, shaped};
        PackProblem problem = random_problem(region, &random, &mix);
        Instance instance = instance_from(region, &problem);
        Bytes least = descend_to_least(region, &random, &problem, &instance);
        Bytes origins[PAIRS_SLAB_LIMIT];
        uint64_t steps = 0;
        CHECK_EQUAL(search_pairs(&instance, least, origins, &steps, UNLIMITED), SEARCH_FOUND);
        if (least > instance.least_height && !shaped) {
            CHECK_EQUAL(search_pairs(&instance, least - 1, origins, &steps, UNLIMITED),
                        SEARCH_REFUTED);
        }
        region_free(region);
    }
}

/* Sums saturate instead of wrapping, and no search spins on them. */
TEST(pack, huge_sizes_and_alignments_stay_valid) {
    Random random = {4};
    for (uint32_t round = 0; round < 600; round++) {
        Region *region = region_new();
        Mix mix = {8, 6, 7, true, round & 1, round & 2};
        PackProblem problem = random_problem(region, &random, &mix);
        PackItem *items = COPY_ARRAY(region, problem.items, problem.item_count);
        PackPiece *pieces = COPY_ARRAY(region, problem.pieces, problem.piece_count);
        uint32_t shift = 53 + random_below(&random, 7);
        for (uint32_t id = 0; id < problem.item_count; id++) {
            items[id].align <<= random_below(&random, 2) * (shift + 2);
            items[id].pin <<= shift;
        }
        for (uint32_t id = 0; id < problem.piece_count; id++) {
            pieces[id].offset <<= shift;
            pieces[id].size = (pieces[id].size << shift) - (pieces[id].size > 0 && round % 3 == 0);
        }
        problem.items = items;
        problem.pieces = pieces;
        problem.budget = 20000;
        PackResult result = pack(region, &problem);
        if (result.outcome == PACK_FITTED) {
            check_valid(&problem, &result);
        } else {
            CHECK_EQUAL(result.height, UINT64_MAX);
        }
        region_free(region);
    }
}

/* Loading the same order afresh gives what the moves worked out a little at a time. */
TEST(pack, any_move_keeps_a_stacking_valid_and_measured) {
    Region *region = unit_region();
    Random random = {5};
    PackProblem problem =
        random_problem(region, &random, &(Mix){.items = 60, .times = 30, .sizes = 40});
    PackResult result = pack(region, &problem);
    Instance instance = instance_from(region, &problem);
    Stacking moved = stacking_new(region, &instance);
    Stacking loaded = stacking_new(region, &instance);
    Bytes *origins = NEW_ARRAY(region, Bytes, moved.count);
    for (uint32_t id = 0; id < moved.count; id++) {
        origins[id] = result.origins[instance.blocks[id].item];
    }
    stacking_load(&moved, origins);
    for (uint32_t round = 0; round < 300; round++) {
        uint32_t level = random_below(&random, (uint32_t)result.height + 1);
        stacking_move(&moved, random_below(&random, moved.count), level);
        for (uint32_t id = 0; id < moved.count; id++) {
            origins[id] = moved.reach[BELOW][id] - moved.blocks[id].size;
            result.origins[instance.blocks[id].item] = origins[id];
        }
        result.height = height_of(&instance, origins);
        check_valid(&problem, &result);
        stacking_load(&loaded, origins);
        for (uint32_t id = 0; id < moved.count; id++) {
            CHECK_EQUAL(tallest_chain_through(&moved, id), tallest_chain_through(&loaded, id));
        }
    }
}
