#include "plan/deadline/sequence.h"

enum {
    PREFERRING_SHARE = 8,
    MOST_JOBS_PAID_IN_FULL = 4000,
    MOST_STEPS_PER_FURTHER_JOB = 4000,
};

Allowance deciding_allowance(Effort effort) {
    static const Allowance ALLOWANCES[] = {
        {2000000, 2000}, {30000000, 200000}, {1000000000, 2000000}};
    return ALLOWANCES[effort];
}

Allowance preferring_allowance(Effort effort) {
    Allowance whole = deciding_allowance(effort);
    return (Allowance){whole.fixed / PREFERRING_SHARE, whole.per_job / PREFERRING_SHARE};
}

Allowance improving_allowance(Effort effort) {
    static const Allowance ALLOWANCES[] = {{1000, 20}, {20000, 100}, {2000000, 10000}};
    return ALLOWANCES[effort];
}

uint64_t allowance_steps(Allowance allowance, uint32_t job_count) {
    uint32_t paid_in_full = min_u32(job_count, MOST_JOBS_PAID_IN_FULL);
    return allowance.fixed + allowance.per_job * paid_in_full +
           min_u64(allowance.per_job, MOST_STEPS_PER_FURTHER_JOB) * (job_count - paid_in_full);
}
