// One product on one thread: by our kernel, by oneDNN as tolk calls it, and by oneDNN's matmul primitive
// alone, with weights that it packed once and with dense factors that need no converting. In int8, no
// figure includes quantising the activations.
#include <benchmark/benchmark.h>

#include <array>
#include <oneapi/dnnl/dnnl.hpp>

#include "base/random.h"
#include "kernels/products/int8.h"
#include "tensor/arena.h"

namespace tolk {
namespace {

// y = x wᵀ
struct Factors {
  Arena arena;
  Matrix x, w, y;

  explicit Factors(benchmark::State& state) {
    const auto rows = static_cast<int>(state.range(0));
    const auto in = static_cast<int>(state.range(1));
    const auto out = static_cast<int>(state.range(2));
    x = noise(rows, in);
    w = noise(out, in);
    y = noise(rows, out);
    state.counters["OP"] = {2.0 * rows * in * out, benchmark::Counter::kIsIterationInvariantRate};
  }

  Matrix noise(int rows, int cols) {
    const Matrix values = arena.scratch(rows, cols);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; ++j) values[i][j] = Random(i).normal(j);
    }
    return values;
  }

  void time(benchmark::State& state, const std::shared_ptr<WeightForm>& form) {
    form->allocate(arena);
    form->prepare(w);
    form->multiply(arena, y, x);
    if (form->precision() == Precision::int8) {
      const WeightForm::Input quantised = form->input(arena, x);
      while (state.KeepRunning()) form->multiply_block(y, quantised, 0, 0, {});
    } else {
      while (state.KeepRunning()) form->multiply(arena, y, x);
    }
  }
};

template <Precision precision>
void product_tolk(benchmark::State& state) {
  if (precision == Precision::bf16 && !has_bf16()) return state.SkipWithError("no bf16 units");
  Factors p(state);
  if (precision == Precision::int8)
    return p.time(state,
                  kernel::has_vnni() ? kernel::vnni_form(p.w) : std::make_shared<kernel::Int8Form>(p.w));
  p.time(state, (precision == Precision::bf16 ? kernel::bf16_form : kernel::fp32_form)(p.w, Transpose::yes));
}

template <Precision precision>
void product_through_onednn(benchmark::State& state) {
  if (precision == Precision::bf16 && !has_bf16()) return state.SkipWithError("no bf16 units");
  Factors p(state);
  p.time(state, kernel::onednn_form(precision, p.w, Transpose::yes));
}

template <Precision precision>
void product_onednn_alone(benchmark::State& state) {
  if (precision == Precision::bf16 && !has_bf16()) return state.SkipWithError("no bf16 units");
  using Type = dnnl::memory::data_type;
  using Tag = dnnl::memory::format_tag;
  const auto type = [](std::array<Type, 3> of_each) { return of_each[static_cast<int>(precision)]; };
  const Factors p(state);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const dnnl::memory::desc x({p.x.rows, p.x.cols}, type({Type::f32, Type::bf16, Type::u8}), Tag::ab);
  const dnnl::memory::desc w({p.x.cols, p.y.cols}, type({Type::f32, Type::bf16, Type::s8}), Tag::any);
  const dnnl::memory::desc y({p.y.rows, p.y.cols}, type({Type::f32, Type::f32, Type::s32}), Tag::ab);
#if DNNL_VERSION_MAJOR < 3
  const dnnl::matmul::primitive_desc plan(dnnl::matmul::desc(x, w, y), engine);
#else
  const dnnl::matmul::primitive_desc plan(engine, x, w, y);
#endif
  const auto converted = [&](Matrix values, const dnnl::memory::dims& strides,
                             const dnnl::memory::desc& shape, const dnnl::memory::dims& size) {
    dnnl::memory from({size, Type::f32, strides}, engine, values.data);
    dnnl::memory to(shape, engine);
    dnnl::reorder(from, to).execute(stream, from, to);
    return to;
  };
  const std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, converted(p.x, {p.x.stride, 1}, x, {p.x.rows, p.x.cols})},
      {DNNL_ARG_WEIGHTS, converted(p.w, {1, p.w.stride}, plan.weights_desc(), {p.x.cols, p.y.cols})},
      {DNNL_ARG_DST, dnnl::memory(y, engine)}};
  const dnnl::matmul matmul(plan);
  state.SetLabel(plan.impl_info_str());
  while (state.KeepRunning()) matmul.execute(stream, arguments);
}

void shapes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"rows", "in", "out"});
  benchmark->Args({4, 128, 256})->Args({4, 512, 2048})->Args({32, 256, 1536})->Args({128, 512, 2048});
  benchmark->Args({500, 128, 256})->Args({170, 8000, 128})->Args({128, 512, 32000});
}

BENCHMARK_TEMPLATE(product_tolk, Precision::fp32)->Apply(shapes);
BENCHMARK_TEMPLATE(product_through_onednn, Precision::fp32)->Apply(shapes);
BENCHMARK_TEMPLATE(product_onednn_alone, Precision::fp32)->Apply(shapes);
BENCHMARK_TEMPLATE(product_tolk, Precision::bf16)->Apply(shapes);
BENCHMARK_TEMPLATE(product_through_onednn, Precision::bf16)->Apply(shapes);
BENCHMARK_TEMPLATE(product_onednn_alone, Precision::bf16)->Apply(shapes);
BENCHMARK_TEMPLATE(product_tolk, Precision::int8)->Apply(shapes);
BENCHMARK_TEMPLATE(product_through_onednn, Precision::int8)->Apply(shapes);
BENCHMARK_TEMPLATE(product_onednn_alone, Precision::int8)->Apply(shapes);

}  // namespace
}  // namespace tolk
