/* The parts of the HLS file. Everything is printed inside one namespace. */
#ifndef SCHEDC_EMIT_HLS_PARTS_H
#define SCHEDC_EMIT_HLS_PARTS_H

#include "emit/nest/code.h"

enum { FIFO_DEPTH = 2 };

/* support.c: streams and threads for simulation, and templates that every design uses. */
void print_support(FILE *stream);

/* ports.c: what a module's streams and memory are called inside it, and what they carry. */
const char *port_name(Code *code, Port port, uint32_t group, uint32_t dimension);
const char *item_type(Code *code, uint32_t group, bool packets);
const char *stream_item_type(Code *code, const Stream *stream);
const char *memory_parameter(Code *code, uint32_t group);
void open_module(Code *code, const Module *module);

/* The port's name if the module has it. Otherwise this declares one that leads nowhere. */
const char *port_or_none(Code *code, const Module *module, Port port, uint32_t group,
                         uint32_t dimension);

void declare_window(Code *code, uint32_t group, const char *name);

/* Opens those of a PE's loops over its share that are in the set, in the order of its steps. */
void open_step_loops(Code *code, LoopSet loops);

/* Opens the loop over `lane`, the iterations of one step. */
void open_lane_loop(Code *code);

/* The condition that the counters of these loops are inside `box`. */
const char *iteration_in_box(Code *code, LoopSet loops);

static inline const Stream *stream_at(const Code *code, const Module *module, uint32_t index) {
    return &code->nest->streams.items[module->streams.items[index]];
}

/* True when the group's references differ between the iterations of one step. */
static inline bool has_lanes(const Code *code, uint32_t group) {
    return loop_is_in(code_group(code, group)->loops, code->nest->simd_loop);
}

static inline void print_pipeline(Code *code) {
    code_line(code, "#pragma HLS PIPELINE II=1");
}

/* transfers.c: the functions of a group's IO or drain modules. */
void print_group_modules(Code *code, uint32_t group);

/* pe.c: the PEs' functions, and the loop that readies a window for partial results. */
void print_pes(Code *code);
void print_empty_results(Code *code, const char *window);

/* bench.c: a function `test_bench` that returns an exit status. `kernel` is the top function. */
void print_test_bench(Code *code, const char *kernel);

#endif
