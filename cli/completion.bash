# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Bash completion. The program itself names its options and cameras.

_flashgrain() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]#=} choices=''
  local option=${COMP_WORDS[COMP_CWORD - 1]}
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    choices='noise denoise match cameras --help --version'
  elif [[ $option == --camera ]]; then
    choices="any $("$program" cameras | cut -d ' ' -f 1)"
  elif [[ $option == --format ]]; then
    choices='jpg png tif webp heic avif'
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _flashgrain flashgrain
