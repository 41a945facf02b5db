/* Proves that the dag orders every two steps that may not run together, so that any run that obeys
 * it leaves what the plan's own order leaves.
 *
 * It is enough that each read follows the last writes of its bytes and precedes the next, and that
 * writes with no read between follow each other. The second is the first with time reversed. */
#include <inttypes.h>

#include "verify/check.h"
#include "verify/needs.h"

typedef struct {
    Check *check;
    bool backward; /* steps are then numbered from the last, and every edge is turned round */
    Needs needs;
    Canvas writers;
    Canvas unread;  /* the writers, wiped where a read has come since. Forward only */
    StepSet *parts; /* by op, once the sweep has passed it */
} Sweep;

static StepId turned(const Sweep *sweep, StepId step) {
    return sweep->backward ? sweep->check->plan->steps.count - 1 - step : step;
}

/* Each of the Dag's lists is the other read backwards, so nothing needs sorting. */
static Dag reversed(Region *region, const Dag *dag) {
    uint32_t steps = dag->step_count;
    uint32_t count = dag->edge_count;
    Edge *edges = NEW_ARRAY(region, Edge, count);
    StepId *successors = NEW_ARRAY(region, StepId, count);
    uint32_t *first_edge = NEW_ARRAY(region, uint32_t, (size_t)steps + 1);
    uint32_t *first_successor = NEW_ARRAY(region, uint32_t, (size_t)steps + 1);
    for (StepId step = 0; step < steps; step++) {
        first_edge[step + 1] = count - dag->first_successor[steps - 1 - step];
        first_successor[step + 1] = count - dag->first_edge[steps - 1 - step];
        for (uint32_t i = first_edge[step]; i < first_edge[step + 1]; i++) {
            edges[i] = (Edge){.from = steps - 1 - dag->successors[count - 1 - i], .to = step};
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        successors[i] = steps - 1 - dag->edges[count - 1 - i].from;
    }
    return (Dag){steps, count, edges, first_edge, successors, first_successor};
}

static uint32_t unite(void *needs, uint32_t left, uint32_t right) {
    return needs_union(needs, left, right);
}

/* An op with parts gathers in `shared` what they all wait for, rather than list it for each. */
static void wait_for(Sweep *sweep, StepSet earlier, StepId lead, StepSet *shared) {
    if (sweep->check->next_part[lead] == NO_ID) {
        needs_add(&sweep->needs, earlier, turned(sweep, lead));
    } else {
        *shared = needs_union(&sweep->needs, *shared, earlier);
    }
}

/* Returns the set of the step's parts. */
static StepSet add_waits(Sweep *sweep, StepId lead) {
    const Check *check = sweep->check;
    const Step *step = check_step(check, lead);
    StepSet shared = NO_ID;
    for (uint32_t id = step->first_operand; id < step->first_operand + step->operand_count; id++) {
        Access access = check->plan->operands.items[id].access;
        if (!sweep->backward || access == ACCESS_READ) {
            Canvas *canvas = access & ACCESS_READ ? &sweep->writers : &sweep->unread;
            wait_for(sweep, canvas_blend(canvas, check->footprints[id]), lead, &shared);
        }
    }
    if (!sweep->backward && step->kind == STEP_CALL) {
        const IdVec *after = &check->graph->ops.items[step->op].after;
        for (uint32_t i = 0; i < after->count; i++) {
            wait_for(sweep, sweep->parts[after->items[i]], lead, &shared);
        }
    }
    StepSet parts = NO_ID;
    for (StepId part = lead; part != NO_ID; part = check->next_part[part]) {
        needs_add(&sweep->needs, shared, turned(sweep, part));
        parts = needs_union(&sweep->needs, parts, turned(sweep, part));
    }
    return parts;
}

static void paint_touches(Sweep *sweep, const Step *step, StepSet parts) {
    const Check *check = sweep->check;
    uint32_t end = step->first_operand + step->operand_count;
    for (uint32_t id = step->first_operand; id < end && !sweep->backward; id++) {
        if (check->plan->operands.items[id].access == ACCESS_READ) {
            canvas_paint(&sweep->unread, check->footprints[id], NO_ID);
        }
    }
    for (uint32_t id = step->first_operand; id < end; id++) {
        if (check->plan->operands.items[id].access & ACCESS_WRITE) {
            canvas_paint(&sweep->writers, check->footprints[id], parts);
            if (!sweep->backward) {
                canvas_paint(&sweep->unread, check->footprints[id], parts);
            }
        }
    }
}

static void add_unit_waits(Sweep *sweep, Region *scratch) {
    const Plan *plan = sweep->check->plan;
    StepId *previous = region_no_ids(scratch, plan_lane_count(plan));
    for (StepId id = 0; id < plan->steps.count; id++) {
        LaneId lane = plan->steps.items[id].lane;
        if (lane_is_unit(plan, lane)) {
            needs_add(&sweep->needs, previous[lane], id);
            previous[lane] = id;
        }
    }
}

static const char *describe_conflict(Check *check, Conflict conflict) {
    Address address = conflict.later->address;
    address.offset +=
        conflict.shared.start - layout_footprint(&check->layout, conflict.later).start;
    return region_printf(check->region, "it %s '%s' where that %s '%s' (%" PRIu64 " bytes at %s)",
                         conflict.kind == EDGE_RAW ? "reads" : "writes",
                         check_buffer(check, conflict.later->buffer)->name,
                         conflict.kind == EDGE_WAR ? "reads" : "writes",
                         check_buffer(check, conflict.earlier->buffer)->name,
                         conflict.shared.end - conflict.shared.start,
                         check_address_name(check, address));
}

static void report_unordered(Check *check, StepId earlier, StepId later) {
    const Step *first = check_step(check, earlier);
    const Step *second = check_step(check, later);
    bool same_op = check_lead(check, earlier) == check_lead(check, later);
    Conflict conflict = same_op ? (Conflict){0} : find_conflict(&check->layout, first, second);
    const char *reason = "it is declared to come after it";
    if (conflict.earlier) {
        reason = describe_conflict(check, conflict);
    } else if (first->lane == second->lane && lane_is_unit(check->plan, first->lane)) {
        reason = region_printf(check->region, "both run on '%s'",
                               plan_lane_name(check->region, check->plan, first->lane));
    }
    step_fault(check, later, "does not wait for %s, though %s", check_step_name(check, earlier),
               reason);
}

static void sweep_steps(Check *check, bool backward) {
    const Plan *plan = check->plan;
    Region *scratch = region_new();
    Dag dag = backward ? reversed(scratch, &plan->dag) : plan->dag;
    Sweep sweep = {.check = check, .backward = backward, .needs = needs_new(scratch, &dag)};
    sweep.writers = canvas_new(scratch, &check->grid, unite, &sweep.needs);
    sweep.unread = canvas_new(scratch, &check->grid, unite, &sweep.needs);
    /* Until the sweep passes an op, its first part stands in, and is too late to be waited for. */
    sweep.parts = COPY_ARRAY(scratch, check->first_part, check->graph->ops.count);
    for (uint32_t done = 0; done < plan->steps.count; done++) {
        const Step *step = check_step(check, turned(&sweep, done));
        StepSet parts = step_leads(step) ? add_waits(&sweep, turned(&sweep, done)) : NO_ID;
        if (parts != NO_ID) {
            paint_touches(&sweep, step, parts);
        }
        if (parts != NO_ID && step->kind == STEP_CALL) {
            sweep.parts[step->op] = parts;
        }
    }
    if (!backward) {
        add_unit_waits(&sweep, scratch);
    }
    NeedVec unmet = needs_unmet(&sweep.needs);
    for (uint32_t i = 0; i < unmet.count; i++) {
        StepId source = turned(&sweep, unmet.items[i].earlier);
        StepId target = turned(&sweep, unmet.items[i].later);
        report_unordered(check, backward ? target : source, backward ? source : target);
    }
    region_free(scratch);
}

void check_order(Check *check, Region *scratch) {
    (void)scratch; /* each sweep frees its own, which halves the peak */
    sweep_steps(check, false);
    sweep_steps(check, true);
}
