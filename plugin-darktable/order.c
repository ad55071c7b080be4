/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "order.h"

#include "library.h"

#ifdef G_OS_WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

const FgPlace fg_places[2] = {{"flashdenoise", "denoiseprofile"}, {"cameranoise", "grain"}};

#define ANY_INSTANCE (-1)

/* Exported by darktable, but declared in no header. */
extern const dt_iop_order_entry_t *built_in_orders[DT_IOP_ORDER_LAST] __asm__("_iop_order_tables");

/* A later instance follows the others of its kind. */
static GList *add_entry(GList *order, const FgPlace *place, int instance) {
  if (dt_ioppr_get_iop_order_link(order, place->operation, instance))
    return order;
  GList *next = dt_ioppr_get_iop_order_link(order, place->operation, ANY_INSTANCE);
  if (!next)
    next = dt_ioppr_get_iop_order_link(order, place->neighbour, ANY_INSTANCE);
  if (!next)
    return order;
  while (g_str_equal(((dt_iop_order_entry_t *)next->data)->operation, place->operation))
    next = next->next;
  dt_iop_order_entry_t *entry = g_memdup2(next->data, sizeof *entry);
  g_strlcpy(entry->operation, place->operation, sizeof entry->operation);
  entry->instance = instance;
  entry->o.iop_order--;
  return g_list_insert_before(order, next, entry);
}

static GList *add_first_instances(GList *order) {
  for (const FgPlace *place = fg_places; place < fg_places + G_N_ELEMENTS(fg_places); place++)
    order = add_entry(order, place, 0);
  return order;
}

static GList *remove_entry(GList *order, GList *link) {
  g_free(link->data);
  return g_list_delete_link(order, link);
}

/* ---- Built-in orders ---- */

static gboolean make_writable(void *start, gsize size) {
#ifdef G_OS_WIN32
  DWORD before;
  return VirtualProtect(start, size, PAGE_READWRITE, &before);
#else
  gsize offset = (guintptr)start % sysconf(_SC_PAGESIZE);
  return mprotect((char *)start - offset, size + offset, PROT_READ | PROT_WRITE) == 0;
#endif
}

/* Images store the number of a built-in order, so they stay as they are without Flashgrain. */
static void extend_built_in_orders(void) {
  if (!make_writable((void *)built_in_orders, sizeof built_in_orders))
    return;
  for (dt_iop_order_t kind = DT_IOP_ORDER_LEGACY; kind < DT_IOP_ORDER_LAST; kind++) {
    GList *order = add_first_instances(dt_ioppr_get_iop_order_list_version(kind));
    dt_iop_order_entry_t *entry = g_new0(dt_iop_order_entry_t, g_list_length(order) + 1);
    built_in_orders[kind] = entry;
    for (const GList *link = order; link; link = link->next)
      *entry++ = *(dt_iop_order_entry_t *)link->data;
    dt_ioppr_iop_order_list_free(order);
  }
}

/* ---- Stored orders ----
 *
 * An image with a custom order or several instances of any module stores the whole list. It must
 * name each of our instances that the history uses, or darktable drops that edit. And it should
 * not name a module that the image does not use. A trigger holds both whenever darktable writes. */

static GList *parse_with_our_modules(const char *stored) {
  /* Pasting a second instance into an order without a first puts it past the end. */
  g_autofree char *text = g_strdup(stored);
  char *last = strstr(text, ",gamma,0");
  if (last)
    last[strlen(",gamma,0")] = '\0';
  return add_first_instances(dt_ioppr_deserialize_text_iop_order_list(text));
}

static GList *remove_if_in_default_place(GList *order, const FgPlace *place) {
  GList *link = dt_ioppr_get_iop_order_link(order, place->operation, 0);
  if (link && link->next == dt_ioppr_get_iop_order_link(order, place->neighbour, ANY_INSTANCE))
    return remove_entry(order, link);
  return order;
}

/* flashgrain_order_kind(list) */
static void sql_order_kind(sqlite3_context *context, int count, sqlite3_value **arguments) {
  GList *order = parse_with_our_modules((const char *)sqlite3_value_text(arguments[0]));
  sqlite3_result_int(context,
                     order ? dt_ioppr_get_iop_order_list_kind(order) : DT_IOP_ORDER_CUSTOM);
  dt_ioppr_iop_order_list_free(order);
}

/* flashgrain_order_list(list, "operation,instance,..." in use or NULL, whether there is a history).
 * darktable reads a new image's order back before it has one, and then needs both modules. */
static void sql_order_list(sqlite3_context *context, int count, sqlite3_value **arguments) {
  GList *order = parse_with_our_modules((const char *)sqlite3_value_text(arguments[0]));
  if (!order) {
    sqlite3_result_value(context, arguments[0]);
    return;
  }
  gboolean is_custom = dt_ioppr_get_iop_order_list_kind(order) == DT_IOP_ORDER_CUSTOM;
  const char *used_text = (const char *)sqlite3_value_text(arguments[1]);
  g_auto(GStrv) used = g_strsplit(used_text ? used_text : "", ",", -1);
  for (const FgPlace *place = fg_places; place < fg_places + G_N_ELEMENTS(fg_places); place++) {
    for (char **pair = used; pair[0] && pair[1]; pair += 2)
      if (g_str_equal(pair[0], place->operation))
        order = add_entry(order, place, (int)g_ascii_strtoll(pair[1], NULL, 10));
    if (sqlite3_value_int(arguments[2]) && !g_strv_contains((const char **)used, place->operation))
      order = remove_if_in_default_place(order, place);
  }
  if (is_custom || dt_ioppr_has_multiple_instances(order))
    sqlite3_result_text(context, dt_ioppr_serialize_text_iop_order_list(order), -1, g_free);
  dt_ioppr_iop_order_list_free(order);
}

static void watch_stored_orders(void) {
  fg_library_function("flashgrain_order_kind", 1, sql_order_kind);
  fg_library_function("flashgrain_order_list", 3, sql_order_list);
  fg_library_run(
      "CREATE TEMP TRIGGER flashgrain_order AFTER UPDATE OF iop_list ON main.module_order"
      " WHEN NEW.iop_list NOT NULL BEGIN"
      "  UPDATE module_order SET version = flashgrain_order_kind(iop_list),"
      "   iop_list = flashgrain_order_list(iop_list,"
      "    (SELECT group_concat(DISTINCT operation || ',' || multi_priority) FROM main.history"
      "     WHERE imgid = NEW.imgid AND operation IN " FG_OPERATIONS "),"
      "    EXISTS (SELECT 1 FROM main.history WHERE imgid = NEW.imgid))"
      "  WHERE imgid = NEW.imgid;"
      " END;"
      "CREATE TEMP TRIGGER flashgrain_order_in_use AFTER UPDATE OF history_end ON main.images"
      " BEGIN UPDATE module_order SET iop_list = iop_list WHERE imgid = NEW.id; END");
}

gboolean fg_order_is_extended(void) {
  return dt_ioppr_get_iop_order_link(darktable.iop_order_list, fg_places[0].operation, 0) != NULL;
}

void fg_order_extend(void) {
  darktable.iop_order_list = add_first_instances(darktable.iop_order_list);
  extend_built_in_orders();
  watch_stored_orders();
}

void fg_order_join(dt_iop_module_t *self) {
  dt_develop_t *develop = self->dev;
  develop->iop_order_list = add_first_instances(develop->iop_order_list);
  const dt_iop_order_entry_t *entry =
      dt_ioppr_get_iop_order_entry(develop->iop_order_list, self->op, 0);
  if (entry && self->multi_priority == 0 && self->iop_order == INT_MAX)
    self->iop_order = entry->o.iop_order;
}

void fg_order_restore(dt_imgid_t image, const char *operation, const char *earlier_order) {
  GList *earlier = dt_ioppr_deserialize_text_iop_order_list(earlier_order);
  GList *order = dt_ioppr_get_iop_order_list(image, FALSE);
  GList *next = NULL;
  for (const GList *link = g_list_last(earlier); link; link = link->prev) {
    const dt_iop_order_entry_t *entry = link->data;
    GList *present = dt_ioppr_get_iop_order_link(order, entry->operation, entry->instance);
    if (g_str_equal(entry->operation, operation)) {
      if (present)
        order = remove_entry(order, present);
      order = g_list_insert_before(order, next, g_memdup2(entry, sizeof *entry));
      present = dt_ioppr_get_iop_order_link(order, entry->operation, entry->instance);
    }
    if (present)
      next = present;
  }
  dt_ioppr_write_iop_order_list(order, image);
  dt_ioppr_iop_order_list_free(order);
  dt_ioppr_iop_order_list_free(earlier);
}
