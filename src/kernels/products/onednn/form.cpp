// The forms of a weight that oneDNN multiplies with.
#include <mutex>

#include "kernels/products/int8.h"
#include "kernels/products/onednn/operands.h"

namespace tolk::kernel {
namespace {

using namespace onednn;

// In bf16 both factors of a product are rounded, and the sums are in fp32.
class FloatForm : public WeightForm {
 public:
  FloatForm(Precision precision, Matrix shape, Transpose transpose)
      : WeightForm(shape, transpose, {tile_rows, tile_cols}),
        precision_(precision),
        panels_(precision, depth, width) {
    const auto lines = static_cast<int>(panels_.bytes() / cache_line_bytes);
    arrays = {{".packed", Matrix::dense(nullptr, lines, cache_line_floats), true}};
  }

  std::optional<Precision> precision() const override { return precision_; }

  void prepare(Matrix w) override {
    for (int col = 0; col < width; col += tile_cols) {
      if (transposed) {
        panels_.pack(packed(), col, w[col], 1, w.stride);
      } else {
        panels_.pack(packed(), col, w.data + col, w.stride, 1);
      }
    }
  }

  void copy_row(float* y, int row) const override { panels_.copy_column(y, packed(), row); }

  Input input(Arena& arena, Matrix x) const override {
    const int first = rows_in_place(x);
    return {x,
            dense_rows(arena, x.slice_rows(first, x.rows - first), padded_rows(x.rows) - first, precision_)};
  }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    for_tiles(y, first_row, first_col, [&](Matrix tile, int row, int col) {
      const std::ptrdiff_t copied = row - rows_in_place(x.x);
      const void* rows = x.x[row];
      if (copied >= 0) rows = static_cast<std::byte*>(x.extra) + copied * depth * bytes_of(precision_);
      finish_tile(tile, panels_.multiply(rows, tile.rows, packed(), col), epilogue.from_col(col), {});
    });
  }

  void add_weight_gradient(Matrix dw, Matrix dy, Matrix x) const override {
    if (precision_ == Precision::fp32) return WeightForm::add_weight_gradient(dw, dy, x);
    thread_local Arena arena;  // any idle thread may take a band of dw
    // Rows are padded with zeros, so that a few primitives serve all batches.
    constexpr int most_rows = 512;
    constexpr int row_step = 16;
    for (int first = 0; first < x.rows; first += most_rows) {
      const Arena::Scope scope(arena);
      const int rows = std::min(most_rows, x.rows - first);
      const int padded = (rows + row_step - 1) / row_step * row_step;
      add_transposed_matmul(dw, dense_rows(arena, dy.slice_rows(first, rows), padded, precision_),
                            dense_rows(arena, x.slice_rows(first, rows), padded, precision_), padded);
    }
  }

 private:
  std::byte* packed() const { return reinterpret_cast<std::byte*>(data()); }

  // The first rows of x that oneDNN can read where they are.
  int rows_in_place(Matrix x) const {
    return precision_ == Precision::fp32 && x.stride == x.cols ? x.rows / tile_rows * tile_rows : 0;
  }

  Precision precision_;
  Panels panels_;
};

// Few rows are bound by memory and stay with the stored layout and its kernel, which give the same bits. So
// oneDNN's copy is made only when a batch needs it, and a lone sentence starts without that wait.
class RepackedInt8Form : public Int8Form {
 public:
  explicit RepackedInt8Form(Matrix shape)
      : Int8Form(shape, {tile_rows, tile_cols}),
        bytes_(blocks_for(depth) * block_values),
        panels_(Precision::int8, bytes_, width) {}

  Input input(Arena& arena, Matrix x) const override {
    if (x.rows < least_int8_rows) return Int8Form::input(arena, x);
    std::call_once(repacked_, [&] { repack(arena); });
    const Int8Rows rows = quantise_rows(arena, x, quantised().balance);
    return {x, new (arena.array<Rows>(1).data())
                   Rows{unsigned_rows(arena, rows, x.rows, padded_rows(x.rows)), rows.scales}};
  }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    if (x.x.rows < least_int8_rows) return Int8Form::multiply_block(y, x, first_row, first_col, epilogue);
    const Rows& rows = *static_cast<const Rows*>(x.extra);
    for_tiles(y, first_row, first_col, [&](Matrix tile, int row, int col) {
      const void* bytes = static_cast<const std::byte*>(rows.bytes) + std::ptrdiff_t{row} * bytes_;
      finish_tile(tile, panels_.multiply(bytes, tile.rows, packed_.data(), col), epilogue.from_col(col),
                  {&offsets_[col], quantised().scales + col, rows.scales + row});
    });
  }

 private:
  struct Rows {
    const void* bytes;
    const float* scales;
  };

  void repack(Arena& arena) const {
    const Arena::Scope scope(arena);
    const std::span<std::int8_t> plain = arena.array<std::int8_t>(std::size_t{tile_cols} * bytes_);
    packed_ = Pages(panels_.bytes());
    packed_.prefer_huge();
    offsets_.resize(width);
    for (int first = 0; first < width; first += tile_cols) {
      for (int col = first; col < std::min(width, first + tile_cols); ++col) {
        std::int8_t* row = &plain[static_cast<std::size_t>(col - first) * bytes_];
        offsets_[col] = input_offset * copy_signed_row(row, quantised(), col);
      }
      panels_.pack(packed_.data(), first, plain.data(), 1, bytes_);
    }
  }

  int bytes_;  // in a row
  Panels panels_;
  mutable std::once_flag repacked_;
  mutable Pages packed_;
  mutable std::vector<std::int32_t> offsets_;  // what input_offset adds to each column's sums
};

}  // namespace

std::shared_ptr<WeightForm> onednn_form(Precision precision, Matrix shape, Transpose transpose) {
  if (precision == Precision::int8) return std::make_shared<RepackedInt8Form>(shape);
  return std::make_shared<FloatForm>(precision, shape, transpose);
}

}  // namespace tolk::kernel
