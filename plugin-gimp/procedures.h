/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The plug-in's procedures, and what they share. */

#ifndef FG_GIMP_PROCEDURES_H
#define FG_GIMP_PROCEDURES_H

#include <libgimp/gimp.h>

#include "translate.h"

/* One call of a procedure. */
typedef struct {
  GimpProcedure *procedure;
  GimpProcedureConfig *config;
  GimpRunMode mode;
  GimpDrawable *drawable;
} FgCall;

typedef struct {
  const char *name;
  void (*describe)(GimpProcedure *procedure);
  /* FALSE with no error means that the user cancelled. */
  gboolean (*run)(const FgCall *call, GError **error);
} FgProcedure;

extern const FgProcedure fg_denoise_procedure, fg_match_procedure, fg_exif_noise_procedure;

/* Sets the error from a message whose %s is the drawable's name, and returns FALSE. */
gboolean fg_refuse(GError **error, const char *message, GimpDrawable *drawable);

/* Sets the error to that of the last call to GIMP, and returns FALSE. */
gboolean fg_gimp_failed(GError **error);

#endif
