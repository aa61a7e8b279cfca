// Each script sends the words up to the cursor, and reads what reply.ts answers.
// Names and titles are other people's text: no script may expand them, as `compgen -W` and `eval` would.

const bash = `_shonin() {
  local kind value rest
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r value rest; do
      printf -v value %q "$value"
      COMPREPLY+=("\${value//\\\\,/,}")
    done
  } < <(command shonin completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null </dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -F _shonin shonin`;

const zsh = `#compdef shonin
_shonin() {
  local -a lines described
  local line
  lines=("\${(@f)$(command shonin completion zsh -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null </dev/null)}")
  compset -P 1 '--[^=]##='
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      for line in "\${(@)lines[2,-1]}"; do
        line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
        described+=("\${line/$'\\t'/:}")
      done
      _describe -V shonin described
      ;;
  esac
}
if [[ $funcstack[1] == _shonin ]]; then
  _shonin "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _shonin shonin
fi`;

const fish = `function __shonin_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l token (commandline -ct)
    set -l typed (string unescape -- "$token")
    set -l lines (command shonin completion fish -- $words "$typed" 2>/dev/null </dev/null)
    set -l flag (string match -r -- '^--[^=]+=' "$token")
    set -l rest (string replace -r -- '^--[^=]+=' '' "$token")
    switch "$lines[1]"
        case files
            set lines (complete -C "__shonin_path $rest")
        case folders
            set lines (__fish_complete_directories "$rest" '')
        case '*'
            set -e lines[1]
    end
    string join \\n -- "$flag"$lines
end
complete -c shonin -f -k -a '(__shonin_complete)'`;

export const scripts = { bash, zsh, fish };

export type Shell = keyof typeof scripts;
