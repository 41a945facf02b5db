/* What a program that runs schedules needs. Valid C99 and C++. The runtime never allocates. */
#ifndef SCHEDC_H
#define SCHEDC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SCHEDC_OK = 0,
    SCHEDC_ERROR_KERNEL = -1,     /* an op gave a status other than 0 */
    SCHEDC_ERROR_NULL = -2,       /* a caller's buffer or a supplied pool is missing */
    SCHEDC_ERROR_MISALIGNED = -3, /* or breaks its alignment */
    SCHEDC_ERROR_OVERLAP = -4,    /* a caller's buffer is written and overlaps another */
    SCHEDC_ERROR_POOL = -5,       /* a supplied pool is too small, or is none of the schedule's */
    SCHEDC_ERROR_WORKERS = -6,    /* the workers could not start, or are not started */
    SCHEDC_ERROR_MODE = -7,       /* this build of the runtime lacks the schedule's mode */
    SCHEDC_ERROR_BUSY = -8,       /* the run would have to wait for the code that asked for it */
    SCHEDC_ERROR_OVERRUN = -9,    /* SCHEDC_CHECK: a kernel wrote outside its buffers */
    SCHEDC_ERROR_READ_ONLY = -10, /* SCHEDC_CHECK: a kernel wrote a buffer that it only reads */
    SCHEDC_ERROR_LATE = -11,      /* a timeline's instruction missed its cycle */
    SCHEDC_ERROR_SYNC = -12       /* a timeline's sync failed */
};

/* A few words on a code above. */
const char *schedc_error_text(int32_t code);

/* Why an instance's last run failed. All zero after a success. */
typedef struct {
    const char *op;     /* the failed op's name, or NULL */
    const char *buffer; /* the buffer that was refused or damaged, or NULL */
    uint32_t step;      /* the failed op's row in the table */
    int32_t status;     /* what its kernel returned, or passed to schedc_complete */
} SchedcFailure;

/* Data that different cores write is kept this far apart. Microcontrollers need no gap. */
#if defined(__unix__) || defined(__APPLE__) || UINTPTR_MAX > 0xffffffffu
#define SCHEDC_LINE 64
#define SCHEDC_WORKERS_BYTES 2048
#else
#define SCHEDC_LINE 4
#define SCHEDC_WORKERS_BYTES 272
#endif

typedef struct SchedcRequest SchedcRequest;
typedef struct SchedcWorkers SchedcWorkers;

/* Private to the port. It must stay where it is from start to stop. */
struct SchedcWorkers {
    /* Runs reach the port only through this pointer, so a serial program links none. */
    int32_t (*run)(SchedcWorkers *workers, const SchedcRequest *request);
    union {
        unsigned char bytes[SCHEDC_WORKERS_BYTES];
        uint64_t alignment;
    } port;
};

/* `count` includes the thread that will call a run. Returns 0 or SCHEDC_ERROR_WORKERS, after which
 * no thread is left. Only the pthreads port makes threads; elsewhere see schedc_worker_main. */
int32_t schedc_workers_start(SchedcWorkers *workers, uint32_t count);

/* Waits for the current run and for every worker to leave. A second stop does nothing. */
void schedc_workers_stop(SchedcWorkers *workers);

/* Makes the calling task or core one more of the started workers, until they are stopped. */
void schedc_worker_main(SchedcWorkers *workers);

/* How many workers the next run will have, the caller included. */
uint32_t schedc_workers_count(SchedcWorkers *workers);

/* The pthreads port times runs, and keeps them on the calling thread while that is faster. With
 * `enabled` 0, every run uses every worker. */
void schedc_workers_pace(SchedcWorkers *workers, int enabled);

/* Ends an async op. Call it once for each kernel call that returns 0, from any thread, interrupt or
 * signal handler, or from the kernel itself. */
void schedc_complete(void *token, int32_t status);

#ifdef __cplusplus
}
#endif

#endif
