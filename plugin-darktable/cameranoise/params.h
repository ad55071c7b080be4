/* SPDX-License-Identifier: GPL-3.0-or-later */

/* What an edit stores. Any change needs a new version and a legacy_params(). */

#ifndef FG_CAMERANOISE_PARAMS_H
#define FG_CAMERANOISE_PARAMS_H

#include "host.h"

DT_MODULE_INTROSPECTION(1, FgNoiseParams);

typedef struct FgNoiseParams {
  int model_version;
  int camera;
  float iso;
  float amount;
  float luma;
  float chroma;
  float grain_size;
  float shadows;
  float midtones;
  float highlights;
  gboolean keep_tones; // $DEFAULT: TRUE
  gboolean noise_only;
  gboolean fixed_seed;
  int seed; // $MIN: 0 $MAX: 9999999
  char matched_file[256];
  char profile[4096];
} FgNoiseParams;

G_STATIC_ASSERT(sizeof((FgNoiseParams *)0)->profile >= FLASHGRAIN_PROFILE_SIZE);

#endif
