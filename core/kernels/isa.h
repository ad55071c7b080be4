/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Chooses among the builds of a kernel file, one for each instruction set. */

#ifndef FG_ISA_H
#define FG_ISA_H

#include <glib.h>

typedef enum {
  FG_ISA_REFERENCE, /* one float at a time */
  FG_ISA_PORTABLE,  /* four, as every 64-bit processor can */
  FG_ISA_AVX2,
  FG_ISA_AVX512,
  FG_ISA_COUNT,
} FgIsa;

/* The widest vector of any build, in floats. Pad rows by it. */
#define FG_MAX_LANES 16

const char *fg_isa_name(FgIsa isa);

/* The best this processor runs. FLASHGRAIN_ISA, a name from above, can lower it. */
FgIsa fg_isa(void);

#ifdef FG_HAVE_X86_BUILDS
#define FG_X86_BUILDS(name) , &name##_avx2, &name##_avx512
#else
#define FG_X86_BUILDS(name)
#endif

/* Declares the tables that a kernel file defines as FG_BUILD(name), and name(isa) to pick one. */
#define FG_DECLARE_KERNELS(Table, name)                                                            \
  extern const Table name##_reference, name##_portable, name##_avx2, name##_avx512;                \
  static inline const Table *name(FgIsa isa) {                                                     \
    const Table *builds[FG_ISA_COUNT] = {&name##_reference, &name##_portable FG_X86_BUILDS(name)}; \
    return builds[isa];                                                                            \
  }

#endif
