/* SPDX-License-Identifier: GPL-3.0-or-later */

/* What an edit stores. Any change needs a new version and a legacy_params(). */

#ifndef FG_FLASHDENOISE_PARAMS_H
#define FG_FLASHDENOISE_PARAMS_H

#include "host.h"

DT_MODULE_INTROSPECTION(1, FgDenoiseParams);

/* The flash file is a bare name if it lies beside the photo, and empty for none. The two digests
 * say which photo it was chosen for: the MD5 of its bytes, and of its name and capture time. */
typedef struct FgDenoiseParams {
  int model_version;
  float strength;
  float luma;
  float chroma;
  float flash_detail;
  gboolean align; // $DEFAULT: TRUE
  char photo_content[36];
  char photo_capture[36];
  char flash_file[4096];
} FgDenoiseParams;

#endif
