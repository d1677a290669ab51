# Counting tests in shell scripts. Source it; $scratch is then a folder that goes at exit.
passed=0 failed=0
scratch=$(mktemp -d)
log=$scratch/log
trap 'rm -rf "$scratch"' EXIT

# record NAME COMMAND...: one test, which passes if the command does. Its output is in $log.
record() {
    : >"$log"
    if "${@:2}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
        tail -n 60 "$log"
        return 1
    fi
}

works() { "$@" >>"$log" 2>&1; }
silent() { works "$@" && [ ! -s "$log" ]; }
mentions() { [ "$(grep -cF -- "$1" "$log")" = 1 ]; }
# says TEXT COMMAND...: exactly one line of the output has the text. `refuses` also wants a failure.
says() { works "${@:2}"; mentions "$1"; }
refuses() { ! works "${@:2}" && grep -qF -- "$1" "$log"; }
# prints TEXT COMMAND...: it succeeds, and the text is all of its standard output.
prints() {
    local output
    output=$("${@:2}" 2>>"$log") && echo "$output" >>"$log" && [ "${output%$'\r'}" = "$1" ]
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ]
}
