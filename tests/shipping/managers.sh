# The recipes for Conan and vcpkg, with the CPU backend alone and no registry.
consumes() { works cmake -S "$examples/cmake" -B "$@" && works cmake --build "$1" && prints "$sum" "$1/app"; }

through_conan() {
    local -x CONAN_HOME=$scratch/conan
    local choice=(--no-remote -o 'gpuvec/*:cuda=False')
    works conan profile detect && works conan create "$root/packaging/conan" "${choice[@]}" &&
        works conan install '--requires=gpuvec/[*]' "${choice[@]}" -g CMakeToolchain -of conan-app &&
        consumes conan-app --toolchain "$scratch/conan-app/conan_toolchain.cmake" -DCMAKE_BUILD_TYPE=Release
}

through_vcpkg() {
    works micromamba create -q -y -p "$scratch/vcpkg" -c conda-forge vcpkg || return
    local -x VCPKG_ROOT=$scratch/vcpkg/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
    works vcpkg/bin/vcpkg install 'gpuvec[core]' --overlay-ports="$root/packaging/vcpkg" --triplet=x64-linux --binarysource=clear &&
        ! grep -i "post-build check problem" "$log" &&
        consumes vcpkg-app --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake"
}

record "Conan" through_conan
record "vcpkg" through_vcpkg
