/** Each asks `berth __complete`, so a saved script never goes stale. With no answer, the shell offers files. */
export const SCRIPTS = {
  // bash breaks words at "=", ":" and "@", which contexts have in their names, and replaces only the last piece: $2.
  bash: `_berth() {
  local line=\${COMP_LINE:0:COMP_POINT} words kept
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  kept=\${words[*]: -1} kept=\${kept#-*=} kept=\${kept%"$2"}
  COMPREPLY=($("\${1/#\\~/$HOME}" __complete -- "\${words[@]:1}" 2>/dev/null))
  COMPREPLY=("\${COMPREPLY[@]#"$kept"}")
}
complete -o default -F _berth berth kubectl-berth
`,
  // From fpath, the file itself is run as _berth at the first Tab, and has to answer that one too.
  zsh: `#compdef berth kubectl-berth
_berth() {
  local -a found=(\${(f)"$(\${~words[1]} __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  compset -P 1 '-*='
  if (( $#found )); then compadd -- $found; else _files; fi
}
if [[ $funcstack[1] == _berth ]]; then _berth; else compdef _berth berth kubectl-berth; fi
`,
};
