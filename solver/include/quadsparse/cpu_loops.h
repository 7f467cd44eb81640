/* The loop shapes of loops.h on OpenMP threads. QS_CPU_KERNELS(LIST) defines run_NAME for each. */
#ifndef QUADSPARSE_CPU_LOOPS_H
#define QUADSPARSE_CPU_LOOPS_H

#include "quadsparse/loops.h"

/* The loader picks the wide version where the processor has it. Without noipa, GCC may keep wide
 * registers across the call of a narrow function, which stalls the processor. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define QS_WIDE __attribute__((target_clones("avx2", "default")))
#define QS_NOT_VECTORISED __attribute__((noipa, optimize("no-unswitch-loops", "no-tree-vectorize")))
#else
#define QS_WIDE
#define QS_NOT_VECTORISED
#endif

/* A share of a loop: rows first <= j < last of an nx by ny grid, or items of a list. */
typedef struct {
  int first, last;
  QsGrid grid;
} QsShare;

/* The cells of a row from some place on: up to `careful` they are irregular, then up to `plain`
 * they are not. */
typedef struct {
  int careful, plain;
} QsRun;

static inline QsRun qs_next_run(const QsGrid *grid, int from, int j) {
  const int inner_end = j > 0 && j < grid->ny - 2 ? grid->nx - 2 : 0;
  const uint8_t *marks = grid->marks ? grid->marks + (ptrdiff_t)j * grid->stretches : NULL;
  QsRun run = {from > 0 ? from : 1, inner_end};
  while (marks && run.careful < inner_end && marks[run.careful / QS_STRETCH]) {
    run.careful = (run.careful / QS_STRETCH + 1) * QS_STRETCH;
  }
  if (run.careful >= inner_end) {
    return (QsRun){grid->nx, grid->nx};
  }
  for (int k = run.careful / QS_STRETCH + 1; marks && k * QS_STRETCH < run.plain; k++) {
    run.plain = marks[k] ? k * QS_STRETCH : run.plain;
  }
  return run;
}

typedef void QsShareLoop(const void *args, QsShare share, QsTotals *totals);

QS_PUBLIC_BEGIN

/* Cuts ny rows of nx items into fixed shares, runs them on the threads and combines their totals
 * in order. Every sum on the CPU goes through here. False if the back end has failed. */
bool qs_cpu_share_out(const QsBackend *backend, QsShareLoop *loop, const void *args, QsGrid grid,
                      QsTotals *totals);

/* Tell the back end's timer of the work between them. */
double qs_cpu_start_timer(const QsBackend *backend);
void qs_cpu_stop_timer(const QsBackend *backend, const char *kernel, double start);

QS_PUBLIC_END

static inline bool qs_cpu_run(const QsBackend *backend, const char *kernel, QsShareLoop *loop,
                              const void *args, QsGrid grid, QsTotals *totals) {
  const double start = qs_cpu_start_timer(backend);
  const bool ran = qs_cpu_share_out(backend, loop, args, grid, totals);
  qs_cpu_stop_timer(backend, kernel, start);
  return ran;
}

enum { QS_CHUNK = 256, QS_REDUCE_LANES = 8 };

QS_INLINE double qs_reduce_pair(double a, double b, bool maximum) {
  return maximum ? qs_max(a, b) : a + b;
}

/* The sum or the maximum of the terms. Fixed lanes give the same bits at any vector width. */
QS_INLINE double qs_reduce_terms(const double *terms, int count, bool maximum) {
  double lanes[QS_REDUCE_LANES] = {0}, total = 0;
  int k = 0;
  for (; k + QS_REDUCE_LANES <= count; k += QS_REDUCE_LANES) {
#pragma omp simd
    for (int lane = 0; lane < QS_REDUCE_LANES; lane++) {
      lanes[lane] = qs_reduce_pair(terms[k + lane], lanes[lane], maximum);
    }
  }
  for (; k < count; k++) {
    total = qs_reduce_pair(terms[k], total, maximum);
  }
  for (int lane = 0; lane < QS_REDUCE_LANES; lane++) {
    total = qs_reduce_pair(lanes[lane], total, maximum);
  }
  return total;
}

// clang-format off
#define QS_SIMD _Pragma("omp simd")

/* The terms are stored first and combined afterwards. Inside an OpenMP reduction GCC hoists no
 * load, and then cannot vectorise a kernel that reads its factors through a pointer. */
#define QS_REDUCE_SPAN(from, to, call, sums, maxima)                                               \
  for (int base = (from); base < (to); base += QS_CHUNK) {                                         \
    const int length = (to) - base < QS_CHUNK ? (to) - base : QS_CHUNK;                            \
    double sum[QS_TOTALS][QS_CHUNK], max[QS_TOTALS][QS_CHUNK];                                     \
    QS_SIMD for (int i = base; i < base + length; i++) {                                           \
      const QsTotals term = call;                                                                  \
      for (int k = 0; k < (sums); k++) { sum[k][i - base] = term.sum[k]; }                         \
      for (int k = 0; k < (maxima); k++) { max[k][i - base] = term.peak[k]; }                      \
    }                                                                                              \
    QsTotals span = qs_no_totals();                                                                \
    for (int k = 0; k < (sums); k++) { span.sum[k] = qs_reduce_terms(sum[k], length, false); }     \
    for (int k = 0; k < (maxima); k++) { span.peak[k] = qs_reduce_terms(max[k], length, true); }   \
    qs_combine(totals, &span, sums, maxima);                                                       \
  }

/* Each loop works on its own copy of the arguments, which no store can then alias. */
#define QS_SHARE_LOOP(name, Args)                                                                  \
  QS_WIDE static void loop_##name(const void *shared, QsShare share, QS_UNUSED QsTotals *totals)

#define QS_RUN_LOOP(name, Args, extent, shares, finish)                                            \
  static void run_##name(QsBackend *backend, const Args *args, extent) {                           \
    QsTotals totals;                                                                               \
    if (qs_cpu_run(backend, QS_LABEL(name), loop_##name, args, shares, &totals)) { finish; }       \
  }

#define QS_CPU_EACH(name, Args)                                                                    \
  QS_SHARE_LOOP(name, Args) {                                                                      \
    const Args args = *(const Args *)shared;                                                       \
    QS_SIMD for (int k = share.first; k < share.last; k++) { name(&args, k); }                     \
  }                                                                                                \
  QS_RUN_LOOP(name, Args, int count, ((QsGrid){.nx = 1, .ny = count}), (void)0)

#define QS_CPU_REDUCE(name, Args, sums, maxima)                                                    \
  QS_SHARE_LOOP(name, Args) {                                                                      \
    const Args args = *(const Args *)shared;                                                       \
    QS_REDUCE_SPAN(share.first, share.last, name(&args, i), sums, maxima)                          \
  }                                                                                                \
  QS_RUN_LOOP(name, Args, int count, ((QsGrid){.nx = 1, .ny = count}), name##_done(args, &totals))

/* Irregular cells do not vectorise, so their loop is compiled only once. */
#define QS_IRREGULAR_LOOP(function, Args)                                                          \
  QS_NOT_VECTORISED static void function(const Args *restrict args, int from, int to, int j,       \
                                         QS_UNUSED QsTotals *restrict totals)

/* SPAN is the loop over a run of regular cells. */
#define QS_ROWS_LOOP(name, Args, SPAN, ...)                                                        \
  QS_SHARE_LOOP(name, Args) {                                                                      \
    const Args args = *(const Args *)shared;                                                       \
    for (int j = share.first; j < share.last; j++) {                                               \
      for (int from = 0; from < share.grid.nx;) {                                                  \
        const QsRun run = qs_next_run(&share.grid, from, j);                                       \
        irregular_##name(shared, from, run.careful, j, totals);                                    \
        SPAN(run.careful, run.plain, __VA_ARGS__)                                                  \
        from = run.plain;                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

#define QS_GRID_SPAN(from, to, call) QS_SIMD for (int i = (from); i < (to); i++) { call; }

#define QS_CPU_GRID(name, Args)                                                                    \
  QS_IRREGULAR_LOOP(irregular_##name, Args) {                                                      \
    for (int i = from; i < to; i++) { name(args, i, j, true); }                                    \
  }                                                                                                \
  QS_ROWS_LOOP(name, Args, QS_GRID_SPAN, name(&args, i, j, false))                                 \
  QS_RUN_LOOP(name, Args, QsGrid grid, grid, (void)0)

#define QS_CPU_GRID_REDUCE(name, Args, sums, maxima)                                               \
  QS_IRREGULAR_LOOP(irregular_##name, Args) {                                                      \
    for (int i = from; i < to; i++) {                                                              \
      const QsTotals term = name(args, i, j, true);                                                \
      qs_combine(totals, &term, sums, maxima);                                                     \
    }                                                                                              \
  }                                                                                                \
  QS_ROWS_LOOP(name, Args, QS_REDUCE_SPAN, name(&args, i, j, false), sums, maxima)                 \
  QS_RUN_LOOP(name, Args, QsGrid grid, grid, name##_done(args, &totals))

#define QS_CPU_TEAM(name, Args)                                                                    \
  static void run_##name(QsBackend *backend, const Args *args) {                                   \
    if (backend->status == QS_OK) { name(args, 0, 1); }                                            \
  }
// clang-format on

#define QS_CPU_KERNELS(LIST)                                                                       \
  LIST(QS_CPU_EACH, QS_CPU_REDUCE, QS_CPU_GRID, QS_CPU_GRID_REDUCE, QS_CPU_TEAM)

#endif
