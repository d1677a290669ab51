# The shared library, installed and then moved.
record "it installs" install_at "$build" "$scratch/shared" || return
record "gpuvec-info finds its library" says "cpu: passed" shared/bin/gpuvec-info
use_prefix "$scratch/shared"
library=$libdir/libgpuvec.so.1
read -ra flags < <(pkg-config --cflags --libs gpuvec)

is_self_contained() { says "soname: [libgpuvec.so.1]" readelf -d "$library" && ! grep -E 'NEEDED.*lib(cu|nv)|PATH' "$log"; }
exports_nothing_else() { nm -D --defined-only --format=just-symbols "$library" | exports_are_recorded; }
# breaks_the_record SED_SCRIPT
breaks_the_record() {
    rm -rf broken && cp -r shared/include broken && sed -i "$1" broken/gpu/c/*.h && ! headers_are_recorded gcc broken
}
reloads() { works g++ -std=c++20 "$here/reload.cpp" -o reload && silent ./reload "$library"; }

record "it has a soname, and needs no CUDA library" is_self_contained
record "the compiler kept the CPU's prefetches" silent bash -c 'objdump -d "$1" | grep -qE "prefetcht1|pldl2keep"' - "$library"
record "no installed file names the build" silent bash -c '! grep -rlIF -e "$1" -e /usr/local shared' - "$root"
record "the exports are those on record" exports_nothing_else
record "the functions, structs and numbers are those on record" headers_are_recorded gcc shared/include
for change in '/gpuvec_gpu_count/d' 's/gpu_count(int32_t/gpu_count(int64_t/' 's/uint64_t total_bytes/double total_bytes/' \
    's/NUMERICAL = 9/NUMERICAL = 99/' 's/sqrt, 38/sqrt, 98/' '/X(F32/d' 's/MAX_COLUMNS 32/MAX_COLUMNS 16/'; do
    record "the record notices $change" breaks_the_record "$change"
done

# with_release TEXT: the example, on a library that says that it is this release.
with_release() {
    echo "const char* gpuvec_version(void) { return \"$1\"; }" | gcc -shared -x c - -o release.so && LD_PRELOAD=./release.so ./program
}
has_one_version() {
    local version
    version=$(pkg-config --modversion gpuvec)
    prints "gpuvec $version" shared/bin/gpuvec-info --version && grep -qF "\"version\": \"$version\"" "$root/packaging/vcpkg/vcpkg.json" &&
        prints "${version%.*}" awk '/define GPUVEC_VERSION_M/ { printf "%s%s", dot, $3; dot = "." }' shared/include/gpu/c/version.h
}

record "every file names the same release" has_one_version
record "pkg-config" compiled_prints "$sum" g++ -std=c++20 "$examples/add.cpp" "${flags[@]}"
record "an older library is refused" refuses "is release 0.1.9, but the program was compiled with the headers of" with_release 0.1.9
for later in 0.100.0 10.0.0; do record "release $later is not" prints "$sum" with_release $later; done
record "CMake" cmake_finds "$scratch/shared"
record "-lgpuvec alone" compiled_prints "0 -20 -40 -60 " \
    env CPATH=shared/include LIBRARY_PATH="$libdir" g++ -std=c++20 "$examples/host_transform.cpp" -lgpuvec
record "the example of diagnostics" works g++ -std=c++20 "$examples/diagnostics.cpp" "${flags[@]}" -o diagnostics &&
    record "its error" says "out_of_memory: allocating 1.0 PiB" ./diagnostics &&
    record "its log" says "1000000 elements, 1 input: multiply add" env GPUVEC_LOG=1 ./diagnostics

record "C, linked" compiled_prints "4 6" gcc -Wall -Wextra -Werror "$examples/c/linked.c" "${flags[@]}"
record "C, a fused expression" compiled_prints "13 15 20" gcc -Wall -Wextra -Werror "$examples/c/fused.c" "${flags[@]}"
record "C, loaded" compiled_prints "4 6" gcc -Wall -Wextra -Werror "$examples/c/loaded.c" -ldl
record "loading and unloading many times" reloads
record "Python" prints "4 6" python3 "$examples/python/add.py"
record "a wrapper class" wrapper_works

beside_own_cub() { compiled_prints "200000 100000 200000" g++ -std=c++20 "$here/two_cubs.cpp" "$@"; }
if shared/bin/gpuvec-info | grep -q "cuda:0: passed"; then
    record "a library with its own CUB" works nvcc -arch=native -shared -Xcompiler=-fPIC "$here/own_cub.cu" -o libown.so
    record "loaded before it" beside_own_cub "${flags[@]}" ./libown.so
    record "loaded after it" beside_own_cub ./libown.so "${flags[@]}"
else
    echo "The tests beside another CUB were skipped: they need a GPU."
fi
