/* Dataflow: who brings a step's last arrival runs it, or lists it where idle workers can take it.
 *
 * Each step has one word. It counts arrivals, then links the step into a worker's list, and is
 * zero again once the step is taken. A link is a step plus 1, and 0 ends a list.
 *
 * Whoever swaps a link for 0 owns all that hung from it. That one rule serves a worker at the head
 * of its list and a thief in the middle, and no stale read can mislead either. A step is linked
 * at most once in a run, so a word that a thief reaches is never a counter. */
#include "schedc_team.h"

#if SCHEDC_HAS_RMW && SCHEDC_HAS_HELPERS

typedef struct {
    SchedcWorker *self;
    const OpMetadata *ops;
    uint32_t *words;
} Flow;

/* Returns the link in a word, and leaves 0. Acquire: the word may be another worker's head. Only
 * its owner fills a head and nobody refills a link, so a 0 that the owner loads needs no swap. */
static uint32_t cut(uint32_t *word) {
    return SCHEDC_LOAD(word, RELAXED) ? SCHEDC_SWAP(word, 0, ACQUIRE) : 0;
}

/* Sequentially consistent, since workers sleep until there is a list. That also releases the links
 * and the predecessors' results to whoever acquires this word or, by way of it, a later link. */
static void offer(SchedcWorker *self, uint32_t list) {
    if (list) {
        SCHEDC_STORE(&self->ready, list, SEQ_CST);
        schedc_notify(self->team);
    }
}

/* Acquire and release: the last arrival must see what every earlier one wrote. One that can see
 * that it is the last need not count itself. */
static bool is_last_arrival(const Flow *flow, SchedcStep step) {
    uint32_t arrivals = flow->ops[step].arrivals;
    if (arrivals <= 1) {
        return true;
    }
    if (SCHEDC_LOAD(&flow->words[step], ACQUIRE) + 1 != arrivals &&
        SCHEDC_ADD(&flow->words[step], 1, ACQ_REL) != arrivals) {
        return false;
    }
    SCHEDC_STORE(&flow->words[step], 0, RELAXED);
    return true;
}

/* Returns the link of the first step that became ready, and lists the others, in order. */
static uint32_t arrive_at(const Flow *flow, const SchedcStep *steps) {
    uint32_t kept = 0;
    uint32_t others = 0;
    uint32_t *tail = &others;
    for (; *steps != SCHEDC_END; steps++) {
        if (!is_last_arrival(flow, *steps)) {
            continue;
        }
        if (kept) {
            /* Relaxed: nobody can reach these links before `offer`. */
            SCHEDC_STORE(tail, *steps + 1, RELAXED);
            tail = &flow->words[*steps];
        } else {
            kept = *steps + 1;
        }
    }
    if (others) {
        SCHEDC_STORE(tail, cut(&flow->self->ready), RELAXED);
        offer(flow->self, others);
    }
    return kept;
}

/* Takes the list that hangs from `word`: returns its first link, and offers the rest as our own. */
static uint32_t take(const Flow *flow, uint32_t *word) {
    uint32_t first = cut(word);
    if (first) {
        offer(flow->self, cut(&flow->words[first - 1]));
    }
    return first;
}

/* The word from which the older half of a list hangs, or NULL when the list is empty. */
static uint32_t *find_middle(const Flow *flow, uint32_t *head) {
    uint32_t *middle = NULL;
    uint32_t *trailing = head;
    uint32_t length = 0;
    for (uint32_t link = SCHEDC_LOAD(head, SEQ_CST); link;
         link = SCHEDC_LOAD(&flow->words[link - 1], RELAXED)) {
        if (length++ & 1) {
            uint32_t passed = SCHEDC_LOAD(trailing, ACQUIRE);
            trailing = passed ? &flow->words[passed - 1] : head;
        }
        middle = trailing;
    }
    return middle;
}

/* Looks at every other worker's list once. Returns a link, or 0. */
static uint32_t steal(const Flow *flow) {
    SchedcWorker *self = flow->self;
    for (SchedcWorker *victim = self; (victim = schedc_next_in_run(self->team, victim)) != self;) {
        for (uint32_t *middle; (middle = find_middle(flow, &victim->ready));) {
            uint32_t link = take(flow, middle);
            if (link) {
                return link;
            }
        }
    }
    return 0;
}

/* Returns a link, or 0 when the run is over for this worker. */
static uint32_t find_work(const Flow *flow, uint32_t goal) {
    SchedcWorker *self = flow->self;
    uint32_t link = 0;
    while (SCHEDC_LOAD(&self->team->arrived, SEQ_CST) != goal && !(link = steal(flow)) &&
           !schedc_is_spare(self)) {
        /* A look at many lists takes as long as many polls. */
        self->polls += self->team->run_count / 4;
        schedc_idle(self);
    }
    schedc_resume(self);
    return link;
}

/* Works from `link`, which may be 0, to the end of the run. `ends` counts steps with no successor
 * that have ended, and is added to the team's count seldom, to spare the shared word. */
static void work_from(const Flow *flow, RuntimeState *state, uint32_t link, uint32_t ends) {
    SchedcWorker *self = flow->self;
    const StaticSchedule *schedule = state->schedule;
    do {
        while (link || (link = take(flow, &self->ready))) {
            const OpMetadata *op = &flow->ops[link - 1];
            for (;; op = &flow->ops[op->then]) {
                schedc_perform(self, state, op);
                if (!op->then) {
                    break;
                }
            }
            ends += !op->successors;
            link = op->successors ? arrive_at(flow, op->successors) : 0;
        }
        /* Sequentially consistent: workers sleep until the goal, which releases every result. */
        if (ends && SCHEDC_ADD(&self->team->arrived, ends, SEQ_CST) == schedule->goal) {
            schedc_notify(self->team);
            return;
        }
        ends = 0;
        link = find_work(flow, schedule->goal);
    } while (link);
}

#if SCHEDC_HAS_PACING

/* A lone run walks the rows in order and counts no arrivals. The team's cursor is the first row
 * that is not known to have ended, which is the caller's. The first helper to come raises JOINED in
 * it, and brings the arrivals that the rows before it owe; from there the run is like any other.
 *
 * Both sides change the cursor atomically, so they agree on that row. The caller's release and the
 * helper's acquire pass on the results of the rows before it. */
#define JOINED 0x80000000u

static void lead_lone_run(const Flow *flow, RuntimeState *state) {
    const OpMetadata *op = flow->ops;
    for (SchedcStep first = 0, step = 0; step < state->schedule->step_count; op++) {
        schedc_perform(flow->self, state, op);
        if (op->then == ++step) {
            continue; /* no helper could take that one */
        }
        if (SCHEDC_ADD(&flow->self->team->cursor, step - first, RELEASE) & JOINED) {
            uint32_t link = op->successors ? arrive_at(flow, op->successors) : 0;
            work_from(flow, state, op->then ? op->then + 1 : link, !op->then && !op->successors);
            return;
        }
        first = step;
    }
}

static void arrive_late(const Flow *flow, const SchedcStep *steps, SchedcStep cursor) {
    for (; *steps != SCHEDC_END; steps++) {
        if (*steps > cursor && is_last_arrival(flow, *steps)) {
            SCHEDC_STORE(&flow->words[*steps], cut(&flow->self->ready), RELAXED);
            offer(flow->self, *steps + 1);
        }
    }
}

static void join_lone_run(const Flow *flow, RuntimeState *state) {
    uint32_t cursor = SCHEDC_OR(&flow->self->team->cursor, JOINED, ACQUIRE);
    uint32_t ends = 0;
    if ((cursor & ~JOINED) == state->schedule->step_count) {
        return;
    }
    if (!(cursor & JOINED)) {
        arrive_late(flow, state->schedule->order, cursor);
        for (const OpMetadata *op = flow->ops; op != flow->ops + cursor; op++) {
            const SchedcStep only[] = {op->then, SCHEDC_END};
            arrive_late(flow, op->successors ? op->successors : only, cursor);
            ends += !op->then && !op->successors;
        }
    }
    work_from(flow, state, 0, ends);
}

#endif

void schedc_dataflow_work(SchedcWorker *self, RuntimeState *state) {
    const Flow flow = {self, state->schedule->ops, schedc_words(state)};
#if SCHEDC_HAS_PACING
    if (self->team->is_lone) {
        (schedc_is_caller(self) ? lead_lone_run : join_lone_run)(&flow, state);
        return;
    }
#endif
    work_from(&flow, state, schedc_is_caller(self) ? arrive_at(&flow, state->schedule->order) : 0,
              0);
}

#endif
