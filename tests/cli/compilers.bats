# Compilers and linkers other than GCC's. Those that are not installed are skipped, or stood in for.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load folders
load kernel_files

# stand_in NAME COMPILER FLAG...: passes all but those flags on to the compiler.
stand_in() {
    cat >"$1" <<END
#!/bin/sh
[ "\$1" = --version ] && echo "$1 1.0" && exit
for word; do
    case " ${*:3} " in *" \$word "*) echo "non" >&2 && exit 1 ;; esac
done
exec $2 "\$@"
END
    chmod +x "$1"
}

toolchain_of() {
    jq -r --arg name "$1" '.hosts[0].libraries | to_entries[] | select(.key | contains($name)).value' out/run.json
}

# calls_fortran COMPILER
calls_fortran() {
    cat >k.f90 <<'END'
module work
    interface
        module subroutine declared(n, x, y)
            integer, intent(in) :: n
            real, intent(in) :: x(n)
            real, intent(out) :: y(n)
        end subroutine
    end interface
contains
    subroutine bound(a, x, y) bind(C, name='InModule')
        real, value :: a
        real, intent(in) :: x(:)
        real, intent(out), contiguous :: y(:)
        y = a * x
    end subroutine
    subroutine parallel(n, x, y)
        integer(8) :: n, i
        real :: x(n), y(n)
        !$omp parallel do
        do i = 1, n
            y(i) = x(i) + x(i)
        end do
    end subroutine
end module
submodule (work) inner
contains
    module procedure declared
        y = 2 * x
    end procedure
end submodule
subroutine outside(unused, a, b, x, y)
    integer :: unused
    real(8), value :: a
    real :: b, x(:), y(:)
    y = real(a) * b * x
end subroutine
subroutine renamed(a, x, y) bind(C, name='NotInModule')
    real, value :: a
    real :: x(:), y(:)
    y = a * x
end subroutine
subroutine named(text, x, y) bind(C)
    character(*) :: text
    real :: x(:), y(:)
    y = len(text) * x
end subroutine
program unused
end program
END
    cat >old.f <<'SOURCE'
      SUBROUTINE TWICE(N, X, Y)
      REAL X(*), Y(*)
      Y(1:N) = BY * X(1:N)
      END
SOURCE
    printf '#undef BY\n#define BY 2\n' | cat - old.f >fixed.F
    local name keys
    while read -r name keys; do
        printf '[variant cpu/%s]\ncompiler = %s\nfile = %b\n' "$name" "$1" "$keys"
    done >variants <<'END'
submodule k.f90\ncall = work::declared(n, x, y)
bound k.f90\ncall = work::bound(2, x, y)
parallel k.f90\ncall = parallel(n, x, y)
outside k.f90\ncall = outside(0, 4, 0.5, x, y)
renamed k.f90\ncall = renamed(2, x, y)
statement k.f90\nrun = call declared(n, x, y)
old old.f\ndefines = BY=2, A_MACRO_WITH_A_NAME_SO_LONG_THAT_IT_FILLS_A_LINE_OF_FORTRAN=1\ncall = twice(n, x, y)
redefined fixed.F\ndefines = BY=3\ncall = twice(n, x, y)
END
    measure_doubling --set e.threads=2 <variants
    same "$(records 'map(select(.status != "ok") | [.variant, .message[:23]])')" \
        '[["cpu/redefined","the source redefines BY"]]'
    same "$(records length)" 9
    measure_doubling <<<"[variant cpu/text]"$'\n'"compiler = $1"$'\nfile = k.f90\ncall = named(1, x, y)'
    refused "argument 1, 1, has a type that a call cannot give"
}

@test "gfortran's procedures are called in submodules, with bind(C) and with unused arguments" {
    need gfortran
    calls_fortran gfortran
}

@test "flang's procedures are called as gfortran's are" {
    need flang
    calls_fortran flang
}

@test "ifx's procedures are called as gfortran's are" {
    need ifx
    calls_fortran ifx
}

@test "a default flag that a compiler refuses is left out, and is not recorded" {
    need gfortran
    stand_in fortran gfortran -ffunction-sections -fno-semantic-interposition -gdwarf-4 -std=gnu -lgfortran
    stand_in c cc -march=native -mcpu=native -g1
    printf 'subroutine twice(n, x, y)\nreal :: x(n), y(n)\ny = 2 * x\nend\n' >k.f90
    measure_doubling <<'END'
[variant cpu/call]
file = k.f90
compiler = ./fortran
call = twice(n, x, y)
[variant cpu/statement]
file = k.f90
compiler = ./fortran
run = call twice(n, x, y)
[variant cpu/c]
file = plain.c
compiler = ./c
call = twice(n, x, y)
END
    all_ok 4
    contains "$(toolchain_of cpu/call)" "=native -fopenmp -fPIC -fdata-sections"
    contains "$(toolchain_of cpu/c)" "; -O3 -fopenmp -fPIC -ffunction-sections"
    measure_doubling <<<$'[variant cpu/own]\nfile = plain.c\ncompiler = ./c\nflags = -march=native\ncall = twice(n, x, y)'
    contains "$(outcome cpu/own)" "error: does not compile"
}

@test "gcc, as the compiler of Fortran, gets gfortran's runtime" {
    need gfortran
    printf 'subroutine twice(n, x, y)\nreal :: x(n), y(n)\ncall cpu_time(t)\ny = 2 * x\nend\n' >k.f90
    measure_doubling <<<$'[variant cpu/gcc]\nfile = k.f90\ncompiler = gcc\ncall = twice(n, x, y)'
    all_ok 2
}

# links_with KEYS
links_with() {
    cat >k.c <<'END'
float factor(void);
void twice(int n, const float *x, float *y)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] = factor() * x[i];
}
END
    echo 'float factor(void) { return 2; }' | cc -fPIC -c -x c - -o factor.o
    ar rc libfactor.a factor.o
    measure_doubling <<END
[variant cpu/whole]
file = k.c
$1
libraries = libfactor.a
call = twice(n, x, y)
[variant cpu/lacking]
file = k.c
$1
call = twice(n, x, y)
END
    same "$(records 'map(.status)')" '["ok","ok","error"]'
    contains "$(outcome cpu/lacking)" "add its source to file, or its library to libraries"
    lacks "$(outcome cpu/lacking)" GOMP_
    contains "$(<out/run.json)" /libfactor.a
}

@test "OpenMP is linked, and a missing symbol explained, whatever the linker says" {
    cat >quiet <<'END'
#!/bin/sh
cc "$@" 2>/dev/null || { echo "non" >&2 && exit 1; }
END
    chmod +x quiet
    links_with 'compiler = ./quiet'
}

@test "lld, gold and mold link as GNU ld does" {
    local linker found=
    for linker in lld gold mold; do
        echo 'int main(void) {}' | cc -fuse-ld=$linker -x c - -o /dev/null 2>/dev/null || continue
        links_with "flags = -fuse-ld=$linker"
        contains "$(outcome cpu/lacking)" factor
        found=yes
    done
    [[ -n $found ]] || skip "none of them is installed"
}

@test "without OpenMP's runtime, only code that calls it is told of that" {
    cat >bare <<'END'
#!/bin/sh
case " $* " in *" -fopenmp "*" -shared "*) echo "error: no runtime" >&2 && exit 1 ;; esac
exec cc "$@"
END
    chmod +x bare
    measure_doubling <<'END'
[variant cpu/parallel]
compiler = ./bare
file = plain.c
run =
  #pragma omp parallel for
  for (int i = 0; i < n; i++) y[i] = 2 * x[i];
[variant cpu/lacking]
compiler = ./bare
file = plain.c
run = void absent(void); absent();
END
    same "$(outcome cpu/parallel)" "error: does not link: error: no runtime"
    contains "$(outcome cpu/lacking)" "absent'; add its source to file"
}

# own_runtime NAME SONAME: a compiler, NAME/bin/cc, that links every variant with NAME/lib/SONAME. As
# with LLVM's OpenMP, a process aborts if it calls two such libraries.
own_runtime() {
    mkdir -p "$1"/{bin,lib}
    cc -shared -fPIC -Wl,-soname,"$2" -o "$1/lib/$2" -x c - <<END
#include <stdlib.h>
void start_$1(void) { if (getenv("STARTED") && *getenv("STARTED") != '$1') abort(); setenv("STARTED", "$1", 1); }
END
    printf '#!/bin/sh\ncase " $* " in *" -shared "*) set -- "$@" %s %s ;; esac\nexec cc "$@"\n' \
        "$PWD/$1/lib/$2" "${3:-}" >"$1/bin/cc"
    chmod +x "$1/bin/cc"
    printf '[variant cpu/%s]\ncompiler = %s/bin/cc\nfile = plain.c\nrun = void start_%s(void); start_%s(); twice(n, x, y);\n' \
        "$1" "$1" "$1" "$1"
}

@test "two compilers' OpenMP runtimes never meet in one process, and Intel's runtime is found" {
    {
        own_runtime a libomp.so.5 "-Wl,-rpath,$PWD/a/lib"
        own_runtime b libiomp5.so "-Wl,-rpath,$PWD/b/lib"
        own_runtime c libimf.so
    } >variants
    measure_doubling <variants
    all_ok 4
    same "$(records '.[1:] | map(.shared_libraries | keys[] | sub(".*/"; ""))')" \
        '["libomp.so.5","libiomp5.so","libimf.so"]'
}
