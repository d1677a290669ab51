# The packages, each in a fresh Debian that has a compiler and no CUDA Toolkit. Needs root.
# PACKAGE_OPTIONS go to packaging/build.
read -ra options <<<"${PACKAGE_OPTIONS:-}"
record "they build" works env GPUVEC_DIST_DIR="$scratch/dist" "$root/packaging/build" "${options[@]}" || return
# With mounts of its own, so that none is left under the folder that is removed at exit.
record "a fresh Debian" works unshare --mount debootstrap --variant=minbase --include=g++,make,cmake,meson,xz-utils bookworm debian || return

archive=$(basename dist/*.tar.xz) home=$scratch/debian$scratch
name=${archive%.tar.xz}
mkdir -p "$home" && cp -r dist "$examples" "$home"
sed -n '/^```cpp/,/^```$/{/^```/!p; /^```$/q}' "$root/README.md" >"$home/readme.cpp"
readme_output=$sum$'\n'550

# inside SCRIPT: there, in a folder with the name of this one.
inside() { env -i PATH=/usr/sbin:/usr/bin unshare --pid --fork --mount-proc --root=debian --wd="$scratch" bash -ec "$1"; }
# runs_from PREFIX
runs_from() {
    says "cpu: passed" inside "$1/bin/gpuvec-info" &&
        prints "$readme_output" inside "g++ -std=c++20 readme.cpp -I$1/include -L$1/lib -Wl,-rpath,$1/lib -lgpuvec && ./a.out"
}

are_small() { silent find dist -type f -size +20479k; }
unpacks() { works inside "tar xf dist/$archive" && [ -e "$home/$name/share/doc/gpuvec/docs/guide.md" ] && runs_from "$scratch/$name"; }
names_no_folder_here() { silent bash -c '! grep -rlF "$1" "$2"' - "$root" "$home/$name"; }

through_fetch_content() {
    works inside "cmake -S examples/fetch_content -B fetched -DARCHIVE=$scratch/dist/$archive && cmake --build fetched" &&
        [ "$(grep -c 'Building C' "$log")" = 2 ] && prints "$sum"$'\n4 6' inside "fetched/app && fetched/app_in_c"
}

through_a_wrap() {
    local parent=$home/examples/subproject
    mkdir "$parent/subprojects/packagefiles" && cp "dist/$archive" "$parent/subprojects/packagefiles"
    printf '%s\n' "[wrap-file]" "directory = $name" "source_filename = $archive" "[provide]" "dependency_names = gpuvec" >"$parent/subprojects/gpuvec.wrap"
    works inside "meson setup wrapped examples/subproject && ninja -C wrapped" && mentions "Compiling C" && says "[4, 6] on cpu" inside wrapped/app
}

# With the C library that the package was linked with.
on_the_oldest_c_library() {
    local tools=$root/.tools/release${name##*cuda} oldest
    oldest=$tools/x86_64-conda-linux-gnu/sysroot/lib64
    works "$tools/bin/x86_64-conda-linux-gnu-g++" -std=c++20 "$home/readme.cpp" -I"$home/$name/include" -L"$home/$name/lib" -lgpuvec -Wl,-rpath-link,"$tools/lib" -o oldest &&
        prints "$readme_output" "$oldest/ld-2.28.so" --library-path "$oldest:$home/$name/lib:$tools/lib" ./oldest
}

from_conda() {
    works micromamba create -q -y -p "$scratch/conda" -c conda-forge libgcc libgomp fftw &&
        works micromamba install -q -y -p "$scratch/conda" dist/*.conda && mv conda "$home" && runs_from "$scratch/conda"
}
finds_fftw_there() { works inside "g++ -std=c++20 examples/spectrum.cpp -Iconda/include -Lconda/lib -Wl,-rpath,$scratch/conda/lib -lgpuvec && ./a.out"; }

from_the_deb() {
    works inside "dpkg -i dist/*.deb" && says "cpu: passed" inside gpuvec-info &&
        prints "$readme_output" inside "g++ -std=c++20 readme.cpp -lgpuvec && ./a.out" &&
        prints "$sum" inside "(cmake -S examples/cmake -B found && cmake --build found) >&2 && found/app" &&
        works inside "dpkg -r gpuvec && ! ls -d /usr/include/gpu /usr/lib/libgpuvec*"
}

record "each is under 20 MiB" are_small
record "the archive" unpacks
record "it names no folder of this machine" names_no_folder_here
record "it serves FetchContent, with nothing of ours compiled" through_fetch_content
record "it serves a Meson wrap, likewise" through_a_wrap
record "it runs on glibc 2.28" on_the_oldest_c_library
record "the conda package" from_conda && record "FFTW in its environment" finds_fftw_there
record "the .deb" from_the_deb
