/* A segment tree over the cells. A solid node hides whatever is below it; a mixed one remembers its
 * blend until it is painted into. */
#include "verify/canvas.h"

#include "base/arith.h"
#include "base/sort.h"

Grid grid_new(Region *region, ExtentVec extents, Cells *cells, uint32_t cell_count) {
    Region *scratch = region_new();
    uint32_t count = 2 * extents.count;
    Keyed *ends = NEW_ARRAY(scratch, Keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        ends[i] = (Keyed){i % 2 ? extents.items[i / 2].end : extents.items[i / 2].start, i};
    }
    sort_keyed(ends, count);
    VEC(Bytes) cuts = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || ends[i].key != ends[i - 1].key) {
            VEC_PUSH(region, &cuts, ends[i].key);
        }
        if (ends[i].id / 2 < cell_count) {
            Cells *owner = &cells[ends[i].id / 2];
            *(ends[i].id % 2 ? &owner->end : &owner->first) = cuts.count - 1;
        }
    }
    region_free(scratch);
    return (Grid){cuts.items, cuts.count};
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

static Cells find_cells(const Grid *grid, Extent extent, Cells among) {
    if (extent.start == extent.end) {
        return (Cells){0, 0};
    }
    uint32_t first = find_cell(grid, extent.start, among.first, among.end - among.first);
    if (grid->cuts[first + 1] >= extent.end) {
        return (Cells){first, first + 1};
    }
    return (Cells){first, find_cell(grid, extent.end - 1, first, among.end - first) + 1};
}

Cells grid_cells(const Grid *grid, Extent extent) {
    return find_cells(grid, extent, (Cells){0, grid->count});
}

Cells grid_cells_near(const Grid *grid, Extent extent, Cells near) {
    Extent span = {grid->cuts[near.first], grid->cuts[near.end]};
    if (span.start == extent.start && span.end == extent.end) {
        return near;
    }
    bool is_near = span.start <= extent.start && extent.end <= span.end;
    return is_near ? find_cells(grid, extent, near) : grid_cells(grid, extent);
}

typedef enum { SOLID, MIXED, BLENDED } Texture;

struct CanvasNode {
    Texture texture;
    uint32_t paint; /* means nothing when MIXED */
};

/* Node i has the children 2i and 2i + 1, and cell c is node `width` + c. So a node's ancestors come
 * from shifts, and the walk down to it has no branches to mispredict. */
typedef struct {
    uint32_t index, height;
} Branch;

/* Nodes of height 0. */
typedef struct {
    uint32_t first, last;
} Leaves;

static Leaves leaves_of(const Canvas *canvas, Cells cells) {
    return (Leaves){canvas->width + cells.first, canvas->width + cells.end - 1};
}

static Leaves leaves_under(Branch branch) {
    return (Leaves){branch.index << branch.height, ((branch.index + 1) << branch.height) - 1};
}

static Leaves clip(Leaves leaves, Branch branch) {
    Leaves under = leaves_under(branch);
    return (Leaves){max_u32(leaves.first, under.first), min_u32(leaves.last, under.last)};
}

static bool fills(Leaves leaves, Branch branch) {
    return leaves.last - leaves.first + 1 == UINT32_C(1) << branch.height;
}

static Branch trunk(const Canvas *canvas) {
    return (Branch){1, (uint32_t)__builtin_ctz(canvas->width)};
}

static Branch half(Branch branch, uint32_t side) {
    return (Branch){2 * branch.index + side, branch.height - 1};
}

/* The height of the lowest node that has all the leaves. */
static uint32_t common_height(Leaves leaves) {
    return 31 - (uint32_t)__builtin_clz((leaves.first ^ leaves.last) << 1 | 1);
}

Canvas canvas_new(Region *region, const Grid *grid, Blend *blend, void *context) {
    Canvas canvas = {.grid = grid, .blend = blend, .context = context};
    canvas.width = (uint32_t)power_of_two_from(grid->count);
    canvas.nodes = NEW_ARRAY(region, CanvasNode, 2 * (size_t)canvas.width);
    canvas.nodes[trunk(&canvas).index] = (CanvasNode){SOLID, NO_ID};
    return canvas;
}

static void break_up(CanvasNode *nodes, uint32_t index) {
    if (nodes[index].texture == SOLID) {
        nodes[2 * (size_t)index] = nodes[2 * (size_t)index + 1] = nodes[index];
    }
    nodes[index].texture = MIXED;
}

/* Here and below, the leaves are under the branch. */
static void paint_branch(CanvasNode *nodes, Branch branch, Leaves leaves, uint32_t paint) {
    uint32_t lowest = common_height(leaves);
    for (uint32_t height = branch.height; height > lowest; height--) {
        break_up(nodes, leaves.first >> height);
    }
    branch = (Branch){leaves.first >> lowest, lowest};
    if (fills(leaves, branch)) {
        nodes[branch.index] = (CanvasNode){SOLID, paint};
        return;
    }
    break_up(nodes, branch.index);
    paint_branch(nodes, half(branch, 0), clip(leaves, half(branch, 0)), paint);
    paint_branch(nodes, half(branch, 1), clip(leaves, half(branch, 1)), paint);
}

void canvas_paint(Canvas *canvas, Cells cells, uint32_t paint) {
    if (cells.first < cells.end) {
        paint_branch(canvas->nodes, trunk(canvas), leaves_of(canvas, cells), paint);
    }
}

/* Goes down to the lowest node that has all the leaves, or to a solid one above it. */
static Branch narrow(const Canvas *canvas, Branch branch, Leaves leaves) {
    uint32_t lowest = common_height(leaves);
    uint32_t height = branch.height;
    while (height > lowest && canvas->nodes[leaves.first >> height].texture != SOLID) {
        height--;
    }
    return (Branch){leaves.first >> height, height};
}

static uint32_t blend_branch(Canvas *canvas, Branch branch, Leaves leaves) {
    branch = narrow(canvas, branch, leaves);
    CanvasNode *node = &canvas->nodes[branch.index];
    bool whole = fills(leaves, branch);
    if (node->texture == SOLID || (whole && node->texture == BLENDED)) {
        return node->paint;
    }
    uint32_t left = blend_branch(canvas, half(branch, 0), clip(leaves, half(branch, 0)));
    uint32_t right = blend_branch(canvas, half(branch, 1), clip(leaves, half(branch, 1)));
    uint32_t blended = left == right ? left : canvas->blend(canvas->context, left, right);
    if (whole) {
        *node = (CanvasNode){BLENDED, blended};
    }
    return blended;
}

uint32_t canvas_blend(Canvas *canvas, Cells cells) {
    return cells.first < cells.end ? blend_branch(canvas, trunk(canvas), leaves_of(canvas, cells))
                                   : NO_ID;
}

static void list_branch(Region *region, const Canvas *canvas, Branch branch, Leaves leaves,
                        StrokeVec *strokes) {
    branch = narrow(canvas, branch, leaves);
    CanvasNode node = canvas->nodes[branch.index];
    if (node.texture != SOLID) {
        list_branch(region, canvas, half(branch, 0), clip(leaves, half(branch, 0)), strokes);
        list_branch(region, canvas, half(branch, 1), clip(leaves, half(branch, 1)), strokes);
        return;
    }
    Extent extent = {canvas->grid->cuts[leaves.first - canvas->width],
                     canvas->grid->cuts[leaves.last + 1 - canvas->width]};
    if (strokes->count && strokes->items[strokes->count - 1].paint == node.paint) {
        strokes->items[strokes->count - 1].extent.end = extent.end;
    } else {
        VEC_PUSH(region, strokes, (Stroke){extent, node.paint});
    }
}

void canvas_list(Region *region, const Canvas *canvas, Cells cells, StrokeVec *strokes) {
    strokes->count = 0;
    if (cells.first < cells.end) {
        list_branch(region, canvas, trunk(canvas), leaves_of(canvas, cells), strokes);
    }
}
