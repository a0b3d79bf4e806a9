// Products whose factors are both new at every call. These go to oneDNN.
#include "kernels/matmul.h"

#include <oneapi/dnnl/dnnl.h>

#include "base/error.h"

namespace tolk::kernel {

void add_transposed_matmul(Matrix dw, Matrix dy, Matrix x) {
  const dnnl_status_t status = dnnl_sgemm('T', 'N', dw.rows, dw.cols, x.rows, 1, dy.data, dy.stride, x.data,
                                          x.stride, 1, dw.data, dw.stride);
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success) {
    throw Error("oneDNN refused a {} × {} × {} product, with status {}", dw.rows, x.rows, dw.cols,
                static_cast<int>(status));
  }
}

}  // namespace tolk::kernel
