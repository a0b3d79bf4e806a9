// The bf16 form of a weight. Both factors of a product are rounded to bf16, and the sums are in fp32. One
// instruction multiplies two pairs and adds both products to a float, so the loops and the layout are those
// of the fp32 product, over a summed dimension of half the length.
#include <bit>

#include "base/jobs.h"
#include "kernels/prefetch.h"
#include "kernels/products/onednn/matmul.h"
#include "kernels/products/weight_form.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/bf16.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/bf16-inl.h"
#include "kernels/products/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

constexpr int block_values = 2 * block_depth;

constexpr int pairs_for(int values) { return (values + 1) / 2; }

template <bool transposed>
struct PairStrip {
  Matrix pairs;

  int depth() const { return transposed ? pairs.rows : pairs.cols; }
  HWY_INLINE Vector broadcast(int row, std::ptrdiff_t k) const {
    return all(pairs.data[transposed ? k * pairs.stride + row : row * std::ptrdiff_t{pairs.stride} + k]);
  }
  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
    return add_pair_products(a, b, sum);
  }
};

// Rounds a row, and pairs each value with its neighbour. It writes whole vectors, so `pairs` needs the room.
HWY_INLINE void pair_along(float* pairs, const float* row, int count) {
  int col = 0;
  for (; col + 2 * lanes <= count; col += 2 * lanes, pairs += lanes) {
    hn::Store(pair_neighbours(hn::LoadU(floats, row + col), hn::LoadU(floats, row + col + lanes)), floats,
              pairs);
  }
  if (col == count) return;
  const int left = count - col;
  hn::Store(pair_neighbours(load_first(row + col, left), load_first(row + col + lanes, left - lanes)), floats,
            pairs);
}

// One vector of rows 2k and 2k + 1, from column `col` on. Past the edges of x there are zeros.
HWY_INLINE Vector pair_across(Matrix x, int k, int col) {
  const int count = x.cols - col;
  return pair_lanes(load_first(x[2 * k] + col, count),
                    2 * k + 1 < x.rows ? load_first(x[2 * k + 1] + col, count) : all(0));
}

void pack_pair_block(float* panels, Matrix w) {
  const std::ptrdiff_t depth = pairs_for(w.rows);
  for (int k = 0; k < depth; ++k) {
    float* line = panels + k * panel_width;
    for (int col = 0; col < w.cols; col += panel_width, line += depth * panel_width) {
      hn::Store(pair_across(w, k, col), floats, line);
      hn::Store(pair_across(w, k, col + lanes), floats, line + lanes);
    }
  }
}

void pack_transposed_pair_block(float* panels, Matrix w) {
  const int depth = pairs_for(w.cols);
  HWY_ALIGN std::array<float, block_depth> pairs;
  for (int first = 0; first < w.rows; first += panel_width, panels += depth * panel_width) {
    const int count = std::min(panel_width, w.rows - first);
    if (count < panel_width) std::fill_n(panels, depth * panel_width, 0.0F);
    for (int j = 0; j < count; ++j) {
      pair_along(pairs.data(), w[first + j], w.cols);
#pragma GCC unroll 8
      for (int k = 0; k < depth; ++k) panels[k * panel_width + j] = pairs[k];
    }
  }
}

void pack_pairs(const WeightForm& packed, Matrix w) {
  for (int first = 0; first < packed.depth; first += block_values) {
    const int values = std::min(block_values, packed.depth - first);
    float* block = packed.data() + block_offset(first / 2, packed.width);
    if (packed.transposed) {
      pack_transposed_pair_block(block, w.slice_cols(first, values));
    } else {
      pack_pair_block(block, w.slice_rows(first, values));
    }
  }
}

void copy_paired_row(float* y, const WeightForm& w, int row) {
  for (int first = 0; first < w.depth; first += block_values) {
    const int values = std::min(block_values, w.depth - first);
    const float* column = w.data() + block_offset(first / 2, w.width) + row % panel_width +
                          std::ptrdiff_t{row / panel_width} * pairs_for(values) * panel_width;
    for (int k = 0; k < values; ++k) {
      const auto pair = std::bit_cast<std::uint32_t>(column[k / 2 * panel_width]);
      y[first + k] = std::bit_cast<float>(k % 2 == 0 ? pair << 16 : pair & 0xFFFF0000U);
    }
  }
}

void multiply_pairs(Matrix y, Matrix x, const WeightForm& w, Epilogue epilogue, int first_col) {
  // Each strip is rounded just before its use, which is little beside its products and needs no memory.
  constexpr int stride = block_depth + cache_line_floats;
  HWY_ALIGN std::array<float, std::size_t{tile_rows} * stride> buffer;
  for (int first = 0; first < w.depth; first += block_values) {
    const int values = std::min(block_values, w.depth - first);
    const int depth = pairs_for(values);
    const auto strip_of = [&](int row, int rows) HWY_ATTR {
      const Matrix pairs{buffer.data(), rows, depth, stride};
      for (int i = 0; i < rows; ++i) pair_along(pairs[i], x[row + i] + first, values);
      prefetch(x.slice_rows(row + rows, std::min(rows, x.rows - row - rows)).slice_cols(first, values));
      return PairStrip<false>{pairs};
    };
    const Epilogue part = epilogue_of_block(epilogue, first == 0, first + values == w.depth);
    const float* panels = w.data() + block_offset(first / 2, w.width) + std::ptrdiff_t{first_col} * depth;
    multiply_depth_block(y, strip_of, depth, panels, part.from_col(first_col));
  }
}

// x has not been read since the forward pass, and a wide dy does not fit the cache. So the product goes by
// blocks of their rows, and each strip prefetches a share of what the next block or band will round.
void add_transposed_pair_products(Arena& arena, Matrix dw, Matrix dy, Matrix x) {
  constexpr int most_rows = 192;
  constexpr int band = 15 * lanes;  // columns of dy at once: whole strips, and an odd number of cache lines
  const int blocks = (x.rows + most_rows - 1) / most_rows;
  const auto rows_of = [&](Matrix all, int block) {
    const Share rows(all.rows, 2, block, blocks);
    return all.slice_rows(rows.first, rows.count);
  };
  const auto band_of = [&](int block, int out) {
    return rows_of(dy, block).slice_cols(out, std::min(band, dy.cols - out));
  };
  for (int block = 0; block < blocks; ++block) {
    const Arena::Scope scope(arena);
    const Matrix pairs = arena.scratch(pairs_for(rows_of(x, block).rows), band);
    float* right =
        arena.array<float>(static_cast<std::size_t>(pairs.rows) * WeightForm::padded(x.cols)).data();
    pack_pair_block(right, rows_of(x, block));
    for (int out = 0; out < dy.cols; out += band) {
      const Matrix left = band_of(block, out);
      for (int k = 0; k < pairs.rows; ++k) {
        for (int col = 0; col < left.cols; col += lanes) {
          hn::Store(pair_across(left, k, col), floats, pairs[k] + col);
        }
      }
      const Matrix next_left = out + band < dy.cols ? band_of(block, out + band) : band_of(block + 1, 0);
      const Matrix next_right = rows_of(x, block + 1);
      const auto strip_of = [&](int col, int cols) HWY_ATTR {
        const auto share = [](Matrix next, int first, int count, int all) {
          return next.slice_rows(next.rows * first / all, (next.rows * count + all - 1) / all);
        };
        prefetch(share(next_left, col, cols, left.cols));
        prefetch(share(next_right, out + col, cols, dy.cols));
        return PairStrip<true>{pairs.slice_cols(col, cols)};
      };
      multiply_depth_block(dw.slice_rows(out, left.cols), strip_of, pairs.rows, right, {.add = true});
    }
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(has_bf16_instructions);
HWY_EXPORT(pack_pairs);
HWY_EXPORT(copy_paired_row);
HWY_EXPORT(multiply_pairs);
HWY_EXPORT(add_transposed_pair_products);

namespace {

class Bf16Form : public WeightForm {
 public:
  Bf16Form(Matrix shape, Transpose transpose) : WeightForm(shape, transpose, {}) {
    arrays = {{".packed", Matrix::dense(nullptr, (depth + 1) / 2, padded(width)), true}};
  }

  std::optional<Precision> precision() const override { return Precision::bf16; }
  void prepare(Matrix w) override { HWY_DYNAMIC_DISPATCH(pack_pairs)(*this, w); }
  void copy_row(float* y, int row) const override { HWY_DYNAMIC_DISPATCH(copy_paired_row)(y, *this, row); }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    HWY_DYNAMIC_DISPATCH(multiply_pairs)(y, x.x.slice_rows(first_row, y.rows), *this, epilogue, first_col);
  }

  void add_weight_gradient(Matrix dw, Matrix dy, Matrix x) const override {
    thread_local Arena arena;  // any idle thread may take a band of dw
    HWY_DYNAMIC_DISPATCH(add_transposed_pair_products)(arena, dw, dy, x);
  }
};

}  // namespace

std::shared_ptr<WeightForm> bf16_form(Matrix shape, Transpose transpose) {
  return std::make_shared<Bf16Form>(shape, transpose);
}

}  // namespace tolk::kernel

// oneDNN honours ONEDNN_MAX_CPU_ISA, and Highway answers for the code that would run our kernel.
bool tolk::has_bf16() {
  using namespace kernel;
  return onednn::has_bf16() && HWY_DYNAMIC_DISPATCH(has_bf16_instructions)();
}
#endif
