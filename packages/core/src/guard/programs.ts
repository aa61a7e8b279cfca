const BUILTINS = `: . [ alias bg break cd continue declare dirs disown echo eval exit export false fg getopts hash help
  jobs kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test
  times trap true type typeset ulimit umask unalias unset wait`;

const READERS = `ack ag arch awk b2sum base32 base64 basename bat bc bzcat cal cat cksum cmp column comm cut date df
  diff diff3 dirname du egrep expand expr fd fgrep file fmt fold free gawk getconf grep groups head hexdump
  hostname iconv id join jq ldd less locale ls lsof man mawk md5 md5sum more netstat nl nm nproc numfmt objdump od
  paste pgrep pidof printenv ps pstree readelf readlink realpath rev rg seq sha1sum sha256sum sha512sum shasum
  shuf sleep ss stat strings sw_vers sync tac tail tput tr tree tsort tty uname unexpand uniq uptime uuidgen wc
  whereis which whoami xxd xzcat yes yq zcat zgrep zipinfo`;

const WITHOUT_TARGETS = new Set(`${BUILTINS} ${READERS} mktemp fuser killall pkill`.split(/\s+/));

/** Shell builtins, and programs whose ordinary use changes no file that an argument names. */
export function isHarmless(program: string): boolean {
  return WITHOUT_TARGETS.has(program);
}
