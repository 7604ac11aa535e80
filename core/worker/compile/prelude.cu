// Stands before a user's C++ or CUDA source, so that the glue after it can ask the compiler for a
// callee's types. It is C++11, and includes nothing, since NVRTC has no standard library.
#if __cplusplus < 201103L
#error call needs C++11 or later; use run instead, or another -std
#endif
#include "signature_table.h"

#ifdef __CUDACC_RTC__
#define PERFLAB_ANYWHERE __device__
#define PERFLAB_TABLE __device__
#else
#define PERFLAB_ANYWHERE
#define PERFLAB_TABLE __attribute__((visibility("default")))
#endif

struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct CUstream_st;

// Of two overloads, the one that takes the higher rank is tried first.
template <int N> struct perflab_rank : perflab_rank<N - 1> {
};
template <> struct perflab_rank<0> {
};
template <bool B> struct perflab_truth {
    enum {
        perflab_is_true = B
    };
};

// T, but not before D is known: a call that takes it may then fail without an error.
template <class D, class T> PERFLAB_ANYWHERE T perflab_given();
template <class F, class D> PERFLAB_ANYWHERE F perflab_as(D, F);
template <class D, class R, class... A>
PERFLAB_ANYWHERE auto perflab_only(D, R (*)(A...)) -> R (*)(A...);

template <class T, bool IsEnum = __is_enum(T)> struct perflab_element {
    enum {
        type_class = PERFLAB_CLASS_ANY,
        bytes = 0,
        is_const = 0
    };
};
template <int Class, int Bytes> struct perflab_of_class {
    enum {
        type_class = Class,
        bytes = Bytes,
        is_const = 0
    };
};
template <class T>
struct perflab_element<T, true> : perflab_of_class<PERFLAB_CLASS_INTEGER, sizeof(T)> {
};
template <class T>
struct perflab_element<T *, false> : perflab_of_class<PERFLAB_CLASS_POINTER, sizeof(T *)> {
};

#define PERFLAB_ELEMENT(type, type_class, bytes)                                                   \
    template <>                                                                                    \
    struct perflab_element<type, false> : perflab_of_class<PERFLAB_CLASS_##type_class, bytes> {    \
    }
PERFLAB_ELEMENT(bool, BOOL, 1);
PERFLAB_ELEMENT(char, INTEGER, 1);
PERFLAB_ELEMENT(signed char, SIGNED, 1);
PERFLAB_ELEMENT(unsigned char, UNSIGNED, 1);
PERFLAB_ELEMENT(short, SIGNED, 2);
PERFLAB_ELEMENT(unsigned short, UNSIGNED, 2);
PERFLAB_ELEMENT(int, SIGNED, 4);
PERFLAB_ELEMENT(unsigned, UNSIGNED, 4);
PERFLAB_ELEMENT(long, SIGNED, sizeof(long));
PERFLAB_ELEMENT(unsigned long, UNSIGNED, sizeof(long));
PERFLAB_ELEMENT(long long, SIGNED, 8);
PERFLAB_ELEMENT(unsigned long long, UNSIGNED, 8);
PERFLAB_ELEMENT(float, REAL, 4);
PERFLAB_ELEMENT(double, REAL, 8);
PERFLAB_ELEMENT(long double, REAL, 16);
PERFLAB_ELEMENT(__half, REAL, 2);
PERFLAB_ELEMENT(__nv_bfloat16, BRAIN_FLOAT, 2);
PERFLAB_ELEMENT(__nv_fp8_e4m3, E4M3, 1);
PERFLAB_ELEMENT(__nv_fp8_e5m2, E5M2, 1);
PERFLAB_ELEMENT(CUstream_st, STREAM, 0);
#if defined __FLT16_MAX__ && !defined __CUDACC__
PERFLAB_ELEMENT(_Float16, REAL, 2);
#endif

// Looks through qualifiers and the rows of an array.
template <class T> struct perflab_target : perflab_element<T> {
};
template <class T> struct perflab_target<const T> : perflab_target<T> {
    enum {
        is_const = 1
    };
};
template <class T> struct perflab_target<volatile T> : perflab_target<T> {
};
template <class T> struct perflab_target<const volatile T> : perflab_target<const T> {
};
template <class T, decltype(sizeof 0) N> struct perflab_target<T[N]> : perflab_target<T> {
};
template <class T, decltype(sizeof 0) N>
struct perflab_target<const T[N]> : perflab_target<const T> {
};

template <int Passing, class T> struct perflab_passed {
    typedef perflab_target<T> target;
    static PERFLAB_ANYWHERE constexpr perflab_declared declared()
    {
        return {Passing, target::type_class, target::is_const, 0, target::bytes};
    }
};
template <int Passing, class T>
struct perflab_if_number
    : perflab_passed<perflab_target<T>::bytes != 0 ? Passing : (int)PERFLAB_PASS_OTHER, T> {
};
template <class T> struct perflab_described : perflab_if_number<PERFLAB_PASS_VALUE, T> {
};
template <> struct perflab_described<void> : perflab_passed<PERFLAB_PASS_VOID, void> {
};
template <class T> struct perflab_described<T *> : perflab_passed<PERFLAB_PASS_POINTER, T> {
};
template <class T> struct perflab_described<T *&> : perflab_described<T *> {
};
template <class T> struct perflab_described<T *const &> : perflab_described<T *> {
};
template <class T> struct perflab_described<T &> : perflab_if_number<PERFLAB_PASS_REFERENCE, T> {
};
template <class T> struct perflab_described<T &&> : perflab_described<T &> {
};

template <class F> struct perflab_table {
    enum {
        perflab_is_found = 0
    };
    static PERFLAB_ANYWHERE constexpr perflab_signature perflab_fill(unsigned, bool)
    {
        return {};
    }
};
template <class R, class... A> struct perflab_table<R (*)(A...)> {
    enum {
        perflab_is_found = 1
    };
    static PERFLAB_ANYWHERE constexpr perflab_signature perflab_fill(unsigned step, bool callable)
    {
        return {PERFLAB_SIGNATURE_MARKS,
                step,
                sizeof...(A),
                callable,
                0,
                perflab_described<R>::declared(),
                {perflab_described<A>::declared()...}};
    }
};

#ifndef __CUDACC_RTC__
template <class F, int I> struct perflab_parameter {
};
template <class R, class A, class... Rest> struct perflab_parameter<R (*)(A, Rest...), 0> {
    typedef A type;
};
template <class R, class A, class... Rest, int I>
struct perflab_parameter<R (*)(A, Rest...), I> : perflab_parameter<R (*)(Rest...), I - 1> {
};

template <class T> struct perflab_stored {
    typedef T type;
};
template <class T> struct perflab_stored<T &> : perflab_stored<T> {
};
template <class T> struct perflab_stored<T &&> : perflab_stored<T> {
};

template <class F, int I, class A = typename perflab_parameter<F, I>::type>
inline A &&perflab_take(void *const *arguments)
{
    return static_cast<A &&>(*static_cast<typename perflab_stored<A>::type *>(arguments[I]));
}

// `call(), perflab_keeper{to}` stores what the call gives, and is still C++ if that is void.
struct perflab_keeper {
    void *to;
};
template <class T> inline void operator,(const T &value, perflab_keeper keeper)
{
    __builtin_memcpy(keeper.to, (const void *)&value, sizeof value < 8 ? sizeof value : 8);
}
#endif
