#include "plan/deadline/deadline.h"

#include "plan/deadline/tasks.h"
#include "plan/timeline/timeline.h"

bool has_deadlines(const Graph *graph) {
    bool has_any = graph->timeline != NULL;
    for (OpId op = 0; op < graph->ops.count && !has_any; op++) {
        has_any = graph->ops.items[op].deadline != UNLIMITED;
    }
    return has_any;
}

const Schedule *schedule_deadlines(Region *region, const Flow *flow, const Options *options,
                                   Diag *diag) {
    if (flow->graph->timeline) {
        return schedule_timeline(region, flow, options, diag);
    }
    Net net = net_new(region, flow, options->workers);
    TaskSet set = task_set_new(region, &net, options, task_deadlines(region, &net));
    TaskOutcome outcome = schedule_tasks(&set, deciding_allowance(options->effort));
    if (outcome.verdict != VERDICT_SCHEDULED) {
        report_tasks(&set, &outcome, diag);
        return NULL;
    }
    return COPY_ARRAY(region, &outcome.schedule, 1);
}

const Schedule *schedule_in_room(Region *region, const Net *net, const Options *options,
                                 const Room *room) {
    TaskSet set = task_set_new(region, net, options, task_deadlines(region, net));
    set.room = room;
    Allowance whole = deciding_allowance(options->effort);
    TaskOutcome outcome =
        schedule_tasks(&set, (Allowance){whole.fixed / room->share, whole.per_job / room->share});
    return outcome.verdict == VERDICT_SCHEDULED ? COPY_ARRAY(region, &outcome.schedule, 1) : NULL;
}
