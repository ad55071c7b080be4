/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The vector type of a kernel file. Such a file is compiled once for each
 * instruction set, with FG_LANES floats to a vector, and uses C's operators on it.
 * Kernels work on whole vectors only: a scalar tail would round differently. */

#ifndef FG_SIMD_H
#define FG_SIMD_H

#include "kernels/isa.h"

#include <math.h>
#include <string.h>

#if FG_LANES == 16
#define FG_BUILD(name) name##_avx512
#define FG_X86(operation) _mm512_##operation
#elif FG_LANES == 8
#define FG_BUILD(name) name##_avx2
#define FG_X86(operation) _mm256_##operation
#elif FG_LANES == 4
#define FG_BUILD(name) name##_portable
#else
#define FG_BUILD(name) name##_reference
#endif

#if defined(FG_X86) && defined(FG_EMULATED)
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#elif defined(FG_X86)
#include <immintrin.h>
#endif

#define FG_INLINE static inline __attribute__((always_inline))

/* A short loop whose arrays must end up in registers. */
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FG_UNROLL(i, count) _Pragma("GCC unroll 16") for (gssize i = 0; i < (count); i++)

typedef float vec __attribute__((vector_size(4 * FG_LANES)));
typedef gint32 ivec __attribute__((vector_size(4 * FG_LANES)));
typedef guint32 uvec __attribute__((vector_size(4 * FG_LANES)));

FG_INLINE vec vec_load(const float *from) {
  vec value;
  memcpy(&value, from, sizeof value);
  return value;
}

FG_INLINE void vec_store(float *to, vec value) {
  memcpy(to, &value, sizeof value);
}

FG_INLINE vec vec_of(float value) {
  return value - (vec){0};
}

/* 0, 1, 2... */
FG_INLINE vec vec_lane_numbers(void) {
  static const float numbers[FG_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return vec_load(numbers);
}

/* mask is the result of a comparison. */
FG_INLINE vec vec_select(ivec mask, vec yes, vec no) {
  return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

FG_INLINE vec vec_abs(vec value) {
  return (vec)((ivec)value & G_MAXINT32);
}

/* vec_min and vec_max give b where either is NaN. */
FG_INLINE vec vec_min(vec a, vec b) {
#ifdef FG_X86
  return FG_X86(min_ps)(a, b);
#else
  return vec_select(a < b, a, b);
#endif
}

FG_INLINE vec vec_max(vec a, vec b) {
#ifdef FG_X86
  return FG_X86(max_ps)(a, b);
#else
  return vec_select(a > b, a, b);
#endif
}

FG_INLINE vec vec_clamp(vec value, float low, float high) {
  return vec_min(vec_max(value, vec_of(low)), vec_of(high));
}

FG_INLINE vec vec_sqrt(vec value) {
#ifdef FG_X86
  return FG_X86(sqrt_ps)(value);
#else
  for (int lane = 0; lane < FG_LANES; lane++)
    value[lane] = sqrtf(value[lane]);
  return value;
#endif
}

/* Relative error under 1e-5, for arguments within +-80. */
FG_INLINE vec vec_exp(vec value) {
  vec power = vec_clamp(value, -80, 80) * (float)(1 / G_LN2);
  ivec whole = __builtin_convertvector(power + 127.5F, ivec);
  vec x = (power - __builtin_convertvector(whole - 127, vec)) * (float)G_LN2;
  vec series = 1 + x * (1 + x * (0.5F + x * (1.F / 6 + x * (1.F / 24 + x * (1.F / 120)))));
  return series * (vec)(whole << 23);
}

#endif
