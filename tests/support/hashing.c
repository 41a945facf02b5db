/* Usage: program REPEATS WORKERS...   (0 workers: run on this thread). Prints the number of runs.
 */
#include "support/hashing.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAUSE_ODDS = 8, PAUSE_NANOSECONDS = 20000 };

typedef struct {
    const HashOp *op;
    uint32_t part;
    unsigned char *scratch;
    unsigned char **addresses;
    void *token;
    bool pauses;
} Call;

/* A root's bytes in the serial program. */
typedef struct {
    unsigned char *bytes;
    unsigned char *written; /* a flag for each byte of an output */
} Declared;

static const HashCase *current;
static uint32_t current_workers;
static atomic_uint *call_counts;
static atomic_uint tickets;

static _Noreturn void fail(const char *subject, const char *fault) {
    fprintf(stderr, "%s on %u workers: '%s' %s\n", current->name, current_workers, subject, fault);
    _Exit(1);
}

static void *allocate(size_t size, size_t align) {
    void *memory = NULL;
    if (posix_memalign(&memory, align < sizeof(void *) ? sizeof(void *) : align, size + !size)) {
        fail("allocate", "is out of memory");
    }
    return memset(memory, 0, size);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t absorb(uint64_t hash, const unsigned char *bytes, size_t size) {
    size_t done = 0;
    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        hash = mix(hash, word);
    }
    for (; done < size; done++) {
        hash = mix(hash, bytes[done]);
    }
    return hash;
}

static void squeeze(uint64_t hash, unsigned char *bytes, size_t size) {
    size_t done = 0;
    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        word = mix(hash, done);
        memcpy(bytes + done, &word, sizeof word);
    }
    for (; done < size; done++) {
        bytes[done] = (unsigned char)mix(hash, done);
    }
}

static HashRange share_of(const Call *call, const HashOperand *operand) {
    size_t parts = operand->flags & HASH_SLICED ? call->op->parts : 1;
    size_t part = call->part % parts;
    size_t start = operand->size * part / parts;
    return (HashRange){start, operand->size * (part + 1) / parts - start};
}

static uint64_t hash_reads(const Call *call) {
    uint64_t hash = mix(mix(1, (uint64_t)(call->op - current->ops)), call->part);
    for (uint32_t i = 0; i < call->op->operand_count; i++) {
        HashRange share = share_of(call, &call->op->operands[i]);
        if (call->op->operands[i].flags & HASH_READ && share.size) {
            hash = absorb(hash, call->addresses[i] + share.offset, share.size);
        }
    }
    return hash;
}

static uint64_t hash_scratch(const Call *call) {
    uint64_t hash = 1;
    for (uint32_t i = 0; call->scratch && i < call->op->scratch_count; i++) {
        hash = absorb(hash, call->scratch + call->op->scratch[i].offset, call->op->scratch[i].size);
    }
    return hash;
}

/* Scratch is filled first and checked last, so that it cannot share bytes with an operand. */
static void work(const Call *call) {
    for (uint32_t i = 0; call->scratch && i < call->op->scratch_count; i++) {
        squeeze((uintptr_t)call, call->scratch + call->op->scratch[i].offset,
                call->op->scratch[i].size);
    }
    uint64_t scratch = hash_scratch(call);
    uint64_t hash = hash_reads(call);
    if (call->pauses) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
        if (hash_reads(call) != hash) {
            fail(call->op->name, "saw what it reads change while it ran");
        }
    }
    for (uint32_t i = 0; i < call->op->operand_count; i++) {
        HashRange share = share_of(call, &call->op->operands[i]);
        if (call->op->operands[i].flags & HASH_WRITE && share.size) {
            squeeze(mix(hash, i), call->addresses[i] + share.offset, share.size);
        }
    }
    if (hash_scratch(call) != scratch) {
        fail(call->op->name, "saw its scratch change while it ran");
    }
}

static void *finish_call(void *argument) {
    Call *call = argument;
    void *token = call->token;
    work(call);
    free(call->addresses);
    free(call);
    if (token) {
        schedc_complete(token, 0);
    }
    return NULL;
}

int32_t hash_kernel(uint32_t op, uint32_t part, void *token, void *scratch, ...) {
    uint64_t luck = mix(1, atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed));
    atomic_fetch_add_explicit(&call_counts[op], 1, memory_order_relaxed);
    Call *call = allocate(sizeof *call, 1);
    *call = (Call){&current->ops[op], part, scratch, NULL, token, false};
    call->pauses = current_workers > 1 && luck % PAUSE_ODDS == 0;
    call->addresses = allocate(call->op->operand_count * sizeof(void *), 1);
    va_list addresses;
    va_start(addresses, scratch);
    for (uint32_t i = 0; i < call->op->operand_count; i++) {
        call->addresses[i] = va_arg(addresses, void *);
        if (call->op->operands[i].size &&
            (uintptr_t)call->addresses[i] % call->op->operands[i].align) {
            fail(call->op->name, "was given a misaligned buffer");
        }
    }
    va_end(addresses);
    pthread_t device;
    if (token && luck / PAUSE_ODDS % 2 && pthread_create(&device, NULL, finish_call, call) == 0) {
        pthread_detach(device);
    } else {
        finish_call(call);
    }
    return 0;
}

static void run_serially(const Declared *roots) {
    for (const HashOp *op = current->ops; op < current->ops + current->op_count; op++) {
        Call call = {.op = op, .addresses = allocate(op->operand_count * sizeof(void *), 1)};
        for (uint32_t i = 0; i < op->operand_count; i++) {
            const HashOperand *operand = &op->operands[i];
            call.addresses[i] = roots[operand->root].bytes + operand->start;
            if (operand->flags & HASH_WRITE && roots[operand->root].written) {
                memset(roots[operand->root].written + operand->start, 1, operand->size);
            }
        }
        for (call.part = 0; call.part < op->parts; call.part++) {
            work(&call);
        }
        free(call.addresses);
    }
}

static void fill_inputs(const Declared *roots, void **addresses, uint32_t repeat) {
    for (uint32_t id = 0; id < current->root_count; id++) {
        const HashRoot *root = &current->roots[id];
        bool is_set_by_caller = root->role == HASH_OUTPUT
                                    ? !root->pooled
                                    : root->role != HASH_TEMP && root->role != HASH_STATE;
        if (is_set_by_caller && root->size) {
            squeeze(mix(mix(2, id), repeat), roots[id].bytes, root->size);
            memcpy(addresses[id], roots[id].bytes, root->size);
        }
    }
}

/* The bytes of a pooled output that no op writes mean nothing. */
static void compare(const Declared *roots, void **addresses) {
    for (uint32_t id = 0; id < current->root_count; id++) {
        const HashRoot *root = &current->roots[id];
        bool lasts = root->role != HASH_TEMP && !(root->role == HASH_INPUT && root->pooled);
        const unsigned char *actual = addresses[id];
        for (size_t i = 0; lasts && i < root->size; i++) {
            if (actual[i] != roots[id].bytes[i] && (!roots[id].written || roots[id].written[i])) {
                fail(root->name, "differs from the serial program's");
            }
        }
    }
    for (uint32_t op = 0; op < current->op_count; op++) {
        unsigned calls = atomic_exchange(&call_counts[op], 0);
        if (calls != current->ops[op].parts && !(current->ops[op].reloadable && calls > 1)) {
            fail(current->ops[op].name, "was not called once for each part");
        }
    }
}

static void check_case(SchedcWorkers *workers, uint32_t repeats) {
    Declared *roots = allocate(current->root_count * sizeof *roots, 1);
    void **addresses = allocate(current->root_count * sizeof *addresses, 1);
    call_counts = allocate(current->op_count * sizeof *call_counts, 1);
    for (uint32_t id = 0; id < current->root_count; id++) {
        const HashRoot *root = &current->roots[id];
        roots[id].bytes = allocate(root->size, 1);
        roots[id].written =
            root->role == HASH_OUTPUT && root->pooled ? allocate(root->size, 1) : NULL;
        addresses[id] = root->pooled ? NULL : allocate(root->size, root->align);
    }
    current->reset(addresses);
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        fill_inputs(roots, addresses, repeat);
        run_serially(roots);
        int32_t status = current->run(workers, addresses);
        if (status != SCHEDC_OK) {
            fail("run", schedc_error_text(status));
        }
        compare(roots, addresses);
    }
    for (uint32_t id = 0; id < current->root_count; id++) {
        free(roots[id].bytes);
        free(roots[id].written);
        free(current->roots[id].pooled ? NULL : addresses[id]);
    }
    free(call_counts);
    free(addresses);
    free(roots);
}

int main(int argc, char **argv) {
    static SchedcWorkers workers;
    uint32_t repeats = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    unsigned long runs = 0;
    for (int word = 2; word < argc; word++) {
        current_workers = (uint32_t)strtoul(argv[word], NULL, 10);
        if (current_workers && schedc_workers_start(&workers, current_workers) != SCHEDC_OK) {
            return 1;
        }
        for (const HashCase *const *next = HASH_CASES; *next; next++, runs += repeats) {
            current = *next;
            check_case(current_workers ? &workers : NULL, repeats);
        }
        if (current_workers) {
            schedc_workers_stop(&workers);
        }
    }
    printf("%lu\n", runs);
    return 0;
}
