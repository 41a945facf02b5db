#include "plan/choose/on_time.h"

#include "plan/choose/by_levels.h"
#include "plan/choose/offer.h"
#include "plan/choose/stages.h"
#include "plan/deadline/room.h"

/* Live bytes within a capacity do not always pack into it, so several schedules may be needed. */
enum { FITTING_TRIES = 12, FIRST_SHARE = 4, LATER_SHARE = 64, SHRINKING_TRIES = 24 };

/* Reuse from one level to a later one deepens no task, and so makes none late. */
static void offer_by_levels(Planner *planner, const Schedule *schedule) {
    if (planner->options->mode == MODE_LEVELS && !planner->options->keep_order) {
        offer_levelling(planner, (Levelling){schedule->order, .width = planner->net.count});
    }
}

/* False when there is no schedule within the limit to be found. */
static bool offer_in_room(Planner *planner, Room room, Load *peak) {
    Region *scratch = region_new();
    const Schedule *schedule = schedule_in_room(scratch, &planner->net, planner->options, &room);
    if (schedule) {
        *peak = schedule_peak(&planner->net, &planner->accounts, schedule);
        offer_on_time(planner, schedule);
        offer_by_levels(planner, schedule);
    }
    region_free(scratch);
    return schedule != NULL;
}

/* The limit falls after every few schedules that did not pack, to leave room for holes. */
static void find_fit(Planner *planner) {
    Room room = {&planner->accounts, planner->limit, 0, FIRST_SHARE};
    for (; room.seed < FITTING_TRIES && !shortlist_best(planner->shortlist); room.seed++) {
        Load peak = room.limit;
        if (!offer_in_room(planner, room, &peak) && room.seed == 0) {
            return;
        }
        bool goes_lower = room.seed % 2 == 0;
        room.limit = planner->limit;
        for (uint32_t account = 0; goes_lower && account < planner->accounts.count; account++) {
            if (room.limit.bytes[account] != UNLIMITED && peak.bytes[account] > 0) {
                room.limit.bytes[account] = peak.bytes[account] - 1;
            }
        }
        room.share = LATER_SHARE;
    }
}

/* Bisects each account in turn. */
static void shrink(Planner *planner, Load peak) {
    Load floor = planner_floor(planner);
    uint32_t tries = 0;
    for (uint32_t account = 0; account < planner->accounts.count; account++) {
        Bytes *least = &floor.bytes[account];
        for (; *least < peak.bytes[account] && tries < SHRINKING_TRIES; tries++) {
            Room room = {&planner->accounts, peak, 0, LATER_SHARE};
            room.limit.bytes[account] = *least + (peak.bytes[account] - *least) / 2;
            if (!offer_in_room(planner, room, &peak)) {
                *least = room.limit.bytes[account] + 1;
            }
        }
    }
}

void search_on_time(Planner *planner) {
    if (!planner_cannot_fit(planner)) {
        find_fit(planner);
    }
    const Candidate *best = shortlist_best(planner->shortlist);
    if (!best || best->flow != planner->flow) {
        return;
    }
    Load peak = schedule_peak(&planner->net, &planner->accounts, &best->schedule);
    offer_by_levels(planner, &best->schedule);
    if (planner->options->objective == OBJECTIVE_PEAK) {
        shrink(planner, peak);
    }
}
