/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "tabs.h"

#include "library.h"
#include "order.h"

#define GROUP_SEPARATOR "ꬹ"

/* A layout is its options, the quick access panel and the tabs. A tab is "name|icon||module|...".
 */
static void sql_layout(sqlite3_context *context, int count, sqlite3_value **arguments) {
  g_auto(GStrv) parts =
      g_strsplit((const char *)sqlite3_value_text(arguments[0]), GROUP_SEPARATOR, -1);
  for (guint tab = 2; tab < g_strv_length(parts); tab++) {
    g_auto(GStrv) modules = g_strsplit(parts[tab], "|", -1);
    for (gsize i = 0; i < G_N_ELEMENTS(fg_places); i++)
      if (g_strv_contains((const char **)modules, fg_places[i].neighbour))
        dt_util_str_cat(&parts[tab], "|%s", fg_places[i].operation);
  }
  char *layout = g_strjoinv(GROUP_SEPARATOR, parts);
  sqlite3_result_blob(context, layout, (int)strlen(layout), g_free);
}

void fg_tabs_extend(void) {
  fg_library_function("flashgrain_layout", 1, sql_layout);
  fg_library_run("CREATE TEMP TRIGGER flashgrain_tabs AFTER INSERT ON data.presets"
                 " WHEN NEW.operation = 'modulegroups' AND NEW.writeprotect"
                 "  AND length(NEW.op_params) BEGIN"
                 "  UPDATE presets SET op_params = flashgrain_layout(op_params)"
                 "  WHERE rowid = NEW.rowid;"
                 " END");
}
