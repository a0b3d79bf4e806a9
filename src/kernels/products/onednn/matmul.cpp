#include "kernels/products/onednn/matmul.h"

#include <array>
#include <bit>
#include <csignal>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/threads.h"

namespace tolk::kernel::onednn {
namespace {

using Descriptor = dnnl::memory::desc;
using Type = dnnl::memory::data_type;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

bool has(dnnl_cpu_isa_t set) { return (dnnl_get_effective_cpu_isa() & set) == set; }

void check(dnnl_status_t status) {
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success)
    throw Error("oneDNN refused a product, with status {}", static_cast<int>(status));
}

// Some of the kernels that oneDNN has for unpacked fp32 point the stack at a buffer on the heap. A signal's
// handler would then write over whatever lies before that buffer, so signals wait until the product is done.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// --- What differs between versions 2 and 3

struct Blocking {
  dnnl::memory::dims strides, inner_sizes, inner_axes;
};

#if DNNL_VERSION_MAJOR < 3
dnnl::matmul::primitive_desc describe(const Descriptor& x, const Descriptor& w, const Descriptor& y,
                                      const dnnl::primitive_attr& options) {
  return {dnnl::matmul::desc(x, w, y), options, engine()};
}

Blocking blocking_of(const Descriptor& matrix) {
  const dnnl_blocking_desc_t& blocks = matrix.data.format_desc.blocking;
  return {{blocks.strides, blocks.strides + 2},
          {blocks.inner_blks, blocks.inner_blks + blocks.inner_nblks},
          {blocks.inner_idxs, blocks.inner_idxs + blocks.inner_nblks}};
}
#else
dnnl::matmul::primitive_desc describe(const Descriptor& x, const Descriptor& w, const Descriptor& y,
                                      const dnnl::primitive_attr& options) {
  return {engine(), x, w, y, options};
}

Blocking blocking_of(const Descriptor& matrix) {
  return {matrix.get_strides(), matrix.get_inner_blks(), matrix.get_inner_idxs()};
}
#endif

// --- Primitives

// Each thread keeps what it has made, so none needs a lock. oneDNN shares the compiled code among them.
template <class Make>
auto& made_once(const std::array<int, 5>& key, const Make& make) {
  thread_local std::map<std::array<int, 5>, decltype(make())> made;
  auto found = made.find(key);
  if (found != made.end()) return found->second;
  const ComputingThread alone;  // a primitive is made for the threads that it may use
  try {
    return made.emplace(key, make()).first->second;
  } catch (const dnnl::error& error) {
    check(error.status);
    throw;
  }
}

dnnl::primitive_attr own_scratchpad() {
  dnnl::primitive_attr options;
  options.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return options;
}

bool is_brgemm(const dnnl::primitive_desc_base& plan) {
  return std::string_view(plan.impl_info_str()).starts_with("brg");
}

// A matmul or a reorder, with the memory objects that point it at each call's data.
class Primitive {
 public:
  explicit Primitive(const dnnl::primitive_desc_base& plan)
      : primitive_(plan.get()),
        scratchpad_bytes_(plan.scratchpad_desc().get_size()),
        moves_stack_(std::string_view(plan.impl_info_str()).starts_with("gemm")) {
    for (const int argument : {DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}) {
      const Descriptor shape = plan.query_md(dnnl::query::exec_arg_md, argument);
      if (argument == DNNL_ARG_WEIGHTS && shape.get_size() == 0) break;
      arguments_.push_back({argument, memory_.emplace_back(shape, engine(), nullptr).get()});
    }
  }

  void operator()(void* y, const void* x, const void* w = nullptr) const {
    thread_local const dnnl::stream stream(engine());
    thread_local Buffer scratchpad;
    scratchpad.resize(std::max(scratchpad.size(), scratchpad_bytes_ / sizeof(float) + 1));
    const std::array<const void*, 4> data = {y, scratchpad.data(), x, w};
    for (std::size_t i = 0; i < arguments_.size(); ++i)
      check(dnnl_memory_set_data_handle(arguments_[i].memory, const_cast<void*>(data[i])));

    std::optional<ComputingThread> alone;
    if (!ComputingThread::is_one()) alone.emplace();
    std::optional<BlockedSignals> blocked;
    if (moves_stack_) blocked.emplace();
    check(dnnl_primitive_execute(primitive_.get(), stream.get(), static_cast<int>(arguments_.size()),
                                 arguments_.data()));
  }

 private:
  dnnl::primitive primitive_;
  std::size_t scratchpad_bytes_;
  bool moves_stack_;
  std::vector<dnnl::memory> memory_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

Descriptor strided(Type type, int rows, int cols, int row_step, int col_step = 1) {
  return {{rows, cols}, type, dnnl::memory::dims{row_step, col_step}};
}

// --- One panel

dnnl::matmul::primitive_desc describe_tile(Precision precision, int rows, int depth, int cols,
                                           const Descriptor& panel) {
  constexpr std::array inputs = {Type::f32, Type::bf16, Type::u8};
  return describe(strided(inputs[static_cast<int>(precision)], rows, depth, depth), panel,
                  strided(precision == Precision::int8 ? Type::s32 : Type::f32, rows, cols, cols),
                  own_scratchpad());
}

// In a blocked layout, an element's place is the sum of one offset for each axis.
std::vector<int> offsets_along(const Blocking& blocking, int axis, int count) {
  std::vector<int> offsets(count);
  for (int index = 0; index < count; ++index) {
    std::int64_t rest = index;
    std::int64_t offset = 0;
    std::int64_t step = 1;
    for (auto block = std::ssize(blocking.inner_sizes) - 1; block >= 0; --block) {
      const std::int64_t size = blocking.inner_sizes[block];
      if (blocking.inner_axes[block] == axis) offset += std::exchange(rest, rest / size) % size * step;
      step *= size;
    }
    offsets[index] = static_cast<int>(offset + rest * blocking.strides[axis]);
  }
  return offsets;
}

struct Layout {
  Descriptor panel;
  std::size_t bytes;  // in whole cache lines
  bool stays_packed;
  std::vector<int> depth_offsets, col_offsets;
};

// oneDNN chooses it for a whole tile, and primitives for fewer rows are then given the same.
const Layout& layout_of(Precision precision, int depth, int cols) {
  return made_once({static_cast<int>(precision), depth, cols}, [&] {
    constexpr std::array types = {Type::f32, Type::bf16, Type::s8};
    const Descriptor any({depth, cols}, types[static_cast<int>(precision)], dnnl::memory::format_tag::any);
    const auto plan = describe_tile(precision, tile_rows, depth, cols, any);
    const Descriptor panel = plan.weights_desc();
    const Blocking blocking = blocking_of(panel);
    return Layout{panel, (panel.get_size() + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes,
                  is_brgemm(plan), offsets_along(blocking, 0, depth), offsets_along(blocking, 1, cols)};
  });
}

}  // namespace

bool has_avx512() { return has(dnnl_cpu_isa_avx512_core); }
bool has_avx512_vnni() { return has(dnnl_cpu_isa_avx512_core_vnni); }
bool has_bf16() { return has(dnnl_cpu_isa_avx512_core_bf16); }

bool has_better_instructions([[maybe_unused]] Precision precision) {
#if defined(__x86_64__)
  if (precision == Precision::int8 && has(dnnl_cpu_isa_avx2_vnni) && !has_avx512()) return true;
  return precision != Precision::fp32 && has(dnnl_cpu_isa_avx512_core_amx);
#else
  return true;
#endif
}

bool Panels::stays_packed() const { return layout_of(precision_, depth_, cols_from(0)).stays_packed; }

std::size_t Panels::start_of(int first_col) const {
  return first_col / tile_cols * layout_of(precision_, depth_, cols_from(0)).bytes;
}

std::size_t Panels::bytes() const {
  const int last = (width_ - 1) / tile_cols * tile_cols;
  return start_of(last) + layout_of(precision_, depth_, cols_from(last)).bytes;
}

void Panels::pack(std::byte* packed, int first_col, const void* plain, int depth_step, int col_step) const {
  const int cols = cols_from(first_col);
  const Primitive& reorder =
      made_once({static_cast<int>(precision_), depth_, cols, depth_step, col_step}, [&] {
        const Type type = precision_ == Precision::int8 ? Type::s8 : Type::f32;
        return Primitive(dnnl::reorder::primitive_desc(
            engine(), strided(type, depth_, cols, depth_step, col_step), engine(),
            layout_of(precision_, depth_, cols).panel, own_scratchpad()));
      });
  reorder(packed + start_of(first_col), plain);
}

void Panels::copy_column(float* y, const std::byte* packed, int col) const {
  const int first_col = col / tile_cols * tile_cols;
  const Layout& layout = layout_of(precision_, depth_, cols_from(first_col));
  const void* column = packed + start_of(first_col) +
                       std::ptrdiff_t{layout.col_offsets[col - first_col]} * bytes_of(precision_);
  for (const int offset : layout.depth_offsets) {
    *y++ = precision_ == Precision::fp32
               ? static_cast<const float*>(column)[offset]
               : std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(column)[offset]} << 16);
  }
}

Matrix Panels::multiply(const void* x, int rows, const std::byte* packed, int first_col) const {
  thread_local Buffer tile(std::size_t{tile_rows} * tile_cols);
  const int cols = cols_from(first_col);
  const int padded = padded_rows(rows);
  const Primitive& matmul = made_once({static_cast<int>(precision_), depth_, cols, padded}, [&] {
    return Primitive(
        describe_tile(precision_, padded, depth_, cols, layout_of(precision_, depth_, cols).panel));
  });
  matmul(tile.data(), x, packed + start_of(first_col));
  return Matrix::dense(tile.data(), rows, cols);
}

void add_transposed_matmul(Matrix dw, Matrix dy, Matrix x) {
  const BlockedSignals blocked;
  check(dnnl_sgemm('T', 'N', dw.rows, dw.cols, x.rows, 1, dy.data, dy.stride, x.data, x.stride, 1, dw.data,
                   dw.stride));
}

void add_transposed_matmul(Matrix dw, const void* dy, const void* x, int rows) {
  const Primitive& matmul = made_once({dw.rows, dw.cols, dw.stride, rows}, [&] {
    dnnl::post_ops add;
    add.append_sum();
    dnnl::primitive_attr options = own_scratchpad();
    options.set_post_ops(add);
    return Primitive(describe(strided(Type::bf16, dw.rows, rows, 1, dw.rows),
                              strided(Type::bf16, rows, dw.cols, dw.cols),
                              strided(Type::f32, dw.rows, dw.cols, dw.stride), options));
  });
  matmul(dw.data, dy, x);
}

}  // namespace tolk::kernel::onednn
