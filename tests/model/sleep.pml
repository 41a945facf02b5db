/* The runtime's sleep and wake protocol (runtime/schedc_team.c), for the Spin model checker.
 *
 * A caller opens runs. In each it offers a step and then runs an async one, which an interrupt
 * completes; any worker may take the offered step. Every access that the protocol relies on is
 * sequentially consistent in C, so each is one statement here. A lost wake-up shows as an invalid
 * end state, and a helper that touches a closed run as a failed assertion.
 *
 * Each -DFAULT below breaks one rule, and must be found. */
#define NO_RECHECK 1     /* sleep right after the announcement */
#define FLAGS_SWAPPED 2  /* raise the team's flag before one's own */
#define LOWERED_LAST 3   /* lower the team's flag after waking */
#define NO_SECOND_LOOK 4 /* enter a run without loading the turn again */

#ifndef FAULT
#define FAULT 0
#endif
#ifndef WORKERS
#define WORKERS 2 /* or 3 */
#endif
#ifndef RUNS
#define RUNS 2
#endif
#define GOAL 2
#define IN_RUN 1
#define BETWEEN_RUNS 2

byte asleep[WORKERS];
bit has_sleepers[2], latch[WORKERS], inside[WORKERS];
bit dismissed, offered, started, ending;
bit is_private = 1; /* the caller has the run's state to itself */
byte turn, arrived;

inline wake_if_asleep(worker, kind) {
    if
    :: asleep[worker] == kind -> latch[worker] = 1
    :: else
    fi
}

inline notify(kind) {
    if
    :: has_sleepers[kind - 1] ->
#if FAULT != LOWERED_LAST
        has_sleepers[kind - 1] = 0;
#endif
        wake_if_asleep(0, kind);
        wake_if_asleep(1, kind);
#if WORKERS == 3
        wake_if_asleep(2, kind);
#endif
#if FAULT == LOWERED_LAST
        has_sleepers[kind - 1] = 0;
#endif
    :: else
    fi
}

inline sleep() {
    atomic { latch[self] -> latch[self] = 0 }
    asleep[self] = 0
}

/* Spinning changes nothing, so the model goes straight to the announcement. */
inline idle(kind) {
    if
    :: asleep[self] -> sleep()
    :: else ->
#if FAULT == FLAGS_SWAPPED
        has_sleepers[kind - 1] = 1;
        asleep[self] = kind
#else
        asleep[self] = kind;
        has_sleepers[kind - 1] = 1
#endif
#if FAULT == NO_RECHECK
        ; sleep()
#endif
    fi
}

inline wait_while(kind, condition) {
    do
    :: condition -> idle(kind)
    :: else -> break
    od;
    asleep[self] = 0
}

inline work() {
    do
    :: assert(!is_private);
        if
        :: atomic { offered -> offered = 0 }
            asleep[self] = 0;
            arrived++;
            notify(IN_RUN)
        :: else ->
            if
            :: arrived == GOAL -> break
            :: else -> idle(IN_RUN)
            fi
        fi
    od;
    asleep[self] = 0
}

active proctype caller() {
    byte self = 0, round, helper;
    for (round : 1 .. RUNS) {
        arrived = 0;
        is_private = 0;
        turn++;
        notify(BETWEEN_RUNS);
        offered = 1;
        notify(IN_RUN);
        started = 1;
        work();
        turn++;
        for (helper : 1 .. WORKERS - 1) {
            wait_while(IN_RUN, inside[helper])
        }
        !ending;
        is_private = 1
    }
    dismissed = 1;
    turn = turn + 2;
    notify(BETWEEN_RUNS)
}

active [WORKERS - 1] proctype helpers() {
    byte self = _pid, seen;
    do
    :: seen = turn;
        if
        :: dismissed -> break
        :: else
        fi;
        if
        :: seen & 1 ->
            inside[self] = 1;
            if
            :: turn == seen || FAULT == NO_SECOND_LOOK -> work()
            :: else
            fi;
            inside[self] = 0;
            wake_if_asleep(0, IN_RUN)
        :: else
        fi;
        wait_while(BETWEEN_RUNS, turn == seen)
    od
}

active proctype interrupt() {
end:
    do
    :: atomic { started -> started = 0 }
        ending = 1;
        arrived++;
        notify(IN_RUN);
        assert(!is_private);
        ending = 0
    od
}
