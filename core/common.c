/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "common.h"

#include <libintl.h>

#define ALIGNMENT 64
/* Leaves room to add margins to any coordinate without overflow. */
#define MAX_COORDINATE (1 << 30)

G_DEFINE_QUARK(flashgrain - error - quark, flashgrain_error)

const char *flashgrain_translate(const char *text) {
  static gsize bound;
  if (g_once_init_enter(&bound)) {
    bindtextdomain(GETTEXT_PACKAGE, FLASHGRAIN_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    g_once_init_leave(&bound, 1);
  }
  return dgettext(GETTEXT_PACKAGE, text);
}

/* GLib's aligned allocator aborts on failure, which a plugin must not. */
gpointer fg_try_alloc0(gsize size) {
  guint8 *block = g_try_malloc0(size + ALIGNMENT);
  if (!block)
    return NULL;
  guint8 offset = ALIGNMENT - (guintptr)block % ALIGNMENT;
  block[offset - 1] = offset;
  return block + offset;
}

void fg_free(gpointer memory) {
  guint8 *aligned = memory;
  if (aligned)
    g_free(aligned - aligned[-1]);
}

gboolean fg_out_of_memory(GError **error) {
  g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_RESOURCES, _("Not enough memory"));
  return FALSE;
}

void fg_controls_reset(const FlashgrainControl *controls, gsize count, gpointer settings) {
  for (gsize i = 0; i < count; i++)
    G_STRUCT_MEMBER(double, settings, controls[i].offset) = controls[i].default_value;
}

gboolean fg_controls_check(const FlashgrainControl *controls, gsize count, gconstpointer settings,
                           GError **error) {
  for (const FlashgrainControl *control = controls; control < controls + count; control++) {
    double value = G_STRUCT_MEMBER(double, settings, control->offset);
    /* Hosts store floats, so a value at a limit can come back just past it. */
    if (!((float)value >= (float)control->minimum && (float)value <= (float)control->maximum)) {
      g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING,
                  _("%s must be between %g and %g, not %g"), control->name, control->minimum,
                  control->maximum, value);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean flashgrain_check_size(gint64 width, gint64 height, GError **error) {
  if (width <= 0 || height <= 0) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE, _("The image is empty"));
    return FALSE;
  }
  if (width > FLASHGRAIN_MAX_PIXELS / height) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE,
                _("The image is %.0f x %.0f pixels, and the limit is 1 gigapixel"), (double)width,
                (double)height);
    return FALSE;
  }
  return TRUE;
}

static gboolean check_rect(FlashgrainRect rect, GError **error) {
  if (!flashgrain_check_size(rect.width, rect.height, error))
    return FALSE;
  if (MIN(rect.x, rect.y) < -MAX_COORDINATE || rect.x > MAX_COORDINATE - rect.width ||
      rect.y > MAX_COORDINATE - rect.height) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE,
                        _("The image lies too far from the origin"));
    return FALSE;
  }
  return TRUE;
}

gboolean fg_check_source(const FlashgrainSource *source, GError **error) {
  return check_rect(source->bounds, error);
}

gboolean fg_check_render(const FlashgrainSource *source, double scale, const FlashgrainSink *sink,
                         GError **error) {
  if (!fg_check_source(source, error) || !check_rect(sink->region, error))
    return FALSE;
  if (!(scale >= 1e-4 && scale <= 1e4)) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING, _("Cannot render at scale %g"),
                scale);
    return FALSE;
  }
  FlashgrainRect inside = fg_rect_intersect(source->bounds, sink->region);
  if (inside.width != sink->region.width || inside.height != sink->region.height) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SIZE,
                        _("The region to render is not inside the image"));
    return FALSE;
  }
  return TRUE;
}
