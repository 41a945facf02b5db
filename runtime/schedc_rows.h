/* The shorthand in which generated tables are written. Only they include it. */
#ifndef SCHEDC_ROWS_H
#define SCHEDC_ROWS_H

#include "schedc_tables.h"

#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define SCHEDC_ASSERT(condition, message) _Static_assert(condition, message)
#else
#define SCHEDC_ASSERT(condition, message) __extension__ _Static_assert(condition, message)
#endif

#ifdef SCHEDC_NO_NAMES
#define SCHEDC_NAME(text) NULL
#else
#define SCHEDC_NAME(text) text
#endif

/* The start of a row. Fields that are zero are left out of the rest. */
#define SCHEDC_OP(text, function) .name = SCHEDC_NAME(text), .call = (function)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `Type` is a type. */
#define SCHEDC_ARGS(Type, ...)                                                                     \
    .args = (const Type[]) {                                                                       \
        { __VA_ARGS__ }                                                                            \
    }
#define SCHEDC_NEXT(...)                                                                           \
    .successors = (const SchedcStep[]) {                                                           \
        __VA_ARGS__, SCHEDC_END                                                                    \
    }

/* A pool that the program supplies. One of no bytes need not be, so any address does for it. */
#define SCHEDC_SUPPLIED_POOL(control, size, align)                                                 \
    { (size) ? NULL : &(control), 0, (size), (align) }

#define SCHEDC_RANK(step_id, rank_id) [rank_id].step = (step_id), [step_id].rank = (rank_id)
#define SCHEDC_WAIT_ON(lane) (lane)

/* A call's own names have the runtime's prefix, so that they hide no kernel and no user's name. */
#define SCHEDC_CALL(name)                                                                          \
    static int32_t name(RuntimeState *schedc_state, const OpMetadata *schedc_op)
#define SCHEDC_TAKES(Type) const Type *schedc_args = schedc_op->args
#define SCHEDC_ARG(field) (schedc_args->field)
#define SCHEDC_NOTHING ((void)schedc_state, (void)schedc_op, 0)
#define SCHEDC_TOKEN ((void *)schedc_token(schedc_state, schedc_op))

/* The functions that the header declares, for the schedule with this prefix. */
#define SCHEDC_DEFINE_FUNCTIONS(name)                                                              \
    int32_t name##_run_instance(name##_instance *instance, SchedcWorkers *workers,                 \
                                const name##_io *io) {                                             \
        return schedc_run_instance(&name##_static_memory, instance, workers, io);                  \
    }                                                                                              \
    int32_t name##_run(SchedcWorkers *workers, const name##_io *io) {                              \
        return name##_run_instance(NULL, workers, io);                                             \
    }                                                                                              \
    const SchedcFailure *name##_failure(name##_instance *instance) {                               \
        return &schedc_state_of(&name##_static_memory, instance)->failure;                         \
    }                                                                                              \
    void name##_reset(name##_instance *instance) {                                                 \
        schedc_reset(&name##_static_memory, instance);                                             \
    }                                                                                              \
    void *name##_address(name##_instance *instance, uint32_t pool, size_t offset) {                \
        return schedc_pool_address(&name##_static_memory, instance, pool, offset);                 \
    }

#define SCHEDC_DEFINE_SET_POOL(name)                                                               \
    int32_t name##_set_pool(name##_instance *instance, uint32_t pool, void *bytes, size_t size) {  \
        return schedc_set_pool(&name##_static_memory, instance, pool, bytes, size);                \
    }

#ifdef SCHEDC_TRACE
#include "schedc_trace.h"
#define SCHEDC_TRACED(...)                                                                         \
    schedc_trace_end(schedc_state, schedc_op,                                                      \
                     (schedc_trace_begin(schedc_state, schedc_op), (int32_t)(__VA_ARGS__)))
#define SCHEDC_TRACE_COMPLETION schedc_trace_completion
#else
#define SCHEDC_TRACED(...) ((void)schedc_state, (void)schedc_op, (int32_t)(__VA_ARGS__))
#define SCHEDC_TRACE_COMPLETION NULL
#endif

#ifdef SCHEDC_CHECK
#include "schedc_check.h"
#define SCHEDC_AT(field) schedc_checked_address(schedc_state, schedc_args->field)
#else
#define SCHEDC_AT(field) schedc_address(schedc_state, schedc_args->field)
#endif

#if defined(__GNUC__)
#define SCHEDC_UNREACHABLE __builtin_unreachable()
#define SCHEDC_SECTION(name) __attribute__((section(name)))

/* A number that comes from a row has lost the literal's type, and the proof that it fits. */
#define SCHEDC_ALLOW_CONVERSIONS                                                                   \
    _Pragma("GCC diagnostic ignored \"-Wconversion\"")                                             \
        _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")                                    \
            _Pragma("GCC diagnostic ignored \"-Wfloat-conversion\"")

#pragma GCC diagnostic ignored "-Woverlength-strings"
/* A kernel may have the name of a C library function. */
#if defined(__clang__)
#pragma GCC diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma GCC diagnostic ignored "-Wbuiltin-requires-header"
#else
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif
#else
#define SCHEDC_UNREACHABLE return 0
#define SCHEDC_ALLOW_CONVERSIONS
#endif

#endif
