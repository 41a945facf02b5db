/* Not FreeRTOS: only the names that runtime/ports/freertos.c uses, so that it can be linted. */
#ifndef SCHEDC_TESTS_FREERTOS_H
#define SCHEDC_TESTS_FREERTOS_H

#include <stdint.h>

typedef long BaseType_t;
typedef uint32_t TickType_t;

#define pdFALSE 0
#define portMAX_DELAY UINT32_MAX

void portYIELD_FROM_ISR(BaseType_t should_switch);

int in_interrupt(void);
#define SCHEDC_IN_INTERRUPT() in_interrupt()

#endif
