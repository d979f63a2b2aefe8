/* Stands in for wasi-libc's header, whose assert prints and so would import WASI. JavaScript reports the trap. */
#ifndef GLUE_ASSERT_H
#define GLUE_ASSERT_H

#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#define static_assert _Static_assert

#endif
