/* ALLOC and FREE are no steps: they go just before a buffer's first step and after its last.
 *
 * A description has no node ids, so its ops are numbered as listed, followed by an ALLOC and a FREE
 * for each buffer in turn. */
#include "emit/npu_plan.h"

#include <inttypes.h>
#include <unistd.h>

#include "model/npu.h"

typedef struct {
    const Plan *plan;
    const NpuKernel *kernel;
    FILE *schedule, *spills; /* `spills` is NULL for an order alone */

    /* By root buffer. */
    StepId *first_step, *last_step;
    uint32_t *open_spill;
    Address *addresses;

    VEC(Operand) arrivals; /* by spill */
    Region *scratch;
} Writer;

static const NpuKernel *number_description(Region *region, const Graph *graph) {
    uint32_t *op_nodes = NEW_ARRAY(region, uint32_t, graph->ops.count);
    NpuBuffer *buffers = NEW_ARRAY(region, NpuBuffer, graph->buffers.count);
    for (OpId op = 0; op < graph->ops.count; op++) {
        op_nodes[op] = op;
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        buffers[id] = (NpuBuffer){id, graph->ops.count + 2 * id, graph->ops.count + 2 * id + 1};
    }
    NpuKernel *kernel = NEW(region, NpuKernel);
    *kernel = (NpuKernel){.case_name = graph->name,
                          .node_count = graph->ops.count + 2 * graph->buffers.count,
                          .op_nodes = op_nodes,
                          .buffers = buffers,
                          .buffer_count = graph->buffers.count};
    return kernel;
}

static BufferId root_of(const Writer *writer, const Operand *operand) {
    return writer->plan->graph->buffers.items[operand->buffer].root;
}

static Address root_address(const Writer *writer, const Operand *operand) {
    Bytes inside = writer->plan->graph->buffers.items[operand->buffer].root_offset;
    return (Address){operand->address.pool, operand->address.offset - inside};
}

static void find_lifetimes(Writer *writer) {
    const Plan *plan = writer->plan;
    for (StepId id = 0; id < plan->steps.count; id++) {
        const Step *step = &plan->steps.items[id];
        for (uint32_t i = 0; i < step->operand_count; i++) {
            const Operand *operand = &step_operands(plan, step)[i];
            BufferId root = root_of(writer, operand);
            if (!graph_is_pooled(plan->graph, root)) {
                continue;
            }
            if (writer->first_step[root] == NO_ID) {
                writer->first_step[root] = id;
                writer->addresses[root] = root_address(writer, operand);
            }
            writer->last_step[root] = id;
        }
    }
}

static void put_node(const Writer *writer, uint32_t node) {
    if (node != NO_ID) {
        fprintf(writer->schedule, "%u\n", node);
    }
}

static void put_pair(FILE *stream, const Writer *writer, BufferId root, Bytes offset) {
    fprintf(stream, "%" PRIu64 ":%" PRIu64 "\n", writer->kernel->buffers[root].id, offset);
}

/* `ends` is `first_step` or `last_step`. An entry is cleared once its node is written. */
static void put_lifetime_nodes(const Writer *writer, StepId id, StepId *ends) {
    const Step *step = &writer->plan->steps.items[id];
    for (uint32_t i = 0; i < step->operand_count; i++) {
        BufferId root = root_of(writer, &step_operands(writer->plan, step)[i]);
        if (ends[root] == id) {
            const NpuBuffer *buffer = &writer->kernel->buffers[root];
            put_node(writer, ends == writer->first_step ? buffer->alloc_node : buffer->free_node);
            ends[root] = NO_ID;
        }
    }
}

static void put_step(Writer *writer, const Step *step) {
    const Operand *operands = step_operands(writer->plan, step);
    if (step->kind == STEP_CALL) {
        put_node(writer, step->part == 0 ? writer->kernel->op_nodes[step->op] : NO_ID);
    } else if (step->kind == STEP_SPILL_OUT || step->kind == STEP_DROP) {
        writer->open_spill[root_of(writer, &operands[0])] = writer->arrivals.count;
        put_node(writer, writer->kernel->node_count + 2 * writer->arrivals.count);
        VEC_PUSH(writer->scratch, &writer->arrivals, operands[0]);
    } else if (step->kind != STEP_JOIN) {
        const Operand *arrival = &operands[step->operand_count - 1];
        BufferId root = root_of(writer, arrival);
        writer->arrivals.items[writer->open_spill[root]] = *arrival;
        writer->addresses[root] = root_address(writer, arrival);
        put_node(writer, writer->kernel->node_count + 2 * writer->open_spill[root] + 1);
    }
}

/* The files give a buffer a new address only at a spill. */
static bool check_addresses(const Writer *writer, const Step *step, Diag *diag) {
    const Graph *graph = writer->plan->graph;
    for (uint32_t i = 0; writer->spills && step->kind == STEP_CALL && i < step->operand_count;
         i++) {
        const Operand *operand = &step_operands(writer->plan, step)[i];
        const Buffer *root = graph_root(graph, operand->buffer);
        if (root->pools.count > 0 && root->size > 0 &&
            root_address(writer, operand).offset != writer->addresses[root->root].offset) {
            diag_error(
                diag, root->position,
                "--npu-plan cannot describe buffer '%s', which is reused at another address; "
                "give each value a buffer of its own",
                root->name);
            return false;
        }
    }
    return true;
}

static bool put_schedule(Writer *writer, Diag *diag) {
    const Plan *plan = writer->plan;
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (!check_addresses(writer, &plan->steps.items[id], diag)) {
            return false;
        }
        put_lifetime_nodes(writer, id, writer->first_step);
        put_step(writer, &plan->steps.items[id]);
        put_lifetime_nodes(writer, id, writer->last_step);
    }
    for (uint32_t i = 0; i < writer->arrivals.count; i++) {
        const Operand *arrival = &writer->arrivals.items[i];
        put_pair(writer->spills, writer, root_of(writer, arrival),
                 root_address(writer, arrival).offset);
    }
    return true;
}

static void put_memory(FILE *stream, const Writer *writer) {
    for (BufferId root = 0; root < writer->kernel->buffer_count; root++) {
        if (writer->first_step[root] != NO_ID) {
            put_pair(stream, writer, root, writer->addresses[root].offset);
        }
    }
}

/* An earlier plan's file would not match the new schedule. */
static void empty_if_present(Outputs *outputs, const char *path) {
    if (access(path, F_OK) == 0) {
        outputs_add(outputs, path);
    }
}

bool emit_npu_plan(Outputs *outputs, const Plan *plan, const char *folder, bool contest_names,
                   Diag *diag) {
    const Graph *graph = plan->graph;
    if (graph->timeline) {
        diag_error(diag, graph->position, "--npu-plan cannot describe a timeline's times");
        return false;
    }
    Region *scratch = region_new(), *paths = outputs->region;
    Writer writer = {.plan = plan,
                     .kernel = graph->npu ? graph->npu : number_description(scratch, graph),
                     .first_step = region_no_ids(scratch, graph->buffers.count),
                     .last_step = region_no_ids(scratch, graph->buffers.count),
                     .open_spill = region_no_ids(scratch, graph->buffers.count),
                     .addresses = NEW_ARRAY(scratch, Address, graph->buffers.count),
                     .scratch = scratch};
    const char *prefix = contest_names
                             ? region_printf(scratch, "%s/%s_", folder, writer.kernel->case_name)
                             : region_printf(scratch, "%s/", folder);
    outputs->folder = folder;
    find_lifetimes(&writer);
    writer.schedule = outputs_add(outputs, region_printf(paths, "%sschedule.txt", prefix));
    const char *memory_path = region_printf(paths, "%smemory.txt", prefix);
    const char *spill_path = region_printf(paths, "%sspill.txt", prefix);
    if (plan->options.order_only) {
        empty_if_present(outputs, memory_path);
        empty_if_present(outputs, spill_path);
    } else {
        put_memory(outputs_add(outputs, memory_path), &writer);
        writer.spills = outputs_add(outputs, spill_path);
    }
    bool described = put_schedule(&writer, diag);
    region_free(scratch);
    return described;
}
