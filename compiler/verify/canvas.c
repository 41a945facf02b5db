/* A segment tree over the cells. A solid node hides whatever is below it; a mixed one remembers its
 * blend until it is painted into. */
#include "verify/canvas.h"

#include "base/arith.h"
#include "base/sort.h"

Grid grid_new(Region *region, CutVec cuts) {
    Region *scratch = region_new();
    Keyed *sorted = NEW_ARRAY(scratch, Keyed, cuts.count);
    for (uint32_t i = 0; i < cuts.count; i++) {
        sorted[i].key = cuts.items[i];
    }
    sort_keyed(sorted, cuts.count);
    CutVec distinct = {0};
    for (uint32_t i = 0; i < cuts.count; i++) {
        if (i == 0 || sorted[i].key != sorted[i - 1].key) {
            VEC_PUSH(region, &distinct, sorted[i].key);
        }
    }
    region_free(scratch);
    return (Grid){distinct.items, distinct.count};
}

/* The cell that holds the byte, among `count` from `first`. */
static uint32_t find_cell(const Grid *grid, Bytes address, uint32_t first, uint32_t count) {
    while (count > 1) {
        uint32_t half = count / 2;
        first += grid->cuts[first + half] <= address ? half : 0;
        count -= half;
    }
    return first;
}

Cells grid_cells(const Grid *grid, Extent extent) {
    if (extent.start == extent.end) {
        return (Cells){0, 0};
    }
    uint32_t first = find_cell(grid, extent.start, 0, grid->count);
    if (grid->cuts[first + 1] >= extent.end) {
        return (Cells){first, first + 1};
    }
    return (Cells){first, find_cell(grid, extent.end - 1, first, grid->count - first) + 1};
}

typedef enum { SOLID, MIXED, BLENDED } Texture;

struct CanvasNode {
    Texture texture;
    uint32_t paint; /* means nothing when MIXED */
};

typedef struct {
    uint32_t index;
    Cells cells;
} Branch;

static Branch trunk(const Canvas *canvas) {
    return (Branch){1, {0, canvas->width}};
}

static uint32_t middle(Branch branch) {
    return (branch.cells.first + branch.cells.end) / 2;
}

static Branch lower_half(Branch branch) {
    return (Branch){2 * branch.index, {branch.cells.first, middle(branch)}};
}

static Branch upper_half(Branch branch) {
    return (Branch){2 * branch.index + 1, {middle(branch), branch.cells.end}};
}

static bool is_within(Branch branch, Cells cells) {
    return cells.first <= branch.cells.first && branch.cells.end <= cells.end;
}

Canvas canvas_new(Region *region, const Grid *grid, Blend *blend, void *context) {
    Canvas canvas = {.grid = grid, .width = 1, .blend = blend, .context = context};
    while (canvas.width < grid->count) {
        canvas.width *= 2;
    }
    canvas.nodes = NEW_ARRAY(region, CanvasNode, 2 * (size_t)canvas.width);
    canvas.nodes[trunk(&canvas).index] = (CanvasNode){SOLID, NO_ID};
    return canvas;
}

static void paint_branch(CanvasNode *nodes, Branch branch, Cells cells, uint32_t paint) {
    while (!is_within(branch, cells)) {
        CanvasNode *node = &nodes[branch.index];
        if (node->texture == SOLID) {
            nodes[lower_half(branch).index] = nodes[upper_half(branch).index] = *node;
        }
        node->texture = MIXED;
        if (cells.first < middle(branch) && middle(branch) < cells.end) {
            paint_branch(nodes, lower_half(branch), cells, paint);
        }
        branch = middle(branch) < cells.end ? upper_half(branch) : lower_half(branch);
    }
    nodes[branch.index] = (CanvasNode){SOLID, paint};
}

void canvas_paint(Canvas *canvas, Cells cells, uint32_t paint) {
    if (cells.first < cells.end) {
        paint_branch(canvas->nodes, trunk(canvas), cells, paint);
    }
}

/* Goes down while the cells lie in one half of a branch that is not solid. */
static Branch narrow(const Canvas *canvas, Branch branch, Cells cells) {
    while (canvas->nodes[branch.index].texture != SOLID &&
           (cells.end <= middle(branch) || middle(branch) <= cells.first)) {
        branch = middle(branch) < cells.end ? upper_half(branch) : lower_half(branch);
    }
    return branch;
}

static uint32_t blend_branch(Canvas *canvas, Branch branch, Cells cells) {
    branch = narrow(canvas, branch, cells);
    CanvasNode *node = &canvas->nodes[branch.index];
    bool whole = is_within(branch, cells);
    if (node->texture == SOLID || (whole && node->texture == BLENDED)) {
        return node->paint;
    }
    uint32_t left = blend_branch(canvas, lower_half(branch), cells);
    uint32_t right = blend_branch(canvas, upper_half(branch), cells);
    uint32_t blended = left == right ? left : canvas->blend(canvas->context, left, right);
    if (whole) {
        *node = (CanvasNode){BLENDED, blended};
    }
    return blended;
}

uint32_t canvas_blend(Canvas *canvas, Cells cells) {
    return cells.first < cells.end ? blend_branch(canvas, trunk(canvas), cells) : NO_ID;
}

static void list_branch(Region *region, const Canvas *canvas, Branch branch, Cells cells,
                        StrokeVec *strokes) {
    branch = narrow(canvas, branch, cells);
    CanvasNode node = canvas->nodes[branch.index];
    if (node.texture != SOLID) {
        list_branch(region, canvas, lower_half(branch), cells, strokes);
        list_branch(region, canvas, upper_half(branch), cells, strokes);
        return;
    }
    Extent extent = {canvas->grid->cuts[max_u32(branch.cells.first, cells.first)],
                     canvas->grid->cuts[min_u32(branch.cells.end, cells.end)]};
    if (strokes->count && strokes->items[strokes->count - 1].paint == node.paint) {
        strokes->items[strokes->count - 1].extent.end = extent.end;
    } else {
        VEC_PUSH(region, strokes, (Stroke){extent, node.paint});
    }
}

void canvas_list(Region *region, const Canvas *canvas, Cells cells, StrokeVec *strokes) {
    strokes->count = 0;
    if (cells.first < cells.end) {
        list_branch(region, canvas, trunk(canvas), cells, strokes);
    }
}
