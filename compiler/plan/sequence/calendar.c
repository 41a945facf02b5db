#include "plan/sequence/calendar.h"

#include "base/bisect.h"

static Cycles width(const Gap *gap) {
    return gap->end - gap->start;
}

static void link_wider_gaps(Gap *gaps, uint32_t count) {
    for (uint32_t gap = 0; gap < count; gap++) {
        uint32_t wider = gap > 0 ? gap - 1 : NO_ID;
        while (wider != NO_ID && width(&gaps[wider]) <= width(&gaps[gap])) {
            wider = gaps[wider].last_wider;
        }
        gaps[gap].last_wider = wider;
    }
    for (uint32_t gap = count; gap-- > 0;) {
        uint32_t wider = gap + 1 < count ? gap + 1 : NO_ID;
        while (wider != NO_ID && width(&gaps[wider]) <= width(&gaps[gap])) {
            wider = gaps[wider].next_wider;
        }
        gaps[gap].next_wider = wider;
    }
}

Calendar calendar_new(Region *region, const Span *busy, uint32_t busy_count, Cycles switch_cycles) {
    Gap *gaps = NEW_ARRAY(region, Gap, busy_count + 1);
    for (uint32_t i = 0; i < busy_count; i++) {
        gaps[i].end = busy[i].start;
        gaps[i + 1].start = busy[i].end;
        gaps[i + 1].free_before = gaps[i].free_before + width(&gaps[i]);
        gaps[i + 1].cover_before =
            gaps[i].cover_before + min_u64(busy[i].end - busy[i].start, switch_cycles);
    }
    gaps[busy_count].end = UNLIMITED;
    link_wider_gaps(gaps, busy_count + 1);
    return (Calendar){gaps, busy_count + 1, switch_cycles};
}

uint32_t calendar_gap_at(const Calendar *calendar, Cycles time) {
    return bisect_field(&calendar->gaps->end, sizeof *calendar->gaps, 0, calendar->gap_count - 1,
                        time);
}

Cycles calendar_free_before(const Calendar *calendar, Cycles time) {
    return calendar_free_until(calendar, (Moment){time, calendar_gap_at(calendar, time)});
}

Moment calendar_last_fit(const Calendar *calendar, Moment until, Cycles length) {
    const Gap *gaps = calendar->gaps;
    uint32_t gap = until.gap;
    while (gaps[gap].start + length > until.time) {
        gap--;
    }
    while (width(&gaps[gap]) < length) {
        gap = gaps[gap].last_wider;
    }
    return (Moment){min_u64(gaps[gap].end, until.time), gap};
}
