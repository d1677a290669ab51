# From the source, in a project that has only CMake. FetchContent takes the last commit.
fetches() {
    works cmake -S "$examples/fetch_content" -B "fetched build" -DREPOSITORY="file://$root" "-DGPUVEC_OPTIONS=$archs" &&
        works cmake --build "fetched build" -j 2 && prints "$sum" "fetched build/app" && prints "4 6" "fetched build/app_in_c"
}
rebuilds_nothing() { works cmake --build "fetched build" && ! grep -E 'Compiling|Building|Linking' "$log"; }
installs_with_the_parent() { works cmake --install "fetched build" --prefix fetched && says "cpu: passed" fetched/bin/gpuvec-info; }

# A parent in C++11, which gpuvec::c must leave so, on a machine with neither Meson nor Ninja.
as_a_subdirectory() {
    mkdir parent && cat >parent/CMakeLists.txt <<TEXT
cmake_minimum_required(VERSION 3.19)
project(app CXX)
set(CMAKE_CXX_STANDARD 11)
set(GPUVEC_OPTIONS -Dcuda=disabled -Ddefault_library=static)
add_subdirectory("$root" gpuvec)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE gpuvec::c)
TEXT
    printf '%s\n' '#include <gpu/c/gpuvec.h>' '#include <cstdio>' 'int main() { std::printf("%ld %d", __cplusplus, gpuvec_is_older_than_headers()); }' >parent/main.cpp
    works cmake -S parent -B parent/build -DGPUVEC_MESON=false && mentions "installing Meson" &&
        works cmake --build parent/build && prints "201103 0" parent/build/app
}

record "FetchContent with a git URL" fetches && {
    record "a second build compiles nothing" rebuilds_nothing
    record "the parent's install has the library" installs_with_the_parent
}
record "add_subdirectory, static and with gpuvec::c" as_a_subdirectory
