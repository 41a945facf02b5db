/* Says why LOADs cannot meet their PLAYs, in the user's names. */
#include <inttypes.h>

#include "base/text.h"
#include "plan/timeline/shift.h"

enum {
    MOST_LISTED = 12,   /* LOADs, and events, in one message */
    MOST_CONFLICTS = 8, /* in one shift; each takes another search */
};

typedef struct {
    const Loader *loader;
    const Shift *shift;
    JobVec loads; /* by deadline */
    Span window;
} Conflict;

static const Event *event_at(const Conflict *conflict, EventId id) {
    return &conflict->shift->timeline->events.items[id];
}

static const char *channel_name(const Conflict *conflict, const Event *event) {
    return conflict->shift->timeline->channels.items[event->channel].name;
}

static const char *shift_name(const Loader *loader, const Shift *shift) {
    const char *board = loader->timeline->boards.items[shift->board].name;
    return loader->timeline->epoch_count > 1
               ? region_printf(loader->region, "board '%s' in epoch %u", board, shift->epoch)
               : region_printf(loader->region, "board '%s'", board);
}

static Cycles longest_gap(const Conflict *conflict) {
    const Calendar *calendar = &conflict->shift->calendar;
    Span window = conflict->window;
    Cycles longest = 0;
    for (uint32_t id = calendar_gap_at(calendar, window.start);
         id < calendar->gap_count && calendar->gaps[id].start <= window.end; id++) {
        const Gap *gap = &calendar->gaps[id];
        longest =
            max_u64(longest, min_u64(gap->end, window.end) - max_u64(gap->start, window.start));
    }
    return longest;
}

/* What stands in the way when the free cycles alone would do. */
static const char *obstacle(const Conflict *conflict, Cycles needed, Cycles spare) {
    Region *region = conflict->loader->region;
    Cycles switch_cycles = conflict->shift->calendar.switch_cycles;
    if (needed > spare) {
        return "";
    }
    if (conflict->loads.count == 1) {
        return region_printf(region, ", but at most %" PRIu64 " in a row", longest_gap(conflict));
    }
    return switch_cycles == 0 ? ", but no order fits each LOAD whole into its own window"
                              : region_printf(region,
                                              ", but no order fits each LOAD whole into its own "
                                              "window with %" PRIu64 " cycles between channels",
                                              switch_cycles);
}

static void report_window(const Conflict *conflict, const Event *last_play) {
    const Loader *loader = conflict->loader;
    const Calendar *calendar = &conflict->shift->calendar;
    Cycles needed = 0;
    for (uint32_t i = 0; i < conflict->loads.count; i++) {
        needed += conflict->loads.items[i].length;
    }
    Cycles spare = calendar_free_before(calendar, conflict->window.end) -
                   calendar_free_before(calendar, conflict->window.start);
    const char *subject = conflict->loads.count == 1
                              ? region_printf(loader->region, "the LOAD of '%s'", last_play->name)
                              : region_printf(loader->region, "%u LOADs", conflict->loads.count);
    diag_error(loader->diag, last_play->position,
               "impossible: %s cannot fit between cycles %" PRIu64 " and %" PRIu64
               " on %s: %" PRIu64 " cycles needed, %" PRIu64 " free%s",
               subject, conflict->window.start, conflict->window.end,
               shift_name(loader, conflict->shift), needed, spare,
               obstacle(conflict, needed, spare));
}

static void note_load(const Conflict *conflict, const Job *load) {
    Diag *diag = conflict->loader->diag;
    const Event *play = event_at(conflict, load->id);
    if (conflict->loads.count > 1) {
        diag_note(diag, play->position,
                  "the LOAD of '%s' takes %" PRIu64 " cycles, between %" PRIu64 " and %" PRIu64,
                  play->name, load->length, load->release, load->deadline);
    }
    if (play->previous_play != NO_ID) {
        const Event *previous = event_at(conflict, play->previous_play);
        diag_note(diag, previous->position,
                  "'%s' holds the staging register of channel '%s' until cycle %" PRIu64,
                  previous->name, channel_name(conflict, play), load->release);
    }
}

static void note_loads(const Conflict *conflict) {
    uint32_t count = conflict->loads.count;
    for (uint32_t i = count - min_u32(count, MOST_LISTED); i < count; i++) {
        note_load(conflict, &conflict->loads.items[i]);
    }
    if (count > MOST_LISTED) {
        diag_note(conflict->loader->diag, NO_POSITION, "%u earlier LOADs are not listed",
                  count - MOST_LISTED);
    }
}

static void note_events(const Conflict *conflict) {
    Diag *diag = conflict->loader->diag;
    uint32_t count = 0;
    for (EventId id = conflict->shift->first_event; id < conflict->shift->end_event; id++) {
        const Event *event = event_at(conflict, id);
        if (event->at < conflict->window.end &&
            event->at + event->cycles > conflict->window.start && ++count <= MOST_LISTED) {
            diag_note(diag, event->position, "'%s' takes cycles %" PRIu64 " to %" PRIu64,
                      event->name, event->at, event->at + event->cycles);
        }
    }
    if (count > MOST_LISTED) {
        diag_note(diag, NO_POSITION, "%u later events are not listed", count - MOST_LISTED);
    }
}

/* The first cycle at which the last PLAY finds its LOAD done and the board free. */
static void note_delay(const Conflict *conflict, const Event *play) {
    const Loader *loader = conflict->loader;
    Allowance allowance = preferring_allowance(loader->effort);
    JobVec others = conflict->loads;
    others.count--;
    Calendar calendar =
        shift_calendar(loader->region, conflict->shift, others.items[others.count].id);
    if (sequence_jobs(&calendar, others, allowance, NULL) != VERDICT_SCHEDULED) {
        return;
    }
    Cycles loaded = finish_early(&calendar, conflict->loads, others.count, play->at,
                                 improving_allowance(loader->effort));
    Cycles at = calendar_fit_from(&calendar, loaded, play->cycles).time;
    diag_note(loader->diag, NO_POSITION,
              "to clear this conflict, '%s' would have to be %" PRIu64
              " cycle%s later, at %" PRIu64,
              play->name, at - play->at, plural(at - play->at), at);
}

static void report_conflict(const Loader *loader, const Shift *shift, JobVec *loads) {
    shrink_conflict(&shift->calendar, loads, improving_allowance(loader->effort));
    const Job *last = &loads->items[loads->count - 1];
    Conflict conflict = {loader, shift, *loads, {last->release, last->deadline}};
    for (uint32_t i = 0; i < loads->count; i++) {
        conflict.window.start = min_u64(conflict.window.start, loads->items[i].release);
    }
    const Event *last_play = event_at(&conflict, last->id);
    report_window(&conflict, last_play);
    note_loads(&conflict);
    note_events(&conflict);
    note_delay(&conflict, last_play);
}

static void report_spent_budget(const Loader *loader, const Shift *shift, const Job *load) {
    const Event *play = &loader->timeline->events.items[load->id];
    diag_error(loader->diag, play->position,
               "the search budget was spent on the LOADs of %s, near '%s' at cycle %" PRIu64
               "; a schedule may still exist",
               shift_name(loader, shift), play->name, play->at);
    diag_note(loader->diag, NO_POSITION, "%sleave more free cycles before it",
              loader->effort == EFFORT_MAX ? "" : "try a higher --effort, or ");
}

/* Takes out the LOADs whose PLAYs are in the conflict's window, which its remedy may change. */
static void drop_conflict(Shift *shift, JobVec conflict) {
    Cycles first = conflict.items[0].deadline;
    Cycles last = conflict.items[conflict.count - 1].deadline;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < shift->loads.count; i++) {
        if (shift->loads.items[i].deadline < first || shift->loads.items[i].deadline > last) {
            shift->loads.items[kept++] = shift->loads.items[i];
        }
    }
    shift->loads.count = kept;
}

void report_loads(const Loader *loader, Shift *shift, Verdict verdict, JobVec culprits) {
    if (verdict == VERDICT_UNKNOWN) {
        report_spent_budget(loader, shift, &culprits.items[0]);
    }
    Culprits next = {loader->region, culprits};
    for (uint32_t count = 0; verdict == VERDICT_IMPOSSIBLE && count < MOST_CONFLICTS; count++) {
        report_conflict(loader, shift, &next.jobs);
        drop_conflict(shift, next.jobs);
        next.jobs.count = 0;
        verdict = sequence_jobs(&shift->calendar, shift->loads, improving_allowance(loader->effort),
                                &next);
    }
}
