/* A rule for make and Ninja that says which files the outputs came from. */
#ifndef SCHEDC_EMIT_DEPFILE_H
#define SCHEDC_EMIT_DEPFILE_H

#include "base/outputs.h"

/* Adds the file at `path`: the outputs so far depend on `diag->sources`. False after an error, for
 * a path that make cannot spell. */
bool emit_depfile(Outputs *outputs, const char *path, Diag *diag);

#endif
