// Triangular inversion on the GPU: the launches, and the choice of a product's tile.
#include "solver/dense/product.cuh"
#include "solver/dense/substitution.cuh"

namespace {

// A tile suits a batch that has enough of them to keep all multiprocessors busy to the end. A
// launch shape for the kernel names the width instead.
bool suits(const QsBackend *backend, const QsBlockProducts &p, int width) {
  constexpr int ENOUGH_TILES = 256;
  const QsLaunchShape *given = qs_given_shape(backend, "multiply_blocks");
  if (given && given->kernel[0]) {
    return width <= given->width && width <= p.size;
  }
  const int side = p.size / width;
  return (p.count - 1) * side * side + (p.last_rows / width) * (p.last_columns / width) >=
         ENOUGH_TILES;
}

// False if the GPU has too little shared memory.
template <typename Shape> bool launch_tiles(QsBackend *backend, const QsBlockProducts &p) {
  if (Shape::SHARED_BYTES > 48 << 10) {
    int limit = 0;
    cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, backend->cuda->device);
    if (limit < Shape::SHARED_BYTES) {
      return false;
    }
    qs_cuda_ok(backend,
               cudaFuncSetAttribute(multiply_tile<Shape>,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    Shape::SHARED_BYTES),
               "a request for shared memory");
  }
  qs_launch(backend, "multiply_blocks", multiply_tile<Shape>,
            qs_product_tile_count(&p, Shape::WIDTH), {Shape::THREADS, Shape::SHARED_BYTES}, p);
  return true;
}

template <typename T> void multiply_blocks(QsBackend *backend, const QsBlockProducts &p) {
  if (!(suits(backend, p, 64) && launch_tiles<ProductShape<T, 64, 2, 3>>(backend, p))) {
    launch_tiles<ProductShape<T, 32, 2, 4>>(backend, p);
  }
}

template <typename T> void invert_base_blocks(QsBackend *backend, const QsDenseTriangle &a) {
  qs_launch(backend, "invert_base_blocks", invert_base_block<T>, qs_base_count(&a), QS_THREADS, a);
}

} // namespace

static void d_multiply_blocks(QsBackend *backend, const QsBlockProducts *p) {
  if (!(suits(backend, *p, 128) && launch_tiles<ProductShape<double, 128, 4, 3>>(backend, *p))) {
    multiply_blocks<double>(backend, *p);
  }
}

static void s_multiply_blocks(QsBackend *backend, const QsBlockProducts *p) {
  multiply_blocks<float>(backend, *p);
}

static void d_invert_base_blocks(QsBackend *backend, const QsDenseTriangle *a) {
  invert_base_blocks<double>(backend, *a);
}

static void s_invert_base_blocks(QsBackend *backend, const QsDenseTriangle *a) {
  invert_base_blocks<float>(backend, *a);
}

QS_REAL_TABLES(QsDenseKernels, qs_cuda_dense_kernels, QS_DENSE_KERNELS)
