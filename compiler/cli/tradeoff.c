/* `schedc tradeoff`: a pool's size against the makespan. Each row is a verified plan, made just as
 * the compile command makes it when given that row's flag. */
#include <inttypes.h>

#include "base/arith.h"
#include "base/sort.h"
#include "cli/command.h"
#include "plan/search.h"

enum { DEFAULT_POINTS = 10, MOST_POINTS = 1000, SETTLING_ROUNDS = 3 };

/* Past this many ops each plan takes a while. So there are fewer, at least 1/FINEST_STEP of the
 * size apart, and none is made twice. */
enum { MANY_OPS = 10000, POINTS_FOR_MANY_OPS = 4, FINEST_STEP = 50 };

typedef struct {
    Objective objective; /* these two give this plan */
    Bytes capacity;
    Bytes size;
    Cycles makespan;
    Bytes traffic;
} Point;

typedef struct {
    Job *job;
    PoolId pool;
    bool is_large;
    VEC(Point) points;
} Curve;

static Pool *pool_of(const Curve *curve) {
    return &curve->job->graph->pools.items[curve->pool];
}

static Plan *plan_for(const Job *job, Objective objective, Diag *diag) {
    Options options = job->options;
    options.objective = objective;
    return plan_and_verify(&(Request){job->graph, options, NULL, diag});
}

/* Frees the plan, which was made with the pool's present capacity. */
static Point point_of(const Curve *curve, Plan *plan) {
    Point point = {plan->options.objective, pool_of(curve)->capacity, plan->pools[curve->pool].size,
                   plan->makespan, plan->traffic};
    plan_free(plan);
    return point;
}

/* A capacity steers the search, so a plan is made again with its own size as the capacity. Returns
 * the size, or UNLIMITED if nothing fits. */
static Bytes add_point(Curve *curve, Bytes capacity) {
    Job *job = curve->job;
    Bytes size = UNLIMITED;
    for (uint32_t round = 0; round < SETTLING_ROUNDS; round++, capacity = size) {
        pool_of(curve)->capacity = capacity;
        Plan *plan = plan_for(job, job->options.objective, &(Diag){0});
        if (!plan) {
            break;
        }
        Point point = point_of(curve, plan);
        VEC_PUSH(job->region, &curve->points, point);
        size = point.size;
        if (size == capacity || curve->is_large || point.traffic) {
            break;
        }
    }
    return size;
}

/* Adds the plan that the command line gives. Unless one is named, the pool is its first in use. */
static bool add_fastest(Curve *curve) {
    Job *job = curve->job;
    Plan *plan = plan_for(job, job->options.objective, &job->diag);
    if (!plan) {
        return false;
    }
    for (PoolId pool = 0; curve->pool == NO_ID && pool < job->graph->pools.count; pool++) {
        curve->pool = plan->pools[pool].size ? pool : NO_ID;
    }
    curve->pool = curve->pool == NO_ID ? 0 : curve->pool;
    Point point = point_of(curve, plan);
    VEC_PUSH(job->region, &curve->points, point);
    return true;
}

/* The least size worth trying. With spills, that is only known once a size fails. */
static Bytes find_floor(Curve *curve) {
    Job *job = curve->job;
    if (pool_of(curve)->spill.to != NO_ID) {
        return 1;
    }
    Plan *plan = plan_for(job, OBJECTIVE_PEAK, &(Diag){0});
    Point smallest = plan ? point_of(curve, plan) : curve->points.items[0];
    if (curve->is_large) {
        VEC_PUSH(job->region, &curve->points, smallest);
    }
    return smallest.size;
}

/* Goes down from the fastest plan in even steps, each from the size that the last one reached. */
static void descend(Curve *curve, uint64_t point_count) {
    Bytes floor = find_floor(curve), size = curve->points.items[0].size;
    Bytes finest = curve->is_large ? size / FINEST_STEP : 0;
    if (!curve->is_large) {
        size = min_u64(size, add_point(curve, size));
    }
    for (uint64_t left = point_count - 1; left > 0 && size > floor + finest; left--) {
        Bytes capacity = size - max_u64(divide_up(size - floor, left), finest);
        if (curve->is_large && capacity == floor) {
            break;
        }
        Bytes reached = add_point(curve, capacity);
        if (reached == UNLIMITED && pool_of(curve)->spill.to != NO_ID) {
            floor = capacity + 1;
        } else {
            size = min_u64(capacity, reached);
        }
    }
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
    if (point->objective == OBJECTIVE_PEAK) {
        fputs("--objective peak", stream);
    } else if (point->capacity == UNLIMITED) {
        fputs("(no capacity)", stream);
    } else {
        fputs("--capacity ", stream);
        print_visible(stream, pool_of(curve)->name);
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

static ExitStatus run_tradeoff(Job *job) {
    uint64_t point_count = 0;
    if (!argument_number(&job->arguments, "points", 2, MOST_POINTS, &point_count)) {
        return STATUS_USAGE;
    }
    if (argument_text(&job->arguments, "previous")) {
        return usage_error("tradeoff plans afresh, and cannot be combined with --previous");
    }
    if (job->options.objective == OBJECTIVE_PEAK) {
        return usage_error("--objective peak gives one point only: the first row of the table");
    }
    if (!job_read_graph(job, job->arguments.operands.items[0])) {
        return STATUS_FAILED;
    }
    if (job->graph->timeline) {
        diag_error(&job->diag, job->graph->position, "a timeline has no memory to trade for time");
        return STATUS_FAILED;
    }
    const char *name = argument_text(&job->arguments, "pool");
    Curve curve = {.job = job,
                   .pool = name ? job_find_pool(job, name) : NO_ID,
                   .is_large = job->graph->ops.count > MANY_OPS};
    if (name && curve.pool == NO_ID) {
        return STATUS_USAGE;
    }
    if (!add_fastest(&curve)) {
        return STATUS_FAILED;
    }
    uint64_t usual_count = curve.is_large ? POINTS_FOR_MANY_OPS : DEFAULT_POINTS;
    descend(&curve, point_count ? point_count : usual_count);
    print_curve(outputs_add(&job->outputs, "-"), &curve);
    return STATUS_DONE;
}

static const Flag FLAGS[] = {
    {"pool", 0, "NAME", "The pool whose size varies (default: the first in use)"},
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
