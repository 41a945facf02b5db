/* Where a PE's iterations are, and where their cells are in a window and in memory.
 *
 * A window is laid out for a whole share. A loop with a negative factor starts at the far end of
 * its axis, so a ragged share can leave cells unused at either end. */
#include <inttypes.h>
#include <string.h>

#include "emit/nest/code.h"

enum { COPIED_ROWS = 8 };

typedef enum { CELLS_ALL, CELLS_IN_BOX } CellRange;

static void print_cut_function(Code *code) {
    const char *prefix = code->prefix;
    code_line(code, "typedef struct { ptrdiff_t first, count; } %sspan;", prefix);
    code_blank(code);
    code_open(
        code,
        "static inline %sspan %scut(int64_t tile, int64_t part, int64_t pe, int64_t share, int64_t extent)",
        prefix, prefix);
    code_line(code, "const int64_t first = tile * part + pe * share;");
    code_line(code, "const int64_t end = (tile + 1) * part < extent ? (tile + 1) * part : extent;");
    code_line(code, "%sspan result = {0, 0};", prefix);
    code_open(code, "if (first < end)");
    code_line(code, "result.first = (ptrdiff_t)first;");
    code_line(code, "result.count = (ptrdiff_t)(end - first < share ? end - first : share);");
    code_close(code);
    code_line(code, "return result;");
    code_end_function(code);
}

static void print_cut(Code *code, LoopId loop, int64_t tiles, int64_t inner_tiles) {
    const Design *design = code->design;
    uint32_t dimension = space_dimension(&design->space, loop);
    code_line(code,
              "box.on_%s = %scut(tile / %" PRId64 " %% %" PRId64 ", %" PRId64 ", %s, %" PRId64
              ", %" PRId64 ");",
              loop_name(code, loop), code->prefix, inner_tiles, tiles, design->array_part[loop],
              dimension == NO_ID ? "0"
              : dimension == 0   ? "pe0"
                                 : "pe1",
              design->share[loop], code->nest->statement.loops.items[loop].extent);
}

void print_box_function(Code *code, const int64_t *tiles) {
    const Nest *nest = code->nest;
    const char *members = "";
    const char *emptiness = "";
    for (LoopId loop = 0; loop < nest->statement.loops.count; loop++) {
        const char *member = region_printf(code->region, "on_%s", loop_name(code, loop));
        members = code_join(code, members, ", ", member);
        emptiness = code_join(code, emptiness, " || ",
                              region_printf(code->region, "!box.%s.count", member));
    }
    print_cut_function(code);
    code_line(code, "/* The iterations that one PE runs in one tile. */");
    code_line(code, "typedef struct { %sspan %s; int is_empty; } %sshare;", code->prefix, members,
              code->prefix);
    code_blank(code);
    code_open(code, "static inline %sshare %sbox_of(ptrdiff_t tile, ptrdiff_t pe0, ptrdiff_t pe1)",
              code->prefix, code->prefix);
    code_line(code, "%sshare box;", code->prefix);
    if (code->design->space.count == 1) {
        code_line(code, "(void)pe1;");
    }
    int64_t inner_tiles = 1;
    for (uint32_t index = nest->statement.loops.count; index-- > 0;) {
        LoopId loop = nest->tile_order[index];
        print_cut(code, loop, tiles[loop], inner_tiles);
        inner_tiles *= tiles[loop];
    }
    code_line(code, "box.is_empty = %s;", emptiness);
    code_line(code, "return box;");
    code_end_function(code);
}

bool loop_is_even(const Code *code, LoopId loop) {
    int64_t share = code->design->share[loop];
    return code->design->array_part[loop] % share == 0 &&
           code->nest->statement.loops.items[loop].extent % share == 0;
}

const char *loop_count(Code *code, LoopId loop) {
    return loop_is_even(code, loop)
               ? region_printf(code->region, "%" PRId64, code->design->share[loop])
               : region_printf(code->region, "box.on_%s.count", loop_name(code, loop));
}

void open_share_loop(Code *code, LoopId loop, const char *stride) {
    const char *name = loop_name(code, loop);
    code_open(code, "for (ptrdiff_t at_%s = 0; at_%s < %s; at_%s%s%s)", name, name,
              loop_count(code, loop), name, stride ? " += " : "++", stride ? stride : "");
}

/* The axis that is laid out last whatever its place in the array, or NO_ID. */
static uint32_t fast_axis(const Code *code, uint32_t group) {
    return code->fast_loop == NO_ID ? NO_ID : group_axis(code_group(code, group), code->fast_loop);
}

static const Axis *axis_at(const Code *code, uint32_t group, uint32_t axis) {
    return &code_group(code, group)->axes.items[axis];
}

/* The place on the axis of a share's first iteration, before any shift. */
static int64_t axis_origin(const Code *code, const Axis *axis) {
    int64_t origin = 0;
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        origin -=
            axis->factors[loop] < 0 ? axis->factors[loop] * (code->design->share[loop] - 1) : 0;
    }
    return origin;
}

static int64_t axis_pitch(const Code *code, uint32_t group, uint32_t axis) {
    const ReferenceGroup *windows = code_group(code, group);
    uint32_t fast = fast_axis(code, group);
    int64_t pitch = 1;
    for (uint32_t other = 0; other < windows->axes.count && axis != fast; other++) {
        pitch *= other > axis || other == fast ? code_route(code, group)->shape[other] : 1;
    }
    return pitch;
}

int64_t loop_pitch(const Code *code, uint32_t group, LoopId loop) {
    uint32_t axis = group_axis(code_group(code, group), loop);
    return axis == NO_ID
               ? 0
               : axis_at(code, group, axis)->factors[loop] * axis_pitch(code, group, axis);
}

static int64_t loop_stride(const Code *code, uint32_t group, LoopId loop) {
    uint32_t axis = group_axis(code_group(code, group), loop);
    return axis == NO_ID
               ? 0
               : axis_at(code, group, axis)->factors[loop] * axis_at(code, group, axis)->stride;
}

/* The box's first cell on the axis or, with `is_end`, the one after its last. */
static const char *axis_bound(Code *code, uint32_t group, const Axis *axis, bool is_end) {
    int64_t constant = axis_origin(code, axis) + is_end;
    if (code_group(code, group)->outward) {
        constant += axis->shifts[WRITTEN_REFERENCE];
    } else if (is_end) {
        constant += axis->halo;
    }
    const char *sum = "";
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        int64_t factor = (axis->factors[loop] > 0) == is_end ? axis->factors[loop] : 0;
        bool is_even = loop_is_even(code, loop);
        constant += factor * (is_even ? code->design->share[loop] - 1 : -1);
        sum = code_add(code, sum, is_even ? 0 : factor, loop_count(code, loop));
    }
    return code_add(code, sum, constant, NULL);
}

static const char *axis_variable(Code *code, uint32_t axis) {
    return region_printf(code->region, "x%u", axis);
}

static void open_axis_loop(Code *code, uint32_t group, uint32_t axis, CellRange range) {
    const Axis *entry = axis_at(code, group, axis);
    const char *first = range == CELLS_ALL ? "0" : axis_bound(code, group, entry, false);
    const char *end = range == CELLS_ALL
                          ? code_add(code, "", code_route(code, group)->shape[axis], NULL)
                          : axis_bound(code, group, entry, true);
    code_open(code, "for (ptrdiff_t x%u = %s; x%u < %s; x%u++)", axis, first, axis, end, axis);
}

static void open_axis_loops(Code *code, uint32_t group, CellRange range, uint32_t skipped) {
    for (uint32_t axis = 0; axis < code_group(code, group)->axes.count; axis++) {
        if (axis != skipped) {
            open_axis_loop(code, group, axis, range);
        }
    }
}

void open_cell_loops(Code *code, uint32_t group) {
    open_axis_loops(code, group, CELLS_ALL, NO_ID);
}

/* Where a copy transposes, it takes a few of the array's rows at a time, so that it fills whole
 * stretches of the window without reading from more places than a cache set holds. */
void open_copy_loops(Code *code, uint32_t group) {
    const ReferenceGroup *windows = code_group(code, group);
    uint32_t fast = fast_axis(code, group);
    const Axis *axis = fast == NO_ID ? NULL : axis_at(code, group, fast);
    if (!axis || fast + 1 == windows->axes.count) {
        open_axis_loops(code, group, CELLS_IN_BOX, NO_ID);
        return;
    }
    const char *end = axis_bound(code, group, axis, true);
    code_open(code, "for (ptrdiff_t lead = %s; lead < %s; lead += %d)",
              axis_bound(code, group, axis, false), end, COPIED_ROWS);
    open_axis_loops(code, group, CELLS_IN_BOX, fast);
    bool is_whole = group_is_plain(windows) && loop_is_even(code, code->fast_loop) &&
                    code_route(code, group)->shape[fast] % COPIED_ROWS == 0;
    code_line(code, "#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__OPTIMIZE_SIZE__)");
    code_line(code, "#pragma GCC unroll %d", COPIED_ROWS);
    code_line(code, "#endif");
    code_open(code, "for (ptrdiff_t row = 0; row < %d; row++)", COPIED_ROWS);
    code_line(code, "const ptrdiff_t x%u = lead + row;", fast);
    if (!is_whole) {
        code_open(code, "if (x%u < %s)", fast, end);
    }
}

const char *cell_in_box(Code *code, uint32_t group) {
    const char *condition = "!box.is_empty";
    for (uint32_t axis = 0; axis < code_group(code, group)->axes.count; axis++) {
        const char *first = axis_bound(code, group, axis_at(code, group, axis), false);
        const char *end = axis_bound(code, group, axis_at(code, group, axis), true);
        if (strcmp(first, "0") != 0) {
            condition = region_printf(code->region, "%s && x%u >= %s", condition, axis, first);
        }
        if (strcmp(end, code_add(code, "", code_route(code, group)->shape[axis], NULL)) != 0) {
            condition = region_printf(code->region, "%s && x%u < %s", condition, axis, end);
        }
    }
    return condition;
}

/* The index of the cell, leaving out the axis `skipped`, plus a constant. */
static const char *partial_index(Code *code, uint32_t group, uint32_t skipped, int64_t constant) {
    const char *sum = "";
    for (uint32_t axis = 0; axis < code_group(code, group)->axes.count; axis++) {
        sum = code_add(code, sum, axis == skipped ? 0 : axis_pitch(code, group, axis),
                       axis_variable(code, axis));
    }
    return code_add(code, sum, constant, NULL);
}

const char *cell_index(Code *code, uint32_t group) {
    return partial_index(code, group, NO_ID, 0);
}

const char *cell_offset(Code *code, uint32_t group) {
    const char *sum = "start";
    for (uint32_t axis = 0; axis < code_group(code, group)->axes.count; axis++) {
        sum = code_add(code, sum, axis_at(code, group, axis)->stride, axis_variable(code, axis));
    }
    return sum;
}

void print_window_start(Code *code, uint32_t group) {
    const char *sum = "";
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        sum = code_add(code, sum, loop_stride(code, group, loop),
                       region_printf(code->region, "box.on_%s.first", loop_name(code, loop)));
    }
    int64_t constant = code_group(code, group)->base;
    for (uint32_t axis = 0; axis < code_group(code, group)->axes.count; axis++) {
        constant -=
            axis_at(code, group, axis)->stride * axis_origin(code, axis_at(code, group, axis));
    }
    code_line(code, "const ptrdiff_t start = %s;", code_add(code, sum, constant, NULL));
}

static const char *reference_place(Code *code, uint32_t group, uint32_t reference, bool in_memory) {
    const char *sum = in_memory ? "start" : "";
    for (LoopId loop = 0; loop < code->nest->statement.loops.count; loop++) {
        sum = code_add(code, sum,
                       in_memory ? loop_stride(code, group, loop) : loop_pitch(code, group, loop),
                       region_printf(code->region, "at_%s", loop_name(code, loop)));
    }
    int64_t constant = 0;
    for (uint32_t index = 0; index < code_group(code, group)->axes.count; index++) {
        const Axis *axis = axis_at(code, group, index);
        constant += (axis_origin(code, axis) + axis->shifts[reference]) *
                    (in_memory ? axis->stride : axis_pitch(code, group, index));
    }
    return code_add(code, sum, constant, NULL);
}

const char *reference_index(Code *code, uint32_t group, uint32_t reference) {
    return reference_place(code, group, reference, false);
}

const char *reference_offset(Code *code, uint32_t group, uint32_t reference) {
    return reference_place(code, group, reference, true);
}

/* An edge is the plane that the sender's last iteration wrote, which is the taker's iteration -1.
 * Along a loop that the subscripts do not use, it is the whole window. */
EdgeCell open_edge_loops(Code *code, uint32_t dimension) {
    uint32_t group = nest_results(code->nest);
    LoopId loop = code->design->space.loops[dimension];
    uint32_t across = group_axis(code_group(code, group), loop);
    int64_t first = 0;
    if (across != NO_ID) {
        const Axis *axis = axis_at(code, group, across);
        first = (axis_origin(code, axis) + axis->shifts[WRITTEN_REFERENCE]) *
                axis_pitch(code, group, across);
    }
    open_axis_loops(code, group, CELLS_ALL, across);
    int64_t pitch = loop_pitch(code, group, loop);
    return (EdgeCell){
        partial_index(code, group, across, first + pitch * (code->design->share[loop] - 1)),
        partial_index(code, group, across, first - pitch)};
}
