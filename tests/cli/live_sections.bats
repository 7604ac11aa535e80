# In a live comparison each side is built as its own copy of the experiment file says.
load common
load kernel_files

# Writes two equal builds, with their files in a subfolder.
two_builds() {
    mkdir -p old/kernels
    cat >old/kernels/a.c <<'END'
#ifndef BY
#define BY 2
#endif
void f(int n, float a, const float *x, float *y) { while (n--) y[n] = a * BY * x[n]; }
void g(int n, const float *x, float *y) { while (n--) y[n] = 3 * x[n]; }
END
    cat >old/kernels/test.ini <<'END'
[workload w]
param.n = 1000
let.one = 1
let.scale = one
buffer.x = f32[n]
buffer.y = f32[n] output
reference = cpu/plain
threads-used = one
file = a.c
call = f(n, scale, x, y)
[variant cpu/plain]
[variant cpu/a]
tunable.T = 2
defines = BY=T
[experiment e]
plugin = w
END
    cp -r old new
}

# changes FILE: what has become of cpu/plain and cpu/a, where a change of speed counts as none.
changes() {
    perflab compare --live "$1" old new --threshold 900% --format json |
        jq -r '.cases | map(.change | sub("unclear|faster|slower"; "same")) | join(" ")'
}

@test "a change of any key of a variant counts, whichever file is named" {
    two_builds
    echo 'void f(int n, float a, const float *x, float *y) { while (n--) y[n] = a * x[n]; }' >new/kernels/b.c
    local edit expected
    while IFS='|' read -r edit expected; do
        sed "$edit" old/kernels/test.ini >new/kernels/test.ini
        same "$edit: $(changes old/kernels/test.ini)" "$edit: $expected"
        same "$edit: $(changes new/kernels/test.ini)" "$edit: $expected"
    done <<'END'
s/^defines.*/flags = -DBY=3/|same broken
s/^defines.*/compiler = cc -DBY=3/|same broken
s/^defines.*/libraries = absent/|same broken
s/BY=T/BY=T+1/|same broken
s/T = 2/T = 3/|same broken
s/^defines.*/file = b.c/|same broken
s/^defines.*/call = g(n, x, y)/|same broken
s/^defines.*/flags = -O1/|same same
s/^threads-used.*/&\nflags = -DBY=3/; /^defines/d|broken broken
s/one = 1/one = 2/|broken broken
END
}

@test "a variant may be added, dropped or given a tunable, and a copy may be absent or wrong" {
    two_builds
    sed -i '/variant cpu.a/,/^defines/d' new/kernels/test.ini
    same "$(changes old/kernels/test.ini)" "same missing"

    sed 's/^tunable.*/&\ntunable.U = 1/; s/^plugin.*/&\nu = 1, 2/' old/kernels/test.ini >new/kernels/test.ini
    same "$(changes new/kernels/test.ini)" "same same same"

    echo 'this is no key' >>new/kernels/test.ini
    run -2 perflab compare --live old/kernels/test.ini old new
    contains "$output" "new/kernels/test.ini:19"

    rm new/kernels/test.ini
    same "$(changes old/kernels/test.ini)" "same same"
}

@test "the copies of a file that lies in neither build are at the top of each" {
    two_builds
    mv old/kernels/* old
    mv new/kernels/* new
    cp old/test.ini .
    sed -i 's/T = 2/T = 3/' new/test.ini
    same "$(changes test.ini)" "same broken"
}
