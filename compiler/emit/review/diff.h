/* What changed between two plans, which may be of different graphs: all is matched by name. */
#ifndef SCHEDC_EMIT_REVIEW_DIFF_H
#define SCHEDC_EMIT_REVIEW_DIFF_H

#include "emit/review/sheet.h"
#include "model/plan.h"

/* A cost that a change can make worse. */
typedef struct {
    const char *name; /* "makespan", "traffic", or a pool's */
    bool is_pool;
    uint64_t old, new; /* 0 for a pool that the plan lacks */
} Figure;

typedef VEC(Figure) FigureVec;

FigureVec diff_figures(Region *region, const Plan *old, const Plan *new);

/* `makespan`, or `pool 'arena'`. */
const char *figure_title(const Sheet *sheet, const Figure *figure);

void emit_diff(Sheet *sheet, const Plan *old, const Plan *new);

#endif
