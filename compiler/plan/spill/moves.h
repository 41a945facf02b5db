/* Small random changes to a draft, inside a window. Each keeps the order legal. */
#ifndef SCHEDC_PLAN_SPILL_MOVES_H
#define SCHEDC_PLAN_SPILL_MOVES_H

#include "base/random.h"
#include "plan/spill/window.h"

typedef struct Mover Mover;

Mover *mover_new(Region *region, Window *window, Draft *draft, Random *random);

/* Notes, from the window's last try, where a hint could make a difference. Changes are then made
 * from the window's first lead up to `end`. */
void mover_survey(Mover *mover, uint32_t end);

/* False when it happened to change nothing. */
bool mover_change(Mover *mover);
bool mover_added_hint(const Mover *mover);
void mover_undo(Mover *mover);

#endif
