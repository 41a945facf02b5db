/* The verifier's two data structures, against arrays and a full transitive closure. */
#include "base/arith.h"
#include "base/random.h"
#include "unit/unit.h"
#include "verify/canvas.h"
#include "verify/needs.h"

enum { CELL_COUNT = 37, CELL_BYTES = 3 };

static uint32_t blend_least(void *context, uint32_t left, uint32_t right) {
    (void)context;
    return min_u32(left, right);
}

static void check_canvas(Canvas *canvas, const uint32_t *model, Cells cells) {
    uint32_t least = NO_ID;
    StrokeVec strokes = {0};
    canvas_list(unit_region(), canvas, cells, &strokes);
    const Stroke *stroke = strokes.items;
    for (uint32_t cell = cells.first; cell < cells.end; cell++) {
        least = min_u32(least, model[cell]);
        stroke += cell > cells.first && model[cell] != model[cell - 1];
        CHECK(stroke->paint == model[cell] && stroke->extent.start <= (Bytes)cell * CELL_BYTES &&
              stroke->extent.end > (Bytes)cell * CELL_BYTES);
    }
    CHECK_EQUAL(strokes.count, stroke - strokes.items + 1);
    CHECK_EQUAL(canvas_blend(canvas, cells), least);
}

TEST(canvas, agrees_with_an_array) {
    ExtentVec cuts = {0};
    uint32_t model[CELL_COUNT + 1];
    for (uint32_t cell = CELL_COUNT + 1; cell-- > 0;) {
        VEC_PUSH(unit_region(), &cuts, (Extent){0, (Bytes)cell * CELL_BYTES});
        model[cell] = NO_ID;
    }
    Grid grid = grid_new(unit_region(), cuts, NULL, 0);
    Canvas canvas = canvas_new(unit_region(), &grid, blend_least, NULL);
    Random random = {1};
    for (uint32_t round = 0; round < 4000; round++) {
        uint32_t start = random_below(&random, CELL_COUNT * CELL_BYTES);
        uint32_t end =
            start + 1 + random_below(&random, CELL_COUNT * CELL_BYTES - start) / (1 + round % 5);
        Cells cells = grid_cells(&grid, (Extent){start, end});
        CHECK(cells.first == start / CELL_BYTES && cells.end == divide_up(end, CELL_BYTES));
        check_canvas(&canvas, model, cells);
        uint32_t paint = random_below(&random, 50);
        if (paint % 2) {
            canvas_paint(&canvas, cells, paint);
            for (uint32_t cell = cells.first; cell < cells.end; cell++) {
                model[cell] = paint;
            }
        }
    }
}

enum { STEP_COUNT = 1500, NEED_COUNT = 6000 };

typedef struct {
    Dag dag;
    bool (*reached_from)[STEP_COUNT]; /* [later][earlier] */
} Closure;

static Closure random_closure(Random *random, uint32_t span) {
    Closure closure = {.reached_from = region_alloc(unit_region(), STEP_COUNT, STEP_COUNT)};
    EdgeVec edges = {0};
    for (StepId to = 0; to < STEP_COUNT; to++) {
        closure.reached_from[to][to] = true;
        for (uint32_t count = to ? 1 + random_below(random, 3) : 0; count > 0; count--) {
            StepId from = to - 1 - random_below(random, min_u32(to, span));
            VEC_PUSH(unit_region(), &edges, (Edge){.from = from, .to = to});
            for (StepId step = 0; step <= from; step++) {
                closure.reached_from[to][step] |= closure.reached_from[from][step];
            }
        }
    }
    closure.dag = dag_new(unit_region(), STEP_COUNT, edges.items, edges.count);
    return closure;
}

static Need random_pair(Random *random, const Closure *closure, bool has_path) {
    for (;;) {
        Need pair = {random_below(random, STEP_COUNT), random_below(random, STEP_COUNT)};
        if (closure->reached_from[pair.later][pair.earlier] == has_path &&
            (pair.earlier < pair.later || random_below(random, 100) == 0)) {
            return pair;
        }
    }
}

/* Hides the pair's earlier step in a union with steps that do lead to the later. */
static void add_disguised(Needs *needs, Random *random, const Closure *closure, Need pair) {
    StepSet set = pair.earlier;
    for (uint32_t tries = random_below(random, 6); tries > 0; tries--) {
        StepId other = random_below(random, STEP_COUNT);
        if (closure->reached_from[pair.later][other]) {
            set = tries % 2 ? needs_union(needs, set, other) : needs_union(needs, other, set);
        }
    }
    needs_add(needs, set, pair.later);
}

TEST(needs, find_just_the_pair_with_no_path) {
    static const uint32_t SPANS[] = {4, 12, 40, 150, STEP_COUNT};
    Random random = {2};
    for (uint32_t round = 0; round < 4 * COUNT_OF(SPANS); round++) {
        Closure closure = random_closure(&random, SPANS[round % COUNT_OF(SPANS)]);
        Needs needs = needs_new(unit_region(), &closure.dag);
        for (uint32_t i = 0; i < NEED_COUNT; i++) {
            add_disguised(&needs, &random, &closure, random_pair(&random, &closure, true));
        }
        Need broken = random_pair(&random, &closure, false);
        add_disguised(&needs, &random, &closure, broken);
        NeedVec unmet = needs_unmet(&needs);
        CHECK(unmet.count == 1 && unmet.items[0].earlier == broken.earlier &&
              unmet.items[0].later == broken.later);
    }
}
