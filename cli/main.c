/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "commands.h"
#include "report.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <vips/vips.h>

static int cameras_command(char ***argv) {
  int threads = 0;
  const GOptionEntry entries[] = {
      {"threads", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &threads, NULL, NULL}, {0}};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_autoptr(GError) error = NULL;
  g_option_context_set_summary(context, _("List the ids that --camera takes."));
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse_strv(context, argv, &error)) {
    report("%s", error->message);
    return EXIT_USAGE;
  }
  gsize count = 0;
  const FlashgrainCamera *cameras = flashgrain_cameras(&count);
  for (gsize i = 0; i < count; i++)
    printf("%-20s %s\n", cameras[i].id, flashgrain_translate(cameras[i].name));
  return EXIT_SUCCESS;
}

static const struct {
  const char *name;
  int (*run)(char ***argv);
  const char *summary;
} commands[] = {
    {"noise", noise_command, N_("Add the noise of a real camera")},
    {"denoise", denoise_command, N_("Remove noise, guided by a flash photo if there is one")},
    {"match", match_command, N_("Measure the noise of photos, for noise --profile")},
    {"cameras", cameras_command, N_("List the built-in cameras")},
};

static void print_help(FILE *to) {
  fprintf(to, "%s\n\n", _("Usage: flashgrain COMMAND [OPTION...]"));
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(to, "  %-9s %s\n", commands[i].name, _(commands[i].summary));
  fprintf(to,
          "\n%s\n"
          "  flashgrain noise render.png -o noisy.png --camera pixel --iso 3200\n"
          "  flashgrain denoise dark.jpg --flash flash.jpg -o clean.jpg\n"
          "  flashgrain match photo.jpg -o photo.profile\n\n%s\n",
          _("Examples:"), _("For a command's options, run: flashgrain COMMAND --help"));
}

static void ignore_log(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                       G_GNUC_UNUSED const char *message, G_GNUC_UNUSED gpointer data) {}

static int run(int (*command)(char ***), char **argv) {
  g_autofree char *name = g_strconcat("flashgrain ", argv[0], NULL);
  g_set_prgname(name);
  /* What matters among libvips' warnings comes back as an error. */
  g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE, ignore_log, NULL);
  if (VIPS_INIT(name)) {
    report("%s", vips_error_buffer());
    return EXIT_FAILURE;
  }
  vips_block_untrusted_set(TRUE);
  vips_cache_set_max(0);
  vips_concurrency_set(1); /* decoding and encoding are serial */
#ifdef SIGXFSZ
  signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
#endif
  g_auto(GStrv) arguments = g_strdupv(argv);
  return command(&arguments);
}

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  setlocale(LC_NUMERIC, "C");
  bindtextdomain(GETTEXT_PACKAGE, FLASHGRAIN_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);

  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(argv[1], commands[i].name))
      return run(commands[i].run, argv + 1);
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
    print_help(stdout);
    return EXIT_SUCCESS;
  }
  if (g_str_equal(argv[1], "--version")) {
    puts("flashgrain " FLASHGRAIN_VERSION);
    return EXIT_SUCCESS;
  }
  report(_("There is no command \"%s\": see flashgrain --help"), argv[1]);
  return EXIT_USAGE;
}
