#!/usr/bin/env bash
# Usage: build-image.sh DIR
# Makes DIR/vmlinuz and DIR/root.img: this machine's Debian release with systemd, and this machine's Node.
# image.sh calls it, and caches the result.
set -euo pipefail
((EUID == 0)) || { echo "Building the image needs root; got user $(id -un). Run it with sudo once." >&2; exit 1; }
mkdir -p "$1"
cd "$1"

suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
unshare --mount mmdebstrap --quiet --variant=essential \
  --include=systemd,systemd-sysv,dbus,dbus-user-session,libpam-systemd,passwd,mount,procps,libstdc++6,git,bubblewrap \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  "$suite" root

# The cloud kernel has NVMe and ext4 built in, so it needs no initrd, modules or udev.
kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
apt-get -qq -o APT::Sandbox::User=root download "$kernel"
dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >vmlinuz
rm "$kernel"_*.deb

install -m 755 "$(node -p process.execPath)" root/usr/local/bin/node
chroot root useradd --create-home --uid 1000 --shell /bin/bash dev
mkdir -p root/job root/var/lib/systemd/linger
touch root/var/lib/systemd/linger/dev
echo vm >root/etc/hostname
echo '127.0.0.1 localhost vm' >root/etc/hosts
echo 0123456789abcdef0123456789abcdef >root/etc/machine-id
: >root/etc/fstab
: >root/etc/resolv.conf

# The second disk is the work folder, and the third carries the exit status out.
cat >root/usr/local/bin/job <<'SCRIPT'
#!/bin/bash
stty -onlcr <&1
mount /dev/nvme0n2 /job && chown -R dev: /job &&
  runuser --login dev --command 'cd /job && SYSTEMD_PAGER=cat SYSTEMD_COLORS=0 bash run.sh' </dev/null &&
  status=0 || status=$?
echo "$status" | dd of=/dev/nvme0n3 conv=fsync status=none
# Changing a terminal's settings waits for its output to drain.
stty -onlcr <&1
# QEMU's -no-reboot turns this into an exit.
systemctl reboot --force --force 2>/dev/null
SCRIPT
chmod +x root/usr/local/bin/job

cat >root/etc/systemd/system/job.service <<'UNIT'
[Unit]
Wants=user@1000.service systemd-logind.service dbus.service systemd-user-sessions.service
After=user@1000.service systemd-logind.service dbus.service systemd-user-sessions.service

[Service]
Type=oneshot
ExecStart=/usr/local/bin/job
StandardOutput=tty
TTYPath=/dev/ttyS0
UNIT

mke2fs -q -F -t ext4 -d root root.img 2G
rm -rf --one-file-system root
