/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Runs a fuzzer once on each file of a folder. */

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 2);
  g_autoptr(GDir) corpus = g_dir_open(argv[1], 0, NULL);
  g_assert_nonnull(corpus);
  int count = 0;
  for (const char *name; (name = g_dir_read_name(corpus)); count++) {
    g_autofree char *path = g_build_filename(argv[1], name, NULL), *contents = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    g_print("%s\n", name);
    LLVMFuzzerTestOneInput((const uint8_t *)contents, size);
  }
  g_assert_cmpint(count, >, 0);
  return 0;
}
