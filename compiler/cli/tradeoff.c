/* `schedc tradeoff`: a pool's size against the makespan. Each row is a verified plan, made just as
 * the compile command makes it when given that row's capacity. */
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "base/sort.h"
#include "cli/command.h"
#include "plan/search.h"

enum { DEFAULT_POINTS = 10, MOST_POINTS = 1000, SETTLING_ROUNDS = 3 };

/* Past this many ops each plan takes a while, so there are fewer, and none is made twice. */
enum { MANY_OPS = 10000, POINTS_FOR_MANY_OPS = 4 };

typedef struct {
    Bytes capacity; /* that gives this plan */
    Bytes size;
    Cycles makespan;
    Bytes traffic;
} Point;

typedef struct {
    Job *job;
    Pool *pool;
    VEC(Point) points;
} Curve;

static bool plan_point(Curve *curve, Bytes capacity, Objective objective, Diag *diag,
                       Point *point) {
    Job *job = curve->job;
    Options options = job->options;
    options.objective = objective;
    curve->pool->capacity = capacity;
    Plan *plan = plan_and_verify(&(Request){job->graph, options, NULL, diag});
    if (!plan) {
        return false;
    }
    *point = (Point){capacity, plan->pools[curve->pool - job->graph->pools.items].size,
                     plan->makespan, plan->traffic};
    plan_free(plan);
    return true;
}

/* A capacity steers the search, so a plan is made again with its own size as the capacity. Returns
 * the size, or UNLIMITED if nothing fits. */
static Bytes add_point(Curve *curve, Bytes capacity) {
    uint32_t rounds = curve->job->graph->ops.count > MANY_OPS ? 1 : SETTLING_ROUNDS;
    Point point = {.size = UNLIMITED};
    for (uint32_t round = 0; round < rounds && point.size != point.capacity; round++) {
        if (!plan_point(curve, round == 0 ? capacity : point.size, curve->job->options.objective,
                        &(Diag){0}, &point)) {
            break;
        }
        VEC_PUSH(curve->job->region, &curve->points, point);
    }
    return point.size;
}

/* Goes down from the fastest plan in even steps, each from the size that the last one reached. */
static bool trace_curve(Curve *curve, uint64_t point_count) {
    Job *job = curve->job;
    Point fastest;
    Point smallest;
    if (!plan_point(curve, curve->pool->capacity, job->options.objective, &job->diag, &fastest) ||
        !plan_point(curve, fastest.capacity, OBJECTIVE_PEAK, &job->diag, &smallest)) {
        return false;
    }
    VEC_PUSH(job->region, &curve->points, fastest);
    bool is_large = job->graph->ops.count > MANY_OPS;
    Bytes size = is_large ? fastest.size : min_u64(fastest.size, add_point(curve, fastest.size));
    if (point_count == 0) {
        point_count = is_large ? POINTS_FOR_MANY_OPS : DEFAULT_POINTS;
    }
    for (uint64_t left = point_count - 1; left > 0 && size > smallest.size; left--) {
        Bytes capacity = size - divide_up(size - smallest.size, left);
        size = min_u64(capacity, add_point(curve, capacity));
    }
    return true;
}

/* Of two equal plans, the one to show is the one whose capacity is its size. */
static bool is_hidden(const Curve *curve, uint32_t index) {
    const Point *point = &curve->points.items[index];
    for (uint32_t i = 0; i < curve->points.count; i++) {
        const Point *other = &curve->points.items[i];
        bool is_equal = other->size == point->size && other->makespan == point->makespan;
        bool comes_first =
            other->capacity != point->capacity ? other->capacity < point->capacity : i < index;
        if (is_equal ? comes_first
                     : other->size <= point->size && other->makespan <= point->makespan) {
            return true;
        }
    }
    return false;
}

static void print_point(FILE *stream, const Curve *curve, const Point *point, Cycles fastest) {
    fprintf(stream, "%14" PRIu64 " %14" PRIu64 " %8.3f  ", point->size, point->makespan,
            fastest ? (double)point->makespan / (double)fastest : 1.0);
    if (point->capacity == UNLIMITED) {
        fputs("(no capacity)", stream);
    } else {
        fputs("--capacity ", stream);
        print_visible(stream, curve->pool->name);
        fprintf(stream, "=%" PRIu64, point->capacity);
    }
    if (point->traffic > 0) {
        fprintf(stream, "  (spills %" PRIu64 " bytes)", point->traffic);
    }
    fputc('\n', stream);
}

static void print_curve(FILE *stream, const Curve *curve) {
    Keyed *rows = NEW_ARRAY(curve->job->region, Keyed, curve->points.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < curve->points.count; i++) {
        if (!is_hidden(curve, i)) {
            rows[count++] = (Keyed){curve->points.items[i].size, i};
        }
    }
    sort_keyed(rows, count);
    fprintf(stream, "%14s %14s %8s  %s\n", "size", "makespan", "slowdown", "to get it");
    for (uint32_t i = 0; i < count; i++) {
        print_point(stream, curve, &curve->points.items[rows[i].id],
                    curve->points.items[rows[count - 1].id].makespan);
    }
}

static Pool *find_pool(const Graph *graph, const char *name) {
    for (PoolId pool = 0; pool < graph->pools.count; pool++) {
        if (!name || strcmp(graph->pools.items[pool].name, name) == 0) {
            return &graph->pools.items[pool];
        }
    }
    return NULL;
}

static ExitStatus run_tradeoff(Job *job) {
    uint64_t point_count = 0;
    if (!argument_number(&job->arguments, "points", 2, MOST_POINTS, &point_count)) {
        return STATUS_USAGE;
    }
    if (argument_text(&job->arguments, "previous")) {
        return usage_error("tradeoff plans afresh, and cannot be combined with --previous");
    }
    if (!job_read_graph(job, job->arguments.operands.items[0])) {
        return STATUS_FAILED;
    }
    const char *name = argument_text(&job->arguments, "pool");
    Curve curve = {.job = job, .pool = find_pool(job->graph, name)};
    if (!curve.pool) {
        return usage_error("--pool: the graph has no pool named '%s'", name ? name : "arena");
    }
    if (job->options.objective == OBJECTIVE_PEAK) {
        return usage_error("--objective peak gives one point only: the first row of the table");
    }
    if (!trace_curve(&curve, point_count)) {
        return STATUS_FAILED;
    }
    print_curve(outputs_add(&job->outputs, "-"), &curve);
    return STATUS_DONE;
}

static const Flag FLAGS[] = {
    {"pool", 0, "NAME", "The pool whose size varies (default: the first)"},
    {"points", 0, "N", "Try this many sizes (default: 10, or 4 past 10,000 ops)"},
    {0},
};

const Command TRADEOFF_COMMAND = {
    .name = "tradeoff",
    .operands = "GRAPH",
    .summary = "Prints a pool's size against the makespan, and the capacity that gives each plan.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .plans = true,
    .run = run_tradeoff,
};
