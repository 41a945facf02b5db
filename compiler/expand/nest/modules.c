/* The list of modules, and the streams between them.
 *
 * A group's holders are at L1, one for each PE, or at L2 on the array's edge if its values flow.
 * Routers lead from memory to the holders: in a 2-D array an L2 for each column of L1 modules, and
 * one at the top. A router that would serve a single module only passes data on, and is left out.
 */
#include "expand/nest/steps.h"

typedef struct {
    Region *region;
    Nest *nest;
    ModuleId first_pe;
    ModuleId *holders[NEST_GROUP_LIMIT]; /* by group, then by window */
    ModuleId tops[NEST_GROUP_LIMIT];
} Builder;

/* Where the next module of a chain is attached. */
typedef struct {
    ModuleId module; /* NO_ID: to memory */
    Port port;
} Socket;

static void add_stream(Builder *builder, Stream stream) {
    Nest *nest = builder->nest;
    VEC_PUSH(builder->region, &nest->modules.items[stream.from].streams, nest->streams.count);
    VEC_PUSH(builder->region, &nest->modules.items[stream.to].streams, nest->streams.count);
    VEC_PUSH(builder->region, &nest->streams, stream);
}

static ModuleId attach(Builder *builder, Module module, const char *suffix, Socket socket) {
    Nest *nest = builder->nest;
    const ReferenceGroup *group = &nest->groups.items[module.group];
    bool is_drain = group->outward && !route_flows(&nest->design.routes[module.group]);
    ModuleId id = nest->modules.count;
    module.kind = is_drain ? MODULE_DRAIN : MODULE_IO;
    module.name = region_printf(builder->region, "%s_%s_L%u%s", MODULE_KIND_NAMES[module.kind],
                                group->name, module.level, suffix);
    module.is_top = socket.module == NO_ID;
    VEC_PUSH(builder->region, &nest->modules, module);
    if (module.is_top) {
        builder->tops[module.group] = id;
    } else if (group->outward) {
        add_stream(builder,
                   (Stream){id, socket.module, PORT_UP, socket.port, module.group, 0, false});
    } else {
        add_stream(builder,
                   (Stream){socket.module, id, socket.port, PORT_UP, module.group, 0, false});
    }
    return id;
}

static const char *place_suffix(const Builder *builder, const uint32_t *at) {
    return builder->nest->design.space.count == 1
               ? region_printf(builder->region, "_%u", at[0])
               : region_printf(builder->region, "_%u_%u", at[0], at[1]);
}

/* The holders of windows `first` to `end` - 1. */
static void add_holders(Builder *builder, uint32_t group, uint32_t first, uint32_t end,
                        Socket socket) {
    const Design *design = &builder->nest->design;
    const Route *route = &design->routes[group];
    uint32_t rows = route->flows[0] ? 1 : (uint32_t)design->pes[0];
    for (uint32_t window = first; window < end; window++) {
        Module holder = {.group = group,
                         .level = route_flows(route) ? 2 : 1,
                         .at = {window % rows, window / rows},
                         .slots = route->slots,
                         .is_holder = true,
                         .own = 1,
                         .beyond = end - window - 1};
        const char *suffix = route_flows(route) ? region_printf(builder->region, "_%u", window)
                                                : place_suffix(builder, holder.at);
        socket = (Socket){attach(builder, holder, suffix, socket), PORT_NEXT};
        builder->holders[group][window] = socket.module;
    }
}

static void add_network(Builder *builder, uint32_t group) {
    const Design *design = &builder->nest->design;
    const Route *route = &design->routes[group];
    uint32_t column = route_flows(route) ? route->holders : (uint32_t)design->pes[0];
    bool has_columns = column > 1 && column < route->holders;
    Socket socket = {NO_ID, PORT_DOWN};
    builder->holders[group] = NEW_ARRAY(builder->region, ModuleId, route->holders);
    if (route->holders > 1) {
        Module top = {.group = group, .level = design->space.count + 1, .own = route->holders};
        socket.module = attach(builder, top, "", socket);
    }
    if (!has_columns) {
        add_holders(builder, group, 0, route->holders, socket);
        return;
    }
    for (uint32_t first = 0; first < route->holders; first += column) {
        Module router = {.group = group,
                         .level = 2,
                         .at = {0, first / column},
                         .own = column,
                         .beyond = route->holders - first - column};
        const char *suffix = region_printf(builder->region, "_%u", router.at[1]);
        socket = (Socket){attach(builder, router, suffix, socket), PORT_NEXT};
        add_holders(builder, group, first, first + column, (Socket){socket.module, PORT_DOWN});
    }
}

static void add_pes(Builder *builder) {
    Nest *nest = builder->nest;
    uint32_t rows = (uint32_t)nest->design.pes[0];
    builder->first_pe = nest->modules.count;
    for (uint32_t index = 0; index < design_pe_count(&nest->design); index++) {
        Module pe = {.kind = MODULE_PE,
                     .group = nest_results(nest),
                     .at = {index % rows, index / rows},
                     .slots = !route_flows(&nest->design.routes[nest_results(nest)])};
        pe.name = region_printf(builder->region, "pe%s", place_suffix(builder, pe.at));
        VEC_PUSH(builder->region, &nest->modules, pe);
    }
}

static ModuleId pe_before(const Builder *builder, ModuleId pe, uint32_t dimension) {
    return pe - (dimension == 0 ? 1 : (uint32_t)builder->nest->design.pes[0]);
}

/* Values that flow both ways go down the first column, then along each row. */
static void connect_group(Builder *builder, ModuleId pe, uint32_t group) {
    const Nest *nest = builder->nest;
    const Route *route = &nest->design.routes[group];
    const uint32_t *at = nest->modules.items[pe].at;
    ModuleId holder = builder->holders[group][route_holder(&nest->design, route, at)];
    bool packets = group < nest_operand_count(nest);
    uint32_t dimension = route->flows[1] && (at[1] > 0 || !route->flows[0]) ? 1 : 0;
    bool is_outward = nest->groups.items[group].outward;
    if (route->flows[dimension] && at[dimension] > 0) {
        add_stream(builder, (Stream){pe_before(builder, pe, dimension), pe, PORT_PASS, PORT_IN,
                                     group, dimension, packets});
    } else if (!is_outward) {
        add_stream(builder, (Stream){holder, pe, PORT_DOWN, PORT_IN, group, dimension, packets});
    }
    if (is_outward && (!route_flows(route) || at[dimension] + 1 == nest->design.pes[dimension])) {
        add_stream(builder, (Stream){pe, holder, PORT_OUT, PORT_DOWN, group, dimension, false});
    }
}

static void connect_pe(Builder *builder, ModuleId pe) {
    const Nest *nest = builder->nest;
    for (uint32_t group = 0; group < nest->groups.count; group++) {
        connect_group(builder, pe, group);
    }
    for (uint32_t dimension = 0; dimension < NEST_SPACE_LIMIT; dimension++) {
        if (nest_has_edges(nest, &nest->design.space, dimension) &&
            nest->modules.items[pe].at[dimension] > 0) {
            add_stream(builder, (Stream){pe_before(builder, pe, dimension), pe, PORT_EDGE_OUT,
                                         PORT_EDGE_IN, nest_results(nest), dimension, false});
        }
    }
}

void list_modules(Region *region, Nest *nest) {
    Builder builder = {.region = region, .nest = nest};
    uint32_t results = nest_results(nest);
    for (uint32_t group = 0; group < results; group++) {
        add_network(&builder, group);
    }
    add_pes(&builder);
    add_network(&builder, results);
    for (uint32_t index = 0; index < design_pe_count(&nest->design); index++) {
        connect_pe(&builder, builder.first_pe + index);
    }
    if (nest->update == UPDATE_RECURRENCE) {
        ModuleId loader = builder.tops[nest_old_values(nest)];
        ModuleId storer = builder.tops[results];
        add_stream(&builder, (Stream){loader, storer, PORT_LOADED, PORT_LOADED, results, 0, false});
        add_stream(&builder, (Stream){storer, loader, PORT_STORED, PORT_STORED, results, 0, false});
    }
}
