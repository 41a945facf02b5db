/* The flags that shape a plan. */
#include <string.h>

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

static bool read_capacities(Job *job) {
    for (uint32_t i = 0; i < job->arguments.flags.count; i++) {
        GivenFlag flag = job->arguments.flags.items[i];
        if (strcmp(flag.name, "capacity") != 0) {
            continue;
        }
        Capacity capacity = {.pool = flag_take_name(job->region, &flag)};
        if (!flag_number(flag, 0, TOTAL_LIMIT, &capacity.bytes)) {
            return false;
        }
        VEC_PUSH(job->region, &job->capacities, capacity);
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
    return ok && read_capacities(job);
}
