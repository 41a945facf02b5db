/* `schedc verify`: checks a stored or edited plan against its graph. */
#include "cli/command.h"
#include "cli/stored.h"

/* The plan's other options are in its report. These two change the graph. */
static const Flag FLAGS[] = {
    {"capacity", 0, "[POOL=]N", "Set a pool's capacity, as when planning; may repeat"},
    {"profile", 0, "FILE", "Use the costs measured in a traced run, as when planning"},
    {0},
};

static ExitStatus verify(Job *job) {
    const char *const *paths = job->arguments.operands.items;
    if (!job_read_options(job)) {
        return STATUS_USAGE;
    }
    return load_stored_plan(job, paths[0], paths[1]) ? STATUS_DONE : STATUS_FAILED;
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .operands = "GRAPH PLAN.json",
    .summary = "Checks a stored or edited report against its graph. Silent when it is right.",
    .least_operands = 2,
    .most_operands = 2,
    .flags = FLAGS,
    .run = verify,
};
