/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The cameras on offer, and the choice among them from Exif. */

#include "noise/cameras.h"

#include "common.h"
#include "noise/settings.h"

enum { IPHONE, PIXEL, GALAXY, NEXUS, LG, APS_C, FULL_FRAME };

static const FlashgrainCamera cameras[] = {
    [IPHONE] = {"iphone-7", N_("Apple iPhone 7")},
    [PIXEL] = {"pixel", N_("Google Pixel")},
    [GALAXY] = {"galaxy-s6", N_("Samsung Galaxy S6 Edge")},
    [NEXUS] = {"nexus-6", N_("Motorola Nexus 6")},
    [LG] = {"lg-g4", N_("LG G4")},
    [APS_C] = {"generic-aps-c", N_("Generic APS-C")},
    [FULL_FRAME] = {"generic-full-frame", N_("Generic full frame")},
};

/* In micrometres: the Pixel's, and those of 24 MP sensors. */
static const double pixel_pitch[] = {[PIXEL] = 1.55, [APS_C] = 3.9, [FULL_FRAME] = 5.95};

/* Matched in order against "make model". */
static const struct {
  const char *pattern;
  int camera;
} families[] = {
    {"^apple", IPHONE},
    {"^motorola|nexus 6$", NEXUS},
    {"^google", PIXEL},
    {"^samsung.*(SM-|GT-|galaxy)", GALAXY},
    {"^lg", LG},
    {"EOS[ -](1D|5D|6D|RP|Ra?$|R[13568](?!\\d))", FULL_FRAME},
    {"NIKON (D[3-6][SX]?$|Df|D[6-8]\\d0[AE]?$|Z ?[5-9f](?![\\dc]))", FULL_FRAME},
    {"ILCE-[179]|DSC-RX1(?!\\d)|ZV-E1$|SLT-A99|ILCA-99|DC-S\\d|PENTAX K-1\\b|GFX", FULL_FRAME},
    {"LEICA (M|Q|SL)|^hasselblad X", FULL_FRAME},
    {"EOS|NIKON [DZ]|ILC[AE]-|NEX-|SLT-|DSLR-|ZV-E|^fujifilm X(-|100)|PENTAX K|RICOH GR", APS_C},
    {"^(olympus|OM digital).* (E-|OM-|PEN)|DM?C-G|^samsung NX", APS_C},
};

const FlashgrainCamera *flashgrain_cameras(gsize *count) {
  *count = G_N_ELEMENTS(cameras);
  return cameras;
}

gboolean fg_camera_resolve(const char *id, int *phone, double *iso, GError **error) {
  for (int i = 0; i < (int)G_N_ELEMENTS(cameras); i++) {
    if (g_strcmp0(id, cameras[i].id) != 0)
      continue;
    *phone = i < FG_PHONES ? i : PIXEL;
    /* A larger pixel gathers more light, as a lower ISO would let the phone's do. */
    if (i >= FG_PHONES)
      *iso *= pixel_pitch[PIXEL] * pixel_pitch[PIXEL] / (pixel_pitch[i] * pixel_pitch[i]);
    return TRUE;
  }
  g_autoptr(GString) known = g_string_new(cameras[0].id);
  for (gsize i = 1; i < G_N_ELEMENTS(cameras); i++)
    g_string_append_printf(known, ", %s", cameras[i].id);
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING,
              _("Unknown camera \"%s\"; choose from %s"), id ? id : "", known->str);
  return FALSE;
}

void flashgrain_noise_settings_from_exif(FlashgrainNoiseSettings *settings, const char *make,
                                         const char *model, double iso) {
  if (iso > 0)
    settings->iso = fg_noise_clamp_iso(iso);
  g_autofree char *name = g_strstrip(g_strjoin(" ", make ? make : "", model ? model : "", NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(families); i++)
    if (g_regex_match_simple(families[i].pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
      settings->camera = cameras[families[i].camera].id;
      return;
    }
}
