/* The free time of one lane: the gaps between the instructions that never move. */
#ifndef SCHEDC_PLAN_SEQUENCE_CALENDAR_H
#define SCHEDC_PLAN_SEQUENCE_CALENDAR_H

#include "base/arith.h"
#include "base/vec.h"

typedef struct {
    Cycles start, end;
} Span;

/* Gaps of no cycles are kept, since a job of no cycles fits in one. */
typedef struct {
    Cycles start, end;
    Cycles free_before;  /* the cycles of all earlier gaps */
    Cycles cover_before; /* the cycles of switching that earlier instructions can hide */
    uint32_t next_wider, last_wider; /* the nearest wider gap on each side, or NO_ID */
} Gap;

/* The first gap starts at 0 and the last never ends. */
typedef struct {
    const Gap *gaps;
    uint32_t gap_count;
    Cycles switch_cycles; /* the least time between jobs of different families */
} Calendar;

/* A time, and the gap that holds it. */
typedef struct {
    Cycles time;
    uint32_t gap;
} Moment;

/* `busy` is in order, and no two spans overlap. */
Calendar calendar_new(Region *region, const Span *busy, uint32_t busy_count, Cycles switch_cycles);

/* The first gap that does not end before `time`. */
uint32_t calendar_gap_at(const Calendar *calendar, Cycles time);

/* The free cycles before `time`. */
Cycles calendar_free_before(const Calendar *calendar, Cycles time);

/* The same, when the gap is known. */
static inline Cycles calendar_free_until(const Calendar *calendar, Moment moment) {
    const Gap *gap = &calendar->gaps[moment.gap];
    return gap->free_before + (moment.time - min_u64(moment.time, gap->start));
}

/* The first start of `length` free cycles from `from.time` on. `from.gap` may be too early. */
static inline Moment calendar_first_fit(const Calendar *calendar, Moment from, Cycles length) {
    const Gap *gaps = calendar->gaps;
    uint32_t gap = from.gap;
    while (gaps[gap].end < from.time + length) {
        gap++;
    }
    while (gaps[gap].end - gaps[gap].start < length) {
        gap = gaps[gap].next_wider;
    }
    return (Moment){max_u64(gaps[gap].start, from.time), gap};
}

static inline Moment calendar_fit_from(const Calendar *calendar, Cycles time, Cycles length) {
    return calendar_first_fit(calendar, (Moment){time, calendar_gap_at(calendar, time)}, length);
}

/* The last end of `length` free cycles up to `until.time`; there must be one. `until.gap` may be
 * too late. */
Moment calendar_last_fit(const Calendar *calendar, Moment until, Cycles length);

#endif
