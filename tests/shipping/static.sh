# The static library, installed and then moved.
record "it builds" built static-build "$root" -Ddefault_library=static -Dtests=disabled "$archs" || return
record "it installs" install_at static-build "$scratch/static" || return
use_prefix "$scratch/static"
read -ra flags < <(pkg-config --cflags --libs gpuvec)

shows_nothing_else() { nm -g --defined-only --format=just-symbols "$libdir/libgpuvec.a" | exports_are_recorded; }
reloads_inside_a_plugin() {
    works g++ -shared -u gpuvec_add_i32 "${flags[@]}" -o plugin.so &&
        works g++ -std=c++20 "$here/reload.cpp" -o reload && silent ./reload ./plugin.so
}

record "its symbols are those on record" shows_nothing_else
record "gpuvec-info" says "cpu: passed" static/bin/gpuvec-info
record "pkg-config" compiled_prints "$sum" g++ -std=c++20 "$examples/add.cpp" "${flags[@]}"
record "CMake" cmake_finds "$scratch/static"
record "C" compiled_prints "13 15 20" gcc "$examples/c/fused.c" "${flags[@]}"
record "a wrapper class" wrapper_works
record "loading and unloading a library that holds it" reloads_inside_a_plugin
if nvcc=$(command -v nvcc || command -v /usr/local/cuda/bin/nvcc); then
    record "beside the application's own CUDA runtime" compiled_prints "" \
        "$nvcc" -std=c++20 "$here/own_runtime.cpp" -Istatic/include -L"$libdir" -lgpuvec -lgomp
fi
