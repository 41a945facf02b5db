/* Prints what each step declares that it touches, for a build with SCHEDC_CHECK. */
#include <inttypes.h>

#include "base/arith.h"
#include "base/sort.h"
#include "emit/tables/print.h"

/* As runtime/schedc_check.c lays out its staging area. */
enum { WATCH_BYTES = 24, STAGE_GUARD = 256, LEAST_ALIGN = 64 };

typedef enum { USE_STAGED, USE_WRITTEN, USE_READ } Use;

typedef struct {
    const Operand *operand;
    Bytes shift, size; /* the step's own bytes of it */
    Use use;
} Claim;

typedef struct {
    const Tables *tables;
    VEC(Claim) claims;
    VEC(Keyed) order;
} Survey;

/* Scratch is a call's last operand. */
static bool has_pinned_scratch(const Plan *plan, const Step *step) {
    const Buffer *last =
        &plan->graph->buffers.items[step_operands(plan, step)[step->operand_count - 1].buffer];
    return last->role == ROLE_SCRATCH && last->pinned;
}

static Claim claim_of(const Tables *tables, const Step *step, const Operand *operand) {
    const Graph *graph = tables->graph;
    const Buffer *buffer = &graph->buffers.items[operand->buffer];
    Claim claim = {operand, 0, buffer->size,
                   operand->access == ACCESS_READ ? USE_READ : USE_STAGED};
    if (step->op == NO_ID) {
        claim.size = graph_footprint(graph, operand->buffer);
    } else if (buffer->role == ROLE_SCRATCH && !buffer->pinned) {
        const Op *op = &graph->ops.items[step->op];
        claim.shift = step->part * op->scratch_stride;
        claim.size -= (op->parts - 1) * op->scratch_stride;
    }
    /* A kernel may keep the address of its state. One with pinned scratch is given a base, which
     * can be any address in the pool, an operand's included. */
    bool is_fixed = buffer->role == ROLE_STATE ||
                    (operand->address.pool != NO_ID && has_pinned_scratch(tables->plan, step));
    if (claim.use == USE_STAGED && (is_fixed || claim.size == 0)) {
        claim.use = USE_WRITTEN;
    }
    return claim;
}

static uint32_t base_of(const Tables *tables, const Claim *claim) {
    const Operand *operand = claim->operand;
    return operand->address.pool != NO_ID
               ? operand->address.pool
               : tables->base_of[tables->graph->buffers.items[operand->buffer].root];
}

static Bytes start_of(const Claim *claim) {
    return claim->operand->address.offset + claim->shift;
}

static void sort_by_address(Survey *survey) {
    survey->order.count = 0;
    for (uint32_t i = 0; i < survey->claims.count; i++) {
        VEC_PUSH(survey->tables->region, &survey->order,
                 (Keyed){start_of(&survey->claims.items[i]), i});
    }
    sort_keyed(survey->order.items, survey->order.count);
    for (uint32_t i = 0; i < survey->order.count; i++) {
        Keyed *item = &survey->order.items[i];
        item->key = base_of(survey->tables, &survey->claims.items[item->id]);
    }
    sort_keyed(survey->order.items, survey->order.count);
}

/* Operands that overlap must go on doing so. */
static void keep_overlaps_in_place(Survey *survey) {
    sort_by_address(survey);
    Claim *farthest = NULL;
    for (uint32_t i = 0; i < survey->order.count; i++) {
        Claim *claim = &survey->claims.items[survey->order.items[i].id];
        if (farthest && base_of(survey->tables, farthest) != survey->order.items[i].key) {
            farthest = NULL;
        }
        Bytes reach = farthest ? start_of(farthest) + farthest->size : 0;
        if (farthest && claim->size && start_of(claim) < reach) {
            claim->use = claim->use == USE_STAGED ? USE_WRITTEN : claim->use;
            farthest->use = farthest->use == USE_STAGED ? USE_WRITTEN : farthest->use;
        }
        if (start_of(claim) + claim->size > reach) {
            farthest = claim;
        }
    }
}

static void survey_step(Survey *survey, const Step *step) {
    survey->claims.count = 0;
    for (uint32_t i = 0; step->kind != STEP_DROP && i < step->operand_count; i++) {
        VEC_PUSH(survey->tables->region, &survey->claims,
                 claim_of(survey->tables, step, &step_operands(survey->tables->plan, step)[i]));
    }
    keep_overlaps_in_place(survey);
}

static Bytes largest_align(const Tables *tables) {
    Bytes align = LEAST_ALIGN;
    for (uint32_t i = 0; i < tables->bases.count; i++) {
        align = max_u64(align, tables->bases.items[i].align);
    }
    return align;
}

Bytes check_staging_size(const Tables *tables) {
    Survey survey = {.tables = tables};
    Bytes align = largest_align(tables), most = 1;
    for (StepId id = 0; id < tables->plan->steps.count; id++) {
        survey_step(&survey, &tables->plan->steps.items[id]);
        Bytes size = (Bytes)survey.claims.count * WATCH_BYTES;
        for (uint32_t i = 0; i < survey.claims.count; i++) {
            if (survey.claims.items[i].use == USE_STAGED) {
                size =
                    saturating_add(size, align + 2 * (survey.claims.items[i].size + STAGE_GUARD));
            }
        }
        most = max_u64(most, size);
    }
    return most;
}

static void print_claims(Tables *tables, const Survey *survey, FILE *out) {
    static const char *const USES[] = {"STAGED, ", "WRITTEN, ", "READ, "};
    const char *separator = "SCHEDC_TOUCHES(SCHEDC_TOUCH(";
    for (Use use = USE_STAGED; use <= USE_READ; use++) {
        for (uint32_t i = 0; i < survey->claims.count; i++) {
            const Claim *claim = &survey->claims.items[i];
            if (claim->use != use) {
                continue;
            }
            PRINT(out, separator, USES[use]);
            print_c_string(out, tables->graph->buffers.items[claim->operand->buffer].name);
            PRINT(out, ", ", DECIMAL(claim->size), ", ", tables_place(tables, claim->operand));
            if (claim->shift) {
                PRINT(out, " + ", DECIMAL(claim->shift));
            }
            separator = "), SCHEDC_TOUCH(";
        }
    }
}

static void print_touches(Tables *tables, FILE *out) {
    Survey survey = {.tables = tables};
    tables_print(tables, out, "static const SchedcTouch *const $_touches[] = {\n");
    for (StepId id = 0; id < tables->plan->steps.count; id++) {
        survey_step(&survey, &tables->plan->steps.items[id]);
        if (survey.claims.count) {
            PRINT(out, "    [", tables->step_ids[id], "] = ");
            print_claims(tables, &survey, out);
            PRINT(out, ")),\n");
        }
    }
    tables_print(tables, out, "    [@_STEPS] = NULL,\n};\n");
}

void print_check(Tables *tables, FILE *out) {
    fputs("\n#ifdef SCHEDC_CHECK\n", out);
    print_touches(tables, out);
    tables_print(tables, out,
                 "\nstatic int32_t $_check(RuntimeState *state) {\n"
                 "    static const SchedcCheck check = {\n"
                 "        .touches = $_touches,\n"
                 "        .pools = $_static_pools,\n"
                 "#ifndef @_EXTERNAL_POOLS\n"
                 "        .pool_guard = SCHEDC_POOL_GUARD,\n"
                 "#endif\n"
                 "        .staging_at = offsetof($_control, staging),\n"
                 "        .align = %" PRIu64 ",\n"
                 "%s"
                 "    };\n"
                 "    return schedc_run_checked(state, &check);\n"
                 "}\n"
                 "#endif\n",
                 largest_align(tables),
                 tables->token_count ? "        .async = &schedc_async,\n" : "");
}
