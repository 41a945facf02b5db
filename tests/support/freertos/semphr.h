/* See FreeRTOS.h in this folder. */
#ifndef SCHEDC_TESTS_FREERTOS_SEMPHR_H
#define SCHEDC_TESTS_FREERTOS_SEMPHR_H

#include "FreeRTOS.h"

typedef struct OpaqueSemaphore *SemaphoreHandle_t;

typedef struct {
    void *words[20];
} StaticSemaphore_t;

SemaphoreHandle_t xSemaphoreCreateBinaryStatic(StaticSemaphore_t *memory);
SemaphoreHandle_t xSemaphoreCreateMutexStatic(StaticSemaphore_t *memory);
BaseType_t xSemaphoreTake(SemaphoreHandle_t semaphore, TickType_t patience);
BaseType_t xSemaphoreGive(SemaphoreHandle_t semaphore);
BaseType_t xSemaphoreGiveFromISR(SemaphoreHandle_t semaphore, BaseType_t *should_switch);
void vSemaphoreDelete(SemaphoreHandle_t semaphore);

#endif
