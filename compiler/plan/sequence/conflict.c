/* Cuts a proof of impossibility down to the jobs that it needs. */
#include "base/sort.h"
#include "plan/sequence/sequence.h"

enum {
    SHRINKING_JOBS = 1 << 20, /* in all the trials together */
    MOST_UNKNOWNS = 64,       /* each costs a whole allowance */
};

void sort_jobs_by_deadline(JobVec jobs) {
    Region *region = region_new();
    Keyed *keys = NEW_ARRAY(region, Keyed, jobs.count);
    const Job *listed = COPY_ARRAY(region, jobs.items, jobs.count);
    for (uint32_t i = 0; i < jobs.count; i++) {
        keys[i] = (Keyed){listed[i].deadline, i};
    }
    sort_keyed(keys, jobs.count);
    for (uint32_t i = 0; i < jobs.count; i++) {
        jobs.items[i] = listed[keys[i].id];
    }
    region_free(region);
}

/* Drops the jobs from `first` up to `end`, if the rest are still impossible. */
static Verdict try_dropping(JobVec *jobs, Judge judge, Job *spare, uint32_t first, uint32_t end) {
    JobVec trial = {.items = spare};
    for (uint32_t i = 0; i < jobs->count; i++) {
        if (i < first || i >= end) {
            trial.items[trial.count++] = jobs->items[i];
        }
    }
    Verdict verdict = judge.verdict_on(judge.context, trial);
    if (verdict == VERDICT_IMPOSSIBLE) {
        for (jobs->count = 0; jobs->count < trial.count; jobs->count++) {
            jobs->items[jobs->count] = trial.items[jobs->count];
        }
    }
    return verdict;
}

void shrink_jobs(JobVec *jobs, Judge judge) {
    Region *region = region_new();
    Job *spare = NEW_ARRAY(region, Job, jobs->count);
    uint64_t tried = 0;
    uint32_t trials = 0, unknowns = 0;
    sort_jobs_by_deadline(*jobs);
    for (uint32_t run = jobs->count / 2; run > 0; run /= 2) {
        for (uint32_t end = jobs->count; end > 0 && trials < judge.most_trials &&
                                         tried < SHRINKING_JOBS && unknowns < MOST_UNKNOWNS;
             trials++) {
            uint32_t first = end - min_u32(run, end);
            tried += jobs->count;
            unknowns += try_dropping(jobs, judge, spare, first, end) == VERDICT_UNKNOWN;
            end = first;
        }
    }
    region_free(region);
}

typedef struct {
    const Calendar *calendar;
    Allowance allowance;
} Lane;

static Verdict judge_lane(const void *context, JobVec jobs) {
    const Lane *lane = context;
    return sequence_jobs(lane->calendar, jobs, lane->allowance, NULL);
}

void shrink_conflict(const Calendar *calendar, JobVec *jobs, Allowance allowance) {
    shrink_jobs(jobs, (Judge){judge_lane, &(Lane){calendar, allowance}, UINT32_MAX});
}
