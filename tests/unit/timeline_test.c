#include <limits.h>
#include <string.h>

#include "model/timeline.h"
#include "plan/build.h"
#include "plan/deadline/deadline.h"
#include "plan/depend.h"
#include "plan/timeline/timeline.h"
#include "unit/described.h"
#include "unit/timeline_rules.h"
#include "unit/unit.h"
#include "verify/timeline.h"

static void print_events(FILE *out, const SmallTimeline *small, int epoch) {
    const char *comma = "";
    for (int i = small->count; i-- > 0;) {
        const SmallEvent *event = &small->events[i];
        if (event->epoch == epoch) {
            fprintf(out, "%s{\"name\":\"%d\",\"board\":\"%d\",\"at\":%d,\"cycles\":%d", comma, i,
                    event->board, event->at, event->cycles);
            if (event->load >= 0) {
                fprintf(out, ",\"channel\":\"%d\",\"load\":%d", event->channel, event->load);
            }
            fputs("}", out);
            comma = ",";
        }
    }
}

static void print_timeline(FILE *out, const SmallTimeline *small) {
    fprintf(out, "{\"timeline\":{\"sync_margin\":%d,\"boards\":[", small->margin);
    for (int board = 0; board < small->boards; board++) {
        fprintf(out, "%s{\"name\":\"%d\",\"master\":%s,\"sync_cycles\":%d,\"load_switch\":%d}",
                board ? "," : "", board, board ? "false" : "true", small->sync_cycles[board],
                small->load_switch[board]);
    }
    fputs("],\"epochs\":[", out);
    for (int epoch = 0; epoch < small->epochs; epoch++) {
        fputs(epoch ? ",{\"events\":[" : "{\"events\":[", out);
        print_events(out, small, epoch);
        fputs("]}", out);
    }
    fputs("]}}\n", out);
}

/* NULL when it is refused, which must be as impossible. */
static Plan *plan_small(Region *region, const SmallTimeline *small) {
    char *text = NULL, *messages = NULL;
    size_t size = 0, messages_size = 0;
    FILE *out = open_memstream(&text, &size);
    print_timeline(out, small);
    fclose(out);
    Diag diag = {.stream = open_memstream(&messages, &messages_size)};
    Options options = {.workers = 1, .effort = EFFORT_DEFAULT, .max_traffic = UNLIMITED};
    Graph *graph = read_described(region, text, size, &diag);
    const Flow *flow = graph ? depend(region, graph, false, &diag) : NULL;
    const Schedule *schedule = flow ? schedule_deadlines(region, flow, &options, &diag) : NULL;
    Plan *plan = schedule ? plan_build(flow, &options, schedule, NULL) : NULL;
    if (plan) {
        plan_syncs(plan);
        CHECK(verify_timeline(plan, &diag));
    }
    fclose(diag.stream);
    CHECK(plan || (strstr(messages, "impossible") && strstr(messages, "would have to be")));
    free(messages);
    return plan;
}

static void take_loads(SmallTimeline *small, const Plan *plan) {
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        const char *name = plan->graph->ops.items[step->op].name;
        if (strstr(name, ".load")) {
            SmallEvent *play = &small->events[strtol(name, NULL, 10)];
            play->load_epoch = (int)step->epoch;
            play->load_start = (int)step->start;
        }
    }
}

static bool is_moved(const SmallEvent *event) {
    return event->load >= 0 && event->load_epoch < event->epoch;
}

static SmallTimeline with_epochs_fixed(SmallTimeline small) {
    for (int i = 0; i < small.count; i++) {
        small.events[i].only_epoch = small.events[i].load_epoch;
    }
    return small;
}

static bool could_move_fewer(const SmallTimeline *small) {
    for (int i = 0; i < small->count; i++) {
        SmallTimeline fewer = with_epochs_fixed(*small);
        fewer.events[i].only_epoch = small->events[i].epoch;
        if (is_moved(&small->events[i]) && brute_force(fewer)) {
            return true;
        }
    }
    return false;
}

static bool could_be_ready_sooner(const SmallTimeline *small, int board, int epoch) {
    int events_end = 0, loads_end = 0;
    SmallTimeline sooner = with_epochs_fixed(*small);
    for (const SmallEvent *event = small->events; event < small->events + small->count; event++) {
        int end = event->at + event->cycles, load_end = event->load_start + event->load;
        if (event->board == board && event->epoch == epoch && end > events_end) {
            events_end = end;
        }
        if (event->board == board && is_moved(event) && event->load_epoch == epoch &&
            load_end > loads_end) {
            loads_end = load_end;
        }
    }
    for (SmallEvent *event = sooner.events; event < sooner.events + sooner.count; event++) {
        if (event->board == board && event->load_epoch == epoch) {
            event->latest_end = loads_end - 1;
        }
    }
    return loads_end > events_end && brute_force(sooner);
}

static bool could_have_more_slack(SmallTimeline small) {
    int least = INT_MAX;
    for (const SmallEvent *play = small.events; play < small.events + small.count; play++) {
        int slack = play->at - play->load_start - play->load;
        least = play->load >= 0 && slack < least ? slack : least;
    }
    for (int i = 0; least < INT_MAX && i < small.count; i++) {
        small.events[i].least_slack = least + 1;
    }
    return least < INT_MAX && brute_force(small);
}

/* Where a switch can outlast a sync, the compiler plays safe and may move more than it must. */
static bool syncs_hide_switches(const SmallTimeline *small) {
    for (int board = 0; board < small->boards; board++) {
        if (small->load_switch[board] > small->sync_cycles[board] + small->margin) {
            return false;
        }
    }
    return true;
}

static bool is_best(const SmallTimeline *small) {
    if (small->epochs == 1) {
        return !could_have_more_slack(*small);
    }
    bool is_beaten = syncs_hide_switches(small) && could_move_fewer(small);
    for (int part = 0; syncs_hide_switches(small) && part < small->boards * small->epochs; part++) {
        is_beaten |= could_be_ready_sooner(small, part % small->boards, part / small->boards);
    }
    return !is_beaten;
}

static bool is_right(SmallTimeline *small, const Plan *plan) {
    take_loads(small, plan);
    bool waits_agree = true;
    for (int epoch = 0; epoch + 1 < small->epochs; epoch++) {
        waits_agree &=
            plan->timeline->syncs[epoch].master_wait == (Cycles)master_wait(small, epoch);
    }
    return waits_agree && keeps_the_rules(small);
}

TEST(timeline, verdicts_agree_with_brute_force) {
    enum { CASES = 10000, JUDGED_FOR_BEST = 3000 };
    Random random = {6};
    int scheduled = 0, with_moves = 0;
    for (int index = 0; index < CASES; index++) {
        Region *region = region_new();
        SmallTimeline small = small_timeline(&random);
        Plan *plan = plan_small(region, &small);
        bool agrees =
            brute_force(small) == (plan != NULL) &&
            (!plan || (is_right(&small, plan) && (index >= JUDGED_FOR_BEST || is_best(&small))));
        CHECK(agrees);
        if (!agrees) {
            print_timeline(stderr, &small);
        }
        bool has_moves = false;
        for (int i = 0; plan && i < small.count; i++) {
            has_moves |= is_moved(&small.events[i]);
        }
        scheduled += plan != NULL;
        with_moves += has_moves;
        plan_free(plan);
        region_free(region);
    }
    printf("%d timelines: %d scheduled (%d with moved LOADs), %d impossible\n", CASES, scheduled,
           with_moves, CASES - scheduled);
    CHECK(scheduled > CASES / 4 && scheduled < CASES * 3 / 4 && with_moves > CASES / 10);
}
