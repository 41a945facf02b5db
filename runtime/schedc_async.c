/* Ops whose kernels only start the work. Loads and stores suffice here, on any core. */
#include "schedc_team.h"

static void complete(SchedcToken *token, int32_t status) {
    /* Acquire: pairs with `start`, however the token reached this thread or interrupt. */
    if (SCHEDC_LOAD(&token->phase, ACQUIRE) != SCHEDC_TOKEN_STARTED) {
        return;
    }
    RuntimeState *state = token->state;
    const OpMetadata *op = token->fault.op;
    if (state->schedule->trace_completion) {
        state->schedule->trace_completion(state, op);
    }
    if (status) {
        schedc_fail(state, &token->fault, op, status);
    }
    if (state->team) {
        /* Sequentially consistent: a lane may be going to sleep on this word. */
        SCHEDC_STORE(&token->phase, SCHEDC_TOKEN_ENDING, SEQ_CST);
        state->team->on_completion(state, op);
    }
    /* Release: the op's results, and our last use of the instance, come before the run's end. */
    SCHEDC_STORE(&token->phase, SCHEDC_TOKEN_IDLE, RELEASE);
}

void schedc_complete(void *token, int32_t status) {
    complete(token, status);
}

static int32_t start(RuntimeState *state, const OpMetadata *op) {
    SchedcToken *token = schedc_token(state, op);
    token->state = state;
    token->fault.op = op;
    SCHEDC_STORE(&token->phase, SCHEDC_TOKEN_STARTED, RELEASE);
    bool skipped = schedc_has_failed(state);
    int32_t status = skipped ? 0 : op->call(state, op);
    if (skipped || status) {
        complete(token, status);
    }
    return status;
}

static void await(SchedcToken *token, void (*pause)(void)) {
    /* Acquire: pairs with the last store of schedc_complete. */
    while (SCHEDC_LOAD(&token->phase, ACQUIRE) != SCHEDC_TOKEN_IDLE) {
        if (pause) {
            pause();
        }
    }
}

static void settle(RuntimeState *state, void (*pause)(void)) {
    SchedcToken *tokens = (SchedcToken *)((uintptr_t)state + state->schedule->tokens_at);
    for (uint32_t i = 0; i < state->schedule->token_count; i++) {
        await(&tokens[i], pause);
    }
}

/* The first step that needs the op to have ended. */
static SchedcStep due_at(const OpMetadata *op) {
    SchedcStep due = SCHEDC_END;
    for (const SchedcStep *next = op->successors; next && *next != SCHEDC_END; next++) {
        due = *next < due ? *next : due;
    }
    return due;
}

/* Started tokens, soonest due first. Most are due after all that went before them. */
typedef struct {
    SchedcToken *first, *last;
} Started;

static void remember(Started *started, SchedcToken *token) {
    SchedcStep due = token->due;
    SchedcToken **link = &started->first;
    if (started->first && started->last->due <= due) {
        link = &started->last->next;
    }
    while (*link && (*link)->due < due) {
        link = &(*link)->next;
    }
    token->next = *link;
    *link = token;
    if (!token->next) {
        started->last = token;
    }
}

/* Goes on past an async op until a step needs it. With no port to sleep on, it then spins. */
static void run_round(RuntimeState *state, SchedcFault *fault) {
    const StaticSchedule *schedule = state->schedule;
    Started started = {NULL, NULL};
    for (SchedcStep step = 0; step < schedule->step_count; step++) {
        const OpMetadata *op = &schedule->ops[step];
        for (; started.first && started.first->due <= step; started.first = started.first->next) {
            await(started.first, NULL);
        }
        if (schedc_has_failed(state)) {
            break;
        }
        int32_t status = op->token ? start(state, op) : op->call(state, op);
        if (status) {
            schedc_fail(state, fault, op, status);
        } else if (op->token) {
            schedc_token(state, op)->due = due_at(op);
            remember(&started, schedc_token(state, op));
        }
    }
    settle(state, NULL);
}

int32_t schedc_run_async_serially(RuntimeState *state) {
    SchedcFault fault;
    for (uint32_t round = 0; round < state->schedule->rounds && !state->stop; round++) {
        run_round(state, &fault);
    }
    return schedc_conclude(state);
}

const SchedcAsync schedc_async = {start, await, settle};
