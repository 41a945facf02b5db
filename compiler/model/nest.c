#include "model/nest.h"

#include "base/identifier.h"

const char *const NEST_TARGET_NAMES[] = {"tables", "hls"};
const char *const MODULE_KIND_NAMES[] = {"io", "pe", "drain"};

uint32_t space_dimension(const Space *space, LoopId loop) {
    for (uint32_t dimension = 0; dimension < space->count; dimension++) {
        if (space->loops[dimension] == loop) {
            return dimension;
        }
    }
    return NO_ID;
}

bool nest_has_edges(const Nest *nest, const Space *space, uint32_t dimension) {
    return dimension < space->count && loop_is_in(nest->carriers, space->loops[dimension]);
}

uint64_t route_period(const Nest *nest, const Route *route, const int64_t *tiles) {
    uint64_t period = 1;
    for (uint32_t kept = 1; kept <= route->kept_loops; kept++) {
        period *= (uint64_t)tiles[nest->tile_order[nest->statement.loops.count - kept]];
    }
    return period;
}

uint32_t route_holder(const Design *design, const Route *route, const uint32_t *at) {
    uint32_t column = route->flows[1] ? 0 : at[1];
    return route->flows[0] ? column : column * (uint32_t)design->pes[0] + at[0];
}

uint32_t group_axis(const ReferenceGroup *group, LoopId loop) {
    for (uint32_t axis = 0; axis < group->axes.count; axis++) {
        if (group->axes.items[axis].factors[loop] != 0) {
            return axis;
        }
    }
    return NO_ID;
}

bool group_is_plain(const ReferenceGroup *group) {
    for (uint32_t axis = 0; axis < group->axes.count; axis++) {
        if (group->axes.items[axis].halo > 0) {
            return false;
        }
    }
    return group->axes.count == (uint32_t)__builtin_popcount(group->loops);
}

const char *nest_symbol(Region *region, const Graph *graph, const char *verb, const char *group) {
    return region_printf(region, "%s_%s%s%s", identifier_from(region, graph->name), verb,
                         group ? "_" : "", group ? group : "");
}
