// Makes an x86 processor report AVX2 alone, so that libraries choose the code that they run on one without VNNI.
// Linux can trap the CPUID instruction; this answers in its place. `common.without_vnni` builds and preloads it.
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (*(unsigned short *)registers[REG_RIP] != 0xA20F) {  // a real fault, which then happens again
    signal(number, SIG_DFL);
    return;
  }
  unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  if (leaf == 7 && subleaf == 0) b &= ~0xDC230000u, c &= ~0x00005842u, d &= ~0x03C0010Cu;  // AVX-512 and AMX
  if (leaf == 7 && subleaf == 1) a = d = 0;                                                // AVX-VNNI
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
  struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  if (allow_cpuid(0)) perror("this processor cannot trap CPUID"), exit(1);
}
