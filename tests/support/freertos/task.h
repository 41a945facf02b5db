/* See FreeRTOS.h in this folder. */
#ifndef SCHEDC_TESTS_FREERTOS_TASK_H
#define SCHEDC_TESTS_FREERTOS_TASK_H

#include "FreeRTOS.h"

typedef struct OpaqueTask *TaskHandle_t;

TaskHandle_t xTaskGetCurrentTaskHandle(void);
void vTaskDelay(TickType_t ticks);

#endif
