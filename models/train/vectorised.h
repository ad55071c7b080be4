/* SPDX-License-Identifier: GPL-3.0-or-later */

#ifndef TRAIN_VECTORISED_H
#define TRAIN_VECTORISED_H

/* Builds a function for AVX2 as well, and picks at load time. */
#ifdef FG_HAVE_X86_BUILDS
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#endif
