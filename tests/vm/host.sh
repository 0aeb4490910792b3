# shellcheck shell=bash disable=SC2154
# `./dev test-vm`: boots a Debian release under qemu, with no network, and runs guest.py in it.

vm_work=build-vm

# vm_root RELEASE DEB: a system that boots, with another syslog daemon, the tests' tools and all that the package wants.
vm_root() {
  local root=$chroots/vm-$1 depends
  bootstrap "$root" "$1" bsdutils dbus linux-image-cloud-amd64 libpython3-stdlib python3-minimal rsyslog systemd-sysv udev
  depends="$(dpkg-deb --field "$2" Depends), $(dpkg-deb --field "$2" Recommends)"
  depends+=", curl, gcc, ifupdown, libc6-dev, openssh-server, pkgconf, sudo"
  [[ $(cat "$root/etc/satisfied" 2>/dev/null) != "$depends" ]] || return 0
  in_chroot "$root" DEBIAN_FRONTEND=noninteractive sh -ec "
    apt-get update -qq && apt-get satisfy -qq --no-install-recommends '$depends' && apt-get clean
    rm -r /var/lib/apt/lists/* && systemctl --quiet disable ssh" >/dev/null
  echo "$depends" | as_root tee "$root/etc/satisfied" >/dev/null
}

# next_version DEB RESULT: the same package under a higher version, to upgrade to.
next_version() {
  dpkg-deb --raw-extract "$1" "$2.files"
  sed -i 's/^Version: .*/&+next/' "$2.files/DEBIAN/control"
  dpkg-deb --root-owner-group -Znone --build "$2.files" "$2" >/dev/null
  rm -r "$2.files"
}

# vm_disk RELEASE DEB: the system, with the tests and the packages in /test.
vm_disk() {
  local root=$chroots/vm-$1 released=build-tools/release/package-$1
  build_released_package "$1" "$released"
  vm_root "$@"
  rm -rf $vm_work
  mkdir -p $vm_work/test
  cp "$(dirname "$2")"/*ratchetlog-sign*.deb tests/vm/*.py docs/guides/shipping.md "$2" $vm_work/test
  cp "$released"/ratchetlog_*.deb $vm_work/test/released.deb
  next_version "$2" $vm_work/test/next.deb
  as_root rm -rf "$root/test" "$root/usr/sbin/policy-rc.d"
  as_root cp -r $vm_work/test "$root/test"
  as_root install -m 644 tests/vm/*.service "$root/etc/systemd/system/"
  echo vault | as_root tee "$root/etc/hostname" >/dev/null
  printf '127.0.0.1 localhost\n127.0.1.1 vault\n' | as_root tee "$root/etc/hosts" >/dev/null
  truncate --size 2G $vm_work/disk.img
  as_root mkfs.ext4 -q -L root -d "$root" $vm_work/disk.img
  forbid_services "$root"
}

# vm_boot RELEASE SCENARIO: each starts from the same disk.
vm_boot() {
  local root=$chroots/vm-$1 console=$vm_work/$2.log
  # Emulation is slow, and the test needs neither logins nor hardware.
  local masks=(systemd.mask={getty.target,serial-getty@ttyS0.service,systemd-udev-trigger.service})
  echo "Booting for \"$2\"; the console goes to $console"
  timeout 3600 qemu-system-x86_64 -accel tcg -m 768 -nodefaults -nic none -display none \
    -serial "file:$console" -drive "file=$vm_work/disk.img,format=raw,if=virtio,snapshot=on" \
    -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* \
    -append "root=LABEL=root rw console=ttyS0 quiet mitigations=off systemd.wants=guest.service scenario=$2 ${masks[*]}" ||
    echo "dev: qemu failed or ran out of time" >&2
  tr -d '\r' <"$console" | sed -n 's/^.*guest: //p'
  # qemu's own exit status says nothing of the guest.
  grep -q 'guest: PASSED' "$console"
}

# test_vm [RELEASE] [DEB] [SCENARIO...]
test_vm() {
  local release=$this_release deb='' scenarios=() argument status=0
  for argument; do
    case $argument in
      *.deb) deb=$(cd "$caller_folder" && readlink -m "$argument") ;;
      life | features | upgrade) scenarios+=("$argument") ;;
      *) release=$argument ;;
    esac
  done
  [[ ${#scenarios[@]} -gt 0 ]] || scenarios=(life features upgrade)
  install_lists vm
  if [[ -z $deb ]]; then
    build_package "$release"
    deb=$(ls "$(package_folder "$release")"/ratchetlog_*.deb)
  fi
  vm_disk "$release" "$deb"
  for argument in "${scenarios[@]}"; do vm_boot "$release" "$argument" || status=1; done
  return "$status"
}
