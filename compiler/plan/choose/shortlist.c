#include "plan/choose/shortlist.h"

#include "plan/deadline/deadline.h"

void candidate_free(Candidate *candidate) {
    if (candidate) {
        plan_free(candidate->plan);
        region_free(candidate->region);
    }
}

/* A buffer's own choice of pool comes before the pools' sizes. */
static bool is_smaller(const Candidate *left, const Candidate *right) {
    return left->layout.demoted != right->layout.demoted
               ? left->layout.demoted < right->layout.demoted
               : left->layout.size < right->layout.size;
}

static bool is_as_good(const Candidate *left, const Candidate *right) {
    return !is_smaller(right, left) && left->time <= right->time &&
           left->breaks_priorities <= right->breaks_priorities;
}

static void keep_one(Candidate **kept, Candidate *candidate) {
    if (*kept && (*kept)->layout.excess <= candidate->layout.excess) {
        candidate_free(candidate);
    } else {
        candidate_free(*kept);
        *kept = candidate;
    }
}

void shortlist_add(Shortlist *list, Candidate *candidate) {
    if (!candidate->plan || first_late_op(candidate->plan) != NO_ID) {
        keep_one(candidate->plan ? &list->late : &list->nearest_miss, candidate);
        return;
    }
    for (uint32_t i = 0; i < list->fitting.count; i++) {
        if (is_as_good(list->fitting.items[i], candidate)) {
            candidate_free(candidate);
            return;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->fitting.count; i++) {
        if (is_as_good(candidate, list->fitting.items[i])) {
            candidate_free(list->fitting.items[i]);
        } else {
            list->fitting.items[kept++] = list->fitting.items[i];
        }
    }
    list->fitting.count = kept;
    VEC_PUSH(list->region, &list->fitting, candidate);
}

static Cycles fastest_of(const Shortlist *list, bool may_break_priorities) {
    Cycles fastest = UNLIMITED;
    for (uint32_t i = 0; i < list->fitting.count; i++) {
        const Candidate *candidate = list->fitting.items[i];
        if (candidate->breaks_priorities <= may_break_priorities) {
            fastest = min_u64(fastest, candidate->time);
        }
    }
    return fastest;
}

Cycles shortlist_fastest(const Shortlist *list) {
    return fastest_of(list, true);
}

static bool is_better(const Candidate *left, const Candidate *right) {
    if (is_smaller(left, right) || is_smaller(right, left)) {
        return is_smaller(left, right);
    }
    return left->breaks_priorities != right->breaks_priorities ? right->breaks_priorities
                                                               : left->time < right->time;
}

/* Priorities give way only to capacities and to the `peak` objective. */
Candidate *shortlist_best(const Shortlist *list) {
    bool any_speed = list->objective == OBJECTIVE_PEAK;
    bool may_break_priorities = any_speed || fastest_of(list, false) == UNLIMITED;
    Cycles slowest = any_speed ? UNLIMITED : time_allowed(fastest_of(list, may_break_priorities));
    Candidate *best = NULL;
    for (uint32_t i = 0; i < list->fitting.count; i++) {
        Candidate *candidate = list->fitting.items[i];
        if (candidate->time <= slowest && candidate->breaks_priorities <= may_break_priorities &&
            (!best || is_better(candidate, best))) {
            best = candidate;
        }
    }
    return best;
}

void shortlist_free(Shortlist *list) {
    for (uint32_t i = 0; i < list->fitting.count; i++) {
        candidate_free(list->fitting.items[i]);
    }
    candidate_free(list->nearest_miss);
    candidate_free(list->late);
}
