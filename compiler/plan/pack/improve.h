/* Spends the budget on lowering the best packing and raising the lower bound. */
#ifndef SCHEDC_PLAN_PACK_IMPROVE_H
#define SCHEDC_PLAN_PACK_IMPROVE_H

#include "plan/pack/greedy.h"

void improve_packing(Greedy *greedy);

#endif
