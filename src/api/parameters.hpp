// Spells out the parameters of a cuBLAS function from its declaration in cuBLAS's header, so that
// entry_points.cpp can define it from its name alone.
#pragma once

#include <cstdint>
#include <tuple>

namespace switchblas {

// A function's 32-bit form follows from its _64 twin, which is never overloaded. Strides are
// `long long` in both, and that is not int64_t.
template <class T>
using Narrowed =
    std::conditional_t<std::is_same_v<T, int64_t>, int,
                       std::conditional_t<std::is_same_v<T, const int64_t*>, const int*, T>>;

template <class Function>
struct Parameters;

template <class Result, class... Types>
struct Parameters<Result(Types...)> {
  using AsDeclared = std::tuple<Types...>;
  using Narrow = std::tuple<Narrowed<Types>...>;
};

}  // namespace switchblas

// "T0 p0, T1 p1, ..., T<last> p<last>" for a tuple of types, and "p0, p1, ..., p<last>".
#define SWITCHBLAS_PARAMETERS(last, Tuple) SWITCHBLAS_UP_TO_##last(SWITCHBLAS_PARAMETER, Tuple)
#define SWITCHBLAS_ARGUMENTS(last) SWITCHBLAS_UP_TO_##last(SWITCHBLAS_ARGUMENT, )

#define SWITCHBLAS_PARAMETER(index, Tuple) std::tuple_element_t<index, Tuple> p##index
#define SWITCHBLAS_ARGUMENT(index, unused) p##index
#define SWITCHBLAS_UP_TO_0(f, x) f(0, x)
#define SWITCHBLAS_UP_TO_1(f, x) SWITCHBLAS_UP_TO_0(f, x), f(1, x)
#define SWITCHBLAS_UP_TO_2(f, x) SWITCHBLAS_UP_TO_1(f, x), f(2, x)
#define SWITCHBLAS_UP_TO_3(f, x) SWITCHBLAS_UP_TO_2(f, x), f(3, x)
#define SWITCHBLAS_UP_TO_4(f, x) SWITCHBLAS_UP_TO_3(f, x), f(4, x)
#define SWITCHBLAS_UP_TO_5(f, x) SWITCHBLAS_UP_TO_4(f, x), f(5, x)
#define SWITCHBLAS_UP_TO_6(f, x) SWITCHBLAS_UP_TO_5(f, x), f(6, x)
#define SWITCHBLAS_UP_TO_7(f, x) SWITCHBLAS_UP_TO_6(f, x), f(7, x)
#define SWITCHBLAS_UP_TO_8(f, x) SWITCHBLAS_UP_TO_7(f, x), f(8, x)
#define SWITCHBLAS_UP_TO_9(f, x) SWITCHBLAS_UP_TO_8(f, x), f(9, x)
#define SWITCHBLAS_UP_TO_10(f, x) SWITCHBLAS_UP_TO_9(f, x), f(10, x)
#define SWITCHBLAS_UP_TO_11(f, x) SWITCHBLAS_UP_TO_10(f, x), f(11, x)
#define SWITCHBLAS_UP_TO_12(f, x) SWITCHBLAS_UP_TO_11(f, x), f(12, x)
#define SWITCHBLAS_UP_TO_13(f, x) SWITCHBLAS_UP_TO_12(f, x), f(13, x)
#define SWITCHBLAS_UP_TO_14(f, x) SWITCHBLAS_UP_TO_13(f, x), f(14, x)
#define SWITCHBLAS_UP_TO_15(f, x) SWITCHBLAS_UP_TO_14(f, x), f(15, x)
#define SWITCHBLAS_UP_TO_16(f, x) SWITCHBLAS_UP_TO_15(f, x), f(16, x)
#define SWITCHBLAS_UP_TO_17(f, x) SWITCHBLAS_UP_TO_16(f, x), f(17, x)
#define SWITCHBLAS_UP_TO_18(f, x) SWITCHBLAS_UP_TO_17(f, x), f(18, x)
#define SWITCHBLAS_UP_TO_19(f, x) SWITCHBLAS_UP_TO_18(f, x), f(19, x)
#define SWITCHBLAS_UP_TO_20(f, x) SWITCHBLAS_UP_TO_19(f, x), f(20, x)
#define SWITCHBLAS_UP_TO_21(f, x) SWITCHBLAS_UP_TO_20(f, x), f(21, x)
#define SWITCHBLAS_UP_TO_22(f, x) SWITCHBLAS_UP_TO_21(f, x), f(22, x)
