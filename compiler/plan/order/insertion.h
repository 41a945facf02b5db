/* Insertion list scheduling: each task in turn takes the earliest gap on any lane that it can use.
 * Memory and `priority` are not considered. */
#ifndef SCHEDC_PLAN_ORDER_INSERTION_H
#define SCHEDC_PLAN_ORDER_INSERTION_H

#include "plan/order/net.h"

/* Replaces `best` with any faster schedule that it finds, and stops at a makespan of `goal`.
 *
 * It starts from the critical path. Each later round disturbs a schedule, then packs it towards its
 * end and back towards its start, which closes the gaps that a list scheduler leaves. */
void search_insertions(const Net *net, Schedule *best, Cycles goal, uint64_t steps, uint64_t seed);

#endif
