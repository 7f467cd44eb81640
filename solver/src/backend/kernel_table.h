/* A folder lists its kernels in a macro, from which its table for each back end is made. A row is
 *
 *   ROW(shape, name, (the members of its QsKernelInfo), Args[, Result, sums, finish])
 *
 * The shapes are those of quadsparse/loops.h, and CUSTOM for a function that each back end writes.
 * A reduction is NAME_term, which returns a Result of `sums` sums and then maxima, and `finish`
 * takes the total. The name in the QsKernelInfo is released, and so cannot change. */
#pragma once

#ifdef __CUDACC__
#include "solver/backend/loops.cuh"
#define QS_LOOP(SHAPE, ...) QS_CUDA_##SHAPE(__VA_ARGS__)
#else
#include "quadsparse/cpu_loops.h"
#define QS_LOOP(SHAPE, ...) QS_CPU_##SHAPE(__VA_ARGS__)
#endif

#ifdef QS_WITH_CUDA
#define QS_BY_BACKEND(backend, cpu, cuda) ((backend)->kind == QS_CUDA ? (cuda) : (cpu))
#else
#define QS_BY_BACKEND(backend, cpu, cuda) ((void)(backend), (cpu))
#endif

#undef QS_LABEL
#define QS_LABEL(kernel) kernel##_info.name
#define QS_DECLARE_CUSTOM QS_DECLARE_TEAM

// clang-format off
#define QS_FIRST_FOUR(name, bytes, shape, family, ...) {name, bytes, shape, family}
#define QS_INFO(...) QS_FIRST_FOUR(__VA_ARGS__, 0, 0, 0, 0)
#define QS_ROW_INFO(SHAPE, name, info, ...) QS_INFO info,
#define QS_ROW_MEMBER(SHAPE, name, info, ...) QS_DECLARE_##SHAPE(name, __VA_ARGS__)
#define QS_ROW_ENTRY(SHAPE, name, ...) run_##name,
#define QS_ROW_LOOP(SHAPE, name, info, ...)                                                        \
  QS_UNUSED static const QsKernelInfo name##_info = QS_INFO info;                                  \
  QS_DEFINE_##SHAPE(SHAPE, name, __VA_ARGS__)

#define QS_DEFINE_EACH QS_LOOP
#define QS_DEFINE_GRID QS_LOOP
#define QS_DEFINE_CUSTOM(SHAPE, name, Args)                                                        \
  static void name(QsBackend *, const Args *);                                                     \
  static void run_##name(QsBackend *backend, const Args *args) { name(backend, args); }
#define QS_DEFINE_REDUCE(...) QS_REDUCTION(__VA_ARGS__, (a, k), int k)
#define QS_DEFINE_GRID_REDUCE(...) QS_REDUCTION(__VA_ARGS__, (a, i, j, b), int i, int j, bool b)
#define QS_REDUCTION(SHAPE, name, Args, Result, sums, finish, arguments, ...)                      \
  QS_INLINE QsTotals name(const Args *a, __VA_ARGS__) {                                            \
    const Result term = name##_term arguments;                                                     \
    return qs_pack_totals(&term, sums, QS_MAXIMA(Result, sums));                                   \
  }                                                                                                \
  QS_INLINE void name##_done(const Args *a, const QsTotals *totals) {                              \
    Result total;                                                                                  \
    qs_unpack_totals(totals, sums, QS_MAXIMA(Result, sums), &total);                               \
    finish(a, total);                                                                              \
  }                                                                                                \
  QS_LOOP(SHAPE, name, Args, sums, QS_MAXIMA(Result, sums))
// clang-format on
