/* Runs schedules with random delays, failures and restarts of the pool. Usage: PROGRAM RUNS SEED
 *
 * Two threads share the pool, and a third completes async ops. What the kernels share is plain
 * memory, so ThreadSanitizer also checks that the runtime orders it. */
#include "stress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"

enum { DRIVERS = 2, MOST_WORKERS = 6, LONGEST_POOL_LIFE = 400, HANG_SECONDS = 120 };

struct Trial {
    uint64_t seed;
    uint8_t starts[STRESS_OPS], ends[STRESS_OPS];
    uint64_t hashes[STRESS_OPS];
};

typedef struct {
    Trial *trial;
    int32_t op;
    void *token;
    Cell *result;
    const Cell *left, *right;
} Call;

typedef struct {
    Random random;
    void **instances; /* by case */
    uint32_t runs;
} Driver;

static SchedcWorkers workers;
static int deferred_calls[2]; /* a pipe of pointers to Call */

static void require(bool holds, const char *what, const Trial *trial) {
    if (!holds) {
        fprintf(stderr, "%s, in the run with seed %llu\n", what,
                trial ? (unsigned long long)trial->seed : 0);
        abort();
    }
}

static uint64_t chance(const Trial *trial, int32_t op, uint64_t purpose) {
    return mix_bits(trial->seed + (uint64_t)op * 8 + purpose);
}

static int32_t status_of(const Trial *trial, int32_t op) {
    return trial->seed % 4 == 0 && chance(trial, op, 0) % 12 == 0 ? op + 1 : 0;
}

/* Rarely long enough for the other workers to fall asleep. */
static void dawdle(uint64_t luck) {
    if (luck % 1024 == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 60000}, NULL);
    }
    for (volatile uint64_t turns = luck % 4 ? 0 : luck / 1024 % 3000; turns; turns--) {
    }
}

static uint64_t read_cell(const Trial *trial, const Cell *cell) {
    require(!cell || cell->seed == trial->seed, "an op started before its input was made", trial);
    return cell ? cell->hash : 0;
}

static int32_t carry_out(const Call *call) {
    Trial *trial = call->trial;
    dawdle(chance(trial, call->op, 1));
    int32_t status = status_of(trial, call->op);
    uint64_t inputs = read_cell(trial, call->left) + 3 * read_cell(trial, call->right);
    trial->hashes[call->op] = mix_bits(inputs + chance(trial, call->op, 2));
    *call->result = (Cell){trial->hashes[call->op], status ? 0 : trial->seed};
    trial->ends[call->op]++;
    return status;
}

int32_t stress_op(Trial *const *trial, int32_t op, void *token, Cell *result, const Cell *left,
                  const Cell *right) {
    Call call = {*trial, op, token, result, left, right};
    call.trial->starts[op]++;
    uint64_t manner = chance(call.trial, op, 3) % 4;
    if (!token || (manner == 0 && status_of(call.trial, op))) {
        return carry_out(&call);
    }
    if (manner < 3) {
        schedc_complete(token, carry_out(&call));
        return 0;
    }
    Call *later = malloc(sizeof *later);
    require(later != NULL, "no memory", NULL);
    *later = call;
    require(write(deferred_calls[1], &later, sizeof later) == sizeof later, "no pipe", NULL);
    return 0; /* NOLINT(clang-analyzer-unix.Malloc): the completer frees it. */
}

static void *complete_calls(void *unused) {
    for (Call *call; read(deferred_calls[0], &call, sizeof call) == sizeof call; free(call)) {
        schedc_complete(call->token, carry_out(call));
    }
    return unused;
}

static void check_ops(const StressCase *graph, const Trial *trial, bool has_failed) {
    uint64_t hashes[STRESS_OPS];
    for (int32_t op = 0; op < STRESS_OPS; op++) {
        const int8_t *inputs = graph->inputs[op];
        uint64_t left = inputs[0] < 0 ? 0 : hashes[inputs[0]];
        uint64_t right = inputs[1] < 0 ? 0 : hashes[inputs[1]];
        hashes[op] = mix_bits(left + 3 * right + chance(trial, op, 2));
        require(trial->starts[op] == trial->ends[op], "a started op was not waited for", trial);
        require(trial->starts[op] == 1 || (has_failed && !trial->starts[op]),
                "an op did not run once", trial);
        require(!trial->starts[op] || trial->hashes[op] == hashes[op], "a wrong byte", trial);
        require(has_failed || !status_of(trial, op), "a failure was lost", trial);
    }
}

static void check_failure(const SchedcFailure *failure, const Trial *trial) {
    int32_t op = (int32_t)strtol(failure->op + strlen("op"), NULL, 10);
    require(trial->starts[op] && failure->status && failure->status == status_of(trial, op),
            "the wrong failure was reported", trial);
}

static void *drive(void *argument) {
    Driver *driver = argument;
    for (uint32_t run = 0; run < driver->runs; run++) {
        uint32_t index = random_below(&driver->random, (uint32_t)STRESS_CASE_COUNT);
        const StressCase *graph = &STRESS_CASES[index];
        Trial trial = {.seed = random_next(&driver->random)}, *pointer = &trial;
        bool is_serial = random_below(&driver->random, 64) == 0;
        int32_t result =
            graph->run(driver->instances[index], is_serial ? NULL : &workers, &pointer);
        require(result == SCHEDC_OK || result == SCHEDC_ERROR_KERNEL, "a run was refused", &trial);
        check_ops(graph, &trial, result != SCHEDC_OK);
        if (result != SCHEDC_OK) {
            check_failure(graph->failure(driver->instances[index]), &trial);
        }
    }
    return NULL;
}

/* Returns how many runs it made. */
static uint32_t live_one_pool(Driver *drivers, Random *random) {
    uint32_t runs = 0;
    pthread_t threads[DRIVERS];
    alarm(HANG_SECONDS);
    require(schedc_workers_start(&workers, 1 + random_below(random, MOST_WORKERS)) == 0, "no pool",
            NULL);
    schedc_workers_pace(&workers, random_below(random, 3) == 0);
    for (int i = 0; i < DRIVERS; i++) {
        runs += drivers[i].runs = random_below(random, LONGEST_POOL_LIFE / DRIVERS);
        require(pthread_create(&threads[i], NULL, drive, &drivers[i]) == 0, "no thread", NULL);
    }
    for (int i = 0; i < DRIVERS; i++) {
        pthread_join(threads[i], NULL);
    }
    schedc_workers_stop(&workers);
    return runs;
}

static Driver new_driver(Random *random) {
    Driver driver = {{random_next(random)}, calloc(STRESS_CASE_COUNT, sizeof(void *)), 0};
    for (size_t i = 0; driver.instances && i < STRESS_CASE_COUNT; i++) {
        driver.instances[i] = calloc(1, STRESS_CASES[i].instance_size);
    }
    return driver;
}

int main(int count, char **words) {
    static Driver drivers[DRIVERS];
    pthread_t completer;
    if (count != 3 || pipe(deferred_calls) != 0 ||
        pthread_create(&completer, NULL, complete_calls, NULL) != 0) {
        return 2;
    }
    Random random = {strtoull(words[2], NULL, 10)};
    for (int i = 0; i < DRIVERS; i++) {
        drivers[i] = new_driver(&random);
    }
    unsigned long runs = 0;
    while (runs < strtoul(words[1], NULL, 10)) {
        runs += live_one_pool(drivers, &random);
    }
    close(deferred_calls[1]);
    pthread_join(completer, NULL);
    printf("%lu\n", runs);
    return 0;
}
