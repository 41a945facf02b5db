#!/bin/sh
# Packs what `make` built into SCHEDC_BUILD/schedc_VERSION_ARCHITECTURE.deb. It needs no root.
set -eu
umask 022

build=$(cd "$SCHEDC_BUILD" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/schedc

SCHEDC_DESTDIR=$tree SCHEDC_PREFIX=/usr SCHEDC_LIBDIR=/usr/lib packaging/install.sh install
cp packaging/debian/control "$work/debian"
cd "$work"

cat > debian/changelog <<CHANGELOG
schedc ($SCHEDC_VERSION) unstable; urgency=medium

  * Version $SCHEDC_VERSION.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -Ru -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
CHANGELOG

# Debian's policy wants stripped programs, compressed pages, and zsh's files in this folder.
strip "$tree"/usr/bin/*
strip --strip-debug "$tree/usr/lib/libschedc.a"
gzip -9n "$tree"/usr/share/man/man1/*
gzip -9n < debian/changelog > "$tree/usr/share/doc/schedc/changelog.gz"
mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"

mkdir "$tree/DEBIAN"
(cd "$tree" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2 > DEBIAN/md5sums)
dpkg-shlibdeps "$tree"/usr/bin/*
dpkg-gencontrol -P"$tree"
dpkg-deb --root-owner-group --build "$tree" "$build"
