/* SPDX-License-Identifier: GPL-3.0-or-later */

#ifndef FG_GIMP_DENOISE_DIALOG_H
#define FG_GIMP_DENOISE_DIALOG_H

#include "flash.h"
#include "procedures.h"

/* Edits the call's config and the flash, and the photo if the user swaps the two.
 * FALSE if the user cancels. */
gboolean fg_denoise_dialog_run(const FgCall *call, GimpDrawable **photo, FgFlash *flash);

#endif
