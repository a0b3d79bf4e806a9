#include "kernels/norm.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/norm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

void layer_norm(NormArrays values, Matrix moments, float epsilon) {
  const int dim = values.x.cols;
  for (int i = 0; i < values.x.rows; ++i) {
    const float* x = values.x[i];
    Vector sum = all(0);
    for_vectors(dim, [&](auto at) HWY_ATTR { sum = sum + at.load(x); });
    const float mean = values.bias ? sum_of(sum) / dim : 0;

    Vector squares = all(0);
    for_vectors(dim, [&](auto at) HWY_ATTR {
      const Vector centred = at.pad(at.load(x) - all(mean), 0);
      squares = squares + centred * centred;
    });
    const float scale = 1 / std::sqrt(sum_of(squares) / dim + epsilon);

    for_vectors(dim, [=](auto at) HWY_ATTR {
      const Vector normal = (at.load(x) - all(mean)) * all(scale);
      at.store(values.y[i],
               hn::MulAdd(normal, at.load(values.gain), values.bias ? at.load(values.bias) : all(0)));
    });
    moments[i][0] = mean;
    moments[i][1] = scale;
  }
}

// With n the normalised row and dn = dy ⊙ gain:  dx = (dn − mean(dn) − n · mean(dn ⊙ n)) / deviation
void layer_norm_backward(NormArrays values, Matrix moments, NormArrays gradients) {
  const int dim = values.x.cols;
  for (int i = 0; i < values.x.rows; ++i) {
    const float* x = values.x[i];
    const float* dy = gradients.y[i];
    const Vector mean = all(moments[i][0]);
    const Vector scale = all(moments[i][1]);

    Vector sum = all(0);
    Vector product = all(0);
    for_vectors(dim, [&](auto at) HWY_ATTR {
      const Vector normal = (at.load(x) - mean) * scale;
      const Vector d_normal = at.load(dy) * at.load(values.gain);
      sum = sum + d_normal;
      product = product + d_normal * normal;
      at.add(gradients.gain, at.load(dy) * normal);
      if (values.bias) at.add(gradients.bias, at.load(dy));
    });

    const Vector mean_sum = all(values.bias ? sum_of(sum) / dim : 0);
    const Vector mean_product = all(sum_of(product) / dim);
    for_vectors(dim, [=](auto at) HWY_ATTR {
      const Vector normal = (at.load(x) - mean) * scale;
      const Vector d_normal = at.load(dy) * at.load(values.gain);
      at.add(gradients.x[i], (d_normal - mean_sum - normal * mean_product) * scale);
    });
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(layer_norm);
HWY_EXPORT(layer_norm_backward);

void layer_norm(NormArrays values, Matrix moments, float epsilon) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(values, moments, epsilon);
}

void layer_norm_backward(NormArrays values, Matrix moments, NormArrays gradients) {
  HWY_DYNAMIC_DISPATCH(layer_norm_backward)(values, moments, gradients);
}

}  // namespace tolk::kernel
#endif
