/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "formats.h"

#include "report.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

/* Noise is the finest detail an image has, so nothing is subsampled. It hardly compresses,
 * so lossless formats get their quickest setting. */
static const Format formats[] = {
    {{"jpg", "jpeg", "jpe"},
     "jpegsave_target",
     "subsample-mode=off,background=255",
     DEPTH_8,
     .has_grey = TRUE,
     .has_cmyk = TRUE,
     .has_orientation = TRUE,
     .exiv2_writes_exif = TRUE},
    {{"png"},
     "pngsave_target",
     "compression=1,filter=sub",
     DEPTH_16,
     .has_alpha = TRUE,
     .has_grey = TRUE,
     .has_orientation = TRUE},
    {{"tif", "tiff"},
     "tiffsave_target",
     "compression=none",
     DEPTH_FLOAT,
     .has_alpha = TRUE,
     .has_grey = TRUE,
     .has_cmyk = TRUE,
     .has_orientation = TRUE,
     .exiv2_writes_exif = TRUE},
    {{"webp"},
     "webpsave_target",
     "lossless=true,effort=1,Q=25",
     DEPTH_8,
     .has_alpha = TRUE,
     .has_orientation = TRUE},
    {{"heic", "heif", "hif"},
     "heifsave_target",
     "compression=hevc,Q=95,subsample-mode=off",
     DEPTH_16,
     .has_alpha = TRUE},
    {{"avif"},
     "heifsave_target",
     "compression=av1,Q=95,subsample-mode=off,effort=2",
     DEPTH_16,
     .has_alpha = TRUE},
};

static gboolean has_extension(const char *path, const char *const *extensions) {
  const char *dot = strrchr(path, '.');
  g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
  return g_strv_contains(extensions, extension);
}

const Format *format_of(const char *path) {
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (has_extension(path, formats[i].extensions))
      return &formats[i];
  return NULL;
}

/* Most raws are TIFF inside, so by content one would get their thumbnail. */
gboolean is_raw_name(const char *path) {
  static const char *const extensions[] = {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng",
                                           "erf", "fff", "gpr", "iiq", "kdc", "mef", "mos",
                                           "mrw", "nef", "nrw", "orf", "pef", "raf", "raw",
                                           "rw2", "rwl", "sr2", "srf", "srw", "x3f", NULL};
  return has_extension(path, extensions);
}

static void leave_jpeg(j_common_ptr codec) {
  longjmp(codec->client_data, 1);
}

static void ignore_message(G_GNUC_UNUSED j_common_ptr codec) {}

static gboolean is_no_coarser(j_compress_ptr ours, j_decompress_ptr theirs) {
  for (int band = 0; band < theirs->num_components; band++) {
    const JQUANT_TBL *our = ours->quant_tbl_ptrs[band > 0 && theirs->num_components == 3];
    const JQUANT_TBL *their =
        theirs->quant_tbl_ptrs[theirs->comp_info[band].quant_tbl_no % NUM_QUANT_TBLS];
    for (int i = 0; their && i < DCTSIZE2; i++)
      if (our->quantval[i] > their->quantval[i])
        return FALSE;
  }
  return TRUE;
}

static int compare_tables(FILE *file, j_compress_ptr ours, j_decompress_ptr theirs) {
  if (setjmp(ours->client_data))
    return 0;
  jpeg_create_compress(ours);
  jpeg_create_decompress(theirs);
  jpeg_stdio_src(theirs, file);
  jpeg_read_header(theirs, TRUE);
  int quality = 0;
  do
    jpeg_set_quality(ours, ++quality, TRUE);
  while (quality < 100 && !is_no_coarser(ours, theirs));
  return quality;
}

int jpeg_quality_of(const char *path) {
  FILE *file = g_fopen(path, "rb");
  if (!file)
    return 0;
  struct jpeg_error_mgr errors;
  jmp_buf escape;
  struct jpeg_compress_struct ours = {.err = jpeg_std_error(&errors), .client_data = escape};
  struct jpeg_decompress_struct theirs = {.err = &errors, .client_data = escape};
  errors.error_exit = leave_jpeg;
  errors.output_message = ignore_message;
  const int quality = compare_tables(file, &ours, &theirs);
  jpeg_destroy_compress(&ours);
  jpeg_destroy_decompress(&theirs);
  fclose(file);
  return quality;
}

gboolean fail_in_vips(GError **error, const char *path, const char *what) {
  g_autofree char *cause = vips_error_buffer_copy();
  return fail(error, path, *cause ? "%s (%.*s)" : "%s", what, (int)strcspn(cause, "\n"), cause);
}
