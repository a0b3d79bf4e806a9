// Matrix products. A weight takes part in them through a WeightForm: start here. make_form() gives it to
// oneDNN (onednn/) or to one of our kernels: fp32.cpp, bf16.cpp, int8.cpp and vnni.cpp. quantise.h says how
// values are rounded to int8.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensor/arena.h"
#include "tensor/weight.h"

namespace tolk {

// What happens to each tile of a product while it is still in registers.
struct Epilogue {
  const float* bias = nullptr;  // for all columns of the result
  bool add = false;             // y += instead of y =
  bool relu = false;

  Epilogue from_col(int col) const { return {bias ? bias + col : nullptr, add, relu}; }
};

// Whether a form is for x Wᵀ, as in a forward pass, or for x W.
enum class Transpose { yes, no };

// A matrix W, in the precision and the layout that one kernel reads.
class WeightForm {
 public:
  // A block of a product starts at a multiple of these, and ends at one or at the product's edge.
  struct Grid {
    int rows = 6;
    int cols = 32;
  };

  // The columns that our float layouts keep for so many.
  static int padded(int cols) { return (cols + Grid().cols - 1) / Grid().cols * Grid().cols; }

  struct Array {
    const char* suffix;  // follows the weight's name in a file
    Matrix values;
    bool is_u32 = false;  // whether its 32-bit elements are integers
  };

  // The left factor of a product. `extra` is what the form has made for that product, such as x in int8.
  struct Input {
    Matrix x;
    void* extra = nullptr;
  };

  WeightForm(Matrix shape, Transpose transpose, Grid grid)
      : transposed(transpose == Transpose::yes),
        depth(transposed ? shape.cols : shape.rows),
        width(transposed ? shape.rows : shape.cols),
        grid(grid) {}
  virtual ~WeightForm() = default;

  const bool transposed;
  const int depth;  // the summed dimension
  const int width;  // the columns of the result
  const Grid grid;

  // All of its memory. A new form has only the shapes: allocate() or a mapped file supplies the data.
  std::vector<Array> arrays;
  void allocate(Arena& memory);
  float* data(int array = 0) const { return arrays[array].values.data; }

  // The precision that it was prepared for. Plain values have none.
  virtual std::optional<Precision> precision() const = 0;

  // Fills the arrays from W's values: packs, rounds or quantises them.
  virtual void prepare(Matrix w) = 0;

  // These give W back, as far as rounding has left it. They need Transpose::yes.
  virtual void copy_row(float* y, int row) const = 0;
  virtual Matrix values(Buffer& scratch) const;

  // The work that all blocks of one product share. The result lasts until the enclosing Scope ends.
  virtual Input input(Arena& /*arena*/, Matrix x) const { return {x}; }

  // Computes the block y of the product. Several threads may each compute a block at once.
  virtual void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const = 0;

  // Into how many parts a product with so many rows is worth splitting among the threads that are idle now.
  int parts(int rows) const;

  // The whole product, with the help of those threads.
  void multiply(Arena& arena, Matrix y, Matrix x, Epilogue epilogue = {}) const;

  // dw += dyᵀ x, in this form's precision.    dy: [rows, out]    x: [rows, in]
  virtual void add_weight_gradient(Matrix dw, Matrix dy, Matrix x) const;
};

// A view of `w` itself. It needs no preparing, but each product with it packs w again, a block at a time.
std::shared_ptr<WeightForm> plain_form(Matrix w, Transpose transpose = Transpose::yes);

// A form for a matrix of the size of `shape`, with no memory yet. Int8 is for inference, so for x Wᵀ only.
std::shared_ptr<WeightForm> make_form(Precision precision, Matrix shape,
                                      Transpose transpose = Transpose::yes);

// Who multiplies with large weights on this CPU, such as "fp32 by tolk, int8 by oneDNN".
std::string describe_products();

// Whether the CPU has AVX512_BF16. Without it bf16 products would be slower than fp32, so they are refused.
bool has_bf16();

namespace kernel {

// The choices of make_form(), with Int8Form.
std::shared_ptr<WeightForm> fp32_form(Matrix shape, Transpose transpose);
std::shared_ptr<WeightForm> bf16_form(Matrix shape, Transpose transpose);
std::shared_ptr<WeightForm> vnni_form(Matrix shape);
std::shared_ptr<WeightForm> onednn_form(Precision precision, Matrix shape, Transpose transpose);

// Whether the CPU has AVX-512 with VNNI, which vnni_form() needs.
bool has_vnni();

// oneDNN's int8 form leaves products of fewer rows to our kernel.
inline constexpr int least_int8_rows = 32;

}  // namespace kernel

}  // namespace tolk
