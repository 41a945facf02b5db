/* Finds overlaps among many caller's buffers in n log n. A heap sort, since qsort may allocate. */
#include "schedc_core.h"

static void sift_down(uint32_t *heap, uint32_t count, uint32_t parent, const uintptr_t *starts) {
    uint32_t moving = heap[parent];
    for (uint32_t child = 2 * parent + 1; child < count; child = 2 * parent + 1) {
        child += child + 1 < count && starts[heap[child + 1]] > starts[heap[child]];
        if (starts[heap[child]] <= starts[moving]) {
            break;
        }
        heap[parent] = heap[child];
        parent = child;
    }
    heap[parent] = moving;
}

static void sort_by_start(uint32_t *sorted, uint32_t count, const uintptr_t *starts) {
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = i;
    }
    for (uint32_t parent = count / 2; parent-- > 0;) {
        sift_down(sorted, count, parent, starts);
    }
    while (count-- > 1) {
        uint32_t highest = sorted[0];
        sorted[0] = sorted[count];
        sorted[count] = highest;
        sift_down(sorted, count, 0, starts);
    }
}

const SchedcBuffer *schedc_overlap_among_many(RuntimeState *state) {
    const StaticSchedule *schedule = state->schedule;
    const uintptr_t *starts = schedc_bases(state) + schedule->pool_count;
    uint32_t *sorted = (uint32_t *)((uintptr_t)state + schedule->sorted_at);
    sort_by_start(sorted, schedule->buffer_count, starts);

    const SchedcBuffer *last_written = NULL;
    uintptr_t written_end = 0;
    uintptr_t any_end = 0;
    for (uint32_t i = 0; i < schedule->buffer_count; i++) {
        const SchedcBuffer *buffer = &schedule->buffers[sorted[i]];
        uintptr_t start = starts[sorted[i]];
        if (buffer->size == 0) {
            continue;
        }
        if (start < (buffer->written ? any_end : written_end)) {
            return buffer->written ? buffer : last_written;
        }
        any_end = start + buffer->size > any_end ? start + buffer->size : any_end;
        if (buffer->written) {
            last_written = buffer;
            written_end = start + buffer->size;
        }
    }
    return NULL;
}
