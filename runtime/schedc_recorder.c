/* The ready-made trace hooks. They only note events; pairing and printing wait for the write. */
#if !defined(_POSIX_C_SOURCE) && defined(__unix__)
#define _POSIX_C_SOURCE 200809L
#endif

#include <time.h>

#include "schedc_core.h"
#include "schedc_trace.h"

enum { BEGIN, END, COMPLETION, NUMBERED_BEGIN };
enum { BILLION = 1000000000 };

static struct {
    SchedcEvent *events;
    uint32_t capacity, count, lost;
    bool is_on;
    SchedcClock clock;
} recorder;

#if defined(__unix__) || defined(__APPLE__)
static uint64_t posix_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * BILLION + (uint64_t)time.tv_nsec;
}

static uintptr_t posix_worker(void) {
    static __thread char marker;
    return (uintptr_t)&marker;
}

static const SchedcClock *const DEFAULT_CLOCK =
    &(const SchedcClock){posix_now, BILLION, posix_worker};
#else
static const SchedcClock *const DEFAULT_CLOCK = NULL;
#endif

int32_t schedc_recorder_start(SchedcEvent *events, uint32_t capacity, const SchedcClock *clock) {
    clock = clock ? clock : DEFAULT_CLOCK;
    recorder.events = events;
    recorder.capacity = capacity;
    recorder.count = recorder.lost = 0;
    recorder.is_on = clock && clock->ticks_per_second;
    if (!recorder.is_on) {
        return -1;
    }
    recorder.clock = *clock;
    return 0;
}

/* Relaxed: the end of the run orders every event before the write. With no read-modify-write, two
 * cores or an interrupt can take the same slot, and a call is then missing from the trace. */
static uint32_t count_up(uint32_t *counter) {
#if SCHEDC_HAS_RMW
    return SCHEDC_ADD(counter, 1, RELAXED) - 1;
#else
    return (*counter)++;
#endif
}

static void record(RuntimeState *state, const OpMetadata *op, uint32_t kind) {
    if (!recorder.is_on || !state) {
        return;
    }
    uint64_t time = kind == BEGIN ? 0 : recorder.clock.now();
    bool is_full = SCHEDC_LOAD(&recorder.count, RELAXED) >= recorder.capacity;
    uint32_t slot = is_full ? recorder.capacity : count_up(&recorder.count);
    if (slot >= recorder.capacity) {
        count_up(&recorder.lost);
        return;
    }
    SchedcEvent *event = &recorder.events[slot];
    *event = (SchedcEvent){time, state, state->schedule, op, 0, kind};
    if (kind == BEGIN) {
        event->worker = recorder.clock.worker ? recorder.clock.worker() : 0;
        event->time = recorder.clock.now();
    }
}

void schedc_trace_begin(RuntimeState *state, const OpMetadata *op) {
    record(state, op, BEGIN);
}

int32_t schedc_trace_end(RuntimeState *state, const OpMetadata *op, int32_t status) {
    record(state, op, END);
    return status;
}

void schedc_trace_completion(RuntimeState *state, const OpMetadata *op) {
    record(state, op, COMPLETION);
}

typedef struct {
    void (*put)(void *context, const char *text);
    void *context;
    SchedcEvent *end;
    uint64_t origin;
    const char *separator;
} Writer;

static void put(const Writer *writer, const char *text) {
    writer->put(writer->context, text);
}

/* Small C libraries often print no 64-bit numbers. The last `decimals` digits follow a point. */
static void put_number(const Writer *writer, const char *key, uint64_t number, uint32_t decimals) {
    char text[24] = "";
    char *first = text + sizeof text - 1;
    for (uint32_t digits = 0; number || digits <= decimals; digits++, number /= 10) {
        if (digits && digits == decimals) {
            *--first = '.';
        }
        *--first = (char)('0' + number % 10);
    }
    put(writer, key);
    put(writer, first);
}

static void put_microseconds(const Writer *writer, const char *key, uint64_t ticks) {
    uint64_t rate = recorder.clock.ticks_per_second;
    put_number(writer, key, ticks / rate * BILLION + ticks % rate * BILLION / rate, 3);
}

static void put_text(const Writer *writer, const char *key, const char *text) {
    static const char DIGITS[] = "0123456789abcdef";
    put(writer, key);
    put(writer, "\"");
    for (; text && *text; text++) {
        unsigned char letter = (unsigned char)*text;
        char escaped[] = {'\\', 'u', '0', '0', DIGITS[letter / 16], DIGITS[letter % 16], '\0'};
        char plain[] = {*text, '\0'};
        put(writer, letter < ' ' || letter == '"' || letter == '\\' ? escaped : plain);
    }
    put(writer, "\"");
}

static void open_event(Writer *writer, const SchedcEvent *begin, const char *phase, uint64_t time) {
    put(writer, writer->separator);
    writer->separator = ",\n";
    put_text(writer, "{\"name\": ", begin->op->name);
    put_text(writer, ", \"cat\": ", begin->schedule->name);
    put_text(writer, ", \"ph\": ", phase);
    put_number(writer, ", \"pid\": 1, \"tid\": ", begin->worker, 0);
    put_microseconds(writer, ", \"ts\": ", time - writer->origin);
}

static const SchedcEvent *find_match(const Writer *writer, const SchedcEvent *begin,
                                     uint32_t kind) {
    for (const SchedcEvent *event = begin + 1; event != writer->end; event++) {
        if (event->op == begin->op && event->state == begin->state && event->kind == kind) {
            return event;
        }
    }
    return NULL;
}

/* The call is a slice of its worker's track. An async op also gets a track of its own. */
static void put_call(Writer *writer, const SchedcEvent *begin) {
    const SchedcEvent *end = find_match(writer, begin, END);
    const SchedcEvent *last = begin->op->token ? find_match(writer, begin, COMPLETION) : end;
    if (!end || !last) {
        return;
    }
    uint64_t last_time = last->time > end->time ? last->time : end->time;
    open_event(writer, begin, "X", begin->time);
    put_microseconds(writer, ", \"dur\": ", end->time - begin->time);
    put_number(writer, ", \"args\": {\"step\": ", (uint64_t)(begin->op - begin->schedule->ops), 0);
    put_number(writer, ", \"cycles\": ", last_time - begin->time, 0);
    put(writer, "}}");
    for (int closing = 0; begin->op->token && closing <= 1; closing++) {
        open_event(writer, begin, closing ? "e" : "b", closing ? last_time : begin->time);
        put_number(writer, ", \"id\": ", (uint64_t)(begin - recorder.events), 0);
        put(writer, "}");
    }
}

/* Numbers the workers from 1 as they first appear, and finds the earliest time. */
static void number_workers(Writer *writer) {
    uintptr_t count = 0;
    for (SchedcEvent *first = recorder.events; first != writer->end; first++) {
        writer->origin = first->time < writer->origin ? first->time : writer->origin;
        if (first->kind != BEGIN) {
            continue;
        }
        uintptr_t worker = first->worker;
        count++;
        for (SchedcEvent *event = first; event != writer->end; event++) {
            if (event->kind == BEGIN && event->worker == worker) {
                event->kind = NUMBERED_BEGIN;
                event->worker = count;
            }
        }
    }
}

uint32_t schedc_recorder_write(void (*put_piece)(void *context, const char *text), void *context) {
    uint32_t count = recorder.count < recorder.capacity ? recorder.count : recorder.capacity;
    Writer writer = {put_piece, context, count ? recorder.events + count : recorder.events,
                     UINT64_MAX, "\n"};
    recorder.is_on = false;
    number_workers(&writer);
    put_number(&writer, "{\"displayTimeUnit\": \"ns\", \"lostEvents\": ", recorder.lost, 0);
    put(&writer, ", \"traceEvents\": [");
    for (const SchedcEvent *event = recorder.events; event != writer.end; event++) {
        if (event->kind == NUMBERED_BEGIN) {
            put_call(&writer, event);
        }
    }
    put(&writer, "\n]}\n");
    return recorder.lost;
}
