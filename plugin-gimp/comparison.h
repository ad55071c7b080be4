/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A widget that shows one part of a picture at 100%, before and after, side by side.
 * Dragging, scrolling and a small map of the whole picture move that part.
 *
 * It emits "moved" when the part changes. */

#ifndef FG_GIMP_COMPARISON_H
#define FG_GIMP_COMPARISON_H

#include <libgimp/gimpui.h>

G_DECLARE_FINAL_TYPE(FgComparison, fg_comparison, FG, COMPARISON, GtkGrid)

FgComparison *fg_comparison_new(void);

/* The map, for the caller to place. */
GtkWidget *fg_comparison_get_map(FgComparison *self);

/* Forgets the result, and looks at the middle of the focus. selection may be NULL. */
void fg_comparison_set_picture(FgComparison *self, GeglBuffer *before, GeglBuffer *selection,
                               const GeglRectangle *focus);

/* The result for any part of the picture. Elsewhere both sides show the picture. */
void fg_comparison_set_result(FgComparison *self, GeglBuffer *after);

GeglRectangle fg_comparison_get_visible(FgComparison *self);

#endif
