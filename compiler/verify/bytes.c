/* Runs the steps in plan order on symbols instead of bytes, and proves that each read sees what it
 * sees in the serial program.
 *
 * A piece of memory holds "these declared bytes, as they are after so many ops of the serial
 * program". A read that finds the right declared bytes from another moment leaves a claim: no op
 * between the two moments writes them. One serial run then settles every claim. The pieces under a
 * read merge into one, so reading a buffer that was written in k slices costs k only once. */
#include <inttypes.h>

#include "base/arith.h"
#include "model/report.h"
#include "verify/check.h"

/* The number of ops that the serial program has finished. */
typedef uint32_t Moment;

typedef struct {
    Extent extent;
    Bytes declared; /* where its first byte is in the declared storage */
    Moment moment;
    BufferId buffer; /* the name that it was last touched by; NO_ID when it holds nothing */
} Piece;

/* What the canvas is painted with: pieces side by side. Only a copy has more than one. */
typedef struct {
    uint32_t first_piece, piece_count;
} Content;

typedef struct {
    StepId step; /* NO_ID: the caller, after the run */
    BufferId buffer;
    Address address;
} Read;

/* No op from moment `since` to moment `until` writes the declared bytes. */
typedef struct {
    Extent declared;
    Moment since, until;
    uint32_t read;
    BufferId stranger; /* what is there instead, NO_ID for nothing */
    bool is_strange;   /* other bytes are there, which is harmless only if no op has set these */
} Claim;

typedef VEC(Piece) PieceVec;

typedef struct {
    Check *check;
    Region *scratch;
    const Moment *settled; /* by root: no later op writes it, so later claims are true */
    Canvas memory;
    VEC(Content) contents;
    PieceVec pieces;
    VEC(Read) reads;
    VEC(Claim) claims;
    uint32_t last_faulty_read;
    StrokeVec strokes; /* these two are reused by each call of look */
    PieceVec found;
} Replay;

static Moment moment_of(const Check *check, const Read *read) {
    return read->step == NO_ID ? check->graph->ops.count : check_step(check, read->step)->op;
}

static void store(Replay *replay, BufferId buffer, Extent extent, const Piece *pieces,
                  uint32_t count) {
    VEC_PUSH(replay->scratch, &replay->contents, (Content){replay->pieces.count, count});
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(replay->scratch, &replay->pieces, pieces[i]);
    }
    canvas_paint(&replay->memory, check_cells(replay->check, buffer, extent),
                 replay->contents.count - 1);
}

static void store_buffer(Replay *replay, BufferId buffer, Address address, Moment moment) {
    const Layout *layout = &replay->check->layout;
    Piece piece = {layout_bytes(layout, buffer, address), layout->declared[buffer], moment, buffer};
    store(replay, buffer, piece.extent, &piece, 1);
}

static void look_in_content(Replay *replay, Content content, Extent extent) {
    const Piece *piece = &replay->pieces.items[content.first_piece];
    const Piece *end = piece + content.piece_count;
    for (uint32_t count = content.piece_count; count > 1; count -= count / 2) {
        piece += piece[count / 2].extent.start <= extent.start ? count / 2 : 0;
    }
    for (; piece < end && piece->extent.start < extent.end; piece++) {
        Piece part = *piece;
        part.extent = (Extent){max_u64(piece->extent.start, extent.start),
                               min_u64(piece->extent.end, extent.end)};
        part.declared += part.extent.start - piece->extent.start;
        VEC_PUSH(replay->scratch, &replay->found, part);
    }
}

/* Sets `found` to the pieces that fill the extent. */
static void look(Replay *replay, BufferId buffer, Extent extent) {
    replay->found.count = 0;
    canvas_list(replay->scratch, &replay->memory, check_cells(replay->check, buffer, extent),
                &replay->strokes);
    for (uint32_t i = 0; i < replay->strokes.count; i++) {
        Stroke stroke = replay->strokes.items[i];
        if (stroke.paint == NO_ID) {
            VEC_PUSH(replay->scratch, &replay->found,
                     (Piece){.extent = stroke.extent, .buffer = NO_ID});
        } else {
            look_in_content(replay, replay->contents.items[stroke.paint], stroke.extent);
        }
    }
}

/* `writer` is the op that disproves the claim, unless other bytes are there. */
static const char *describe_find(Check *check, const Claim *claim, Moment wanted, OpId writer) {
    if (!claim->is_strange) {
        return region_printf(check->region,
                             writer < wanted ? "lack what '%s' writes" : "are overwritten by '%s'",
                             check->graph->ops.items[writer].name);
    }
    return claim->stranger == NO_ID
               ? "are not there"
               : region_printf(check->region, "are overwritten by those of '%s'",
                               check_buffer(check, claim->stranger)->name);
}

static void report_claim(Replay *replay, const Claim *claim, OpId writer) {
    Check *check = replay->check;
    if (claim->read == replay->last_faulty_read) {
        return;
    }
    replay->last_faulty_read = claim->read;
    const Read *read = &replay->reads.items[claim->read];
    Bytes origin = check->layout.declared[read->buffer];
    const char *fault =
        region_printf(check->region, "at %s, where its bytes %" PRIu64 " to %" PRIu64 " %s",
                      check_address_name(check, read->address), claim->declared.start - origin,
                      claim->declared.end - origin - 1,
                      describe_find(check, claim, moment_of(check, read), writer));
    if (read->step == NO_ID) {
        buffer_fault(check, read->buffer, "ends the run %s", fault);
    } else {
        step_fault(check, read->step, "reads '%s' %s", check_buffer(check, read->buffer)->name,
                   fault);
    }
}

static void load(Replay *replay, Read read) {
    Check *check = replay->check;
    Extent extent = layout_bytes(&check->layout, read.buffer, read.address);
    Moment wanted = moment_of(check, &read);
    VEC_PUSH(replay->scratch, &replay->reads, read);
    look(replay, read.buffer, extent);
    Moment settled = replay->settled[check_buffer(check, read.buffer)->root];
    bool merges = replay->found.count > 1;
    for (uint32_t i = 0; i < replay->found.count; i++) {
        const Piece *piece = &replay->found.items[i];
        Bytes start = check->layout.declared[read.buffer] + (piece->extent.start - extent.start);
        bool is_strange = piece->buffer == NO_ID || piece->declared != start;
        Moment moment = is_strange ? 0 : piece->moment;
        Claim claim = {.declared = {start, start + (piece->extent.end - piece->extent.start)},
                       .since = min_u32(moment, wanted),
                       .until = max_u32(moment, wanted),
                       .read = replay->reads.count - 1,
                       .stranger = piece->buffer,
                       .is_strange = is_strange};
        if (is_strange && role_is_initial(check_buffer(check, read.buffer)->role)) {
            report_claim(replay, &claim, NO_ID);
        } else if (claim.since < min_u32(claim.until, settled)) {
            VEC_PUSH(replay->scratch, &replay->claims, claim);
        }
        merges &= !is_strange || piece->buffer == NO_ID;
    }
    if (merges) {
        store_buffer(replay, read.buffer, read.address, wanted);
    }
}

static void run_op(Replay *replay, StepId id) {
    const Step *step = check_step(replay->check, id);
    const Operand *operands = step_operands(replay->check->plan, step);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        if (operands[i].access & ACCESS_READ) {
            load(replay, (Read){id, operands[i].buffer, operands[i].address});
        }
    }
    /* Scratch is listed last and written first: when pinned, it may lie under the op's results. */
    for (uint32_t i = step->operand_count; i-- > 0;) {
        if (operands[i].access & ACCESS_WRITE) {
            store_buffer(replay, operands[i].buffer, operands[i].address, step->op + 1);
        }
    }
}

/* A copy takes the padding with it. */
static Extent copied_bytes(const Check *check, const Operand *operand) {
    Bytes start = layout_bytes(&check->layout, operand->buffer, operand->address).start;
    return (Extent){start, start + graph_footprint(check->graph, operand->buffer)};
}

static void run_move(Replay *replay, const Step *step) {
    Check *check = replay->check;
    const Operand *operands = step_operands(check->plan, step);
    Extent from = copied_bytes(check, &operands[0]);
    look(replay, operands[0].buffer, from);
    if (operands[0].access & ACCESS_WRITE) {
        canvas_paint(&replay->memory, grid_cells(&check->grid, from), NO_ID);
    }
    if (step->kind != STEP_DROP) {
        Extent to = copied_bytes(check, &operands[1]);
        for (uint32_t i = 0; i < replay->found.count; i++) {
            replay->found.items[i].extent.start += to.start - from.start;
            replay->found.items[i].extent.end += to.start - from.start;
        }
        store(replay, operands[1].buffer, to, replay->found.items, replay->found.count);
    }
}

/* The caller fills every input before a run, whether or not an op reads it. */
static void store_initial(Replay *replay, BufferId root) {
    Check *check = replay->check;
    Address home = home_address(check->plan, root);
    look(replay, root, layout_bytes(&check->layout, root, home));
    for (uint32_t i = 0; i < replay->found.count; i++) {
        BufferId other = replay->found.items[i].buffer;
        if (other != NO_ID) {
            buffer_fault(check, root, "starts the run at %s, on bytes of '%s'",
                         check_address_name(check, home), check_buffer(check, other)->name);
            break;
        }
    }
    store_buffer(replay, root, home, 0);
}

static void run_plan(Replay *replay) {
    Check *check = replay->check;
    const Graph *graph = check->graph;
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        if (graph->buffers.items[id].root == id && role_is_initial(graph->buffers.items[id].role)) {
            store_initial(replay, id);
        }
    }
    for (StepId id = 0; id < check->plan->steps.count; id++) {
        const Step *step = check_step(check, id);
        if (step_leads(step) && step_runs_op(step)) {
            run_op(replay, id);
        } else if (step_leads(step)) {
            run_move(replay, step);
        }
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        Role role = graph->buffers.items[id].role;
        if (graph->buffers.items[id].root == id && (role_is_final(role) || role == ROLE_CONST)) {
            load(replay, (Read){NO_ID, id, home_address(check->plan, id)});
        }
    }
}

/* `cells` gets each buffer's. */
static Grid declared_grid(const Check *check, Region *scratch, Cells *cells) {
    ExtentVec cuts = {0};
    for (BufferId id = 0; id < check->graph->buffers.count; id++) {
        VEC_PUSH(scratch, &cuts, layout_declared(&check->layout, id));
    }
    return grid_new(scratch, cuts, cells, cuts.count);
}

static uint32_t later_op(void *context, uint32_t left, uint32_t right) {
    (void)context;
    return max_u32(left + 1, right + 1) - 1; /* NO_ID wraps to the least */
}

static void settle_claims(Replay *replay) {
    const Check *check = replay->check;
    Cells *cells = NEW_ARRAY(replay->scratch, Cells, check->graph->buffers.count);
    Grid grid = declared_grid(check, replay->scratch, cells);
    Canvas writers = canvas_new(replay->scratch, &grid, later_op, NULL);
    Keyed *order = NEW_ARRAY(replay->scratch, Keyed, replay->claims.count);
    for (uint32_t i = 0; i < replay->claims.count; i++) {
        order[i] = (Keyed){replay->claims.items[i].until, i};
    }
    sort_keyed(order, replay->claims.count);
    OpId next = 0;
    for (uint32_t i = 0; i < replay->claims.count; i++) {
        const Claim *claim = &replay->claims.items[order[i].id];
        for (; next < claim->until; next++) {
            const IdVec *writes = &check->graph->ops.items[next].writes;
            for (uint32_t index = 0; index < writes->count; index++) {
                canvas_paint(&writers, cells[writes->items[index]], next);
            }
        }
        Cells read = cells[replay->reads.items[claim->read].buffer];
        OpId writer = canvas_blend(&writers, grid_cells_near(&grid, claim->declared, read));
        if (writer != NO_ID && writer >= claim->since) {
            report_claim(replay, claim, writer);
        }
    }
}

static const Moment *find_settled(const Graph *graph, Region *scratch) {
    Moment *settled = NEW_ARRAY(scratch, Moment, graph->buffers.count);
    for (OpId op = 0; op < graph->ops.count; op++) {
        const IdVec *writes = &graph->ops.items[op].writes;
        for (uint32_t i = 0; i < writes->count; i++) {
            settled[graph->buffers.items[writes->items[i]].root] = op + 1;
        }
    }
    return settled;
}

void check_bytes(Check *check, Region *scratch) {
    Replay replay = {.check = check,
                     .scratch = scratch,
                     .settled = find_settled(check->graph, scratch),
                     .memory = canvas_new(scratch, &check->grid, NULL, NULL),
                     .last_faulty_read = NO_ID};
    run_plan(&replay);
    if (replay.claims.count) {
        settle_claims(&replay);
    }
}
