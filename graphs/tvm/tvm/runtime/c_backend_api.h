#ifndef TVM_HOST_BACKEND_API_H
#define TVM_HOST_BACKEND_API_H

#include <stdint.h>

void *TVMBackendAllocWorkspace(int device_type, int device, uint64_t size, int type, int bits);
int TVMBackendFreeWorkspace(int device_type, int device, void *block);

#endif
