/* Slack is won by asking for it: deadlines are brought forward, and the jobs sequenced again. */
#include "plan/sequence/stretch.h"

enum {
    LEAST_TRIES = 2,
    MOST_TRIES = 48,
    MOST_UNKNOWNS = 2, /* each costs a whole allowance */
};

static Cycles least_slack(JobVec jobs) {
    Cycles least = UNLIMITED;
    for (uint32_t i = 0; i < jobs.count; i++) {
        const Job *job = &jobs.items[i];
        if (job->due != UNLIMITED) {
            least = min_u64(least, job->due - (job->start + job->length));
        }
    }
    return least;
}

/* The least slack if every job could start at its release. */
static Cycles slack_bound(const Stretch *stretch, JobVec jobs) {
    Cycles bound = UNLIMITED;
    for (uint32_t i = 0; i < stretch->count; i++) {
        const JobWindow *window = &stretch->windows[i];
        Cycles due = jobs.items[window->job].due;
        if (due != UNLIMITED) {
            bound = min_u64(bound, due - (window->release.time + window->length));
        }
    }
    return bound;
}

static Verdict ask_for_slack(const Stretch *stretch, JobVec jobs, Cycles slack,
                             Allowance allowance) {
    for (uint32_t i = 0; i < jobs.count; i++) {
        Job *job = &jobs.items[i];
        job->deadline = min_u64(stretch->windows[i].deadline.time, job->due - slack);
    }
    return sequence_jobs(stretch->calendar, jobs, allowance, NULL);
}

/* Asks by turns for one cycle more, which ends the search if the best is in hand, and for half of
 * what may be left. */
static void widen_stretch(const Stretch *stretch, JobVec jobs, Cycles most, Allowance allowance) {
    uint64_t tries = min_u64(LEAST_TRIES + 2 * allowance.fixed / (jobs.count + 1), MOST_TRIES);
    uint32_t unknowns = 0;
    Cycles have = least_slack(jobs);
    for (uint64_t turn = 0; turn < tries && unknowns < MOST_UNKNOWNS && have < most; turn++) {
        Cycles wanted = turn % 2 == 0 ? have + 1 : turn == 1 ? most : most - (most - have) / 2;
        Verdict verdict = ask_for_slack(stretch, jobs, wanted, allowance);
        have = least_slack(jobs);
        most = verdict == VERDICT_SCHEDULED ? most : wanted - 1;
        unknowns += verdict == VERDICT_UNKNOWN;
    }
}

void widen_slack(const Calendar *calendar, JobVec jobs, Cycles enough, Allowance allowance) {
    Region *region = region_new();
    Cutting cutting = cut_stretches(region, calendar, jobs);
    JobVec members = {0};
    for (uint32_t index = 0; index < cutting.stretches.count; index++) {
        const Stretch *stretch = &cutting.stretches.items[index];
        members.count = 0;
        for (uint32_t i = 0; i < stretch->count; i++) {
            VEC_PUSH(region, &members, jobs.items[stretch->windows[i].job]);
        }
        widen_stretch(stretch, members, min_u64(enough, slack_bound(stretch, jobs)), allowance);
        for (uint32_t i = 0; i < members.count; i++) {
            jobs.items[stretch->windows[i].job].start = members.items[i].start;
        }
    }
    region_free(region);
}

void start_last(const Calendar *calendar, JobVec jobs, uint32_t first) {
    Cycles free_from = 0;
    for (uint32_t i = 0; i < jobs.count; i++) {
        Job *job = &jobs.items[i];
        if (i >= first) {
            job->start =
                calendar_fit_from(calendar, max_u64(free_from, job->release), job->length).time;
        }
        free_from = max_u64(free_from, job->start + job->length + calendar->switch_cycles);
    }
}

/* To end early is to have slack before a far time. */
Cycles finish_early(const Calendar *calendar, JobVec jobs, uint32_t first_free, Cycles soon_enough,
                    Allowance allowance) {
    if (first_free == jobs.count) {
        return soon_enough;
    }
    Region *region = region_new();
    JobVec trial = {COPY_ARRAY(region, jobs.items, jobs.count), jobs.count, jobs.count};
    start_last(calendar, trial, first_free);
    const Job *last = &trial.items[trial.count - 1];
    for (uint32_t i = 0; i < trial.count; i++) {
        trial.items[i].due = i < first_free ? UNLIMITED : FAR_FUTURE;
        trial.items[i].deadline =
            i < first_free ? jobs.items[i].deadline : last->start + last->length;
    }
    widen_slack(calendar, trial, FAR_FUTURE - soon_enough, allowance);
    for (uint32_t i = 0; i < jobs.count; i++) {
        jobs.items[i].start = trial.items[i].start;
    }
    Cycles finish = max_u64(FAR_FUTURE - least_slack(trial), soon_enough);
    region_free(region);
    return finish;
}
