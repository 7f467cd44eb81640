// A warp's part of a matrix product, summed in doubles, on tensor cores where there are any.
#pragma once

#include "solver/backend/loops.cuh"

// The sums are in the layout of PTX's mma. Of each fragment of 8 by 8, lane 4 g + t holds the
// columns 2 t and 2 t + 1 of row g. It supplies entry (g, t) of the left factor and (t, g) of the
// right one.
template <int Rows, int Columns> struct WarpProduct {
  static constexpr int DOWN = Rows / 8, ACROSS = Columns / 8;
  const int g = threadIdx.x % QS_WARP / 4, t = threadIdx.x % 4;
  double sums[DOWN][ACROSS][2] = {};

  // Two fragments, one above the other. Hopper reaches its full rate only with both at once.
  static __device__ __forceinline__ void mma(double (&high)[2], double (&low)[2], double a_high,
                                             double a_low, double b) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(high[0]), "+d"(high[1]), "+d"(low[0]), "+d"(low[1])
                 : "d"(a_high), "d"(a_low), "d"(b));
#elif __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(high[0]), "+d"(high[1])
                 : "d"(a_high), "d"(b));
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(low[0]), "+d"(low[1])
                 : "d"(a_low), "d"(b));
#endif
  }

  // Adds the rows from `top` of `left` times `right`. Both are stored by columns.
  template <typename T, int Inner, int LeftPitch, int RightPitch>
  __device__ __forceinline__ void add(const T (&left)[Inner][LeftPitch], int top,
                                      const T (*right)[RightPitch]) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
    for (int k = 0; k < Inner; k += 4) {
      double a[DOWN];
#pragma unroll
      for (int m = 0; m < DOWN; m++) {
        a[m] = left[k + t][top + 8 * m + g];
      }
#pragma unroll
      for (int n = 0; n < ACROSS; n++) {
        const double b = right[8 * n + g][k + t];
#pragma unroll
        for (int m = 0; m < DOWN; m += 2) {
          mma(sums[m][n], sums[m + 1][n], a[m], a[m + 1], b);
        }
      }
    }
#else
#pragma unroll 1
    for (int k = 0; k < Inner; k++) {
      for_each([&](int i, int j, double &sum) { sum += double(left[k][top + i]) * right[j][k]; });
    }
#endif
  }

  // visit(row, column, sum) for each of this lane's sums.
  template <typename Visit> __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int n = 0; n < 2 * ACROSS; n++) {
#pragma unroll
      for (int m = 0; m < DOWN; m++) {
        visit(8 * m + g, 8 * (n / 2) + 2 * t + n % 2, sums[m][n / 2][n % 2]);
      }
    }
  }
};
