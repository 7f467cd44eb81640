// Up to eight sweeps of a scalar's diffusion in one kernel.
//
// Each sweep spoils one more ring of cells at the edge of a block's tile, so the tiles overlap and
// only their middles are written. A thread keeps a short column's links in registers, and the last
// two iterates lie in shared memory.
#include "loops.cuh"
#include "sweeps.cuh"

namespace {

enum { SIDE = 64, ROWS = 8, STRIPS = SIDE / ROWS };
enum { HALO = MOST_PLANNED_SWEEPS, INNER = SIDE - 2 * HALO };

// Moves 20 bytes a cell.
__global__ void __launch_bounds__(SIDE *STRIPS, 2)
    sweep_tile(const __grid_constant__ ScalarPass a, int across) {
  __shared__ float tile[2][SIDE][SIDE];
  const Mesh &mesh = a.fields.mesh;
  const Sweeps &sweeps = a.scalar.state->sweeps;
  const int nx = mesh.axis[0].cells, ny = mesh.axis[1].cells;
  const int x = (int)threadIdx.x, y = (int)threadIdx.y * ROWS;
  const int column = (int)blockIdx.x % across * INNER - HALO + x;
  const int first = (int)blockIdx.x / across * INNER - HALO + y;
  // Where the grid is not periodic, the links across its sides are zero.
  const int i = qs_wrap_far(column, nx);
  const Iterates from = iterates_on(&a, sweeps.page);

  CellLinks links[ROWS];
  float rhs[ROWS];
  int j = qs_wrap_far(first, ny);
#pragma unroll
  for (int r = 0; r < ROWS; r++, j = j + 1 == ny ? 0 : j + 1) {
    const int at = place(&mesh, i, j);
    rhs[r] = a.work.rhs[at];
    tile[0][y + r][x] = from.newest[at];
    tile[1][y + r][x] = from.before[at];
  }
  j = qs_wrap_far(first, ny);
#pragma unroll
  for (int r = 0; r < ROWS; r++, j = j + 1 == ny ? 0 : j + 1) {
    links[r] = cell_links(&a, i, j, true);
  }

  const int west = max(x - 1, 0), east = min(x + 1, SIDE - 1);
  const int planned = sweeps.planned;
  for (int k = 0; k < planned; k++) {
    const float weight = sweeps.weights[k];
    const auto &newest = tile[k & 1];
    __syncthreads();
    float south = newest[max(y - 1, 0)][x], own = newest[y][x];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const float north = newest[r + 1 < ROWS ? y + r + 1 : min(y + ROWS, SIDE - 1)][x];
      const float pull = pull_of(links[r], south, newest[y + r][east], north, newest[y + r][west]);
      float &before = tile[~k & 1][y + r][x];
      before = swept_rate(weight, rhs[r] + pull, before);
      south = own;
      own = north;
    }
  }

  const Iterates to = iterates_on(&a, 1 - sweeps.page);
  if (x >= HALO && x < SIDE - HALO && y >= HALO && y < SIDE - HALO && column < nx) {
    for (int r = 0; r < ROWS && first + r < ny; r++) {
      to.newest[place(&mesh, i, first + r)] = tile[0][y + r][x];
      to.before[place(&mesh, i, first + r)] = tile[1][y + r][x];
    }
  }
}

} // namespace

void sweep_scalar_on_tiles(QsBackend *backend, const ScalarPass *pass, QsGrid cells) {
  static_assert(HALO % ROWS == 0, "a thread's column is all halo, or all middle");
  const int across = qs_pieces(cells.nx, INNER);
  qs_launch(backend, "sweep_scalar", sweep_tile, across * qs_pieces(cells.ny, INNER),
            dim3(SIDE, STRIPS), *pass, across);
}
