#!/bin/sh
# Usage: install.sh install|uninstall, from the top of the source tree, as the Makefile runs it.
# Both walk one list of files, so that uninstall removes what install put there and nothing else.
set -eu
umask 022

action=$1
build=$SCHEDC_BUILD

absolute() {
    case $1 in
    /* | '') printf '%s\n' "${1%/}" ;;
    \~/*) printf '%s\n' "$HOME/${1#\~/}" ;;
    *) printf '%s\n' "$PWD/$1" ;;
    esac
}

prefix=$(absolute "$SCHEDC_PREFIX")
libdir=$(absolute "$SCHEDC_LIBDIR")

# put MODE SOURCE DESTINATION
put() {
    if [ "$action" = install ]; then
        mkdir -p "$(dirname "$SCHEDC_DESTDIR$3")"
        install -m "$1" "$2" "$SCHEDC_DESTDIR$3"
    else
        rm -f "$SCHEDC_DESTDIR$3"
    fi
}

# put_all FOLDER FILE...
put_all() {
    folder=$1
    shift
    for file; do
        put 644 "$file" "$folder/${file##*/}"
    done
}

# put_tree FOLDER SOURCE_FOLDER
put_tree() {
    find "$2" -type f ! -name rules.mk | while read -r file; do
        put 644 "$file" "$1/${file#"$2"/}"
    done
}

pkg_config_path() {
    printf '%s=%s\n' "$1" "$2" | sed "s/[ \"'#\\\\]/\\\\&/g"
}

write_templates() {
    {
        pkg_config_path prefix "$prefix"
        case $libdir in
        "$prefix"/*) pkg_config_path libdir "\${prefix}${libdir#"$prefix"}" ;;
        *) pkg_config_path libdir "$libdir" ;;
        esac
        sed "s/@VERSION@/$SCHEDC_VERSION/" packaging/schedc.pc.in
    } > "$scratch/schedc.pc"
    sed "s/@VERSION@/$SCHEDC_VERSION/" packaging/cmake/schedc-config-version.cmake.in \
        > "$scratch/schedc-config-version.cmake"
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
write_templates

share=$prefix/share
put 755 "$build/schedc" "$prefix/bin/schedc"
if [ -e "$build/schedc-tvm" ] || [ "$action" = uninstall ]; then
    put 755 "$build/schedc-tvm" "$prefix/bin/schedc-tvm"
    echo '.so man1/schedc.1' > "$scratch/schedc-tvm.1"
    put_all "$share/man/man1" "$scratch/schedc-tvm.1"
fi
put_all "$prefix/include/schedc" runtime/*.h
put_all "$libdir" "$build/libschedc.a"
put_all "$libdir/pkgconfig" "$scratch/schedc.pc"
put_tree "$share/schedc/runtime" runtime
put_tree "$share/schedc/schemas" schemas
put_all "$share/schedc/make" packaging/make/schedc.mk
put_all "$share/schedc/cmake" packaging/cmake/*.cmake "$scratch/schedc-config-version.cmake"
put_all "$share/man/man1" "$build/schedc.1"
put 644 packaging/completion/schedc.bash "$share/bash-completion/completions/schedc"
put 644 packaging/completion/schedc.zsh "$share/zsh/site-functions/_schedc"
put_tree "$share/doc/schedc" docs

if [ "$action" = uninstall ]; then
    for folder in "$prefix/include/schedc" "$share/schedc" "$share/doc/schedc"; do
        if [ -d "$SCHEDC_DESTDIR$folder" ]; then
            find "$SCHEDC_DESTDIR$folder" -type d -empty -delete
        fi
    done
fi
