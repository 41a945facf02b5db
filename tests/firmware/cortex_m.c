/* Cortex-M boards. The second core is that of the MPS2 AN521. */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_VALUE REGISTER(0xe000e018)
#define INTERRUPT_CONTROL REGISTER(0xe000ed04)
#define CORE_IDENTITY REGISTER(0x5001f000)
#define SECOND_CORE_VECTORS REGISTER(0x50021114)
#define CORES_WAITING REGISTER(0x50021118)

enum { SYSTICK_INTERRUPTING = 7, CLEAR_PENDING_SYSTICK = 1 << 25, TIMER_TICKS = 5000 };
enum { VECTOR_COUNT = 16, SYSTICK_VECTOR = 15, STACK_WORDS = 512 };

void arm_systick_isr(void); /* picolibc's vector table names it */

void arm_systick_isr(void) {
    SYSTICK_CONTROL = 0;
    INTERRUPT_CONTROL = CLEAR_PENDING_SYSTICK;
    firmware_timer();
}

void board_start_timer(void) {
    SYSTICK_RELOAD = TIMER_TICKS;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_INTERRUPTING;
}

#if defined(CORES) && CORES > 1
uint32_t board_core(void) {
    return CORE_IDENTITY;
}

static void second_core_main(void) {
    firmware_helper();
    for (;;) {
        __asm__ volatile("wfi");
    }
}

void board_start_core(uint32_t core) {
    static uint64_t stack[STACK_WORDS];
    static __attribute__((aligned(1024))) volatile uintptr_t vectors[VECTOR_COUNT];
    (void)core;
    vectors[0] = (uintptr_t)(stack + STACK_WORDS);
    vectors[1] = (uintptr_t)second_core_main;
    vectors[SYSTICK_VECTOR] = (uintptr_t)arm_systick_isr;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    SECOND_CORE_VECTORS = (uint32_t)(uintptr_t)vectors;
    CORES_WAITING = 0;
}
#else
uint32_t board_core(void) {
    return 0;
}

void board_start_core(uint32_t core) {
    (void)core;
}
#endif
