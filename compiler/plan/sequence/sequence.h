/* Sequencing: jobs with releases, deadlines and switch costs, on one lane with a calendar.
 *
 * This is NP-hard, and earliest-deadline-first does not solve it. Given enough steps the answer is
 * exact; with fewer it may be "unknown", but it is never wrong. It knows nothing of graphs.
 * sequence.c cuts the jobs into stretches, and combines the methods of stretch.h on each. */
#ifndef SCHEDC_PLAN_SEQUENCE_SEQUENCE_H
#define SCHEDC_PLAN_SEQUENCE_SEQUENCE_H

#include "model/options.h"
#include "plan/sequence/calendar.h"

typedef enum { VERDICT_SCHEDULED, VERDICT_IMPOSSIBLE, VERDICT_UNKNOWN } Verdict;

#define NOT_STARTED UNLIMITED

/* Later than any schedule ends: the deadline of a job that has none. */
#define FAR_FUTURE (UINT64_C(1) << 63)

typedef struct {
    Cycles release, deadline, length;
    Cycles due;      /* its slack counts up to here. UNLIMITED: its slack does not matter */
    Cycles start;    /* the result. On the way in, a hint from a like problem, or NOT_STARTED */
    uint32_t family; /* a LOAD's channel. The windows of a family do not overlap */
    uint32_t id;     /* the caller's */
} Job;

typedef VEC(Job) JobVec;

/* The steps that a search may take for each stretch of jobs whose windows overlap. */
typedef struct {
    uint64_t fixed, per_job;
} Allowance;

/* For a question that decides whether there is a schedule; for one that has a worse answer to fall
 * back on; and for one of the many that only improve a schedule. */
Allowance deciding_allowance(Effort effort);
Allowance preferring_allowance(Effort effort);
Allowance improving_allowance(Effort effort);

/* The steps for `job_count` jobs. */
uint64_t allowance_steps(Allowance allowance, uint32_t job_count);

/* The jobs that a verdict other than "scheduled" is about. */
typedef struct {
    Region *region;
    JobVec jobs;
} Culprits;

/* Sets each job's start, as early as its place in the sequence allows, or changes nothing.
 * `culprits` may be NULL. */
Verdict sequence_jobs(const Calendar *calendar, JobVec jobs, Allowance allowance,
                      Culprits *culprits);

/* Reorders scheduled jobs to raise the least slack in each stretch, up to `enough`. */
void widen_slack(const Calendar *calendar, JobVec jobs, Cycles enough, Allowance allowance);

/* Starts the jobs from `first` on, one after another, when those before them are over. */
void start_last(const Calendar *calendar, JobVec jobs, uint32_t first);

/* The jobs before `first_free` are scheduled, and the rest have no deadline. Schedules them all so
 * that the rest end early, and returns when. Nothing is gained by ending before `soon_enough`. */
Cycles finish_early(const Calendar *calendar, JobVec jobs, uint32_t first_free, Cycles soon_enough,
                    Allowance allowance);

void sort_jobs_by_deadline(JobVec jobs);

typedef struct {
    Verdict (*verdict_on)(const void *context, JobVec jobs);
    const void *context;
    uint32_t most_trials;
} Judge;

/* These drop jobs from an impossible set for as long as it provably stays so. What is left is in
 * order of deadline. */
void shrink_jobs(JobVec *jobs, Judge judge);
void shrink_conflict(const Calendar *calendar, JobVec *jobs, Allowance allowance);

/* The jobs of a window that holds more work than `lanes` lanes can do, even
 * if jobs could be interrupted and shared. False when there is none. */
bool find_overload(const Calendar *calendar, JobVec jobs, uint32_t lanes, Culprits *culprits);

#endif
