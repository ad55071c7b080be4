/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Keeps a comparison's result in step with its view and the settings, on a thread
 * of its own. Alignment is repeated only when the frames or the setup change. */

#ifndef FG_GIMP_PREVIEW_H
#define FG_GIMP_PREVIEW_H

#include "comparison.h"

typedef struct FgPreview FgPreview;

/* message is NULL where there is nothing to tell the user. */
typedef void (*FgStatusFunc)(gboolean busy, const char *message, gpointer data);

FgPreview *fg_preview_new(FgComparison *view, GimpProcedureConfig *config, FgStatusFunc status,
                          gpointer data);
void fg_preview_free(FgPreview *preview);

/* flash may be NULL. */
void fg_preview_set_frames(FgPreview *preview, GeglBuffer *photo, GeglBuffer *flash);

#endif
