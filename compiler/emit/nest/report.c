#include "emit/nest/report.h"

#include <math.h>

#include "model/nest.h"

static const char *const UPDATE_NAMES[] = {"assignment", "reduction", "recurrence"};
static const char *const DEPENDENCE_NAMES[] = {"reuse", "reduction", "flow", "anti"};

static const char *name_of(const Nest *nest, LoopId loop) {
    return nest->statement.loops.items[loop].name;
}

static void write_space(Json *json, const char *key, const Nest *nest, const Space *space) {
    json_array(json, key, JSON_INLINE);
    for (uint32_t dimension = 0; dimension < space->count; dimension++) {
        json_text(json, NULL, name_of(nest, space->loops[dimension]));
    }
    json_end(json);
}

/* With the keys and values of a description, so that a choice can be pasted into one. */
static void write_design(Json *json, const Nest *nest, const Design *design) {
    write_space(json, "space", nest, &design->space);
    json_object(json, "array_part", JSON_INLINE);
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        json_int(json, name_of(nest, loop), design->array_part[loop]);
    }
    json_end(json);
    json_object(json, "latency", JSON_INLINE);
    for (uint32_t dimension = 0; dimension < design->space.count; dimension++) {
        LoopId loop = design->space.loops[dimension];
        if (!loop_is_in(nest->reductions, loop) || design->share[loop] != design->simd) {
            json_int(json, name_of(nest, loop), design->share[loop]);
        }
    }
    json_end(json);
    json_int(json, "simd", design->simd);
    json_array(json, "pes", JSON_INLINE);
    for (uint32_t dimension = 0; dimension < design->space.count; dimension++) {
        json_uint(json, NULL, design->pes[dimension]);
    }
    json_end(json);
    json_uint(json, "pe_count", design_pe_count(design));
    json_uint(json, "tiles", design->tile_count);
    json_uint(json, "bytes", design->bytes);
}

static void write_choices(Json *json, const Nest *nest) {
    json_array(json, "space_choices", JSON_INLINE);
    for (uint32_t index = 0; index < nest->space_choices.count; index++) {
        write_space(json, NULL, nest, &nest->space_choices.items[index]);
    }
    json_end(json);
    json_text(json, "tune_for", NEST_TARGET_NAMES[nest->request.target]);
    json_array(json, "considered", JSON_ROWS);
    for (uint32_t index = 0; index < nest->candidates.count; index++) {
        const Candidate *candidate = &nest->candidates.items[index];
        json_object(json, NULL, JSON_INLINE);
        write_design(json, nest, &candidate->design);
        json_uint(json, "cycles", candidate->cycles);
        json_bool(json, "fits", candidate->fits);
        json_end(json);
    }
    json_end(json);
}

static void write_distance(Json *json, Interval distance) {
    if (distance.least == distance.most) {
        json_int(json, NULL, distance.least);
        return;
    }
    json_array(json, NULL, JSON_INLINE);
    json_int(json, NULL, distance.least);
    json_int(json, NULL, distance.most);
    json_end(json);
}

static void write_dependences(Json *json, const Nest *nest) {
    json_text(json, "statement_kind", UPDATE_NAMES[nest->update]);
    json_array(json, "dependences", JSON_ROWS);
    for (uint32_t index = 0; index < nest->dependences.count; index++) {
        const Dependence *dependence = &nest->dependences.items[index];
        json_object(json, NULL, JSON_INLINE);
        json_text(json, "array", statement_array(&nest->statement, dependence->reference)->name);
        json_text(json, "kind", DEPENDENCE_NAMES[dependence->kind]);
        json_array(json, "distance", JSON_INLINE);
        for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
            write_distance(json, dependence->distances[loop]);
        }
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

static void write_traffic(Json *json, const Nest *nest) {
    json_object(json, "traffic", JSON_ROWS);
    for (uint32_t array = 0; array < nest->statement.arrays.count; array++) {
        uint64_t reads = 0;
        uint64_t writes = 0;
        for (uint32_t index = 0; index < nest->groups.count; index++) {
            const ReferenceGroup *group = &nest->groups.items[index];
            uint64_t moved = group->array == array ? nest->design.routes[index].traffic : 0;
            reads += !group->outward || nest->update == UPDATE_FOLD ? moved : 0;
            writes += group->outward ? moved : 0;
        }
        json_object(json, nest->statement.arrays.items[array].name, JSON_INLINE);
        json_uint(json, "reads", reads);
        json_uint(json, "writes", writes);
        json_end(json);
    }
    json_end(json);
}

static void write_double_buffering(Json *json, const Nest *nest) {
    json_object(json, "double_buffering", JSON_ROWS);
    for (size_t index = 0; index < COUNT_OF(nest->trials); index++) {
        json_object(json, index == 0 ? "single_slot" : "two_slots", JSON_INLINE);
        json_uint(json, "depth", nest->trials[index].depth);
        json_uint(json, "cycles", nest->trials[index].cycles);
        json_end(json);
    }
    double gain = (double)nest->trials[0].cycles / (double)nest->trials[1].cycles;
    json_real(json, "gain", round(100 * gain) / 100);
    json_end(json);
}

static void write_buffer(Json *json, const Nest *nest, const Module *module) {
    if (module->slots == 0) {
        json_text(json, "buffer", NULL);
        return;
    }
    json_array(json, "buffer", JSON_INLINE);
    for (uint32_t axis = 0; axis < nest->groups.items[module->group].axes.count; axis++) {
        json_int(json, NULL, nest->design.routes[module->group].shape[axis]);
    }
    json_end(json);
}

static void write_module(Json *json, const Nest *nest, const Module *module) {
    json_object(json, NULL, JSON_INLINE);
    json_text(json, "name", module->name);
    json_text(json, "kind", MODULE_KIND_NAMES[module->kind]);
    json_text(json, "array", nest_array(nest, module->group)->name);
    json_uint(json, "level", module->level);
    json_array(json, "at", JSON_INLINE);
    for (uint32_t dimension = 0; dimension < nest->design.space.count; dimension++) {
        json_uint(json, NULL, module->at[dimension]);
    }
    json_end(json);
    write_buffer(json, nest, module);
    json_uint(json, "slots", module->slots);
    json_array(json, "feeds", JSON_INLINE);
    for (uint32_t index = 0; index < module->streams.count; index++) {
        const Module *taker =
            &nest->modules.items[nest->streams.items[module->streams.items[index]].to];
        if (taker != module) {
            json_text(json, NULL, taker->name);
        }
    }
    json_end(json);
    json_end(json);
}

void emit_nest_report(Json *json, const Plan *plan) {
    const Nest *nest = plan->graph->nest;
    if (!nest) {
        return;
    }
    json_object(json, "nest", JSON_ROWS);
    write_design(json, nest, &nest->design);
    json_uint(json, "rounds", nest->rounds.count);
    write_dependences(json, nest);
    write_choices(json, nest);
    write_traffic(json, nest);
    write_double_buffering(json, nest);
    json_array(json, "modules", JSON_ROWS);
    for (ModuleId id = 0; id < nest->modules.count; id++) {
        write_module(json, nest, &nest->modules.items[id]);
    }
    json_end(json);
    json_end(json);
}
