# The DLL, cross-built with MinGW and run under Wine, on the CPU backend.
# WINDOWS_TESTS=disabled leaves out the test suite, which is most of the time.
with_tests=${WINDOWS_TESTS:-enabled}
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEPATH=$scratch/windows/bin
mingw=x86_64-w64-mingw32
cross=$examples/windows/mingw64.ini
run_exe() { env -u GPUVEC_DEVICE timeout 300 wine "$@"; }
# exe_prints TEXT COMPILER ARGUMENTS...
exe_prints() { works "$mingw-$2-posix" "${@:3}" -static -o program.exe && prints "$1" run_exe program.exe; }

# MinGW must not see the system's other headers.
mkdir doctest-only && ln -s /usr/include/doctest doctest-only
record "it builds" built windows-build "$root" --cross-file "$cross" -Dwerror=true -Dtests="$with_tests" \
    "-Dcpp_args=-isystem '$scratch/doctest-only' ${CXXFLAGS:-}" || return
record "it installs" install_at windows-build "$scratch/windows" || return
linked=(-Iwindows/include windows/lib/gpuvec.dll.a)

exports_nothing_else() { "$mingw-objdump" -p windows/bin/gpuvec.dll | sed -n '/Name Pointer. Table/,/^$/s/^\t\[ *[0-9]*\] //p' | exports_are_recorded; }
needs_only_windows() { silent bash -c '! "$1" -p windows/bin/gpuvec.dll | grep "DLL Name" | grep -viE "kernel32|msvcrt|advapi32"' - "$mingw-objdump"; }
reloads() { works "$mingw-g++-posix" -std=c++20 "$here/reload.cpp" -static -o reload.exe && works run_exe reload.exe gpuvec.dll; }
cmake_links() {
    works cmake -S "$examples/cmake" -B windows-cmake -DCMAKE_PREFIX_PATH="$scratch/windows" -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_CXX_COMPILER="$mingw-g++-posix" -DCMAKE_EXE_LINKER_FLAGS=-static &&
        works cmake --build windows-cmake && prints "$sum" run_exe windows-cmake/app.exe
}

record "the exports are those on record" exports_nothing_else
record "the functions, structs and numbers are those on record" headers_are_recorded "$mingw-gcc-posix" windows/include
record "it needs only the DLLs of Windows" needs_only_windows
record "C, linked" exe_prints "4 6" gcc "$examples/c/linked.c" "${linked[@]}"
record "C, a fused expression" exe_prints "13 15 20" gcc "$examples/c/fused.c" "${linked[@]}"
record "C, loaded" exe_prints "4 6" gcc "$examples/c/loaded.c"
record "C++, after the macros of windows.h" exe_prints "$sum" g++ -std=c++20 -include windows.h "$examples/add.cpp" "${linked[@]}"
record "CMake" cmake_links
record "loading and unloading many times" reloads
record "gpuvec-info" says "cpu: passed" run_exe windows/bin/gpuvec-info.exe
[ "$with_tests" = disabled ] ||
    record "the test suite" works run_exe windows-build/tests/suite.exe --test-suite-exclude='large*,*gpu,libraries'

sed "s/x86_64-w64/i686-w64/; s/x86_64/x86/; /exe_wrapper/d" "$cross" >mingw32.ini
record "a 32-bit build is refused" refuses "gpuvec is 64-bit only" meson setup windows32 "$root" --cross-file mingw32.ini
record "a 32-bit caller is refused" refuses "gpuvec is 64-bit only" i686-w64-mingw32-gcc-posix -fsyntax-only -Iwindows/include "$examples/c/linked.c"
wineserver --kill
