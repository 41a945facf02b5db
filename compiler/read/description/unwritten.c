/* A refused description never reaches the planner, which follows data byte by byte. So that one run
 * still shows every mistake, this finds the plain cases: a buffer of which no op wrote any part. */
#include "read/description/reader.h"

static void check_reads(Reader *reader, const Op *op) {
    for (uint32_t i = 0; i < op->reads.count; i++) {
        const Buffer *buffer = &reader->graph->buffers.items[op->reads.items[i]];
        if (buffer->role == ROLE_TEMP && buffer->size > 0 && !reader->is_excused[buffer->root]) {
            reader->is_excused[buffer->root] = true;
            diag_error(reader->diag, op->position, "op '%s' reads '%s', which no earlier op writes",
                       op->name, buffer->name);
        }
    }
}

void report_unwritten_buffers(Reader *reader) {
    const Graph *graph = reader->graph;
    if (reader->may_lack_writes || !reader->ops.list || reader->ops.is_partial) {
        return;
    }
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        check_reads(reader, op);
        for (uint32_t i = 0; i < op->writes.count; i++) {
            reader->is_excused[graph->buffers.items[op->writes.items[i]].root] = true;
        }
    }
    for (BufferId id = 0; id < graph->buffers.count; id++) {
        const Buffer *buffer = &graph->buffers.items[id];
        if (buffer->role == ROLE_OUTPUT && buffer->root == id && !reader->is_excused[id]) {
            diag_error(reader->diag, buffer->position,
                       "no op writes the output '%s'; list it in an op's 'writes'", buffer->name);
        }
    }
}
