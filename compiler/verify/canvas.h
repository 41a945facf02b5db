/* A map from byte ranges to ids, in which a later id paints over earlier ones. Painting and
 * blending take amortised logarithmic time, however finely the range has been cut up. */
#ifndef SCHEDC_VERIFY_CANVAS_H
#define SCHEDC_VERIFY_CANVAS_H

#include "base/vec.h"

typedef struct {
    Bytes start, end; /* `end` is excluded */
} Extent;

typedef VEC(Extent) ExtentVec;

/* The addresses at which paint can change, rising. A cell lies between two neighbours. */
typedef struct {
    const Bytes *cuts;
    uint32_t count;
} Grid;

typedef struct {
    uint32_t first, end;
} Cells;

/* Cuts at both ends of each extent. `cells` gets those of the first `cell_count` extents. */
Grid grid_new(Region *region, ExtentVec extents, Cells *cells, uint32_t cell_count);

/* The cells that share a byte with the extent, which lies within the grid or is empty. */
Cells grid_cells(const Grid *grid, Extent extent);

/* The same, sooner when the extent lies within the cells `near`. */
Cells grid_cells_near(const Grid *grid, Extent extent, Cells near);

/* One id that stands for two neighbouring stretches of different paint. Either can be NO_ID. */
typedef uint32_t Blend(void *context, uint32_t left, uint32_t right);

typedef struct CanvasNode CanvasNode;

typedef struct {
    const Grid *grid;
    CanvasNode *nodes;
    uint32_t width;
    Blend *blend;
    void *context;
} Canvas;

typedef struct {
    Extent extent;
    uint32_t paint;
} Stroke;

typedef VEC(Stroke) StrokeVec;

/* Every cell starts as NO_ID. */
Canvas canvas_new(Region *region, const Grid *grid, Blend *blend, void *context);

void canvas_paint(Canvas *canvas, Cells cells, uint32_t paint);

/* All the paint on the cells, blended into one id. NO_ID for no cells. */
uint32_t canvas_blend(Canvas *canvas, Cells cells);

/* Replaces `strokes` with the runs of one paint on the cells, in rising order. */
void canvas_list(Region *region, const Canvas *canvas, Cells cells, StrokeVec *strokes);

#endif
