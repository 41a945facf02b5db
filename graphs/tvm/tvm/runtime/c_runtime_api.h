/* This folder stands in for the few parts of TVM's runtime that kernels name. */
#ifndef TVM_HOST_RUNTIME_API_H
#define TVM_HOST_RUNTIME_API_H

#include <stddef.h>
#include <stdint.h>

#define TVM_DLL

#endif
