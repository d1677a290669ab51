# Beside libraries and tools of the host: NumPy's files, Eigen, OpenCV, Boost.Odeint, fmt and gdb.
record "it installs" install_at "$build" "$scratch/host" || return
use_prefix "$scratch/host"
read -ra flags < <(pkg-config --cflags --libs gpuvec)
interop=$root/tests/interop
compiles() { works "${CXX:-g++}" -std=c++20 -Wall -Wextra -Werror "$@" "${flags[@]}" -o program; }
passes() { compiles "$@" && works ./program; }

npy_files() { compiles "$interop/npy_copy.cpp" && works python3 "$interop/npy_files.py" ./program; }
record "NumPy's files, both ways" npy_files
record "Eigen and OpenCV" passes "$interop/eigen_opencv.cpp" -isystem /usr/include/eigen3 -isystem /usr/include/opencv4 -lopencv_core
record "Boost.Odeint" passes "$examples/odeint/oscillators.cpp"
record "fmt" passes "$interop/formatted.cpp" -DWITH_FMT
# FORMAT_CXX is a compiler whose library has <format>, which g++ 12's does not.
if [ -n "${FORMAT_CXX:-}" ]; then
    CXX=$FORMAT_CXX record "std::format" passes "$interop/formatted.cpp" -idirafter /usr/include -Wl,--allow-shlib-undefined
else
    echo "The test of std::format was skipped: it needs FORMAT_CXX."
fi

debugged() {
    local line
    compiles -g "$interop/debugged.cpp" &&
        works env GPUVEC_DEVICE=cpu gdb -nx -batch -x host/share/gpuvec/gpuvec_gdb.py -ex run -ex 'frame function main' \
            -ex 'set print elements 300' -ex 'info locals' -ex continue ./program || return
    for line in "vector = gpu::vector<float> of 3 on cpu = {[0] = 1, [1] = 2.5, [2] = 4}" \
        "matrix = gpu::matrix<int> of 2 x 2 on cpu = {[0][0] = 1, [0][1] = 2, [1][0] = 3, [1][1] = 4}" \
        "five = gpu::array<int, 5> of 2 x 1 x 1 x 1 x 2 on cpu = {[0][0][0][0][0] = 1, " "[1][0][0][0][1] = 4}" \
        "> of 2 on cpu = {[0] = 2, [1] = 4}" "of 3 on cpu = {[0] = 2, [1] = 5, [2] = 8}" \
        "total = gpu::scalar<float> on cpu = {[0] = 7.5}" "none = gpu::vector<int> (empty)" "[299] = 299...}" \
        "{[0] = 2.5}" "{[0] = -2.5}" "still thrown: an earlier gpu::gather"; do
        mentions "$line" || return
    done
}
record "gdb shows arrays" debugged
