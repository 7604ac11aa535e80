# Writes an observation of rectangular arrays that point at the zenith, with its gains in closed
# form: a product of two Dirichlet kernels. The first source is the zenith itself, the next twenty
# close in on it, and the last two lie on the horizon and under it.
# variables: grids ("48x32 16x1"), pitch and origin (metres), freqs ("1e8 2e8")

function dirichlet(count, turns,    angle) {
    angle = pi * (turns - int(turns + (turns < 0 ? -0.5 : 0.5)))
    return angle == 0 ? 1 : sin(count * angle) / (count * sin(angle))
}

function add_source(north, west, up) {
    sources++
    x[sources] = north
    y[sources] = west
    z[sources] = up
}

function add_polar(zenith_angle, bearing) {
    add_source(sin(zenith_angle) * cos(bearing), sin(zenith_angle) * sin(bearing), cos(zenith_angle))
}

function print_position(north, west, up,    polar, meridian) {
    polar = north * cos(lat) + up * sin(lat)
    meridian = up * cos(lat) - north * sin(lat)
    print sidereal + lon - atan2(west, meridian), atan2(polar, sqrt(west ^ 2 + meridian ^ 2))
}

BEGIN {
    OFMT = "%.17g"
    pi = atan2(0, -1)
    sidereal = 2 * pi * 67310.54841 / 86400 # at the epoch
    lon = 0.1
    lat = 0.9
    stations = split(grids, grid)
    channels = split(freqs, freq)
    add_polar(0, 0)
    for (k = 1; k <= 20; k++)
        add_polar(0.1 / 1.6 ^ k, k)
    for (k = 1; k <= 120; k++)
        add_polar(k / 80, k % 3 ? k % 4 * pi / 2 : k)
    add_source(0, 1, 0)
    add_polar(2, 1)

    print "arraybeam 1\ndims", stations, 1, sources, channels
    print "pointing", sidereal + lon, lat, freq[1]
    print "freqs", freqs
    print "times 2451545\nsources"
    for (k = 1; k <= sources; k++)
        print_position(x[k], y[k], z[k])
    print "stations"
    for (n = 1; n <= stations; n++) {
        split(grid[n], sides, "x")
        rows[n] = sides[1] + 0
        columns[n] = sides[2] + 0
        print lon, lat, rows[n] * columns[n]
    }
    print "elements"
    for (n = 1; n <= stations; n++)
        for (i = 0; i < rows[n]; i++)
            for (j = 0; j < columns[n]; j++)
                print origin + i * pitch, origin + j * pitch, origin + 0
    print "gains"
    for (k = 1; k <= sources; k++) {
        for (j = 1; j <= channels; j++) {
            scale = pitch * freq[j] / 299792458
            for (n = 1; n <= stations; n++) {
                gain = dirichlet(rows[n], scale * x[k]) * dirichlet(columns[n], scale * y[k])
                print (z[k] < 0 ? 0 : gain < 0 ? -gain : gain)
            }
        }
    }
    print "end"
}
