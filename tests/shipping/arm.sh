# The CPU backend, cross-built for aarch64 and run under qemu-user, with Debian's FFTW and OpenBLAS for it.
fetch_libraries() {
    local apt=(apt-get -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/lists")
    mkdir -p lists/partial && works "${apt[@]}" update &&
        works "${apt[@]}" download libfftw3-{single,double}3 libopenblas0-pthread libgfortran5 &&
        for package in ./*_arm64.deb; do dpkg -x "$package" arm-libraries; done
}
emulated() {
    local folder=$scratch/arm-libraries/usr/lib/aarch64-linux-gnu
    env -u GPUVEC_DEVICE qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$folder:$folder/openblas-pthread" "$@"
}

configures() { works meson setup arm-build "$root" --cross-file "$examples/arm/aarch64.ini" -Dwerror=true -Dtests=enabled; }
record "it configures" configures || return
record "it builds" works ninja -C arm-build tests/suite backend/tool/gpuvec-info || return
record "FFTW and OpenBLAS for it" fetch_libraries
record "gpuvec-info" says "cpu: passed" emulated arm-build/backend/tool/gpuvec-info
record "the test suite" works emulated arm-build/tests/suite --test-suite-exclude='large*,*gpu'
