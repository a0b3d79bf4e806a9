#include "nn/parameters.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/jobs.h"

namespace tolk {
namespace {

bool lies_in(const Weight& weight, std::string_view part) {
  return weight.name == part || (weight.name.starts_with(part) && weight.name[part.size()] == '.');
}

}  // namespace

Weight& Parameters::declare(std::string name, int rows, int cols, Init init) {
  if (find(name) != nullptr) throw Error("the architecture declares the weight {} twice. Rename one", name);
  if (rows < 1 || cols < 1)
    throw Error("the architecture declares the weight {} as [{}, {}]. Give it at least one value", name, rows,
                cols);
  inits_.push_back(init);
  return weights_.emplace_back(Weight{std::move(name), Matrix::dense(nullptr, rows, cols)});
}

void Parameters::use_in_products(const Weight& weight) {
  std::ranges::find(weights_, weight.name, &Weight::name)->used_in_matmul = true;
}

std::size_t Parameters::assign_offsets() {
  std::size_t total = 0;
  for (Weight& weight : weights_) {
    weight.offset = total;
    if (weight.has_offset)
      total += (weight.size() + cache_line_floats - 1) / cache_line_floats * cache_line_floats;
  }
  return total;
}

void Parameters::allocate() {
  gradient_size_ = assign_offsets();
  pages_ = Pages(gradient_size_ * sizeof(float));
  values_ = {reinterpret_cast<float*>(pages_.data()), gradient_size_};
  for (Weight& weight : weights_) {
    weight.values.data = &values_[weight.offset];
    weight.storage = weight.forward = plain_form(weight.values);
    weight.backward = plain_form(weight.values, Transpose::no);
  }
}

void Parameters::initialise(Random random) {
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    const Weight& weight = weights_[index];
    const Init& init = inits_[index];
    const Random noise = random.fork(index);
    for (std::size_t i = 0; i < weight.size(); ++i) {
      const auto col = static_cast<int>(i % weight.cols());
      const float mean = col >= init.first_col && col < init.end_col ? init.mean : 0;
      weight.values.data[i] = mean + init.deviation * noise.normal(i);
    }
  }
  for (const auto& adjust : adjustments_) adjust();
}

bool Parameters::set_learning_rate_scale(std::string_view part, float share) {
  bool found = false;
  for (Weight& weight : weights_) {
    if (!lies_in(weight, part)) continue;
    weight.learning_rate_scale = share;
    found = true;
  }
  return found;
}

bool Parameters::freeze(std::string_view part) {
  for (Weight& weight : weights_) weight.has_offset = weight.has_offset && !lies_in(weight, part);
  gradient_size_ = assign_offsets();
  return set_learning_rate_scale(part, 0);
}

bool Parameters::all_frozen(std::string_view part) const {
  return std::ranges::all_of(weights_,
                             [&](const Weight& weight) { return weight.frozen() || !lies_in(weight, part); });
}

std::shared_ptr<WeightForm> Parameters::allocate_form(const Weight& weight, Precision precision,
                                                      Transpose transpose) {
  std::shared_ptr<WeightForm> form = make_form(precision, weight.values, transpose);
  const std::scoped_lock lock(memory_mutex_);
  form->allocate(memory_);
  return form;
}

std::vector<Weight*> Parameters::largest_first() {
  std::vector<Weight*> sorted;
  for (Weight& weight : weights_) sorted.push_back(&weight);
  std::ranges::stable_sort(sorted, std::greater(), &Weight::size);
  return sorted;
}

void Parameters::pack(Use use, int threads) {
  std::vector<std::pair<WeightForm*, Matrix>> jobs;
  const auto add_job = [&](const Weight& weight, std::shared_ptr<WeightForm>& form, Transpose transpose) {
    const bool is_new = form->precision() != precision_;
    if (is_new) form = allocate_form(weight, precision_, transpose);
    if (is_new || !weight.frozen()) jobs.emplace_back(form.get(), weight.values);
  };
  for (Weight* weight : largest_first()) {
    if (!weight->used_in_matmul) continue;
    add_job(*weight, weight->forward, Transpose::yes);
    // A frozen matrix does without a third copy in fp32. Packing it as it is used costs a few percent.
    const bool stays_plain = weight->frozen() && precision_ == Precision::fp32;
    if (use == Use::training && !stays_plain) add_job(*weight, weight->backward, Transpose::no);
  }
  run_jobs(threads, jobs.size(),
           [&](int /*worker*/, std::size_t job) { jobs[job].first->prepare(jobs[job].second); });
}

void Parameters::load(Weight& weight, std::shared_ptr<WeightForm> stored,
                      std::optional<Precision> inference) {
  Buffer scratch;
  if (!inference || !weight.has_form_in(*inference)) return weight.storage->prepare(stored->values(scratch));
  if (stored->precision() == inference) {
    weight.storage = std::move(stored);
  } else {
    weight.storage = allocate_form(weight, *inference, Transpose::yes);
    weight.storage->prepare(stored->values(scratch));
  }
  weight.forward = weight.storage;
  weight.backward = nullptr;
  weight.values.data = nullptr;  // its pages were never touched, so they cost no memory
}

const Weight* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(weights_, name, &Weight::name);
  return found == weights_.end() ? nullptr : &*found;
}

std::size_t Parameters::count() const {
  std::size_t total = 0;
  for (const Weight& weight : weights_) total += weight.size();
  return total;
}

}  // namespace tolk
