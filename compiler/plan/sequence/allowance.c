/* How many steps each kind of deadline search may take, by effort and by the number of jobs. */
#include "plan/sequence/sequence.h"

enum {
    PREFERRING_SHARE = 8,

    /* The fixed steps cover a small problem, so that it is quick to give up on. A long one is hard
     * only in places, so its further jobs bring few. */
    JOBS_COVERED = 100,
    JOBS_PAID_IN_FULL = 800,
    MOST_STEPS_PER_FURTHER_JOB = 8000,
};

Allowance deciding_allowance(Effort effort) {
    static const Allowance BY_EFFORT[] = {
        {2000000, 8000}, {30000000, 1000000}, {1000000000, 10000000}};
    return BY_EFFORT[effort];
}

Allowance preferring_allowance(Effort effort) {
    Allowance whole = deciding_allowance(effort);
    return (Allowance){whole.fixed / PREFERRING_SHARE, whole.per_job / PREFERRING_SHARE};
}

Allowance improving_allowance(Effort effort) {
    static const Allowance BY_EFFORT[] = {{1000, 20}, {30000, 200}, {2000000, 10000}};
    return BY_EFFORT[effort];
}

uint64_t allowance_steps(Allowance allowance, uint32_t job_count) {
    uint32_t paid = job_count - min_u32(job_count, JOBS_COVERED);
    uint32_t paid_in_full = min_u32(paid, JOBS_PAID_IN_FULL);
    return allowance.fixed + allowance.per_job * paid_in_full +
           min_u64(allowance.per_job, MOST_STEPS_PER_FURTHER_JOB) * (paid - paid_in_full);
}
