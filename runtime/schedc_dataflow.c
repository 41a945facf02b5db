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
    for (SchedcWorker *victim = self; (victim = schedc_next_worker(victim)) != self;) {
        for (uint32_t *middle; (middle = find_middle(flow, &victim->ready));) {
            uint32_t link = take(flow, middle);
            if (link) {
                return link;
            }
        }
    }
    return 0;
}

/* Returns a link, or 0 when the run is over. */
static uint32_t find_work(const Flow *flow, uint32_t goal) {
    SchedcWorker *self = flow->self;
    uint32_t link = 0;
    while (SCHEDC_LOAD(&self->team->arrived, SEQ_CST) != goal && !(link = steal(flow))) {
        /* A look at many lists takes as long as many polls. */
        self->polls += self->team->run_count / 4;
        schedc_idle(self);
    }
    schedc_resume(self);
    return link;
}

void schedc_dataflow_work(SchedcWorker *self, RuntimeState *state) {
    const StaticSchedule *schedule = state->schedule;
    const Flow flow = {self, schedule->ops, schedc_words(state)};
    uint32_t link = schedc_is_caller(self) ? arrive_at(&flow, schedule->order) : 0;
    do {
        uint32_t ends = 0; /* steps with no successor, counted here to spare the shared word */
        while (link || (link = take(&flow, &self->ready))) {
            const OpMetadata *op = &flow.ops[link - 1];
            for (;; op = &flow.ops[op->then]) {
                schedc_perform(self, state, op);
                if (!op->then) {
                    break;
                }
            }
            ends += !op->successors;
            link = op->successors ? arrive_at(&flow, op->successors) : 0;
        }
        /* Sequentially consistent: workers sleep until the goal, which releases every result. */
        if (ends && SCHEDC_ADD(&self->team->arrived, ends, SEQ_CST) == schedule->goal) {
            schedc_notify(self->team);
            return;
        }
        link = find_work(&flow, schedule->goal);
    } while (link);
}

#endif
