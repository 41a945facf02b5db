/* QEMU's RISC-V `virt` board, in machine mode. */
#include "board.h"

#ifdef __riscv

#define MACHINE_TIME (*(volatile uint64_t *)0x0200bff8)
#define TIME_COMPARE ((volatile uint64_t *)0x02004000)

enum { TIMER_TICKS = 2000, TIMER_ENABLE = 1 << 7, INTERRUPTS_ENABLE = 1 << 3, STACK_WORDS = 512 };

/* Outside .data and .bss, which the first hart sets up while the others already poll this. */
__attribute__((section(".boot_data"), used)) static volatile uintptr_t stack_tops[CORES];

__attribute__((used)) static void other_hart_main(void) {
    firmware_helper();
    for (;;) {
        __asm__ volatile("wfi");
    }
}

/* Every hart starts here. The first goes on to the C library; the others wait for a stack. */
__asm__(".pushsection .boot, \"ax\"\n"
        ".option push\n"
        ".option norelax\n"
        ".global boot\n"
        "boot: csrr t0, mhartid\n"
        "      bnez t0, 1f\n"
        "      tail _start\n"
        "1:    la t1, stack_tops\n"
        "      slli t0, t0, 2\n"
        "      add t1, t1, t0\n"
        "2:    lw sp, (t1)\n"
        "      beqz sp, 2b\n"
        "      fence\n"
        "      la gp, __global_pointer$\n"
        "      tail other_hart_main\n"
        ".option pop\n"
        ".popsection");

uint32_t board_core(void) {
    uint32_t hart;
    __asm__ volatile("csrr %0, mhartid" : "=r"(hart));
    return hart;
}

void board_start_core(uint32_t core) {
    static __attribute__((aligned(16))) uint64_t stacks[CORES][STACK_WORDS];
    __atomic_store_n(&stack_tops[core], (uintptr_t)(stacks[core] + STACK_WORDS), __ATOMIC_RELEASE);
}

__attribute__((interrupt("machine"), aligned(4))) static void on_trap(void) {
    __asm__ volatile("csrc mie, %0" : : "r"(TIMER_ENABLE));
    firmware_timer();
}

void board_start_timer(void) {
    TIME_COMPARE[board_core()] = MACHINE_TIME + TIMER_TICKS;
    __asm__ volatile("csrw mtvec, %0" : : "r"(on_trap));
    __asm__ volatile("csrs mie, %0" : : "r"(TIMER_ENABLE));
    __asm__ volatile("csrs mstatus, %0" : : "r"(INTERRUPTS_ENABLE) : "memory");
}

#endif
