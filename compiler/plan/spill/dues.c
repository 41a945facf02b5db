#include "plan/spill/dues.h"

#include "plan/deadline/deadline.h"

static const Op *op_of(const Problem *problem, NodeId node) {
    OpId op = problem->nodes.items[node].op;
    return op == NO_ID ? NULL : &problem->graph->ops.items[op];
}

static Cycles minus(Cycles time, Cycles amount) {
    return time == UNLIMITED ? time : time - min_u64(time, amount);
}

/* An op's parts may run side by side, so only the longest is sure to come after its inputs. */
static void pass_dues_back(const Problem *problem, Cycles *latest_ends) {
    for (NodeId node = problem->nodes.count; node-- > 0;) {
        const Op *op = op_of(problem, node);
        Cycles last_start = minus(latest_ends[node], op ? op_part_cycles(op, 0) : 0);
        FOR_EACH_IN(earlier, problem->before, node) {
            latest_ends[*earlier] = min_u64(latest_ends[*earlier], last_start);
        }
    }
}

static uint64_t *find_urgencies(Region *region, const Problem *problem) {
    Region *scratch = region_new();
    const Schedule *on_time =
        schedule_deadlines(scratch, problem->flow, problem->options, &(Diag){0});
    uint64_t *urgencies = on_time ? NEW_ARRAY(region, uint64_t, problem->nodes.count) : NULL;
    for (uint32_t place = problem->flow->tasks.count; on_time && place-- > 0;) {
        urgencies[problem->node_of_task[on_time->order[place]]] = place;
    }
    region_free(scratch);
    return urgencies;
}

static bool has_releases(const Graph *graph) {
    for (OpId op = 0; op < graph->ops.count; op++) {
        if (graph->ops.items[op].release > 0) {
            return true;
        }
    }
    return false;
}

Dues *dues_new(Region *region, const Problem *problem) {
    bool is_due = has_deadlines(problem->graph);
    if (problem->options->order_only || !(is_due || has_releases(problem->graph))) {
        return NULL;
    }
    Dues *dues = NEW(region, Dues);
    *dues = (Dues){.releases = NEW_ARRAY(region, Cycles, problem->nodes.count),
                   .latest_ends = NEW_ARRAY(region, Cycles, problem->nodes.count),
                   .urgencies = is_due ? find_urgencies(region, problem) : NULL};
    for (NodeId node = 0; node < problem->nodes.count; node++) {
        const Op *op = op_of(problem, node);
        dues->releases[node] = op ? op->release : 0;
        dues->latest_ends[node] = op ? op->deadline : UNLIMITED;
    }
    pass_dues_back(problem, dues->latest_ends);
    return dues;
}

static Cycles *find_node_ends(Region *region, const Problem *problem, const ActionVec *actions) {
    Cycles *ends = NEW_ARRAY(region, Cycles, problem->nodes.count);
    for (uint32_t i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i];
        if (action->kind == ACTION_CALL) {
            ends[action->subject] = max_u64(ends[action->subject], action->end);
        }
    }
    return ends;
}

bool dues_tighten(Dues *dues, const Problem *problem, const ActionVec *simulated,
                  const Plan *plan) {
    Region *scratch = region_new();
    const Cycles *ends = plan_step_ends(scratch, plan);
    const Cycles *simulated_ends = find_node_ends(scratch, problem, simulated);
    bool changes = false;
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        if (step->kind == STEP_CALL && ends[id] > plan->graph->ops.items[step->op].deadline) {
            NodeId node = problem->node_of_task[problem->flow->first_task[step->op]];
            Cycles unforeseen = minus(ends[id], simulated_ends[node]);
            Cycles due = minus(plan->graph->ops.items[step->op].deadline, unforeseen);
            changes |= due < dues->latest_ends[node];
            dues->latest_ends[node] = min_u64(dues->latest_ends[node], due);
        }
    }
    pass_dues_back(problem, dues->latest_ends);
    region_free(scratch);
    return changes;
}
