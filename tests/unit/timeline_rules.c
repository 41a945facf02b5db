#include "unit/timeline_rules.h"

#include <limits.h>

static int between(Random *random, int least, int most) {
    return least + (int)random_below(random, (uint32_t)(most - least + 1));
}

static int larger(int left, int right) {
    return left > right ? left : right;
}

typedef struct {
    int channels, plays, least_cycles, most_load, most_gap;
} Style;

/* Adds one event, or a few PLAYs on one cycle, and returns their end. */
static int add_slot(SmallTimeline *timeline, Random *random, Style *style, SmallEvent event) {
    bool is_play = between(random, 0, 3) > 0;
    int end = event.at + 1;
    event.channel = between(random, 0, style->channels - 1);
    for (int left = is_play && between(random, 0, 5) == 0 ? 2 : 1;
         left > 0 && timeline->count < MOST_EVENTS && style->plays < MOST_PLAYS; left--) {
        event.cycles = between(random, style->least_cycles, 3);
        event.load = is_play ? between(random, style->least_cycles, style->most_load) : -1;
        event.channel = (event.channel + 1) % style->channels;
        style->plays += is_play;
        end = larger(end, event.at + event.cycles);
        timeline->events[timeline->count++] = event;
    }
    return end;
}

static void add_events(SmallTimeline *timeline, Random *random, Style *style, int board,
                       int epoch) {
    SmallEvent event = {board, epoch, .only_epoch = ANY_EPOCH, .latest_end = INT_MAX};
    int free_from = epoch == 0 ? between(random, 3, 12) : 0;
    int most = 8 / (timeline->boards * timeline->epochs) + 1;
    for (int left = between(random, most / 2, most); left > 0; left--) {
        event.at = free_from + between(random, 0, style->most_gap);
        free_from = add_slot(timeline, random, style, event);
    }
}

SmallTimeline small_timeline(Random *random) {
    SmallTimeline timeline = {.boards =
                                  between(random, 0, 2) ? 1 : between(random, 2, MOST_BOARDS)};
    timeline.epochs = between(random, 1, MOST_EPOCHS);
    timeline.margin = between(random, 0, 2) ? between(random, 0, 3) : 100;
    Style style = {.channels = between(random, 2, 6)};
    style.least_cycles = between(random, 0, 7) > 0;
    style.most_load = between(random, 3, 6);
    style.most_gap = between(random, 6, 12);
    for (int board = 0; board < timeline.boards; board++) {
        timeline.sync_cycles[board] = between(random, 0, 3);
        timeline.load_switch[board] = between(random, 0, 2) ? between(random, 1, 5) : 0;
        for (int epoch = 0; epoch < timeline.epochs; epoch++) {
            add_events(&timeline, random, &style, board, epoch);
        }
    }
    return timeline;
}

static int load_end(const SmallEvent *play) {
    return play->load_start + play->load;
}

static const SmallEvent *previous_play(const SmallTimeline *timeline, const SmallEvent *play) {
    for (const SmallEvent *other = play; other > timeline->events;) {
        other--;
        if (other->load >= 0 && other->board == play->board && other->channel == play->channel) {
            return other;
        }
    }
    return NULL;
}

/* PLAYs on one cycle share a slot, as long as the longest. */
static int slot_end(const SmallTimeline *timeline, const SmallEvent *play) {
    int end = 0;
    for (const SmallEvent *other = timeline->events; other < timeline->events + timeline->count;
         other++) {
        if (other->load >= 0 && other->board == play->board && other->epoch == play->epoch &&
            other->at == play->at) {
            end = larger(end, other->at + other->cycles);
        }
    }
    return end;
}

static bool is_in_window(const SmallTimeline *timeline, const SmallEvent *play) {
    const SmallEvent *previous = previous_play(timeline, play);
    bool ends_in_time = play->load_epoch == play->epoch ? load_end(play) <= play->at
                                                        : play->load_epoch == play->epoch - 1;
    return ends_in_time && play->load_epoch >= 0 &&
           (!previous || previous->epoch < play->load_epoch ||
            (previous->epoch == play->load_epoch &&
             slot_end(timeline, previous) <= play->load_start));
}

static bool avoids_events(const SmallTimeline *timeline, const SmallEvent *play) {
    for (const SmallEvent *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->board == play->board && event->epoch == play->load_epoch &&
            play->load_start < event->at + event->cycles && event->at < load_end(play)) {
            return false;
        }
    }
    return true;
}

/* `lead` is how much later the epoch of `right`'s LOAD starts than that of `left`'s. */
static bool are_apart(const SmallTimeline *timeline, const SmallEvent *left,
                      const SmallEvent *right, int lead) {
    int gap = left->channel == right->channel ? 0 : timeline->load_switch[left->board];
    return left->board != right->board || load_end(left) + gap <= right->load_start + lead ||
           load_end(right) + lead + gap <= left->load_start;
}

static int ready_time(const SmallTimeline *timeline, int board, int epoch) {
    int end = 0;
    for (const SmallEvent *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->board == board && event->epoch == epoch) {
            end = larger(end, event->at + event->cycles);
        }
        if (event->board == board && event->load >= 0 && event->load_epoch == epoch) {
            end = larger(end, load_end(event));
        }
    }
    return end + timeline->sync_cycles[board];
}

int master_wait(const SmallTimeline *timeline, int epoch) {
    int latest_slave = 0;
    for (int board = 1; board < timeline->boards; board++) {
        latest_slave = larger(latest_slave, ready_time(timeline, board, epoch));
    }
    return larger(0, latest_slave - ready_time(timeline, 0, epoch)) + timeline->margin;
}

bool keeps_the_rules(const SmallTimeline *timeline) {
    int starts[MOST_EPOCHS + 1] = {0};
    for (int epoch = 0; epoch < timeline->epochs; epoch++) {
        starts[epoch + 1] =
            starts[epoch] + ready_time(timeline, 0, epoch) + master_wait(timeline, epoch);
    }
    for (const SmallEvent *play = timeline->events; play < timeline->events + timeline->count;
         play++) {
        if (play->load >= 0 && !(is_in_window(timeline, play) && avoids_events(timeline, play))) {
            return false;
        }
        for (const SmallEvent *other = timeline->events; play->load >= 0 && other < play; other++) {
            if (other->load >= 0 &&
                !are_apart(timeline, other, play,
                           starts[play->load_epoch] - starts[other->load_epoch])) {
                return false;
            }
        }
    }
    return true;
}

typedef struct {
    SmallTimeline timeline;
    SmallEvent *plays[MOST_PLAYS];
    int play_count;
    bool is_whole;
    int horizon; /* no LOAD has cause to start later */
} Trial;

static bool fits_with(const Trial *trial, const SmallEvent *play, int placed) {
    bool fits = load_end(play) <= play->latest_end &&
                (play->only_epoch == ANY_EPOCH || play->only_epoch == play->load_epoch) &&
                (play->load_epoch < play->epoch || load_end(play) + play->least_slack <= play->at);
    for (int i = 0; fits && i < placed; i++) {
        fits = trial->plays[i]->load_epoch != play->load_epoch ||
               are_apart(&trial->timeline, trial->plays[i], play, 0);
    }
    return fits && avoids_events(&trial->timeline, play) && is_in_window(&trial->timeline, play);
}

/* Moves the LOAD on to the next cycle, of its own epoch and then of the one before, at which it
 * fits with the first `placed`. */
static bool next_place(const Trial *trial, SmallEvent *play, int placed) {
    do {
        if (++play->load_start > (play->load_epoch == play->epoch ? play->at : trial->horizon)) {
            play->load_start = 0;
            if (--play->load_epoch < larger(play->epoch - 1, 0)) {
                return false;
            }
        }
    } while (!fits_with(trial, play, placed));
    return true;
}

static bool first_place(const Trial *trial, SmallEvent *play, int placed) {
    play->load_epoch = play->epoch;
    play->load_start = -1;
    return next_place(trial, play, placed);
}

static bool place_from(Trial *trial, int placed) {
    if (placed == trial->play_count) {
        return !trial->is_whole || keeps_the_rules(&trial->timeline);
    }
    for (int i = trial->play_count - 1; i >= placed; i--) {
        if (!first_place(trial, trial->plays[i], placed)) {
            return false;
        }
    }
    while (!place_from(trial, placed + 1)) {
        if (!next_place(trial, trial->plays[placed], placed)) {
            return false;
        }
    }
    return true;
}

static bool must_run_in(const SmallTimeline *timeline, const SmallEvent *play, int epoch) {
    const SmallEvent *previous = previous_play(timeline, play);
    bool is_bound = play->epoch == 0 || (previous && previous->epoch == play->epoch);
    return play->only_epoch == epoch || (is_bound && play->epoch == epoch);
}

/* Tries the LOADs that must share a board and an epoch alone, so that a hopeless few are not tried
 * again for each placing of the others. */
static bool part_fits(Trial *trial, int board, int epoch) {
    trial->play_count = 0;
    for (int i = 0; i < trial->timeline.count; i++) {
        SmallEvent *event = &trial->timeline.events[i];
        if (event->load >= 0 && event->board == board &&
            must_run_in(&trial->timeline, event, epoch)) {
            trial->plays[trial->play_count++] = event;
        }
    }
    return place_from(trial, 0);
}

bool brute_force(SmallTimeline timeline) {
    Trial trial = {.timeline = timeline};
    int last_end = 0;
    for (const SmallEvent *event = timeline.events; event < timeline.events + timeline.count;
         event++) {
        last_end = larger(last_end, event->at + event->cycles);
        trial.horizon += event->load < 0 ? 0 : event->load + timeline.load_switch[event->board];
    }
    trial.horizon += last_end;
    for (int part = 0; part < timeline.boards * timeline.epochs; part++) {
        if (!part_fits(&trial, part % timeline.boards, part / timeline.boards)) {
            return false;
        }
    }
    trial.is_whole = true;
    trial.play_count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < timeline.count; i++) {
            SmallEvent *event = &trial.timeline.events[i];
            if (event->load >= 0 &&
                must_run_in(&trial.timeline, event, event->epoch) == (pass == 0)) {
                trial.plays[trial.play_count++] = event;
            }
        }
    }
    return place_from(&trial, 0);
}
