/* Checks that `links`, the edges that the report shows, order just what the dag orders, and that
 * each names a true reason. */
#include "verify/check.h"
#include "verify/needs.h"

static void link_fault(Check *check, StepId from, StepId to, const char *fault) {
    step_fault(check, to, "has an edge from %s %s", check_step_name(check, from), fault);
}

static void check_enforced(Check *check, Region *scratch) {
    const Dag *links = &check->plan->links;
    Needs needs = needs_new(scratch, &check->plan->dag);
    for (uint32_t i = 0; i < links->edge_count; i++) {
        const Edge *link = &links->edges[i];
        const Step *to = check_step(check, link->to);
        if (!step_leads(check_step(check, link->from)) || !step_leads(to)) {
            link_fault(check, link->from, link->to, "that is not between two whole ops");
        }
        needs_add(&needs, link->from, link->to);
    }
    NeedVec unmet = needs_unmet(&needs);
    for (uint32_t i = 0; i < unmet.count; i++) {
        link_fault(check, unmet.items[i].earlier, unmet.items[i].later,
                   "that its steps do not enforce");
    }
}

static void check_listed(Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    Needs needs = needs_new(scratch, &plan->links);
    StepSet *behind = region_no_ids(scratch, plan->steps.count); /* by join */
    bool has_joins = false;
    for (uint32_t i = 0; i < plan->dag.edge_count; i++) {
        const Edge *edge = &plan->dag.edges[i];
        bool from_join = check_step(check, edge->from)->kind == STEP_JOIN;
        StepSet earlier = from_join ? behind[edge->from] : check_lead(check, edge->from);
        StepId later = check_lead(check, edge->to);
        has_joins |= from_join;
        if (check_step(check, edge->to)->kind == STEP_JOIN) {
            behind[edge->to] = needs_union(&needs, behind[edge->to], earlier);
        } else if (from_join ? plan->links_complete : earlier < later) {
            needs_add(&needs, earlier, later);
        }
    }
    NeedVec unmet = needs_unmet(&needs);
    for (uint32_t i = 0; i < unmet.count; i++) {
        step_fault(check, unmet.items[i].later, "waits for %s, but the edges do not say so",
                   check_step_name(check, unmet.items[i].earlier));
    }
    if (!plan->links_complete && !has_joins && plan->links.edge_count <= LINK_LIMIT) {
        diag_error(check->diag, check->graph->position,
                   "the plan says that edges are left out, but it has no joins to stand for them");
    }
}

/* For each link, the operand of its earlier step that it names, or NO_ID. */
static const uint32_t *find_named_operands(const Check *check, Region *scratch) {
    const Plan *plan = check->plan;
    const Dag *links = &plan->links;
    uint32_t *next = COPY_ARRAY(scratch, links->first_edge, links->step_count);
    uint32_t *named = region_no_ids(scratch, links->edge_count);
    uint32_t *operand_of = region_no_ids(scratch, check->graph->buffers.count);
    for (StepId from = 0; from < links->step_count; from++) {
        const Step *step = check_step(check, from);
        for (uint32_t i = step_leads(step) ? step->operand_count : 0; i-- > 0;) {
            operand_of[step_operands(plan, step)[i].buffer] = step->first_operand + i;
        }
        for (uint32_t i = links->first_successor[from]; i < links->first_successor[from + 1]; i++) {
            uint32_t link = next[links->successors[i]]++;
            BufferId buffer = links->edges[link].buffer;
            uint32_t operand = buffer == NO_ID ? NO_ID : operand_of[buffer];
            if (operand - step->first_operand < step->operand_count) {
                named[link] = operand;
            }
        }
    }
    return named;
}

/* The later step of the links at hand. */
typedef struct {
    OperandIndex reads, writes;
    StepId *declared_for; /* by op: the last step whose `after` lists it */
} Waiter;

static bool shares_bytes(const Check *check, const Waiter *waiter, EdgeKind kind, uint32_t id) {
    const Operand *operand = &check->plan->operands.items[id];
    const OperandIndex *index =
        later_access(kind) == ACCESS_READ ? &waiter->reads : &waiter->writes;
    return operand->access & earlier_access(kind) &&
           index_find(&check->layout, index, layout_footprint(&check->layout, operand));
}

/* A buffer is brought back only after it has left, wherever it comes back to. */
static bool brings_back(const Check *check, const Edge *link) {
    const Step *from = check_step(check, link->from);
    const Step *to = check_step(check, link->to);
    return (from->kind == STEP_SPILL_OUT || from->kind == STEP_DROP) &&
           (to->kind == STEP_SPILL_IN || to->kind == STEP_RELOAD) && link->kind == EDGE_RAW &&
           link->buffer == moved_operand(check->plan, to)->buffer &&
           graph_root(check->graph, link->buffer) ==
               graph_root(check->graph, moved_operand(check->plan, from)->buffer);
}

static bool reason_is_true(const Check *check, const Waiter *waiter, const Edge *link,
                           uint32_t named) {
    const Step *from = check_step(check, link->from);
    if (link->kind == EDGE_UNIT) {
        return link->buffer == NO_ID && lane_is_unit(check->plan, from->lane) &&
               from->lane == check_step(check, link->to)->lane;
    }
    if (link->kind == EDGE_AFTER) {
        return link->buffer == NO_ID && from->kind == STEP_CALL &&
               waiter->declared_for[from->op] == link->to;
    }
    if (brings_back(check, link)) {
        return true;
    }
    bool is_copy = from->kind == STEP_SPILL_OUT || from->kind == STEP_SPILL_IN;
    return named != NO_ID && (shares_bytes(check, waiter, link->kind, named) ||
                              (is_copy && shares_bytes(check, waiter, link->kind, named + 1)));
}

static void check_reasons(Check *check, Region *scratch) {
    const Dag *links = &check->plan->links;
    const uint32_t *named = find_named_operands(check, scratch);
    Waiter waiter = {.declared_for = region_no_ids(scratch, check->graph->ops.count)};
    for (StepId to = 0; to < links->step_count; to++) {
        const Step *step = check_step(check, to);
        if (dag_predecessor_count(links, to) == 0) {
            continue;
        }
        index_operands(scratch, &check->layout, step, ACCESS_READ, &waiter.reads);
        index_operands(scratch, &check->layout, step, ACCESS_WRITE, &waiter.writes);
        IdVec after =
            step->kind == STEP_CALL ? check->graph->ops.items[step->op].after : (IdVec){0};
        for (uint32_t i = 0; i < after.count; i++) {
            waiter.declared_for[after.items[i]] = to;
        }
        for (uint32_t i = links->first_edge[to]; i < links->first_edge[to + 1]; i++) {
            if (!reason_is_true(check, &waiter, &links->edges[i], named[i])) {
                link_fault(check, links->edges[i].from, to, "whose kind or buffer is not true");
            }
        }
    }
}

void check_links(Check *check, Region *scratch) {
    check_enforced(check, scratch);
    check_listed(check, scratch);
    check_reasons(check, scratch);
}
