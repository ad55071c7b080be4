/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The copies are plain tables, which darktable ignores. Temporary triggers keep them current, and
 * those exist only while the modules are loaded. So an entry that the user removes goes from the
 * copy too, and one that darktable erases in our absence does not. */

#include "keeper.h"

#include "library.h"
#include "order.h"

/* The number is the version of these tables. */
#define KEPT "flashgrain1_"

#define ENTRY_COLUMNS                                                                              \
  "module, operation, op_params, enabled, blendop_params, blendop_version, multi_priority,"        \
  " multi_name, multi_name_hand_edited"
#define SHAPE_COLUMNS "formid, form, name, version, points, points_count, source"

typedef struct {
  const char *name, *rows;
} Copy;

/* The entry in force for each of our instances, then the masks and order of those images. */
static const Copy copies[] = {
    {"history",
     "SELECT imgid, num, " ENTRY_COLUMNS " FROM main.history AS entry"
     " JOIN main.images ON id = imgid"
     " WHERE operation IN " FG_OPERATIONS " AND num < history_end AND NOT EXISTS ("
     "  SELECT 1 FROM main.history WHERE imgid = entry.imgid AND operation = entry.operation"
     "   AND multi_priority = entry.multi_priority AND num > entry.num AND num < history_end)"},
    {"masks", "SELECT imgid, num, " SHAPE_COLUMNS " FROM main.masks_history AS shape"
              " WHERE num < (SELECT history_end FROM main.images WHERE id = imgid)"
              " AND EXISTS (SELECT 1 FROM " KEPT "history WHERE imgid = shape.imgid)"},
    {"order", "SELECT imgid, iop_list FROM main.module_order AS stored WHERE iop_list NOT NULL"
              " AND EXISTS (SELECT 1 FROM " KEPT "history WHERE imgid = stored.imgid)"},
};

/* darktable ends each change to a history with one of these. */
static const struct {
  const char *event, *image;
} changes[] = {
    {"INSERT ON main.history_hash", "NEW.imgid"},
    {"UPDATE OF current_hash ON main.history_hash", "NEW.imgid"},
    {"UPDATE OF history_end ON main.images", "NEW.id"},
};

static gboolean copy_library(void) {
  for (const Copy *copy = copies; copy < copies + G_N_ELEMENTS(copies); copy++)
    if (!fg_library_run("DROP TABLE IF EXISTS main." KEPT "%s;"
                        "CREATE TABLE main." KEPT "%s AS %s;"
                        "CREATE INDEX main." KEPT "%s_image ON " KEPT "%s (imgid)",
                        copy->name, copy->name, copy->rows, copy->name, copy->name))
      return FALSE;
  return TRUE;
}

static gboolean follow_changes(void) {
  for (int i = 0; i < (int)G_N_ELEMENTS(changes); i++) {
    g_autoptr(GString) body = g_string_new(NULL);
    for (const Copy *copy = copies; copy < copies + G_N_ELEMENTS(copies); copy++)
      g_string_append_printf(body,
                             "DELETE FROM " KEPT "%s WHERE imgid = %s;"
                             "INSERT INTO " KEPT "%s %s AND imgid = %s;",
                             copy->name, changes[i].image, copy->name, copy->rows,
                             changes[i].image);
    if (!fg_library_run("CREATE TEMP TRIGGER flashgrain_keep_%d AFTER %s BEGIN %s END", i,
                        changes[i].event, body->str))
      return FALSE;
  }
  return TRUE;
}

/* The entry goes on top of those in force. darktable leaves history_end past the end when it
 * erases entries. */
static gboolean restore_entry(dt_imgid_t image, int kept_row) {
  g_autoptr(sqlite3_stmt) query = fg_library_query(
      "SELECT coalesce(max(num) + 1, 0) FROM main.history JOIN main.images ON id = imgid"
      " WHERE id = %d AND num < history_end",
      image);
  if (sqlite3_step(query) != SQLITE_ROW)
    return FALSE;
  int top = sqlite3_column_int(query, 0);
  return fg_library_run(
      "UPDATE main.history SET num = num + 1 WHERE imgid = %d AND num >= %d;"
      "UPDATE main.masks_history SET num = num + 1 WHERE imgid = %d AND num >= %d;"
      "INSERT INTO main.history (imgid, num, " ENTRY_COLUMNS ")"
      " SELECT imgid, %d, " ENTRY_COLUMNS " FROM " KEPT "history WHERE rowid = %d;"
      "UPDATE main.images SET history_end = %d WHERE id = %d",
      image, top, image, top, top, kept_row, top + 1, image);
}

/* An entry that edits a mask holds all of the image's shapes, so erasing it leaves an older set.
 * The top entry gets the last set that we saw, with any shape that the user changed since. */
static gboolean restore_masks(dt_imgid_t image) {
  return fg_library_run(
      "WITH this AS (SELECT id, history_end - 1 AS top FROM main.images WHERE id = %d),"
      " seen AS (SELECT * FROM " KEPT "masks, this WHERE imgid = id),"
      " present AS (SELECT * FROM main.masks_history, this WHERE imgid = id AND num < top),"
      " changed AS (SELECT " SHAPE_COLUMNS " FROM present"
      "  WHERE num = (SELECT max(num) FROM present)"
      "  AND (formid, points, source) NOT IN (SELECT formid, points, source FROM seen))"
      " INSERT INTO main.masks_history (imgid, num, " SHAPE_COLUMNS ")"
      " SELECT id, top, " SHAPE_COLUMNS " FROM seen WHERE num = (SELECT max(num) FROM seen)"
      "  AND formid NOT IN (SELECT formid FROM changed)"
      " UNION ALL SELECT id, top, " SHAPE_COLUMNS " FROM changed, this",
      image);
}

/* Adds each image that it mends to restored. */
static gboolean restore_erased(GArray *restored) {
  if (sqlite3_table_column_metadata(dt_database_get(darktable.db), "main", KEPT "history", NULL,
                                    NULL, NULL, NULL, NULL, NULL) != SQLITE_OK)
    return TRUE;
  /* Materialised, because the loop changes the history that this looks at. */
  g_autoptr(sqlite3_stmt) erased = fg_library_query(
      "WITH erased AS MATERIALIZED ("
      " SELECT imgid, kept.rowid AS kept_row, operation, iop_list, num FROM " KEPT "history AS kept"
      " JOIN main.images ON id = imgid LEFT JOIN " KEPT "order USING (imgid) WHERE NOT EXISTS ("
      "  SELECT 1 FROM main.history WHERE imgid = kept.imgid AND operation = kept.operation))"
      " SELECT imgid, kept_row, operation, iop_list, num = max(num) OVER (PARTITION BY imgid)"
      " FROM erased ORDER BY imgid, num");
  int status;
  while ((status = sqlite3_step(erased)) == SQLITE_ROW) {
    dt_imgid_t image = sqlite3_column_int(erased, 0);
    const char *order = (const char *)sqlite3_column_text(erased, 3);
    if (!restore_entry(image, sqlite3_column_int(erased, 1)))
      return FALSE;
    if (order)
      fg_order_restore(image, (const char *)sqlite3_column_text(erased, 2), order);
    if (sqlite3_column_int(erased, 4)) {
      if (!restore_masks(image))
        return FALSE;
      g_array_append_val(restored, image);
    }
  }
  return status == SQLITE_DONE;
}

void fg_keeper_start(void) {
  g_autoptr(GArray) restored = g_array_new(FALSE, FALSE, sizeof(dt_imgid_t));
  fg_library_run("SAVEPOINT flashgrain");
  if (!restore_erased(restored) || !copy_library() || !follow_changes()) {
    /* The old copies survive for the next start. */
    fg_library_run("ROLLBACK TO flashgrain; RELEASE flashgrain");
    return;
  }
  fg_library_run("RELEASE flashgrain");

  for (guint i = 0; i < restored->len; i++) {
    dt_imgid_t image = g_array_index(restored, dt_imgid_t, i);
    dt_history_hash_write_from_history(image, DT_HISTORY_HASH_CURRENT);
    fg_forget_thumbnails(image);
    dt_image_write_sidecar_file(image);
  }
  if (restored->len)
    dt_control_log(_("Images whose Flashgrain edits were restored: %u"), restored->len);
}
