/* Ordinary ops with deadlines, against a brute force over every order and choice of worker. */
#include <string.h>

#include "base/arith.h"
#include "base/random.h"
#include "plan/build.h"
#include "plan/deadline/deadline.h"
#include "plan/depend.h"
#include "plan/finish.h"
#include "unit/described.h"
#include "unit/unit.h"

enum { MOST_OPS = 7, MOST_WORKERS = 3, UNITS = 2, LANES = MOST_WORKERS + UNITS };

typedef struct {
    uint32_t release, deadline, cycles; /* `deadline` is 0 for none */
    uint32_t unit;                      /* from 1; 0 for any worker */
    uint32_t after;                     /* a bit for each op */
    bool async;

    uint32_t lane, end, depth;
} SmallOp;

typedef struct {
    uint32_t free[LANES], unit_depth[LANES];
    uint32_t placed, level, barrier, last_end;
} Progress;

typedef struct {
    SmallOp ops[MOST_OPS];
    uint32_t count, workers, handover;
    Mode mode;
} SmallGraph;

static SmallGraph small_graph(Random *random) {
    SmallGraph graph = {.count = 3 + random_below(random, MOST_OPS - 2)};
    graph.workers = 1 + random_below(random, graph.count < MOST_OPS ? MOST_WORKERS : 2);
    graph.handover = graph.workers > 1 && random_below(random, 3) == 0 ? 2 : 0;
    graph.mode = random_below(random, 4) == 0 ? MODE_LEVELS : MODE_DATAFLOW;
    uint32_t units = random_below(random, UNITS + 1);
    for (uint32_t id = 0; id < graph.count; id++) {
        SmallOp *op = &graph.ops[id];
        op->cycles = random_below(random, 9);
        op->release = random_below(random, 2) ? random_below(random, 8) : 0;
        op->unit = random_below(random, units + 1);
        op->async = random_below(random, 8) == 0;
        uint32_t start = op->release;
        for (uint32_t before = 0; before < id; before++) {
            if (random_below(random, 4) == 0) {
                op->after |= 1U << before;
                start = max_u32(start, graph.ops[before].end);
            }
        }
        op->end = start + op->cycles;
        op->deadline =
            id == 0 || random_below(random, 5) ? op->end + 1 + random_below(random, 4) : 0;
    }
    return graph;
}

static void print_op(FILE *out, const SmallOp *op, uint32_t id) {
    fprintf(out, "%s{\"name\":\"o%u\",\"cycles\":%u,\"release\":%u,\"async\":%s", id ? "," : "", id,
            op->cycles, op->release, op->async ? "true" : "false");
    if (op->deadline) {
        fprintf(out, ",\"deadline\":%u", op->deadline);
    }
    if (op->unit) {
        fprintf(out, ",\"unit\":\"u%u\"", op->unit);
    }
    fputs(",\"after\":[", out);
    for (uint32_t bits = op->after; bits; bits &= bits - 1) {
        fprintf(out, "\"o%d\"%s", __builtin_ctz(bits), bits & (bits - 1) ? "," : "");
    }
    fputs("]}", out);
}

static void print_graph(FILE *out, const SmallGraph *graph) {
    fprintf(
        out,
        "{\"workers\":%u,\"handover_cycles\":%u,\"units\":[{\"name\":\"u1\"},{\"name\":\"u2\"}],"
        "\"ops\":[",
        graph->workers, graph->handover);
    for (uint32_t id = 0; id < graph->count; id++) {
        print_op(out, &graph->ops[id], id);
    }
    fputs("]}\n", out);
}

/* Runs the op next on its lane. False when that makes it late, or breaks the order of levels. */
static bool run_op(const SmallGraph *graph, SmallOp *op, Progress *progress) {
    uint32_t start = max_u32(op->release, progress->free[op->lane]);
    op->depth = op->unit ? progress->unit_depth[op->lane] + 1 : 1;
    for (uint32_t bits = op->after; bits; bits &= bits - 1) {
        const SmallOp *before = &graph->ops[__builtin_ctz(bits)];
        bool hands_over = !op->unit && !before->unit && before->lane != op->lane;
        start = max_u32(start, before->end + (hands_over ? graph->handover : 0));
        op->depth = max_u32(op->depth, before->depth + 1);
    }
    if (graph->mode == MODE_LEVELS) {
        if (op->depth < progress->level) {
            return false;
        }
        if (op->depth > progress->level && progress->level > 0) {
            progress->barrier = progress->last_end + graph->handover;
        }
        progress->level = op->depth;
        start = max_u32(start, progress->barrier);
    }
    op->end = start + op->cycles;
    progress->free[op->lane] = op->async && !op->unit ? start : op->end;
    progress->unit_depth[op->lane] = op->depth;
    progress->last_end = max_u32(progress->last_end, op->end);
    return !op->deadline || op->end <= op->deadline;
}

static bool can_finish(SmallGraph *graph, Progress progress) {
    for (uint32_t id = 0; id < graph->count; id++) {
        SmallOp *op = &graph->ops[id];
        bool is_ready = !(progress.placed >> id & 1) && !(op->after & ~progress.placed);
        for (uint32_t worker = 0; is_ready && worker < (op->unit ? 1 : graph->workers); worker++) {
            Progress next = progress;
            next.placed |= 1U << id;
            op->lane = op->unit ? MOST_WORKERS + op->unit - 1 : worker;
            if (run_op(graph, op, &next) && can_finish(graph, next)) {
                return true;
            }
        }
    }
    return progress.placed + 1 == 1U << graph->count;
}

/* Levels pay no handovers when all workers but one stay idle. */
static bool is_possible(SmallGraph graph) {
    SmallGraph alone = graph;
    alone.workers = 1;
    alone.handover = 0;
    return can_finish(&graph, (Progress){0}) || can_finish(&alone, (Progress){0});
}

/* A schedule must be on time once it is a plan, and a refusal must be a proof. */
static bool is_scheduled(Region *region, const SmallGraph *small) {
    char *text = NULL, *messages = NULL;
    size_t size = 0, messages_size = 0;
    FILE *out = open_memstream(&text, &size);
    print_graph(out, small);
    fclose(out);
    Diag diag = {.stream = open_memstream(&messages, &messages_size)};
    Options options = {small->workers, small->mode, .effort = EFFORT_DEFAULT};
    Graph *graph = read_described(region, text, size, &diag);
    const Flow *flow = graph ? depend(region, graph, false, &diag) : NULL;
    const Schedule *schedule = flow ? schedule_deadlines(region, flow, &options, &diag) : NULL;
    if (schedule) {
        Plan *plan = plan_build(flow, &options, schedule, NULL);
        plan_finish(plan);
        CHECK_EQUAL(first_late_op(plan), NO_ID);
        plan_free(plan);
    }
    fclose(diag.stream);
    CHECK(schedule || strstr(messages, "error: impossible"));
    free(messages);
    return schedule != NULL;
}

TEST(deadline, verdicts_agree_with_brute_force) {
    enum { CASES = 5000 };
    Random random = {7};
    uint32_t scheduled = 0;
    for (uint32_t index = 0; index < CASES; index++) {
        Region *region = region_new();
        SmallGraph graph = small_graph(&random);
        bool found = is_scheduled(region, &graph);
        bool agrees = found == is_possible(graph);
        CHECK(agrees);
        if (!agrees) {
            fprintf(stderr, "%s: ", MODE_NAMES[graph.mode]);
            print_graph(stderr, &graph);
        }
        scheduled += found;
        region_free(region);
    }
    printf("%d graphs: %u scheduled\n", CASES, scheduled);
    CHECK(scheduled > CASES / 4 && scheduled < CASES * 3 / 4);
}
