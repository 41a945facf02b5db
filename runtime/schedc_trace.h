/* Trace hooks, which tables call only when they are compiled with -DSCHEDC_TRACE, and a recorder
 * that defines them. A program can define all three hooks itself instead. */
#ifndef SCHEDC_TRACE_H
#define SCHEDC_TRACE_H

#include "schedc_tables.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Around each call, on its worker. The second must return `status`. */
void schedc_trace_begin(RuntimeState *state, const OpMetadata *op);
int32_t schedc_trace_end(RuntimeState *state, const OpMetadata *op, int32_t status);

/* From schedc_complete, and so perhaps from an interrupt. */
void schedc_trace_completion(RuntimeState *state, const OpMetadata *op);

/* Private to the recorder. A call takes two, or three if it is async. */
typedef struct {
    uint64_t time;
    const RuntimeState *state;
    const StaticSchedule *schedule;
    const OpMetadata *op;
    uintptr_t worker;
    uint32_t kind;
} SchedcEvent;

typedef struct {
    uint64_t (*now)(void); /* in ticks, which --profile takes as cycles */
    uint64_t ticks_per_second;
    uintptr_t (*worker)(void); /* any number that tells cores or tasks apart; NULL on one core */
} SchedcClock;

/* Records into `events` until they are full, and forgets any earlier recording. On POSIX systems a
 * NULL clock counts nanoseconds. Call this and the next two between runs only. Returns 0, or -1
 * when there is no clock. */
int32_t schedc_recorder_start(SchedcEvent *events, uint32_t capacity, const SchedcClock *clock);

/* Ends the recording, and passes `put_piece` a Chrome trace in pieces. Returns how many events
 * found no room. */
uint32_t schedc_recorder_write(void (*put_piece)(void *context, const char *text), void *context);

/* The same, into a file. Returns 0, or -1 with errno set. */
int32_t schedc_recorder_save(const char *path);

#ifdef __cplusplus
}
#endif

#endif
