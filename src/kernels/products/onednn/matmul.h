// This folder has the products that oneDNN computes. Start here: matmul.cpp is the only file that calls it.
// form.cpp makes a WeightForm of that, and operands.h converts to and from the dense arrays that it needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tensor/arena.h"
#include "tensor/weight.h"

namespace tolk::kernel::onednn {

bool has_avx512();
bool has_avx512_vnni();
bool has_bf16();  // AVX512_BF16. Without it, bf16 would be slower than fp32

// Whether oneDNN can use instructions for this precision that our kernels do not.
bool has_better_instructions(Precision precision);

constexpr int bytes_of(Precision precision) {
  return precision == Precision::fp32 ? 4 : precision == Precision::bf16 ? 2 : 1;
}

// A primitive is compiled for one shape. So that few are needed, and so that no result depends on how threads
// share a product, every product is cut into the same tiles. The last rows are padded.
inline constexpr int tile_rows = 48;
inline constexpr int tile_cols = 256;
constexpr int padded_rows(int rows) { return rows % tile_rows < 6 ? rows : (rows + 5) / 6 * 6; }

// The layout that oneDNN's matmul wants for a matrix [depth, width], in panels of `tile_cols` columns. The
// memory is the caller's. In int8, the left factor is unsigned, and the sums are 32-bit integers.
class Panels {
 public:
  Panels(Precision precision, int depth, int width) : precision_(precision), depth_(depth), width_(width) {}

  // Whether oneDNN keeps this matrix packed. If not, it packs it again for every tile, which is slow.
  bool stays_packed() const;
  std::size_t bytes() const;

  // Packs the panel that starts at `first_col`, whose element (k, n) is plain[k · depth_step + n · col_step].
  // `plain` holds signed bytes for int8, and else floats.
  void pack(std::byte* packed, int first_col, const void* plain, int depth_step, int col_step) const;

  // Gives a column back, in fp32 or bf16.
  void copy_column(float* y, const std::byte* packed, int col) const;

  // The product of `rows` dense rows of x, at most a tile's, with the panel that starts at `first_col`. It is
  // a dense matrix, which lasts until this thread's next call.
  Matrix multiply(const void* x, int rows, const std::byte* packed, int first_col) const;

 private:
  std::size_t start_of(int first_col) const;
  int cols_from(int first_col) const { return std::min(tile_cols, width_ - first_col); }

  Precision precision_;
  int depth_;
  int width_;
};

// dw += dyᵀ x, whose factors are both new at every call.    dy: [rows, out]    x: [rows, in]    dw: [out, in]
void add_transposed_matmul(Matrix dw, Matrix dy, Matrix x);
// The same for dense factors in bf16.
void add_transposed_matmul(Matrix dw, const void* dy, const void* x, int rows);

}  // namespace tolk::kernel::onednn
