/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The flash denoise module's controls, and what they share with its pipes. */

#ifndef FG_FLASHDENOISE_GUI_H
#define FG_FLASHDENOISE_GUI_H

#include "chooser.h"

typedef struct {
  GtkWidget *align, *trust;
  FgChooser *flash;
  gboolean show_trust; /* a view, so no edit stores it and no export shows it */
  const char *notice;  /* the darkroom pipe's latest, which outlasts gui_update() */
} dt_iop_flashdenoise_gui_data_t;

#endif
