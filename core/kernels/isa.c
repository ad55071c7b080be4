/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/isa.h"

const char *fg_isa_name(FgIsa isa) {
  static const char *const names[FG_ISA_COUNT] = {"reference", "portable", "avx2", "avx512"};
  return names[isa];
}

static FgIsa best_supported(void) {
#if defined(FG_EMULATED)
  return FG_ISA_AVX512;
#elif defined(FG_HAVE_X86_BUILDS)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return FG_ISA_PORTABLE;
  gboolean avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? FG_ISA_AVX512 : FG_ISA_AVX2;
#else
  return FG_ISA_PORTABLE;
#endif
}

FgIsa fg_isa(void) {
  FgIsa best = best_supported();
  const char *limit = g_getenv("FLASHGRAIN_ISA");
  for (FgIsa isa = FG_ISA_REFERENCE; isa < best; isa++)
    if (g_strcmp0(limit, fg_isa_name(isa)) == 0)
      return isa;
  return best;
}
