/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Shows GLib's locks to ThreadSanitizer, which cannot see the futexes that they are made of.
 * Linked into a program, these stand in front of GLib's own, for libvips too. */

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void __tsan_acquire(void *address);
void __tsan_release(void *address);
// NOLINTEND(bugprone-reserved-identifier)

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

void g_mutex_lock(void *mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(void *mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(void *condition, void *mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(condition, mutex);
  __tsan_acquire(mutex);
}

int g_cond_wait_until(void *condition, void *mutex, int64_t end) {
  __tsan_release(mutex);
  const int signalled = REAL(g_cond_wait_until)(condition, mutex, end);
  __tsan_acquire(mutex);
  return signalled;
}

int g_once_init_enter(volatile void *location) {
  const int is_first = REAL(g_once_init_enter)(location);
  __tsan_acquire((void *)location);
  return is_first;
}

void g_once_init_leave(volatile void *location, uintptr_t result) {
  __tsan_release((void *)location);
  REAL(g_once_init_leave)(location, result);
}
