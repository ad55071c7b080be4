/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "colour/codes.h"
#include "kernels/simd.h"

#ifdef FG_X86

/* Each step moves 16 bytes, of which 12 count. So it must stay two pixels short of the end. */
enum { STEP = 4, REACH = 6 };

static int to_floats(const guint8 *codes, float *pixels, int count) {
  const __m128i spread = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
  gssize done = 0;
  for (; done + REACH <= count; done += STEP) {
    __m128i rgba = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(codes + 3 * done)), spread) |
                   _mm_set1_epi32(~0xffffff);
    const __m128i pairs[] = {rgba, _mm_unpackhi_epi64(rgba, rgba)};
    FG_UNROLL (i, 2)
      _mm256_storeu_ps(pixels + 4 * done + 8 * i,
                       _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(pairs[i])) / 255);
  }
  return (int)done;
}

static int from_floats(const float *pixels, guint8 *codes, int count) {
  const __m128i gather = _mm_setr_epi8(0, 1, 2, 8, 9, 10, 4, 5, 6, 12, 13, 14, -1, -1, -1, -1);
  gssize done = 0;
  for (; done + REACH <= count; done += STEP) {
    /* Packing clips what is below zero, where NaN also lands. */
    __m256i pairs[2];
    FG_UNROLL (i, 2)
      pairs[i] = _mm256_cvttps_epi32(
          _mm256_min_ps(_mm256_set1_ps(255), _mm256_loadu_ps(pixels + 4 * done + 8 * i) * 255) +
          0.5F);
    __m256i words = _mm256_packs_epi32(pairs[0], pairs[1]);
    __m128i rgba =
        _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((void *)(codes + 3 * done), _mm_shuffle_epi8(rgba, gather));
  }
  return (int)done;
}

const FgCodeKernels FG_BUILD(fg_code_kernels) = {to_floats, from_floats};

#else

const FgCodeKernels FG_BUILD(fg_code_kernels) = {0};

#endif
