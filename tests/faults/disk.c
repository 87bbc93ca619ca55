// A failing disk for one `sconce` process, loaded with LD_PRELOAD. It touches only paths under
// FAULT_FOLDER. The file FAULT_PLAN holds "MODE N", and may be rewritten while the process runs:
//
//   count      nothing fails
//   die        SIGKILL at step N; a write gets half of its bytes out first
//   fail       step N alone fails with EIO
//   full       from step N on, whatever needs space fails with ENOSPC
//   readonly   from step N on, everything fails with EROFS
//
// A step is one create, write, copy, sync, truncate, rename, unlink, mkdir or rmdir. Each is added to
// the file FAULT_STEPS. A new plan counts from 1.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { PASS = 0, DIE = -1 };

static const char *folder;
static int plan_file, steps_file;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void start(void) {
  // The programs that Sconce starts get the real disk.
  unsetenv("LD_PRELOAD");
  plan_file = open(getenv("FAULT_PLAN"), O_RDONLY | O_CLOEXEC);
  steps_file = open(getenv("FAULT_STEPS"), O_WRONLY | O_APPEND | O_CLOEXEC);
  folder = getenv("FAULT_FOLDER");
}

static int starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// Gives PASS, DIE or an errno. `name` is absolute, relative to `descriptor`, or NULL for that itself.
static int verdict(const char *verb, int needs_space, int descriptor, const char *name) {
  static char known[32];
  static int steps;
  char link[32], base[PATH_MAX] = "", path[2 * PATH_MAX], plan[32] = "", mode[32] = "";
  if (!name || name[0] != '/') {
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, base, sizeof base - 1) < 0) return PASS;
  }
  snprintf(path, sizeof path, "%s%s%s", base, *base && name ? "/" : "", name ? name : "");
  if (!folder || !starts_with(path, folder)) return PASS;
  const char *inner = path + strlen(folder);
  if (*inner && *inner != '/') return PASS;
  // These are written in the background, so counting them would make N mean something new each run.
  int is_step = !(starts_with(inner, "/logs") || starts_with(inner, "/cache") ||
                  starts_with(inner, "/run/scratch/check-"));

  int at = 0;
  pthread_mutex_lock(&lock);
  if (pread(plan_file, plan, sizeof plan - 1, 0) > 0) sscanf(plan, "%31s %d", mode, &at);
  if (strcmp(plan, known)) strcpy(known, plan), steps = 0;
  if (is_step) steps++, dprintf(steps_file, "%s .%s\n", verb, inner);
  int is_now = is_step && steps == at, has_begun = steps >= at;
  pthread_mutex_unlock(&lock);

  if (!strcmp(mode, "die") && is_now) return DIE;
  if (!strcmp(mode, "fail") && is_now) return EIO;
  if (!strcmp(mode, "full") && has_begun && needs_space) return ENOSPC;
  if (!strcmp(mode, "readonly") && has_begun) return EROFS;
  return PASS;
}

static int refuses(int outcome) {
  if (outcome == DIE) raise(SIGKILL);
  if (outcome != PASS) errno = outcome;
  return outcome != PASS;
}

#define STEP(type, call, parameters, arguments, verb, needs_space, descriptor, name)              \
  type call parameters {                                                                          \
    return refuses(verdict(verb, needs_space, descriptor, name)) ? -1 : REAL(call) arguments;     \
  }

STEP(int, fsync, (int file), (file), "sync", 0, file, NULL)
STEP(int, fdatasync, (int file), (file), "sync", 0, file, NULL)
STEP(int, ftruncate64, (int file, off64_t size), (file, size), "truncate", 0, file, NULL)
STEP(int, rename, (const char *from, const char *to), (from, to), "rename", 0, AT_FDCWD, to)
STEP(int, unlink, (const char *path), (path), "unlink", 0, AT_FDCWD, path)
STEP(int, unlinkat, (int in, const char *path, int flags), (in, path, flags), "unlink", 0, in, path)
STEP(int, rmdir, (const char *path), (path), "rmdir", 0, AT_FDCWD, path)
STEP(int, mkdir, (const char *path, mode_t mode), (path, mode), "mkdir", access(path, F_OK), AT_FDCWD, path)
STEP(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at), (file, bytes, size, at),
     "write", 1, file, NULL)
STEP(ssize_t, copy_file_range,
     (int from, off64_t *read_at, int to, off64_t *write_at, size_t size, unsigned flags),
     (from, read_at, to, write_at, size, flags), "copy", 1, to, NULL)

ssize_t write(int file, const void *bytes, size_t size) {
  int outcome = verdict("write", 1, file, NULL);
  if (outcome == DIE || outcome == EIO) REAL(write)(file, bytes, size / 2);
  return refuses(outcome) ? -1 : REAL(write)(file, bytes, size);
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (flags & O_CREAT && refuses(verdict("create", access(path, F_OK), AT_FDCWD, path))) return -1;
  return REAL(open64)(path, flags, mode);
}
