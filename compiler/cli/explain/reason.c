/* Why one step waits for another, in words. */
#include <inttypes.h>

#include "cli/explain/explain.h"

const char *const CAUSE_NAMES[] = {"start", "data", "declared storage", "reused address", "spill",
                                   "after", "unit", "busy worker",      "release"};

/* Past the buffer's size lies its padding, or the byte that a token stands for. */
static const char *describe_bytes(const Explanation *explanation, const Operand *operand,
                                  Extent shared) {
    Bytes origin = layout_footprint(&explanation->layout, operand).start;
    Bytes size = explanation->plan->graph->buffers.items[operand->buffer].size;
    const char *name = quote_buffer(explanation, operand->buffer);
    if (shared.start - origin >= size) {
        return size ? region_printf(explanation->region, "the padding of %s", name) : name;
    }
    Bytes end = shared.end - origin < size ? shared.end - origin : size;
    return region_printf(explanation->region, "%s [%" PRIu64 ", %" PRIu64 ")", name,
                         shared.start - origin, end);
}

static const char *describe_place(const Explanation *explanation, Conflict conflict) {
    const Graph *graph = explanation->plan->graph;
    PoolId pool = conflict.later->address.pool;
    if (pool == NO_ID || graph_is_token(graph, conflict.later->buffer)) {
        return "";
    }
    Bytes origin = explanation->layout.pools[pool];
    return region_printf(explanation->region, ", at %s [%" PRIu64 ", %" PRIu64 ")",
                         sheet_name(explanation->sheet, graph->pools.items[pool].name),
                         conflict.shared.start - origin, conflict.shared.end - origin);
}

static Cause cause_of_conflict(const Plan *plan, Conflict conflict) {
    const Buffer *earlier = graph_root(plan->graph, conflict.earlier->buffer);
    const Buffer *later = graph_root(plan->graph, conflict.later->buffer);
    if (conflict.kind == EDGE_RAW && earlier == later) {
        return CAUSE_DATA;
    }
    bool is_freed =
        plan->options.replan && (later->role == ROLE_TEMP || earlier->role == ROLE_TEMP);
    bool is_declared = earlier == later || (earlier->pinned && later->pinned);
    return is_declared && !is_freed ? CAUSE_DECLARED_STORAGE : CAUSE_REUSE;
}

static const char *verb_for(const Explanation *explanation, StepId id, const Operand *operand,
                            Access access) {
    const Step *step = explained_step(explanation, id);
    bool leaves = step->kind == STEP_SPILL_OUT || step->kind == STEP_DROP;
    if (leaves && operand == step_operands(explanation->plan, step)) {
        return "vacates";
    }
    return access == ACCESS_READ ? "reads" : "writes";
}

static Reason reason_for_conflict(const Explanation *explanation, StepId earlier, StepId later,
                                  Conflict conflict) {
    const char *own = describe_bytes(explanation, conflict.later, conflict.shared);
    const char *theirs = "";
    if (conflict.earlier->buffer != conflict.later->buffer) {
        theirs = region_printf(explanation->region, " as %s",
                               describe_bytes(explanation, conflict.earlier, conflict.shared));
    }
    return (Reason){
        cause_of_conflict(explanation->plan, conflict),
        region_printf(
            explanation->region, "%s %s, which %s %s%s%s (%s)",
            verb_for(explanation, later, conflict.later, later_access(conflict.kind)), own,
            quote_step(explanation, earlier),
            verb_for(explanation, earlier, conflict.earlier, earlier_access(conflict.kind)), theirs,
            describe_place(explanation, conflict), EDGE_KIND_NAMES[conflict.kind])};
}

static bool is_declared_after(const Graph *graph, const Step *earlier, const Step *later) {
    if (earlier->kind != STEP_CALL || later->kind != STEP_CALL) {
        return false;
    }
    const IdVec *after = &graph->ops.items[later->op].after;
    for (uint32_t i = 0; i < after->count; i++) {
        if (after->items[i] == earlier->op) {
            return true;
        }
    }
    return false;
}

static Reason reason_for_lane(const Explanation *explanation, StepId earlier) {
    LaneId lane = explained_step(explanation, earlier)->lane;
    const char *name = plan_lane_name(explanation->region, explanation->plan, lane);
    return (Reason){lane_is_unit(explanation->plan, lane) ? CAUSE_UNIT : CAUSE_WORKER,
                    region_printf(explanation->region, "follows %s on %s",
                                  quote_step(explanation, earlier),
                                  sheet_quote(explanation->sheet, name))};
}

Reason reason_for_edge(const Explanation *explanation, StepId earlier, StepId later) {
    const Step *first = explained_step(explanation, earlier);
    const Step *second = explained_step(explanation, later);
    bool same_op = first->kind == STEP_CALL && second->kind == STEP_CALL && first->op == second->op;
    Conflict conflict =
        same_op ? (Conflict){0} : find_conflict(&explanation->layout, first, second);
    const char *name = quote_step(explanation, earlier);
    if (conflict.earlier) {
        Reason reason = reason_for_conflict(explanation, earlier, later, conflict);
        reason.cause =
            first->kind == STEP_CALL && second->kind == STEP_CALL ? reason.cause : CAUSE_SPILL;
        return reason;
    }
    if (is_declared_after(explanation->plan->graph, first, second)) {
        return (Reason){CAUSE_AFTER,
                        region_printf(explanation->region, "is declared after %s", name)};
    }
    if (first->lane == second->lane && lane_is_unit(explanation->plan, first->lane)) {
        return reason_for_lane(explanation, earlier);
    }
    if (first->kind != STEP_CALL && second->kind != STEP_CALL) {
        return (Reason){CAUSE_SPILL,
                        region_printf(explanation->region, "brings back what %s gave up", name)};
    }
    return (Reason){CAUSE_AFTER,
                    region_printf(explanation->region, "is stored as waiting for %s", name)};
}

Reason reason_for_start(const Explanation *explanation, StepId id) {
    Blocker blocker = explanation->blockers[id];
    const Step *step = explained_step(explanation, id);
    if (blocker.step == NO_ID) {
        bool is_released =
            step->op != NO_ID && explanation->plan->graph->ops.items[step->op].release;
        return is_released ? (Reason){CAUSE_RELEASE, "waits for its release"}
                           : (Reason){CAUSE_NONE, "waits for nothing"};
    }
    Reason reason = blocker.by_lane ? reason_for_lane(explanation, blocker.step)
                                    : reason_for_edge(explanation, blocker.step, id);
    Cycles ready = step_end(explained_step(explanation, blocker.step));
    if (step->start > ready && !explanation->plan->graph->timeline) {
        bool is_handover = step->start - ready == explanation->plan->graph->handover_cycles;
        reason.text =
            region_printf(explanation->region, "%s, then waits %" PRIu64 "%s", reason.text,
                          step->start - ready, is_handover ? " for the handover" : " more");
    }
    return reason;
}
