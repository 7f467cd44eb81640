// Up to eight sweeps of the viscous solve in one kernel, which after the last also corrects the
// velocity.
//
// A block takes a tile of one component. Each sweep spoils one more ring of nodes at its edge, so
// the tiles overlap by as many nodes as there are sweeps, and only their middles are written.
#include "columns.cuh"
#include "sweeps.cuh"

namespace {

// The nodes of an axis that the sweeps cover.
__host__ __device__ int node_count(const Axis &axis) {
  return axis.cells + !axis.periodic;
}

struct Place {
  int component, halo, left, bottom;
};

// A tile that is not on the `Rim` has plain nodes only.
template <bool Rim, int WARPS, int ROWS>
__device__ __forceinline__ void sweep_tile(const Fields &f, const Place &tile,
                                           QsColumnPages<WARPS> &pages) {
  const Sweeps &sweeps = f.clock->sweeps;
  const Axis *axis = f.mesh.axis;
  const int c = tile.component;
  const int x = 2 * ((int)threadIdx.x % QS_WARP), y = (int)threadIdx.x / QS_WARP * ROWS;
  const auto home = [&](int d, int k) {
    return !Rim               ? k
           : axis[d].periodic ? qs_wrap_far(k, axis[d].cells)
                              : min(max(k, 0), axis[d].cells);
  };
  const auto exists = [&](int d, int k) {
    return !Rim || axis[d].periodic || (unsigned)k <= (unsigned)axis[d].cells;
  };
  const int i[2] = {home(0, tile.left + x), home(0, tile.left + x + 1)};
  int j[ROWS];
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    j[r] = home(1, tile.bottom + y + r);
  }
  const auto is_real = [&](int r, int k) {
    return exists(0, tile.left + x + k) && exists(1, tile.bottom + y + r);
  };
  const auto owns = [&](int r, int k) {
    return x >= tile.halo && x < QS_TILE_WIDTH - tile.halo && y + r >= tile.halo &&
           y + r < WARPS * ROWS - tile.halo &&
           (!Rim ||
            (tile.left + x + k < node_count(axis[0]) && tile.bottom + y + r < node_count(axis[1])));
  };
  const auto load = [&](float(&to)[ROWS][2], const float *from) {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      qs_load_two<!Rim>(to[r], from, place(&f.mesh, i[0], j[r]), place(&f.mesh, i[1], j[r]));
    }
    qs_each_cell<ROWS>([&](int r, int k) { to[r][k] = is_real(r, k) ? to[r][k] : 0; });
  };
  const auto store = [&](auto *to, int r, const auto &from) {
    if (owns(r, 0)) {
      qs_store_two<!Rim>(to + place(&f.mesh, i[0], j[r]), from, owns(r, 1));
    }
  };

  float rhs[ROWS][2], newest[ROWS][2], before[ROWS][2] = {};
  Compass links[ROWS][2];
  double *velocity = velocity_at(&f, c, 0);
  load(rhs, f.sweep_rhs[c]);
  if (sweeps.done > 0) {
    load(newest, f.sweep_pages[1 - sweeps.page][c].newest);
    load(before, f.sweep_pages[1 - sweeps.page][c].before);
  } else {
    qs_each_cell<ROWS>([&](int r, int k) { newest[r][k] = rhs[r][k]; });
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (!sweeps.running && owns(r, 0)) {
      qs_prefetch(velocity + place(&f.mesh, i[0], j[r]));
    }
  }
  const auto find_links = [&](DriftSource source) {
    qs_each_cell<ROWS>([&](int r, int k) {
      const Compass own = sweep_stencil(&f, source, c, i[k], j[r], Rim).links;
      links[r][k] = is_real(r, k) ? own : Compass{};
    });
  };
  leans(&f) ? find_links(STORED_DRIFT) : find_links(NO_DRIFT);

  const auto sweep = [&](int page, const float(&from)[ROWS][2], float(&to)[ROWS][2], float weight) {
    qs_with_neighbours<true, true, Compass>(pages[page], from, [&](int r, int k, Compass around) {
      to[r][k] = swept_velocity(links[r][k], rhs[r][k], around, to[r][k], weight);
    });
  };
#pragma unroll 1
  for (int k = 0; k < tile.halo; k += 2) {
    sweep(0, newest, before, sweeps.weights[k]);
    sweep(1, before, newest, sweeps.weights[k + 1]);
  }

  if (sweeps.running) {
    const Iterates to = f.sweep_pages[sweeps.page][c];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      store(to.newest, r, newest[r]);
      store(to.before, r, before[r]);
    }
    return;
  }
  double corrected[ROWS][2] = {};
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (owns(r, 0)) {
      const int at = place(&f.mesh, i[0], j[r]);
      qs_load_two<!Rim>(corrected[r], velocity, at, at + owns(r, 1));
    }
  }
  qs_each_cell<ROWS>([&](int r, int k) {
    corrected[r][k] =
        __dadd_rn(corrected[r][k], viscous_change(&f, c, i[k], j[r], Rim, newest[r][k]));
  });
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    store(velocity, r, corrected[r]);
  }
}

template <int HEIGHT>
__device__ __forceinline__ bool is_on_rim(const QsGrid &nodes, const Place &tile) {
  if (tile.left < 1 || tile.bottom < 1 || tile.left + QS_TILE_WIDTH > nodes.nx - 2 ||
      tile.bottom + HEIGHT > nodes.ny - 2) {
    return true;
  }
  constexpr int STRETCHES = QS_TILE_WIDTH / QS_STRETCH + 1;
  const int i = tile.left + min((int)threadIdx.x % STRETCHES * QS_STRETCH, QS_TILE_WIDTH - 1);
  const int j = tile.bottom + min((int)threadIdx.x / STRETCHES, HEIGHT - 1);
  return nodes.marks && __syncthreads_or(nodes.marks[j * nodes.stretches + i / QS_STRETCH]);
}

__host__ __device__ int2 tile_counts(const Mesh &mesh, int height, int halo) {
  return {qs_pieces(node_count(mesh.axis[0]), QS_TILE_WIDTH - 2 * halo),
          qs_pieces(node_count(mesh.axis[1]), height - 2 * halo)};
}

// A single pass moves 40 bytes a cell. Each further one adds as many.
template <int WARPS, int ROWS, int RESIDENT>
__global__ void __launch_bounds__(WARPS *QS_WARP, RESIDENT)
    sweep_velocity(const __grid_constant__ Fields f, QsGrid nodes) {
  constexpr int HEIGHT = WARPS * ROWS;
  static_assert(ROWS <= 10, "a thread looks at one mark");
  __shared__ QsColumnPages<WARPS> pages;
  const int halo = f.clock->sweeps.planned;
  const int2 counts = tile_counts(f.mesh, HEIGHT, halo);
  for (int k = (int)blockIdx.x; k < 2 * counts.x * counts.y; k += (int)gridDim.x) {
    // The top row of tiles is slow, like all of the rim, so it must not come last.
    const int across = k / 2 % counts.x, up = qs_wrap(k / 2 / counts.x - 1, counts.y);
    const Place tile = {k % 2, halo, across * (QS_TILE_WIDTH - 2 * halo) - halo,
                        up * (HEIGHT - 2 * halo) - halo};
    if (is_on_rim<HEIGHT>(nodes, tile)) {
      sweep_tile<true, WARPS, ROWS>(f, tile, pages);
    } else {
      sweep_tile<false, WARPS, ROWS>(f, tile, pages);
    }
  }
}

struct Variant {
  int warps, rows;
  void (*kernels[1])(Fields, QsGrid);
};

template <int WARPS, int ROWS, int RESIDENT> Variant variant() {
  return {WARPS, ROWS, {sweep_velocity<WARPS, ROWS, RESIDENT>}};
}

enum { LOW, TALL };
const Variant variants[] = {variant<16, 2, 1>(), variant<16, 4, 1>(), variant<12, 4, 2>()};

} // namespace

// The number of sweeps, and so of tiles, is known only on the device.
void sweep_velocity_on_tiles(QsBackend *backend, const Fields *fields, QsGrid nodes) {
  enum { MOST_BLOCKS = 8192 };
  const char *name = "sweep_velocity";
  const Variant &chosen = qs_is_large(nodes.nx, nodes.ny)
                              ? qs_tuned_variant(backend, name, variants, TALL)
                              : variants[qs_wants_low_tiles(nodes.nx, nodes.ny) ? LOW : TALL];
  const int2 most = tile_counts(fields->mesh, chosen.warps * chosen.rows, MOST_PLANNED_SWEEPS);
  qs_launch(backend, name, chosen.kernels[0], min(2 * most.x * most.y, MOST_BLOCKS),
            chosen.warps * QS_WARP, *fields, nodes);
}

int list_velocity_tiles(QsBackend *backend, QsLaunchShape *shapes) {
  return qs_list_variants(backend, "sweep_velocity", variants, shapes);
}
