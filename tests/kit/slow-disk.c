// Preloaded into Pi, this delays each file that the addon opens, looks at or lists. Pi's own files stay fast.
// Each such call on Pi's event loop also adds a line to the file that ON_EVENT_LOOP names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DELAY_MICROSECONDS 10000

static void delay_if_ours(void *caller, const char *function) {
  Dl_info found;
  if (!dladdr(caller, &found) || !strstr(found.dli_fname, "pi-brief.node")) return;
  FILE *log = gettid() == getpid() ? fopen(getenv("ON_EVENT_LOOP"), "a") : NULL;
  if (log) {
    fprintf(log, "%s\n", function);
    fclose(log);
  }
  usleep(DELAY_MICROSECONDS);
}

// None of these takes more than five arguments, and each of those fits a register.
#define SLOW(name)                                                           \
  long slow_##name(long a, long b, long c, long d, long e) __asm__(#name);   \
  long slow_##name(long a, long b, long c, long d, long e) {                 \
    static long (*real)(long, long, long, long, long);                       \
    if (!real) real = dlsym(RTLD_NEXT, #name);                               \
    delay_if_ours(__builtin_return_address(0), #name);                       \
    return real(a, b, c, d, e);                                              \
  }

SLOW(open64)
SLOW(opendir)
SLOW(statx)
SLOW(stat64)
SLOW(lstat64)
SLOW(realpath)
SLOW(mkdir)
