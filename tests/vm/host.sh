# shellcheck shell=bash disable=SC2154
# `./dev test-vm`: boots this Debian release under qemu, with no network, and runs guest.py in it.

# vm_root FOLDER DEB: a system that boots, with another syslog daemon, ifupdown and all that the package depends on.
vm_root() {
  local depends
  bootstrap "$1" "${1##*vm-}" bsdutils dbus linux-image-cloud-amd64 libpython3-stdlib python3-minimal rsyslog \
    systemd-sysv udev
  depends="$(dpkg-deb --field "$2" Depends), ifupdown"
  [[ $(cat "$1/etc/satisfied" 2>/dev/null) != "$depends" ]] || return 0
  in_chroot "$1" DEBIAN_FRONTEND=noninteractive sh -ec \
    "apt-get update -qq && apt-get satisfy -qq --no-install-recommends '$depends' && apt-get clean" >/dev/null
  echo "$depends" | as_root tee "$1/etc/satisfied" >/dev/null
}

# next_version DEB FOLDER: the same package under a higher version, to upgrade to.
next_version() {
  dpkg-deb --raw-extract "$1" "$2/next"
  sed -i 's/^Version: .*/&+next/' "$2/next/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip -z1 --build "$2/next" "$2/next.deb" >/dev/null
}

# test_vm [DEB]
test_vm() {
  local deb=${1:-} root work=build-vm
  # Emulation is slow, and the test needs neither logins nor hardware.
  local masks=(systemd.mask={getty.target,serial-getty@ttyS0.service,systemd-udev-trigger.service})
  root=$chroots/vm-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  install_lists vm
  if [[ -z $deb ]]; then
    build_package
    deb=$(ls "$package_folder"/ratchetlog_*.deb)
  fi
  vm_root "$root" "$deb"

  rm -rf "$work"
  mkdir "$work"
  next_version "$deb" "$work"
  as_root install -D -m 644 "$deb" "$root/test/first.deb"
  as_root install -m 644 "$work/next.deb" tests/vm/*.py "$root/test/"
  as_root install -m 644 tests/vm/*.service "$root/etc/systemd/system/"
  as_root rm -f "$root/usr/sbin/policy-rc.d"
  truncate --size 2G "$work/disk.img"
  as_root mkfs.ext4 -q -L root -d "$root" "$work/disk.img"
  forbid_services "$root"

  echo "Booting; the console goes to $work/console.log"
  timeout 3600 qemu-system-x86_64 -accel tcg -m 768 -nodefaults -nic none -display none \
    -serial "file:$work/console.log" -drive "file=$work/disk.img,format=raw,if=virtio,cache=unsafe" \
    -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* \
    -append "root=LABEL=root rw console=ttyS0 quiet mitigations=off systemd.wants=guest.service ${masks[*]}" ||
    echo "dev: qemu failed or ran out of time" >&2
  tr -d '\r' <"$work/console.log" | sed -n 's/^.*guest: //p'
  # qemu's own exit status says nothing of the guest.
  grep -q 'guest: PASSED' "$work/console.log"
}
