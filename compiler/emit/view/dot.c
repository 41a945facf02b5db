#include "emit/pieces.h"
#include "emit/view/scene.h"
#include "emit/view/view.h"

/* Each kind differs in line as well as colour, so that it survives a grey printer. */
static const char *const EDGE_STYLES[] = {
    [EDGE_RAW] = "color=black",
    [EDGE_WAR] = "color=red3, fontcolor=red3, style=dashed",
    [EDGE_WAW] = "color=darkorange3, fontcolor=darkorange3, style=dashed, arrowhead=empty",
    [EDGE_UNIT] = "color=blue3, fontcolor=blue3, style=dotted",
    [EDGE_AFTER] = "color=gray40, fontcolor=gray40, style=dotted, arrowhead=empty",
};

/* Graphviz gives a meaning to backslash sequences and HTML entities, even inside quotes. */
static void print_escaped(FILE *stream, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') {
            fprintf(stream, "\\%c", *text);
        } else if (*text == '&') {
            fputs("&amp;", stream);
        } else if ((unsigned char)*text < ' ') {
            fprintf(stream, "&#%d;", 0x2400 + *text); /* its picture, such as ␊ */
        } else {
            putc_unlocked(*text, stream);
        }
    }
}

static void print_between(FILE *stream, const char *before, const char *text, const char *after) {
    fputs_unlocked(before, stream);
    print_escaped(stream, text);
    fputs_unlocked(after, stream);
}

/* An op's parts are one node, which has the op's name. */
static const char *node_name(const Scene *scene, StepId id) {
    const Step *step = &scene->plan->steps.items[id];
    bool is_op = step->kind == STEP_CALL && scene->plan->links_complete;
    return is_op ? scene->plan->graph->ops.items[step->op].name : scene->steps[id];
}

static void print_node(FILE *stream, const Scene *scene, StepId id) {
    const Step *step = &scene->plan->steps.items[id];
    print_between(stream, "  \"", node_name(scene, id), "\" [");
    if (step->kind == STEP_JOIN) {
        fputs("shape=point];\n", stream);
        return;
    }
    print_between(stream, "label=\"", node_name(scene, id), "\"");
    if (lane_is_unit(scene->plan, step->lane)) {
        print_between(stream, ", tooltip=\"on ", scene->lanes[step->lane], "\"");
    }
    fputs(step->kind == STEP_CALL ? "];\n" : ", style=filled, fillcolor=moccasin];\n", stream);
}

static void print_edge(FILE *stream, const Scene *scene, const Edge *edge) {
    print_between(stream, "  \"", node_name(scene, edge->from), "\" -> \"");
    print_escaped(stream, node_name(scene, edge->to));
    PRINT(stream, "\" [", EDGE_STYLES[edge->kind], ", label=\"", EDGE_KIND_NAMES[edge->kind]);
    if (edge->buffer != NO_ID) {
        print_between(stream, " ", scene->plan->graph->buffers.items[edge->buffer].name, "");
    }
    PRINT(stream, "\"];\n");
}

void emit_dot(FILE *stream, const Plan *plan) {
    Scene scene = scene_new(plan);
    print_between(stream, "digraph \"", plan->graph->name, "\" {\n");
    fputs("  node [shape=box, style=rounded, fontname=sans];\n"
          "  edge [fontname=sans, fontsize=10];\n",
          stream);
    for (StepId id = 0; id < plan->steps.count; id++) {
        if (scene_node(&scene, id) == id) {
            print_node(stream, &scene, id);
        }
    }
    for (uint32_t i = 0; i < scene.edges->edge_count; i++) {
        print_edge(stream, &scene, &scene.edges->edges[i]);
    }
    fputs("}\n", stream);
    region_free(scene.region);
}
