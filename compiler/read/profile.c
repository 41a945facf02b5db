#include "read/profile.h"

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "base/sort.h"
#include "read/fields.h"

/* With CALL_LIMIT calls, this keeps the sum of all cycles well within TOTAL_LIMIT. */
#define MEASUREMENT_LIMIT (UINT64_C(1) << 37)

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

typedef struct {
    Graph *graph;
    Region *region;
    Diag *diag;
    NameTable ops;
    VEC(Keyed) calls; /* cycles, and the op */
} Profile;

static bool has_text(const Node *event, const char *key, const char *text) {
    const Node *member = tree_member(event, key);
    return member && member->kind == NODE_TEXT && strcmp(member->text, text) == 0;
}

/* The recorder gives ticks of its clock. Any other trace has only microseconds. */
static bool read_cycles(Diag *diag, const Node *event, Cycles *cycles) {
    const Node *ticks = tree_member(tree_member(event, "args"), "cycles");
    const Node *duration = tree_member(event, "dur");
    double microseconds;
    if (ticks) {
        return field_integer(diag, ticks, 0, MEASUREMENT_LIMIT, cycles);
    }
    if (!field_real(diag, duration, &microseconds)) {
        return false;
    }
    double nanoseconds = round(microseconds * NANOSECONDS_IN_A_MICROSECOND);
    if (nanoseconds < 0 || nanoseconds > (double)MEASUREMENT_LIMIT) {
        report_wrong_value(diag, duration, "from 0 to about two minutes, in microseconds");
        return false;
    }
    *cycles = (Cycles)nanoseconds;
    return true;
}

/* When a trace holds several schedules, only this graph's events count. */
static void read_calls(Profile *profile, const Node *events) {
    const char *own = profile->graph->name;
    bool is_labelled = false;
    for (uint32_t i = 0; i < events->count; i++) {
        is_labelled = is_labelled || has_text(&events->items[i], "cat", own);
    }
    for (uint32_t i = 0; i < events->count; i++) {
        const Node *event = &events->items[i], *name = tree_member(event, "name");
        if (!name || name->kind != NODE_TEXT || !has_text(event, "ph", "X") ||
            (is_labelled && !has_text(event, "cat", own))) {
            continue;
        }
        Keyed call = {0, names_find(&profile->ops, name->text)};
        if (call.id != NO_ID && read_cycles(profile->diag, event, &call.key)) {
            VEC_PUSH(profile->region, &profile->calls, call);
        }
    }
}

/* By op; 0 for one that was never called. A median, since first calls find cold caches. */
static Cycles *find_medians(Profile *profile) {
    uint32_t op_count = profile->graph->ops.count;
    Cycles *medians = NEW_ARRAY(profile->region, Cycles, op_count);
    uint32_t *counts = NEW_ARRAY(profile->region, uint32_t, op_count);
    uint32_t *seen = NEW_ARRAY(profile->region, uint32_t, op_count);
    sort_keyed(profile->calls.items, profile->calls.count);
    for (uint32_t i = 0; i < profile->calls.count; i++) {
        counts[profile->calls.items[i].id]++;
    }
    for (uint32_t i = 0; i < profile->calls.count; i++) {
        Keyed call = profile->calls.items[i];
        if (seen[call.id]++ == (counts[call.id] - 1) / 2) {
            medians[call.id] = max_u64(call.key, 1);
        }
    }
    return medians;
}

static void apply(Graph *graph, const Cycles *medians) {
    double measured = 0, estimated = 0;
    for (OpId id = 0; id < graph->ops.count; id++) {
        const Op *op = &graph->ops.items[id];
        measured += (double)medians[id] * op->parts;
        estimated += medians[id] ? (double)op->cycles : 0;
    }
    double scale = estimated > 0 ? measured / estimated : 1;
    for (OpId id = 0; id < graph->ops.count; id++) {
        Op *op = &graph->ops.items[id];
        double scaled = fmin(ceil((double)op->cycles * scale), (double)MEASUREMENT_LIMIT);
        op->cycles = medians[id] ? medians[id] * op->parts : (Cycles)scaled;
    }
}

static bool read_trace(Profile *profile, const Node *root) {
    const Node *events = root->kind == NODE_LIST ? root : tree_member(root, "traceEvents");
    uint32_t old_errors = profile->diag->error_count;
    if (!events || events->kind != NODE_LIST) {
        diag_error(profile->diag, node_position(root),
                   "a profile is a Chrome trace, with a list named 'traceEvents'");
        return false;
    }
    for (OpId id = 0; id < profile->graph->ops.count; id++) {
        names_add(profile->region, &profile->ops, profile->graph->ops.items[id].name, id);
    }
    read_calls(profile, events);
    if (profile->diag->error_count != old_errors) {
        return false;
    }
    if (profile->calls.count == 0) {
        diag_error(profile->diag, node_position(events),
                   "the profile has no call of any op of '%s'", profile->graph->name);
        diag_note(
            profile->diag, NO_POSITION,
            "record it with tables compiled with -DSCHEDC_TRACE, and without SCHEDC_NO_NAMES");
        return false;
    }
    apply(profile->graph, find_medians(profile));
    return true;
}

bool read_profile(Graph *graph, const char *path, Diag *diag) {
    const Source *source = source_load(graph->region, diag, path);
    Profile profile = {.graph = graph, .region = region_new(), .diag = diag};
    const Node *root = source ? tree_read(profile.region, source, diag) : NULL;
    bool is_read = root && read_trace(&profile, root);
    region_free(profile.region);
    return is_read;
}
