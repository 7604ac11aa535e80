# Writes an observation that is as hard as any for a table: each station has a few elements at the
# corners of its box, where interpolation errs most, and too few for their errors to cancel.
# variables: width and height (metres, from the centre), tilt (the pointing's radians from the zenith)

BEGIN {
    OFMT = "%.17g"
    sidereal = 2 * atan2(0, -1) * 67310.54841 / 86400 # at the epoch
    sources = 300
    print "arraybeam 1\ndims", 3, 5, sources, 2
    print "pointing", sidereal, 0.9 - tilt, 2.4e8
    # Some sources stay within a patch of the table from one time to the next, and some leave it.
    print "freqs 2.5e8 1.1e8\ntimes 2451545 2451545.003 2451545.006 2451545.012 2451545.02\nsources"
    for (k = 0; k < sources; k++) {
        z = 1 - (2 * k + 1) / sources
        print (2.39996 * k) % 6.28318, atan2(z, sqrt(1 - z * z))
    }
    print "stations\n0 0.9 2\n0 0.9 2\n0 0.9 4\nelements"
    print width, width, height, -width, -width, -height
    print width, -width, height, -width, width, -height
    print width, width, height, -width, -width, height, width, -width, -height, -width, width, -height
    print "end"
}
