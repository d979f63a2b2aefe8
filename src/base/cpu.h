/* Vector instructions that are chosen at run time. __builtin_cpu_supports() would link in writable globals. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/common.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

/* Marks a function that may be called only if cpu_has_avx2(). Where there is no such thing, it is not defined. */
#define CPU_AVX2 __attribute__((target("avx2,fma"), flatten))

/* Whether the processor has AVX2 and FMA, and the system saves their registers. A virtual machine takes microseconds
 * to answer, so ask once and pass the answer on. */
static inline bool cpu_has_avx2(void)
{
    const unsigned features = bit_OSXSAVE | bit_AVX | bit_FMA, saved_state = 6;
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & features) != features)
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & saved_state) == saved_state && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#else
static inline bool cpu_has_avx2(void)
{
    return false;
}
#endif

#endif
