/* The starter is the command without what needs a library, linked statically, since loading libc takes longer than a
 * translation. `make install` puts it in bin, and the whole command in libexec. They share their objects, but for the
 * few that are compiled again with IS_STARTER.
 *
 * At the first thing that it cannot do, the starter hands over: the whole command takes its place and starts from the
 * beginning. So until then nothing may happen that cannot happen twice. The starter holds its messages back, hands over
 * before it would read a pipe, and has only the commands that read all their input before they write. */
#ifndef SYSTEM_STARTER_H
#define SYSTEM_STARTER_H

#include "base/common.h"

/* Returns false if memory runs out. */
bool system_prepare_hand_over(int argc, char **argv);

_Noreturn void system_hand_over(void);

#endif
