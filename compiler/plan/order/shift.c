#include "plan/order/shift.h"

/* A task with more neighbours than this is taken to have the moving one among them. */
enum { NEIGHBOUR_LIMIT = 256 };

Shifter shifter_new(Region *region, const Net *net, uint64_t seed) {
    return (Shifter){net, {seed}, NEW_ARRAY(region, uint32_t, net->count), 0};
}

uint32_t shift_length(Shifter *shifter, uint32_t longest) {
    uint32_t scales = 32 - (uint32_t)__builtin_clz(longest - 1);
    uint32_t reach = min_u32(2U << random_below(&shifter->random, scales), longest - 1);
    return 2 + random_below(&shifter->random, reach);
}

static bool follows_a_mover(const Shifter *shifter, const Lists *leaders, TaskId task) {
    if (leaders->first[task + 1] - leaders->first[task] > NEIGHBOUR_LIMIT) {
        return true;
    }
    FOR_EACH_IN(other, *leaders, task) {
        if (shifter->marks[*other] == shifter->mark) {
            return true;
        }
    }
    return false;
}

bool shift_tasks(Shifter *shifter, const TaskId *from, TaskId *to, uint32_t length) {
    bool to_back = random_next(&shifter->random) & 1;
    const Lists *leaders = to_back ? &shifter->net->before : &shifter->net->after;
    uint32_t movers = 0;
    shifter->mark++;
    for (uint32_t step = 0; step < length; step++) {
        TaskId task = from[to_back ? step : length - 1 - step];
        if (step == 0 || follows_a_mover(shifter, leaders, task)) {
            shifter->marks[task] = shifter->mark;
            movers++;
        }
    }
    uint32_t next_mover = to_back ? length - movers : 0;
    uint32_t next_other = to_back ? 0 : movers;
    bool changed = false;
    for (uint32_t place = 0; place < length; place++) {
        bool moves = shifter->marks[from[place]] == shifter->mark;
        uint32_t new_place = moves ? next_mover++ : next_other++;
        to[new_place] = from[place];
        changed |= new_place != place;
    }
    return changed;
}
