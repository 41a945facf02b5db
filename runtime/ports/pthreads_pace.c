#include "pthreads_pace.h"

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,

    ALONE_WINDOW = 200 * MICROSECOND,
    TOGETHER_WINDOW = 500 * MICROSECOND,
    LEAST_TOGETHER_RUNS = 3,
    MOST_RUNS = 128,

    /* A schedule first gets a longer trial, since caches and threads start cold. */
    FIRST_RUNS = 64,
    FIRST_WINDOW = 20 * MILLISECOND,

    SHORT_RUN = 2 * MICROSECOND, /* one in SAMPLING of these is timed, when alone */
    SAMPLING = 16,

    /* Handing work over can outweigh steps and runs as short as these... */
    CHEAP_STEP = 1 * MICROSECOND,
    CHEAP_RUN = 100 * MICROSECOND,
    /* ...and no upset can outweigh steps as long as this. */
    COSTLY_STEP = 200 * MICROSECOND,
    SLEEP_COST = 50 * MICROSECOND,
    PREEMPTION_COST = 1 * MILLISECOND,

    /* A streak of gains forgives this much, so that a passing hiccup changes nothing. */
    CREDIT_LIMIT = 20 * MILLISECOND,
    MOST_DEFEATS = 3, /* lost trials are followed by 8, 32 and 128 times their loss alone */
    LONGEST_HOLD = 2000 * MILLISECOND,
    PROBE_SHARE = 200, /* a lost run alone is followed by this many times its loss together */

    /* A helper that must share a core gives up its lanes after this many stints in a row, each far
     * shorter than the switch to it, and each close behind the last. */
    BRIEF_STINTS = 4,
    BRIEF_STINT = 15 * MICROSECOND,
    STINT_INTERVAL = 500 * MICROSECOND,
};

static SchedcNanoseconds least(SchedcNanoseconds left, SchedcNanoseconds right) {
    return left < right ? left : right;
}

static SchedcNanoseconds most(SchedcNanoseconds left, SchedcNanoseconds right) {
    return left > right ? left : right;
}

static bool is_sampled(const SchedcPace *pace) {
    return pace->alone && pace->alone_run && pace->alone_run < SHORT_RUN;
}

bool schedc_pace_wants_time(SchedcPace *pace) {
    return !is_sampled(pace) || ++pace->untimed % SAMPLING == 0;
}

bool schedc_pace_add(SchedcPace *pace, SchedcNanoseconds elapsed) {
    if (!pace->warm && elapsed < (pace->alone ? ALONE_WINDOW : 2 * TOGETHER_WINDOW)) {
        pace->warm = true;
        return false;
    }
    pace->fastest = pace->runs++ ? least(pace->fastest, elapsed) : elapsed;
    pace->spent += elapsed;
    if (pace->alone) {
        /* The clock is cheap beside a full window, and closing one is not. */
        return pace->spent >= ALONE_WINDOW || (!pace->alone_run && pace->runs >= MOST_RUNS);
    }
    if (!pace->alone_run) {
        return pace->runs >= FIRST_RUNS ||
               (pace->runs >= LEAST_TOGETHER_RUNS && pace->spent >= FIRST_WINDOW);
    }
    if (pace->spent > 2 * pace->alone_run * pace->runs) {
        return pace->runs >= MOST_RUNS || pace->spent >= TOGETHER_WINDOW;
    }
    return pace->runs >= LEAST_TOGETHER_RUNS && pace->spent >= TOGETHER_WINDOW;
}

static void change(SchedcPace *pace, bool alone, SchedcNanoseconds hold) {
    pace->alone = alone;
    pace->hold = hold;
    pace->warm = false;
    pace->credit = most(pace->credit, 0);
}

static bool might_do_better_alone(const SchedcPace *pace, SchedcUpsets now) {
    SchedcNanoseconds steps =
        (SchedcNanoseconds)pace->schedule->step_count * pace->schedule->rounds;
    SchedcNanoseconds lost =
        (SchedcNanoseconds)(now.sleeps - pace->upsets.sleeps) * SLEEP_COST +
        (SchedcNanoseconds)(now.preemptions - pace->upsets.preemptions) * PREEMPTION_COST;
    SchedcNanoseconds step = pace->fastest / steps;
    return step < COSTLY_STEP &&
           (step < CHEAP_STEP || pace->fastest < CHEAP_RUN || lost > pace->spent / 8);
}

static void judge_together(SchedcPace *pace, SchedcNanoseconds mean, SchedcUpsets upsets) {
    /* When the work has shrunk, what it once took alone says nothing. */
    if (mean < pace->together_run / 2 && mean < pace->alone_run / 4) {
        pace->hold = least(pace->hold, (SchedcNanoseconds)PROBE_SHARE * TOGETHER_WINDOW / 8);
    }
    pace->together_run = mean;
    pace->credit = least(pace->credit + pace->alone_run * pace->runs - pace->spent, CREDIT_LIMIT);
    if (pace->credit > CREDIT_LIMIT / 2) {
        pace->defeats = 0;
    }
    if (!might_do_better_alone(pace, upsets)) {
        pace->credit = most(pace->credit, 0);
    } else if (pace->credit < 0) {
        pace->defeats = (uint8_t)least(pace->defeats + 1, MOST_DEFEATS);
        SchedcNanoseconds loss = -pace->credit;
        change(pace, true, least(loss << (2 * pace->defeats + 1), most(8 * loss, LONGEST_HOLD)));
    } else if (pace->hold <= 0) {
        change(pace, true, 0);
    }
}

static void judge_alone(SchedcPace *pace, SchedcNanoseconds mean) {
    /* One slow window may be a hiccup, so it takes two to raise the estimate. */
    pace->alone_run = pace->last_alone_run ? least(mean, pace->last_alone_run) : mean;
    pace->last_alone_run = mean;
    if (pace->hold <= 0 || mean > pace->together_run) {
        SchedcNanoseconds loss = (pace->alone_run - pace->together_run) * pace->runs;
        change(pace, false, PROBE_SHARE * most(loss, ALONE_WINDOW / 8));
    }
}

void schedc_pace_close(SchedcPace *pace, SchedcUpsets upsets) {
    SchedcNanoseconds mean = most(pace->spent / pace->runs, 1);
    pace->hold = most(pace->hold - pace->spent * (is_sampled(pace) ? SAMPLING : 1), 0);
    if (pace->alone) {
        judge_alone(pace, mean);
    } else {
        judge_together(pace, mean, upsets);
    }
    pace->runs = 0;
    pace->spent = 0;
    pace->upsets = upsets;
}

void schedc_stint_begin(SchedcStints *stints, SchedcNanoseconds now, uint32_t moves,
                        bool shares_core) {
    bool follows_closely = shares_core && now - stints->woken_at <= STINT_INTERVAL;
    *stints = (SchedcStints){now, moves, follows_closely ? stints->brief : 0, true};
}

bool schedc_stints_are_brief(SchedcStints *stints, SchedcNanoseconds now) {
    stints->brief = now - stints->woken_at < BRIEF_STINT ? stints->brief + 1 : 0;
    return stints->brief >= BRIEF_STINTS;
}
