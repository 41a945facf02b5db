/* A quick proof of impossibility. If jobs could be interrupted, earliest-deadline-first would be
 * exact, so a job that it leaves late marks a window with more work than time. */
#include "base/sort.h"
#include "plan/sequence/sequence.h"

/* A job on a clock that runs only while the lane can work. */
typedef struct {
    Cycles release, deadline, work;
} Demand;

/* The place of a job that ends late, or NO_ID. */
static uint32_t first_late(Region *region, const Demand *demands, const Keyed *by_release,
                           uint32_t count) {
    Heap released = {0};
    Cycles *done = NEW_ARRAY(region, Cycles, count);
    Cycles now = 0;
    for (uint32_t next = 0; next <= count; next++) {
        Cycles until = next < count ? by_release[next].key : UNLIMITED;
        while (released.count > 0 && now < until) {
            uint32_t job = released.items[0].id;
            Cycles share = min_u64(demands[job].work - done[job], until - now);
            now += share;
            done[job] += share;
            if (done[job] == demands[job].work && now > demands[heap_pop(&released).id].deadline) {
                return job;
            }
        }
        if (next < count) {
            now = until;
            heap_push(region, &released, demands[by_release[next].id].deadline,
                      by_release[next].id);
        }
    }
    return NO_ID;
}

static bool find_window(JobVec jobs, const Demand *demands, Culprits *culprits) {
    Region *region = region_new();
    Keyed *by_release = NEW_ARRAY(region, Keyed, jobs.count);
    for (uint32_t job = 0; job < jobs.count; job++) {
        by_release[job] = (Keyed){demands[job].release, job};
    }
    sort_keyed(by_release, jobs.count);
    uint32_t late = first_late(region, demands, by_release, jobs.count);
    Cycles work = 0;
    for (uint32_t i = jobs.count; late != NO_ID && culprits && i-- > 0;) {
        const Demand *demand = &demands[by_release[i].id];
        if (demand->deadline <= demands[late].deadline) {
            VEC_PUSH(culprits->region, &culprits->jobs, jobs.items[by_release[i].id]);
            work += demand->work;
            if (saturating_add(demand->release, work) > demands[late].deadline) {
                break;
            }
        }
    }
    region_free(region);
    return late != NO_ID;
}

/* Work on k families needs k - 1 switches, which fixed instructions can partly hide. So the first
 * job of each family pays for one, and every window is given one back. */
static void charge_switches(Region *region, const Calendar *calendar, JobVec jobs,
                            Demand *demands) {
    Keyed *families = NEW_ARRAY(region, Keyed, jobs.count);
    for (uint32_t id = 0; id < jobs.count; id++) {
        const Job *job = &jobs.items[id];
        families[id] = (Keyed){job->family, id};
        demands[id].release += calendar->gaps[calendar_gap_at(calendar, job->release)].cover_before;
        demands[id].deadline +=
            calendar->gaps[calendar_gap_at(calendar, job->deadline)].cover_before +
            calendar->switch_cycles;
    }
    sort_keyed(families, jobs.count);
    for (uint32_t i = 0; i < jobs.count; i++) {
        if (i == 0 || families[i].key != families[i - 1].key) {
            demands[families[i].id].work += calendar->switch_cycles;
        }
    }
}

bool find_overload(const Calendar *calendar, JobVec jobs, uint32_t lanes, Culprits *culprits) {
    Region *region = region_new();
    Demand *demands = NEW_ARRAY(region, Demand, jobs.count);
    for (uint32_t id = 0; id < jobs.count; id++) {
        const Job *job = &jobs.items[id];
        Cycles release = saturating_mul(calendar_free_before(calendar, job->release), lanes);
        Cycles deadline = saturating_mul(calendar_free_before(calendar, job->deadline), lanes);
        demands[id] = (Demand){min_u64(release, FAR_FUTURE), deadline, job->length};
    }
    bool found = find_window(jobs, demands, culprits);
    if (!found && calendar->switch_cycles > 0) {
        charge_switches(region, calendar, jobs, demands);
        found = find_window(jobs, demands, culprits);
    }
    region_free(region);
    return found;
}
