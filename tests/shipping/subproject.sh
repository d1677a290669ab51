# As a subproject of a C++-only parent. Both ways take the last commit, not the working tree.
parent_runs() {
    built "$1/build" "$1" "${@:2}" && says "[4, 6] on " "$1/build/app" &&
        [ "$(<"$1/build/meson-info/intro-tests.json")" = "[]" ] &&
        prints "rule cpp_COMPILER" grep -x 'rule .*_COMPILER' "$1/build/build.ninja" &&
        [ -z "$(find "$1/build/subprojects" -name tests)" ]
}

from_git() {
    mkdir -p git/subprojects && cp "$examples"/subproject/{meson.build,main.cpp} git &&
        sed "s|^url = .*|url = file://$root|" "$examples/subproject/subprojects/gpuvec.wrap" >git/subprojects/gpuvec.wrap &&
        parent_runs git "-Dgpuvec:${archs#-D}"
}

from_archive() {
    works meson dist -C "$build" --no-tests --allow-dirty || return
    local archive name
    archive=$(ls -t "$build"/meson-dist/gpuvec-*.tar.xz | head -n 1)
    name=$(basename "$archive" .tar.xz)
    mkdir -p archive/subprojects/packagefiles && cp "$examples"/subproject/{meson.build,main.cpp} archive &&
        cp "$archive" archive/subprojects/packagefiles || return
    printf '%s\n' "[wrap-file]" "directory = $name" "source_filename = $name.tar.xz" \
        "[provide]" "dependency_names = gpuvec" >archive/subprojects/gpuvec.wrap
    GPUVEC_DEVICE=cpu parent_runs archive --libdir=/elsewhere/lib64 --bindir=. -Dgpuvec:cuda=disabled -Dgpuvec:default_library=static &&
        grep -qx 'includedir=${libdir}/../../usr/local/include' archive/build/subprojects/*/backend/package/gpuvec.pc
}

record "through a wrap with a git URL" from_git
record "from the archive of meson dist, static and without CUDA" from_archive
