/* The flags that shape a plan. */
#include <string.h>

#include "base/names.h"
#include "cli/job.h"

const Flag PLAN_FLAGS[] = {
    {"workers", 0, "N", "Plan for this many workers, whatever the description says"},
    {"mode", 0, "dataflow|levels|lanes", "How the tables run (default: dataflow)"},
    {"replan", 0, NULL, "Free temps from pins, and from aliases that carry no data"},
    {"keep-order", 0, NULL, "Keep the listed order, on one worker"},
    {"objective", 0, "time|peak|traffic", "What to make least (default: time)"},
    {"max-traffic", 0, "N", "The most bytes that spills may move"},
    {"effort", 0, "fast|default|max", "How long to search"},
    {"capacity", 0, "[POOL=]N", "Set a pool's capacity (default: the first pool's); may repeat"},
    {"profile", 0, "FILE", "Plan with the costs measured in a traced run"},
    {"previous", 0, "PLAN.json", "Keep that plan's order and offsets where they cost little"},
    {0},
};

/* `pool` is NULL when the flag names none. */
static bool parse_capacity(Region *region, GivenFlag flag, const char **pool, Bytes *capacity) {
    const char *equals = strrchr(flag.value, '=');
    *pool = equals ? region_string(region, flag.value, (size_t)(equals - flag.value)) : NULL;
    flag.value = equals ? equals + 1 : flag.value;
    return flag_number(flag, 0, TOTAL_LIMIT, capacity);
}

static bool check_capacities(Job *job) {
    for (uint32_t i = 0; i < job->arguments.flags.count; i++) {
        GivenFlag flag = job->arguments.flags.items[i];
        const char *pool;
        Bytes capacity;
        if (strcmp(flag.name, "capacity") == 0 &&
            !parse_capacity(job->region, flag, &pool, &capacity)) {
            return false;
        }
    }
    return true;
}

bool job_read_options(Job *job) {
    const Arguments *given = &job->arguments;
    uint64_t workers = 0, max_traffic = UNLIMITED;
    uint32_t mode = MODE_DATAFLOW, objective = OBJECTIVE_TIME, effort = EFFORT_DEFAULT;
    bool ok = argument_number(given, "workers", 1, WORKER_LIMIT, &workers) &&
              argument_number(given, "max-traffic", 0, TOTAL_LIMIT, &max_traffic) &&
              argument_choice(given, "mode", MODE_NAMES, COUNT_OF(MODE_NAMES), &mode) &&
              argument_choice(given, "objective", OBJECTIVE_NAMES, COUNT_OF(OBJECTIVE_NAMES),
                              &objective) &&
              argument_choice(given, "effort", EFFORT_NAMES, COUNT_OF(EFFORT_NAMES), &effort);
    job->options = (Options){
        .workers = (uint32_t)workers,
        .mode = (Mode)mode,
        .objective = (Objective)objective,
        .effort = (Effort)effort,
        .replan = argument_text(given, "replan") != NULL,
        .keep_order = argument_text(given, "keep-order") != NULL,
        .order_only = objective == OBJECTIVE_PEAK && argument_text(given, "npu-plan"),
        .max_traffic = max_traffic,
    };
    if (job->options.keep_order) {
        job->options.workers = 1;
    }
    return ok && check_capacities(job);
}

static PoolId find_pool(Job *job, const char *name) {
    NameTable pools = {0};
    for (PoolId pool = 0; pool < job->graph->pools.count; pool++) {
        names_add(job->region, &pools, job->graph->pools.items[pool].name, pool);
    }
    PoolId pool = names_find(&pools, name);
    if (pool == NO_ID) {
        const char *near = names_nearest(&pools, name);
        diag_error(&job->diag, NO_POSITION, "--capacity: the graph has no pool '%s'%s", name,
                   near ? region_printf(job->region, "; did you mean '%s'?", near) : "");
    }
    return pool;
}

bool job_apply_options(Job *job) {
    if (job->options.workers == 0) {
        job->options.workers = job->graph->workers;
    }
    for (uint32_t i = 0; i < job->arguments.flags.count; i++) {
        GivenFlag flag = job->arguments.flags.items[i];
        const char *name;
        Bytes capacity;
        if (strcmp(flag.name, "capacity") == 0 &&
            parse_capacity(job->region, flag, &name, &capacity)) {
            PoolId pool = name ? find_pool(job, name) : 0;
            if (pool == NO_ID) {
                return false;
            }
            job->graph->pools.items[pool].capacity = capacity;
        }
    }
    return true;
}
