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
  int left, bottom;
};

// What a pass does to one component. It is read from the clock once.
struct Pass {
  int component, halo;
  bool first, last, leaning;
  Iterates from, to;
  double *velocity;

  __device__ Pass(const Fields &f, int c) : component(c), velocity(velocity_at(&f, c, 0)) {
    const Sweeps &sweeps = f.clock->sweeps;
    halo = sweeps.planned;
    first = sweeps.done == 0;
    last = !sweeps.running;
    leaning = leans(&f);
    from = f.sweep_pages[1 - sweeps.page][c];
    to = f.sweep_pages[sweeps.page][c];
  }
};

// A thread's nodes in a tile. One that is not on the `Rim` has plain nodes only.
template <bool Rim, int WARPS, int ROWS> class Nodes {
  const Fields &f;
  const Pass &pass;
  const int x = 2 * ((int)threadIdx.x % QS_WARP), y = (int)threadIdx.x / QS_WARP * ROWS;
  const int left, bottom; // of the thread's own, which may lie beyond a side
  int i[2], j[ROWS];      // of the nodes that stand for them

  __device__ __forceinline__ int home(int d, int k) const {
    const Axis &axis = f.mesh.axis[d];
    return !Rim ? k : axis.periodic ? qs_wrap_far(k, axis.cells) : min(max(k, 0), axis.cells);
  }

  __device__ __forceinline__ bool exists(int r, int k) const {
    const Axis *axis = f.mesh.axis;
    return !Rim ||
           ((axis[0].periodic || i[k] == left + k) && (axis[1].periodic || j[r] == bottom + r));
  }

  __device__ __forceinline__ bool owns(int r, int k) const {
    const Axis *axis = f.mesh.axis;
    return x >= pass.halo && x < QS_TILE_WIDTH - pass.halo && y + r >= pass.halo &&
           y + r < WARPS * ROWS - pass.halo &&
           (!Rim || (left + k < node_count(axis[0]) && bottom + r < node_count(axis[1])));
  }

  __device__ __forceinline__ void load(float (&to)[ROWS][2], const float *from) const {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      qs_load_two<!Rim>(to[r], from, place(&f.mesh, i[0], j[r]), place(&f.mesh, i[1], j[r]));
    }
    qs_each_cell<ROWS>([&](int r, int k) { to[r][k] = exists(r, k) ? to[r][k] : 0; });
  }

  template <typename T>
  __device__ __forceinline__ void store(T *to, const T (&from)[ROWS][2]) const {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      if (owns(r, 0)) {
        qs_store_two<!Rim>(to + place(&f.mesh, left, bottom + r), from[r], owns(r, 1));
      }
    }
  }

  // Each case gets code of its own, in which a row or a column shares its work.
  __device__ __forceinline__ void find_plain_links(Compass (&links)[ROWS][2]) const {
    const auto find = [&](DriftSource source, int c) {
      qs_each_cell<ROWS>([&](int r, int k) {
        links[r][k] = sweep_stencil(&f, source, c, i[k], j[r], false).links;
      });
    };
    if (pass.leaning) {
      pass.component == 0 ? find(STORED_DRIFT, 0) : find(STORED_DRIFT, 1);
    } else {
      pass.component == 0 ? find(NO_DRIFT, 0) : find(NO_DRIFT, 1);
    }
  }

  // Few nodes are on the rim, and their formula is long, so they are taken one by one.
  __device__ __forceinline__ void mend_rim_links(Compass (&links)[ROWS][2],
                                                 const QsGrid &nodes) const {
    unsigned waiting = 0;
    qs_each_cell<ROWS>([&](int r, int k) {
      const bool rim = is_obstructed(&f, pass.component, place(&f.mesh, i[k], j[r])) || i[k] == 0 ||
                       i[k] >= nodes.nx - 2 || j[r] == 0 || j[r] >= nodes.ny - 2;
      waiting |= (unsigned)(rim && exists(r, k)) << (2 * r + k);
      links[r][k] = exists(r, k) ? links[r][k] : Compass{};
    });
    for (; waiting != 0; waiting &= waiting - 1) {
      const int next = __ffs((int)waiting) - 1;
      const Compass own = sweep_stencil(&f, pass.leaning ? STORED_DRIFT : NO_DRIFT, pass.component,
                                        next % 2 ? i[1] : i[0], home(1, bottom + next / 2), true)
                              .links;
      qs_each_cell<ROWS>(
          [&](int r, int k) { links[r][k] = next == 2 * r + k ? own : links[r][k]; });
    }
  }

public:
  __device__ Nodes(const Fields &f, const Pass &pass, Place tile)
      : f(f), pass(pass), left(tile.left + x),
        bottom(tile.bottom + y), i{home(0, left), home(0, left + 1)} {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      j[r] = home(1, bottom + r);
    }
  }

  __device__ __forceinline__ void sweep(QsColumnPages<WARPS> &pages, const QsGrid &nodes) const {
    float rhs[ROWS][2], newest[ROWS][2], before[ROWS][2] = {};
    double velocity[ROWS][2] = {};
    Compass links[ROWS][2];
    load(rhs, f.sweep_rhs[pass.component]);
    if (!pass.first) {
      load(newest, pass.from.newest);
      load(before, pass.from.before);
    }
    find_plain_links(links);
    if (Rim) {
      mend_rim_links(links, nodes);
    }
    qs_each_cell<ROWS>([&](int r, int k) { newest[r][k] = pass.first ? rhs[r][k] : newest[r][k]; });
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      if (pass.last && owns(r, 0)) {
        const int at = place(&f.mesh, left, bottom + r);
        qs_load_two<!Rim>(velocity[r], pass.velocity, at, at + owns(r, 1));
      }
    }

    const auto once = [&](int page, const float(&from)[ROWS][2], float(&to)[ROWS][2],
                          float weight) {
      qs_with_neighbours<true, true, Compass>(pages[page], from, [&](int r, int k, Compass around) {
        to[r][k] = swept_velocity(links[r][k], rhs[r][k], around, to[r][k], weight);
      });
    };
#pragma unroll 1
    for (int k = 0; k < pass.halo; k += 2) {
      once(0, newest, before, f.clock->sweeps.weights[k]);
      once(1, before, newest, f.clock->sweeps.weights[k + 1]);
    }

    if (pass.last) {
      qs_each_cell<ROWS>([&](int r, int k) {
        velocity[r][k] = __dadd_rn(
            velocity[r][k], viscous_change(&f, pass.component, i[k], j[r], Rim, newest[r][k]));
      });
      store(pass.velocity, velocity);
    } else {
      store(pass.to.newest, newest);
      store(pass.to.before, before);
    }
  }
};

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
  const Pass pass(f, (int)blockIdx.x % 2);
  const int halo = pass.halo;
  const int2 counts = tile_counts(f.mesh, HEIGHT, halo);
  for (int k = (int)blockIdx.x / 2; k < counts.x * counts.y; k += (int)gridDim.x / 2) {
    // The top row of tiles is slow, like all of the rim, so it must not come last.
    const int across = k % counts.x, up = qs_wrap(k / counts.x - 1, counts.y);
    const Place tile = {across * (QS_TILE_WIDTH - 2 * halo) - halo,
                        up * (HEIGHT - 2 * halo) - halo};
    if (is_on_rim<HEIGHT>(nodes, tile)) {
      Nodes<true, WARPS, ROWS>(f, pass, tile).sweep(pages, nodes);
    } else {
      Nodes<false, WARPS, ROWS>(f, pass, tile).sweep(pages, nodes);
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
const Variant variants[] = {variant<16, 2, 1>(), variant<16, 4, 1>(), variant<8, 4, 2>()};

} // namespace

// The number of sweeps, and so of tiles, is known only on the device.
void sweep_velocity_on_tiles(QsBackend *backend, const Fields *fields, QsGrid nodes) {
  enum { MOST_BLOCKS = 1056 }; // even, since a block keeps to one component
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
