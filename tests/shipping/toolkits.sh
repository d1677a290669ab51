# Configuring with toolkits and GPUs that are not here. The fake one is laid out as on an ARM server.
mkdir -p toolkit/{bin,link,targets/sbsa-linux/{include,lib}}
cp "$here/fake_nvcc" toolkit/bin/nvcc && ln -s ../bin/nvcc toolkit/link/nvcc
printf '#!/bin/sh\n[ -n "$GPUS" ] && echo "$GPUS"\n' >toolkit/bin/__nvcc_device_query && chmod +x toolkit/bin/*
ar rc toolkit/targets/sbsa-linux/lib/libcudart_static.a

# configures [meson options]
configures() {
    rm -rf configured
    works env PATH="$scratch/toolkit/${FOLDER:-bin}:$PATH" meson setup configured "$root" -Dtests=disabled "$@"
}
has_flag() { grep -qF -- "$1" configured/build.ninja; }
# builds_for ARCHITECTURES [meson options]
builds_for() { configures "${@:2}" && works grep -qE "GPU architectures *: $1\$" configured/meson-logs/meson-log.txt; }
goes_without() { builds_for none && mentions "$1"; }
is_refused() { ! configures "${@:2}" && mentions "$1"; }

through_a_link() { builds_for "75, 80, 90" && has_flag targets/sbsa-linux/include && has_flag "$scratch/toolkit/bin/nvcc" && has_flag -Xcompiler=-fno-gnu-unique; }
with_a_suffix() { builds_for 90a -Dcuda-archs=90a && has_flag code=sm_90a && has_flag "arch=compute_90,code=compute_90 "; }
with_clang() { builds_for "75, 80, 90" && ! has_flag -Xcompiler=-fno-gnu-unique; }
with_ours() { builds_for "75, 80, 90" && has_flag -ccbin; }

for_any_gpu() { builds_for 86 && has_flag "arch=compute_50,code=compute_50 " && has_flag "arch=compute_86,code=compute_86 " && has_flag parts_50.ptx; }
for_the_chosen() { builds_for 86 -Dcuda-archs=86 && has_flag "code=compute_86 " && ! has_flag compute_75; }

GPUS=86 KNOWN="50 75 86 90" record "by default, PTX for the toolkit's oldest GPU" for_any_gpu
record "but not beside architectures that are named" for_the_chosen
FOLDER=link record "a link to nvcc, and an ARM server's folders" through_a_link
record "an architecture with a suffix" with_a_suffix
GPUS=61,86,120 record "GPUs older and newer than nvcc knows" builds_for "86, 90"
GPUS=70 record "only a GPU that nvcc has dropped" goes_without "does not know GPU architecture 70"
record "that architecture, demanded" is_refused "does not know GPU architecture 70" -Dcuda=enabled -Dcuda-archs=70
RELEASE=11.8 record "nvcc 11" goes_without "needs nvcc 12 or later"
RELEASE=11.8 record "nvcc 11, demanded" is_refused "needs nvcc 12 or later" -Dcuda=enabled
HOST=clang record "clang++ as nvcc's host compiler" with_clang
HOST=unsupported record "a host compiler that nvcc refuses, beside ours that it takes" with_ours
HOST=unsupported CCBIN=unsupported record "no host compiler that nvcc takes" goes_without "unsupported GNU version"
