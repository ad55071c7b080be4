/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "comparison.h"

#include "translate.h"

#define PANE_SIZE 400
#define MAP_SIZE 170
#define SCROLL_STEP 40

struct _FgComparison { // NOLINT(bugprone-reserved-identifier): GObject's naming
  GtkGrid parent;
  GeglBuffer *before, *after, *selection;
  GimpPreviewArea *before_pane, *after_pane, *map;
  GPtrArray *gestures;
  double centre_x, centre_y; /* in the picture */
  double drag_x, drag_y;     /* the centre when a drag began */
  double map_scale;
};

G_DEFINE_TYPE(FgComparison, fg_comparison, GTK_TYPE_GRID)

GeglRectangle fg_comparison_get_visible(FgComparison *self) {
  if (!self->before)
    return (GeglRectangle){0};
  int full_width = gegl_buffer_get_width(self->before);
  int full_height = gegl_buffer_get_height(self->before);
  int width = MIN(full_width, gtk_widget_get_allocated_width(GTK_WIDGET(self->after_pane)));
  int height = MIN(full_height, gtk_widget_get_allocated_height(GTK_WIDGET(self->after_pane)));
  return (GeglRectangle){CLAMP((int)self->centre_x - width / 2, 0, full_width - width),
                         CLAMP((int)self->centre_y - height / 2, 0, full_height - height), width,
                         height};
}

/* ---- Drawing ---- */

static guchar *get_bytes(GeglBuffer *buffer, const GeglRectangle *region, double scale,
                         const char *format_name) {
  const Babl *format = babl_format(format_name);
  guchar *bytes =
      g_malloc_n((gsize)region->width * region->height, babl_format_get_bytes_per_pixel(format));
  gegl_buffer_get(buffer, region, scale, format, bytes, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  return bytes;
}

static void draw_picture(GimpPreviewArea *area, GeglBuffer *picture, const GeglRectangle *region,
                         double scale) {
  g_autofree guchar *bytes = get_bytes(picture, region, scale, "R'G'B'A u8");
  gimp_preview_area_draw(area, 0, 0, region->width, region->height, GIMP_RGBA_IMAGE, bytes,
                         region->width * 4);
}

static void draw_result(FgComparison *self, const GeglRectangle *visible) {
  GeglRectangle part;
  if (!self->after ||
      !gegl_rectangle_intersect(&part, visible, gegl_buffer_get_extent(self->after)))
    return;
  int x = part.x - visible->x, y = part.y - visible->y, stride = part.width * 4;
  g_autofree guchar *after = get_bytes(self->after, &part, 1, "R'G'B'A u8");
  if (!self->selection) {
    gimp_preview_area_draw(self->after_pane, x, y, part.width, part.height, GIMP_RGBA_IMAGE, after,
                           stride);
    return;
  }
  g_autofree guchar *before = get_bytes(self->before, &part, 1, "R'G'B'A u8");
  g_autofree guchar *mask = get_bytes(self->selection, &part, 1, "Y u8");
  gimp_preview_area_mask(self->after_pane, x, y, part.width, part.height, GIMP_RGBA_IMAGE, before,
                         stride, after, stride, mask, part.width);
}

static void draw_panes(FgComparison *self) {
  GeglRectangle visible = fg_comparison_get_visible(self);
  if (gegl_rectangle_is_empty(&visible))
    return;
  draw_picture(self->before_pane, self->before, &visible, 1);
  draw_picture(self->after_pane, self->before, &visible, 1);
  draw_result(self, &visible);
}

static GeglRectangle map_extent(FgComparison *self) {
  return (GeglRectangle){0, 0, MAX(1, gegl_buffer_get_width(self->before) * self->map_scale),
                         MAX(1, gegl_buffer_get_height(self->before) * self->map_scale)};
}

static void draw_map(FgComparison *self) {
  if (!self->before)
    return;
  GeglRectangle extent = map_extent(self);
  draw_picture(self->map, self->before, &extent, self->map_scale);
}

static gboolean outline_visible(FgComparison *self, cairo_t *cairo) {
  GeglRectangle visible = fg_comparison_get_visible(self);
  double scale = self->map_scale;
  cairo_rectangle(cairo, (int)(visible.x * scale) + 0.5, (int)(visible.y * scale) + 0.5,
                  (int)(visible.width * scale) - 1, (int)(visible.height * scale) - 1);
  cairo_set_source_rgba(cairo, 0, 0, 0, 0.6);
  cairo_set_line_width(cairo, 3);
  cairo_stroke_preserve(cairo);
  cairo_set_source_rgb(cairo, 1, 1, 1);
  cairo_set_line_width(cairo, 1);
  cairo_stroke(cairo);
  return GDK_EVENT_PROPAGATE;
}

/* ---- Moving ---- */

static void on_moved(FgComparison *self) {
  draw_panes(self);
  gtk_widget_queue_draw(GTK_WIDGET(self->map));
  g_signal_emit_by_name(self, "moved");
}

static void look_at(FgComparison *self, double x, double y) {
  self->centre_x = x;
  self->centre_y = y;
  GeglRectangle visible = fg_comparison_get_visible(self);
  self->centre_x = visible.x + (visible.width >> 1);
  self->centre_y = visible.y + (visible.height >> 1);
  on_moved(self);
}

static void on_pane_pressed(FgComparison *self) {
  look_at(self, self->centre_x, self->centre_y);
  self->drag_x = self->centre_x;
  self->drag_y = self->centre_y;
}

static void on_pane_dragged(FgComparison *self, double x, double y) {
  look_at(self, self->drag_x - x, self->drag_y - y);
}

static gboolean on_pane_scrolled(FgComparison *self, GdkEvent *event) {
  double x = 0, y = 0;
  GdkScrollDirection direction;
  if (gdk_event_get_scroll_direction(event, &direction)) {
    x = (direction == GDK_SCROLL_RIGHT) - (direction == GDK_SCROLL_LEFT);
    y = (direction == GDK_SCROLL_DOWN) - (direction == GDK_SCROLL_UP);
  }
  gdk_event_get_scroll_deltas(event, &x, &y);
  gboolean sideways = (event->scroll.state & GDK_SHIFT_MASK) != 0;
  look_at(self, self->centre_x + SCROLL_STEP * (sideways ? y : x),
          self->centre_y + SCROLL_STEP * (sideways ? x : y));
  return GDK_EVENT_STOP;
}

static void on_map_pointed(FgComparison *self, G_GNUC_UNUSED double x, G_GNUC_UNUSED double y,
                           GtkGesture *gesture) {
  if (gtk_gesture_get_point(gesture, NULL, &x, &y))
    look_at(self, x / self->map_scale, y / self->map_scale);
}

static void set_hand_cursor(GtkWidget *widget) {
  g_autoptr(GdkCursor) cursor = gdk_cursor_new_from_name(gtk_widget_get_display(widget), "grab");
  gdk_window_set_cursor(gtk_widget_get_window(widget), cursor);
}

/* ---- Building ---- */

static GimpPreviewArea *new_area(FgComparison *self, GCallback pressed, GCallback dragged,
                                 GCallback resized) {
  GtkWidget *area = gimp_preview_area_new();
  g_autoptr(GimpColorConfig) colour = gimp_get_color_configuration();
  gimp_preview_area_set_color_config(GIMP_PREVIEW_AREA(area), colour);
  g_signal_connect(area, "realize", G_CALLBACK(set_hand_cursor), NULL);
  g_signal_connect_object(area, "size-allocate", resized, self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);

  gtk_widget_add_events(area, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                  GDK_BUTTON_MOTION_MASK | GDK_SCROLL_MASK |
                                  GDK_SMOOTH_SCROLL_MASK);
  GtkGesture *drag = gtk_gesture_drag_new(area);
  g_signal_connect_swapped(drag, "drag-begin", pressed, self);
  g_signal_connect_swapped(drag, "drag-update", dragged, self);
  g_ptr_array_add(self->gestures, drag);
  return GIMP_PREVIEW_AREA(area);
}

static GimpPreviewArea *add_pane(FgComparison *self, int column, const char *title) {
  GimpPreviewArea *pane = new_area(self, G_CALLBACK(on_pane_pressed), G_CALLBACK(on_pane_dragged),
                                   G_CALLBACK(on_moved));
  g_object_set(pane, "expand", TRUE, "width-request", PANE_SIZE, "height-request", PANE_SIZE, NULL);
  g_signal_connect_swapped(pane, "scroll-event", G_CALLBACK(on_pane_scrolled), self);
  gtk_grid_attach(GTK_GRID(self), gtk_label_new(title), column, 0, 1, 1);
  gtk_grid_attach(GTK_GRID(self), GTK_WIDGET(pane), column, 1, 1, 1);
  return pane;
}

static void fg_comparison_init(FgComparison *self) {
  self->gestures = g_ptr_array_new_with_free_func(g_object_unref);
  self->before_pane = add_pane(self, 0, _("Before"));
  self->after_pane = add_pane(self, 1, _("After"));
  self->map =
      new_area(self, G_CALLBACK(on_map_pointed), G_CALLBACK(on_map_pointed), G_CALLBACK(draw_map));
  g_object_set(self->map, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_START, NULL);
  g_signal_connect_object(self->map, "draw", G_CALLBACK(outline_visible), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void dispose(GObject *object) {
  FgComparison *self = FG_COMPARISON(object);
  g_clear_pointer(&self->gestures, g_ptr_array_unref);
  g_clear_object(&self->before);
  g_clear_object(&self->after);
  g_clear_object(&self->selection);
  G_OBJECT_CLASS(fg_comparison_parent_class)->dispose(object);
}

static void fg_comparison_class_init(FgComparisonClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_signal_new("moved", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

FgComparison *fg_comparison_new(void) {
  return g_object_new(fg_comparison_get_type(), "column-homogeneous", TRUE, "column-spacing", 4,
                      "row-spacing", 2, NULL);
}

GtkWidget *fg_comparison_get_map(FgComparison *self) {
  return GTK_WIDGET(self->map);
}

void fg_comparison_set_picture(FgComparison *self, GeglBuffer *before, GeglBuffer *selection,
                               const GeglRectangle *focus) {
  g_set_object(&self->before, before);
  g_set_object(&self->selection, selection);
  g_clear_object(&self->after);
  gimp_preview_area_reset(self->before_pane);
  gimp_preview_area_reset(self->after_pane);

  self->map_scale =
      (double)MAP_SIZE / MAX(gegl_buffer_get_width(before), gegl_buffer_get_height(before));
  GeglRectangle map = map_extent(self);
  gtk_widget_set_size_request(GTK_WIDGET(self->map), map.width, map.height);
  gtk_widget_queue_resize(GTK_WIDGET(self->map));
  look_at(self, focus->x + focus->width / 2.0, focus->y + focus->height / 2.0);
}

void fg_comparison_set_result(FgComparison *self, GeglBuffer *after) {
  g_set_object(&self->after, after);
  draw_panes(self);
}
