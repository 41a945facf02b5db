/* What the parts of the report's reader share. */
#ifndef SCHEDC_READ_REPORT_READER_H
#define SCHEDC_READ_REPORT_READER_H

#include "model/plan.h"
#include "read/fields.h"

typedef struct {
    Region *scratch;
    Diag *diag;
    Plan *plan;
    const Graph *graph;
    NameTable pools, buffers, ops, lanes, steps;
    StepId *first_parts; /* by op, or NO_ID */
} ReportReader;

/* The graph that read_report describes. It passes over mistakes, which reading the plan reports. */
Graph *outline_graph(Region *region, const Node *root, uint32_t workers);

/* Fills in the steps, their operands and the dag. The homes are read first. */
void read_report_steps(ReportReader *reader, const Node *steps);
void read_report_edges(ReportReader *reader, const Node *rows);
void read_report_placements(ReportReader *reader, const Node *rows);

/* The id that the member names; NO_ID after an error. */
uint32_t read_report_name(ReportReader *reader, const Node *object, const char *key,
                          const NameTable *names, const char *what);

/* The member's value, from 0 to `most`; 0 when it is absent or wrong. */
uint64_t read_report_number(ReportReader *reader, const Node *object, const char *key,
                            uint64_t most);

#endif
