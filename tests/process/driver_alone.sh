# A GPU runs specialised kernels with nothing of the toolkit, whatever the state of the driver's cache.
# Sourced by tests/run. EXITS chooses how many exits during a compile are tried.
driver_cache=$scratch/driver-cache

# right_values [COMMAND...]: runs the scenario under that command.
right_values() { works env GPUVEC_DEVICE="$gpu" CUDA_CACHE_PATH="$driver_cache" "$@" "$scenarios" specialised; }
right_and_specialised() { right_values "$@" && mentions "ran specialised"; }

right_in_eight() {
    local racer racers=()
    for racer in {1..8}; do
        right_values &
        racers+=($!)
    done
    for racer in "${racers[@]}"; do wait "$racer" || return; done
    [ "$(grep -c "ran specialised" "$log")" = 8 ]
}

right_without_toolkit() {
    local broken=$scratch/no-toolkit file
    mkdir "$broken"
    for file in lib{nvrtc,nvJitLink,cudart,cublas}.so.{12,13} libcu{fft,solver}.so.{11,12}; do : >"$broken/$file"; done
    right_and_specialised env CUDA_CACHE_DISABLE=1 LD_LIBRARY_PATH="$broken${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

right_without_compiler() {
    right_values env CUDA_DISABLE_PTX_JIT=1 CUDA_CACHE_DISABLE=1 && mentions "ran interpreted" && mentions "compiling failed"
}

record "specialised with no toolkit" right_without_toolkit
record "specialised in eight processes with an empty cache" right_in_eight
record "specialised with a cache that cannot be written" right_and_specialised env CUDA_CACHE_PATH="$log/cache"
record "specialised with no machine code" right_and_specialised timeout 20 env CUDA_FORCE_PTX_JIT=1
record "interpreted, with one warning, if the driver may not compile" right_without_compiler
if localedef -i de_DE -f ISO-8859-1 "$scratch/de_DE" 2>/dev/null; then
    record "specialised with decimal commas" right_and_specialised env LOCPATH="$scratch" LC_ALL=de_DE
else
    skipped=$((skipped + 1))
fi
record "exits, forks and shutdowns during a compile" works env GPUVEC_DEVICE="$gpu" "$build/tests/exits" "${EXITS:-14}"
