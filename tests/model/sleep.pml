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
#define WORKERS 2
#endif
#ifndef RUNS
#define RUNS 2
#endif
#define GOAL 2

bit asleep[WORKERS], latch[WORKERS], inside[WORKERS];
bit has_sleepers, dismissed, offered, started, ending;
bit is_private = 1; /* the caller has the run's state to itself */
byte turn, arrived;

inline notify() {
    if
    :: has_sleepers ->
#if FAULT != LOWERED_LAST
        has_sleepers = 0;
#endif
        for (other : 0 .. WORKERS - 1) {
            if
            :: asleep[other] -> latch[other] = 1
            :: else
            fi
        }
#if FAULT == LOWERED_LAST
        has_sleepers = 0;
#endif
        other = 0
    :: else
    fi
}

inline sleep() {
    atomic { latch[self] -> latch[self] = 0 }
    asleep[self] = 0
}

/* Spinning changes nothing, so the model goes straight to the announcement. */
inline idle() {
    if
    :: asleep[self] -> sleep()
    :: else ->
#if FAULT == FLAGS_SWAPPED
        has_sleepers = 1;
        asleep[self] = 1
#else
        asleep[self] = 1;
        has_sleepers = 1
#endif
#if FAULT == NO_RECHECK
        ; sleep()
#endif
    fi
}

inline wait_while(condition) {
    do
    :: condition -> idle()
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
            notify()
        :: else ->
            if
            :: arrived == GOAL -> break
            :: else -> idle()
            fi
        fi
    od;
    asleep[self] = 0
}

active proctype caller() {
    byte self = 0, other, round, helper;
    for (round : 1 .. RUNS) {
        arrived = 0;
        is_private = 0;
        turn++;
        notify();
        offered = 1;
        notify();
        started = 1;
        work();
        turn++;
        for (helper : 1 .. WORKERS - 1) {
            wait_while(inside[helper])
        }
        !ending;
        is_private = 1
    }
    dismissed = 1;
    turn = turn + 2;
    notify()
}

active [WORKERS - 1] proctype helpers() {
    byte self = _pid, other, seen;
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
            notify()
        :: else
        fi;
        wait_while(turn == seen)
    od
}

active proctype interrupt() {
    byte other;
end:
    do
    :: atomic { started -> started = 0 }
        ending = 1;
        arrived++;
        notify();
        assert(!is_private);
        ending = 0
    od
}
