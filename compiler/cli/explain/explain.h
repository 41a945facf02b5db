/* The sections of `schedc explain`. Each takes a verified plan. */
#ifndef SCHEDC_CLI_EXPLAIN_EXPLAIN_H
#define SCHEDC_CLI_EXPLAIN_EXPLAIN_H

#include "emit/review/sheet.h"
#include "model/peak.h"
#include "verify/layout.h"

/* Why a step starts no sooner. */
typedef enum {
    CAUSE_NONE,
    CAUSE_DATA,
    CAUSE_DECLARED_STORAGE, /* one buffer written again, an alias or a pin */
    CAUSE_REUSE,            /* addresses that the planner chose */
    CAUSE_SPILL,
    CAUSE_AFTER,
    CAUSE_UNIT,
    CAUSE_WORKER,
    CAUSE_RELEASE,
    CAUSE_COUNT,
} Cause;

extern const char *const CAUSE_NAMES[CAUSE_COUNT];

typedef struct {
    Cause cause;
    const char *text; /* follows the later step's name */
} Reason;

/* What holds a step back the longest. */
typedef struct {
    StepId step;  /* or NO_ID */
    bool by_lane; /* it only has the same worker */
} Blocker;

typedef struct {
    Region *region;
    Sheet *sheet;
    const Plan *plan;
    Layout layout;
    const char **labels;
    const Blocker *blockers; /* by step */
    IdVec critical_path;     /* StepId, first to last */
    const Stay *stays;
    const Peak *peaks;
} Explanation;

/* Sets `blockers` and `critical_path`. */
void find_critical_path(Explanation *explanation);

/* For two steps with an edge between them, or a path through joins alone. */
Reason reason_for_edge(const Explanation *explanation, StepId earlier, StepId later);
Reason reason_for_start(const Explanation *explanation, StepId id);

/* `one` and `other` are no joins. A part stands for its whole op. */
void explain_step(const Explanation *explanation, StepId one);
void explain_pair(const Explanation *explanation, StepId one, StepId other);

void explain_critical_path(const Explanation *explanation);
void explain_peak(const Explanation *explanation, PoolId id);

/* Plans again with one change at a time. `is_stored`: the plan need not be what planning gives. */
void explain_advice(const Explanation *explanation, bool is_stored);

static inline const Step *explained_step(const Explanation *explanation, StepId step) {
    return &explanation->plan->steps.items[step];
}

static inline const char *quote_step(const Explanation *explanation, StepId step) {
    return sheet_quote(explanation->sheet, explanation->labels[step]);
}

static inline const char *quote_buffer(const Explanation *explanation, BufferId buffer) {
    return sheet_quote(explanation->sheet, explanation->plan->graph->buffers.items[buffer].name);
}

#endif
