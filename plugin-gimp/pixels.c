/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "pixels.h"

#include "procedures.h"

static GeglBuffer *copy_region(GeglBuffer *buffer, const GeglRectangle *region) {
  if (!region)
    return gegl_buffer_dup(buffer);
  g_autoptr(GeglBuffer) part = gegl_buffer_create_sub_buffer(buffer, region);
  return gegl_buffer_dup(part);
}

GeglBuffer *fg_copy_pixels(GimpDrawable *drawable, const GeglRectangle *region) {
  g_autoptr(GeglBuffer) remote = gimp_drawable_get_buffer(drawable);
  return copy_region(remote, region);
}

GeglBuffer *fg_copy_selection(GimpDrawable *drawable, const GeglRectangle *region) {
  GimpImage *image = gimp_item_get_image(GIMP_ITEM(drawable));
  if (gimp_selection_is_empty(image))
    return NULL;
  int x, y;
  gimp_drawable_get_offsets(drawable, &x, &y);
  GimpDrawable *selection = GIMP_DRAWABLE(gimp_image_get_selection(image));
  g_autoptr(GeglBuffer) remote = fg_move_pixels(gimp_drawable_get_buffer(selection), -x, -y);
  return copy_region(remote, region);
}

GeglBuffer *fg_move_pixels(GeglBuffer *buffer, int x, int y) {
  const GeglRectangle *extent = gegl_buffer_get_extent(buffer);
  GeglBuffer *view = g_object_new(GEGL_TYPE_BUFFER, "source", buffer, "shift-x", -x, "shift-y", -y,
                                  "x", extent->x + x, "y", extent->y + y, "width", extent->width,
                                  "height", extent->height, NULL);
  g_object_unref(buffer);
  return view;
}

gboolean fg_selected_region(GimpDrawable *drawable, GeglRectangle *region, GError **error) {
  return gimp_drawable_mask_intersect(drawable, &region->x, &region->y, &region->width,
                                      &region->height) ||
         fg_refuse(error, _("The selection lies outside “%s”."), drawable);
}

static FlashgrainRect extent_of(GeglBuffer *buffer) {
  const GeglRectangle *extent = gegl_buffer_get_extent(buffer);
  return (FlashgrainRect){extent->x, extent->y, extent->width, extent->height};
}

static GeglRectangle rectangle_of(const FlashgrainBuffer *region) {
  return (GeglRectangle){region->rect.x, region->rect.y, region->rect.width, region->rect.height};
}

static void read_region(const FlashgrainBuffer *region, gpointer buffer) {
  GeglRectangle rectangle = rectangle_of(region);
  gegl_buffer_get(buffer, &rectangle, 1.0, babl_format("R'G'B'A float"), region->pixels,
                  (int)(region->stride * sizeof(float)), GEGL_ABYSS_NONE);
}

static void write_region(const FlashgrainBuffer *region, gpointer buffer) {
  GeglRectangle rectangle = rectangle_of(region);
  gegl_buffer_set(buffer, &rectangle, 0, babl_format("R'G'B'A float"), region->pixels,
                  (int)(region->stride * sizeof(float)));
}

FlashgrainSource fg_gegl_source(GeglBuffer *buffer) {
  return (FlashgrainSource){extent_of(buffer), read_region, buffer};
}

FlashgrainSink fg_gegl_sink(GeglBuffer *buffer) {
  return (FlashgrainSink){extent_of(buffer), write_region, buffer};
}

/* Never cancels: GIMP's Cancel button ends the whole process. */
static gboolean show_progress(double fraction, gpointer data) {
  const FgProgressSpan *span = data;
  gimp_progress_update(span->start + fraction * (span->end - span->start));
  return TRUE;
}

FlashgrainRun fg_run_with_progress(const FgProgressSpan *span) {
  return (FlashgrainRun){gimp_get_num_processors(), show_progress, (gpointer)span};
}
