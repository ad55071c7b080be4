/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "weights.h"

#include <math.h>
#include <string.h>

#define TENSOR(dtype, shape, offsets)                                                              \
  "{\"t\":{\"dtype\":\"" dtype "\",\"shape\":" shape ",\"data_offsets\":" offsets "}}"

/* As float32: 1, -2.5, infinity. As float16 from byte 12: 1, -2, the least, the greatest, NaN. */
static const char DATA[] = "\0\0\x80\x3f\0\0\x20\xc0\0\0\x80\x7f\0\x3c\0\xc0\1\0\xff\x7b\0\x7e";

static GBytes *file_with(const char *header) {
  const guint64 length = GUINT64_TO_LE(strlen(header));
  GString *file = g_string_new_len((const char *)&length, sizeof length);
  g_string_append(file, header);
  g_string_append_len(file, DATA, sizeof DATA - 1);
  return g_string_free_to_bytes(file);
}

static FgWeights *open_with(const char *header, GError **error) {
  g_autoptr(GBytes) file = file_with(header);
  return fg_weights_from_bytes(file, "test", error);
}

static float *values_of(const char *header, gsize count, GError **error) {
  g_autoptr(FgWeights) weights = open_with(header, error);
  return weights ? fg_weights_tensor(weights, "t", 1, &count, error) : NULL;
}

static void reads_both_float_types(void) {
  const float singles[] = {1, -2.5F}, halves[] = {1, -2, 0x1p-24F, 65504};
  g_autofree float *single = values_of(TENSOR("F32", "[2]", "[0,8]"), 2, NULL);
  g_autofree float *half = values_of(TENSOR("F16", "[4]", "[12,20]"), 4, NULL);
  g_assert_cmpmem(single, sizeof singles, singles, sizeof singles);
  g_assert_cmpmem(half, sizeof halves, halves, sizeof halves);
}

static void refuses_damage(void) {
  static const char *const headers[] = {
      "",
      "[]",
      "{",
      "{}",
      "{\"t\":null}",
      "{\"t\":{}}",
      TENSOR("I64", "[2]", "[0,16]"),
      TENSOR("F32", "[1]", "[0,4]"),
      TENSOR("F32", "[1,2]", "[0,8]"),
      TENSOR("F32", "[2]", "[0,4]"),
      TENSOR("F32", "[2]", "[8,0]"),
      TENSOR("F32", "[2]", "[-8,0]"),
      TENSOR("F32", "[2]", "[16,24]"),
      TENSOR("F32", "[2.0]", "[0,8]"),
      TENSOR("F32", "[1073741824,1073741824,1073741824]", "[0,8]"),
      TENSOR("F32", "[2]", "[4,12]"),
      TENSOR("F16", "[2]", "[18,22]"),
  };
  for (gsize i = 0; i < G_N_ELEMENTS(headers); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(values_of(headers[i], 2, &error));
    g_assert_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_WEIGHTS);
    g_assert_nonnull(strstr(error->message, "test"));
  }
}

static void refuses_nesting_that_would_overflow_the_stack(void) {
  g_autofree char *brackets = g_strnfill(500000, '[');
  g_autofree char *header = g_strconcat("{\"t\":", brackets, NULL);
  g_assert_null(open_with(header, NULL));
}

static void refuses_a_file_cut_off_anywhere(void) {
  g_autoptr(GBytes) file = file_with(TENSOR("F16", "[11]", "[0,22]"));
  for (gsize size = 0; size <= g_bytes_get_size(file); size++) {
    g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(file, NULL), size);
    g_autoptr(FgWeights) weights = fg_weights_from_bytes(start, "test", NULL);
    g_assert_cmpint(weights != NULL, ==, size == g_bytes_get_size(file));
  }
}

static void checks_kind_and_version(void) {
  g_autoptr(FgWeights) weights =
      open_with("{\"__metadata__\":{\"kind\":\"noise\",\"version\":\"1\"}}", NULL);
  g_assert_true(fg_weights_check_format(weights, "noise", 1, NULL));
  g_assert_false(fg_weights_check_format(weights, "noise", 2, NULL));
  g_assert_false(fg_weights_check_format(weights, "denoise", 1, NULL));
}

static void built_in_models_open_and_stay_under_10_mb(void) {
  gsize total = 0;
  for (const FgBuiltinModel *model = fg_builtin_models; model->name; model++) {
    g_autoptr(FgWeights) weights = fg_weights_open(NULL, model->name, NULL);
    g_assert_nonnull(weights);
    total += model->size;
  }
  g_assert_true(total > 0 && total < 10000000);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/weights/float-types", reads_both_float_types);
  g_test_add_func("/weights/damage", refuses_damage);
  g_test_add_func("/weights/nesting", refuses_nesting_that_would_overflow_the_stack);
  g_test_add_func("/weights/cut-off", refuses_a_file_cut_off_anywhere);
  g_test_add_func("/weights/format", checks_kind_and_version);
  g_test_add_func("/weights/built-in", built_in_models_open_and_stay_under_10_mb);
  return g_test_run();
}
