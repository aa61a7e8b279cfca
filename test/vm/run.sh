#!/usr/bin/env bash
# Usage: test/vm/run.sh WORKDIR
#
# Boots Debian with real systemd in QEMU, with no network, and runs `bash run.sh` in a copy of WORKDIR (/job)
# as the user `dev`, who has a systemd user manager. Node, git and bubblewrap are there. Prints the script's
# output, stderr included, and exits with its status, or with 125 if the VM gave none.
#
#   VM_MEMORY=1G                 the VM's memory
#   VM_MEMORY_CONTROLLER=on      `off` boots without the memory cgroup controller
#   VM_TIMEOUT=300               seconds before the VM is stopped
#
# The first call builds the image; see image.sh.
# The processor is emulated, so expect everything inside to be ten or more times slower.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
timeout=${VM_TIMEOUT:-300}

fail() {
  echo "$1" >&2
  exit 125
}

[[ $# == 1 && -f $1/run.sh ]] || fail "Expected one folder that holds run.sh; got \"$*\". Usage: $0 WORKDIR"
options='root=/dev/nvme0n1 rw rootwait console=ttyS0 loglevel=1 panic=-1 mitigations=off'
options+=' systemd.show_status=0 systemd.unit=job.service'
case ${VM_MEMORY_CONTROLLER:-on} in
  on) ;;
  off) options+=' cgroup_disable=memory' ;;
  *) fail "VM_MEMORY_CONTROLLER must be \"on\" or \"off\"; got \"$VM_MEMORY_CONTROLLER\"." ;;
esac

image=$("$here/image.sh") || fail "Could not build the VM image."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mke2fs -q -F -t ext4 -O ^has_journal -d "$1" "$scratch/job.img" 2G >/dev/null
truncate -s 4K "$scratch/status"

# QEMU's default processor lacks SSE4.1, which the baseline WebAssembly compiler in V8 needs.
timeout --foreground -s KILL "$timeout" qemu-system-x86_64 \
  -accel tcg -machine q35 -cpu Nehalem -m "${VM_MEMORY:-1G}" \
  -nodefaults -nic none -display none -serial stdio -no-reboot \
  -kernel "$image/vmlinuz" -append "$options" -device nvme,serial=vm \
  -drive "file=$image/root.img,format=raw,if=none,id=root,snapshot=on" -device nvme-ns,drive=root,nsid=1 \
  -drive "file=$scratch/job.img,format=raw,if=none,id=job,cache=unsafe" -device nvme-ns,drive=job,nsid=2 \
  -drive "file=$scratch/status,format=raw,if=none,id=status" -device nvme-ns,drive=status,nsid=3 \
  </dev/null || fail "QEMU failed, or was stopped after $timeout s (VM_TIMEOUT)."

status=$(tr -d '\0' <"$scratch/status")
[[ -n $status ]] || fail "The VM stopped before run.sh ended."
exit "$status"
