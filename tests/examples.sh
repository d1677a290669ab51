# The examples that write a picture, on the default device. Each check reads what one printed and
# drew, and works out in awk what that should be.
# Usage, after support/tally.sh: source tests/examples.sh BUILD_DIR

# draws BUILD_DIR NAME FORMAT WIDTH HEIGHT CHECK: CHECK is the end of an awk program. It has the
# picture's bytes in byte[], and figure(LINE, N), the Nth number in a line of the output.
draws() {
    local picture=$scratch/$2.pnm output=$scratch/$2.txt header
    printf -v header '%s\n%d %d\n255\n' "$3" "$4" "$5"
    # On a busy machine, OpenMP's spinning threads would make the heat example 10 to 50 times slower.
    OMP_WAIT_POLICY=passive "$1/examples/$2" "$picture" >"$output" 2>>"$log" && cat "$output" >>"$log" || return
    works cmp -n ${#header} "$picture" <(printf %s "$header") || return
    od -An -v -tu1 -j ${#header} "$picture" | works awk -v format="$3" -v width="$4" -v height="$5" -v output="$output" '
        function figure(line, n,    words, count, i) {
            count = split(printed[line], words, /[ :,]+/)
            for (i = 1; i <= count; i++) if (words[i] ~ /^-?[0-9]/ && --n == 0) return words[i] + 0
            return 1e9
        }
        function expect(what, found, wanted, tolerance) {
            if (found >= wanted - tolerance && found <= wanted + tolerance) return
            print what " is " found ", not " wanted
            exit 1
        }
        function colour(y, x,    i) {
            i = 3 * (y * width + x)
            return sprintf("%02X%02X%02X", byte[i], byte[i + 1], byte[i + 2])
        }
        function decibels(amplitude) { return 20 * log(amplitude) / log(10) }
        BEGIN { pi = atan2(0, -1); while ((getline text < output) > 0) printed[++lines] = text }
        { for (field = 1; field <= NF; field++) byte[bytes++] = $field }
        END {
            expect("the size", bytes, width * height * (format == "P6" ? 3 : 1), 0)
            '"$6"'
        }'
}

# Each sine mode of the grid nears its steady value by a fixed factor a step. Even modes are zero at
# the centre.
record "the heat example matches its Fourier series" draws "$1" heat P6 241 121 '
    steps = figure(2, 2)
    for (p = 1; p < 120; p += 2) for (q = 1; q < 240; q += 2) {
        rate = 4 * sin(p * pi / 240) ^ 2 + 4 * sin(q * pi / 480) ^ 2
        source = 100 * 2 / 120 * sin(p * pi / 120) * 2 / 240 * cos(q * pi / 480) / sin(q * pi / 480)
        source *= sin(p * pi / 2) * sin(q * pi / 2)
        left = (1 - 0.24 * rate) ^ steps
        centre += source / rate * (1 - left)
        change += 0.24 * source * left
    }
    expect("the centre", figure(2, 1), centre, 0.005)
    expect("the last change", change, 2e-4, 2e-5)
    expect("a white top edge", colour(0, 120) == "FFFFFF", 1, 0)
    expect("a black bottom edge", colour(120, 120) == "000000", 1, 0)'

record "the equalise example's right half is its left, equalised" draws "$1" equalise P5 728 240 '
    n = 240 * 360
    for (y = 0; y < 240; y++) for (x = 0; x < 360; x++) count[byte[y * width + x]]++
    for (level = 0; level < 256; level++) {
        cdf += count[level]
        if (!darkest) darkest = cdf
        exact[level] = 255 * (cdf - darkest) / (n - darkest)
    }
    for (y = 0; y < 240; y++) for (x = 0; x < 360; x++) {
        before = byte[y * width + x]; after = byte[y * width + x + 368]
        expect("a pixel", after, exact[before], 0.5)
        sum[1] += before; squares[1] += before ^ 2
        sum[2] += after; squares[2] += after ^ 2
    }
    for (i = 1; i <= 2; i++) expect("a deviation", figure(2, i), sqrt(squares[i] / n - (sum[i] / n) ^ 2), 0.006)
    expect("the deviation, beside a uniform one,", figure(2, 2), 255 / sqrt(12), 3)'

# Under a Hann window of n samples, white noise reads as an amplitude of its deviation times
# sqrt(6 / n).
record "the spectrum example finds its tones and noise" draws "$1" spectrum P6 769 241 '
    split("2500 10000", hertz); split("0.5 0.1", volts); split("0.0002 0.003", noise); split("1F5FBF E06C00", ink)
    for (i = 1; i <= 2; i++) {
        bin = hertz[i] * 1536 / 48000
        expect("a peak", figure(i + 1, 2), decibels(volts[i]), 0.02)
        expect("its bin", figure(i + 1, 3), bin, 0)
        expect("the noise", figure(i + 1, 4), decibels(noise[i] * sqrt(6 / 1536)), 0.3)
        y = int(-2 * decibels(volts[i]) + 0.5)
        expect("a line that ends at the peak", colour(y, bin) == ink[i] && colour(y - 2, bin) != ink[i], 1, 0)
    }'

# By Eckart and Young, the least squared error at a rank is the sum of the squares of the singular
# values past it. These figures are from numpy.linalg.svd of the last panel. Clamping to bytes takes
# a little off the error of the others.
record "the low_rank example's errors are the least possible" draws "$1" low_rank P5 824 240 '
    split("24.909 13.168 6.658", least)
    for (i = 1; i <= 3; i++) {
        expect("an error", figure(i + 1, 2), least[i], 0.005)
        total = 0
        for (y = 0; y < 240; y++) for (x = 0; x < 200; x++)
            total += (byte[y * width + x + 208 * (i - 1)] - byte[y * width + x + 624]) ^ 2
        expect("the error of a panel", sqrt(total / (240 * 200)), least[i], 0.02 * least[i])
    }'
