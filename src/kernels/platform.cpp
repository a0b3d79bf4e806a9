#include "kernels/platform.h"

#include <fmt/core.h>
#include <hwy/targets.h>
#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

namespace tolk::kernel {

Platform platform() {
  // The best of those that were compiled, and that the CPU has, comes first.
  const std::string ours = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  const dnnl_version_t& version = *dnnl_version();
  const std::string theirs = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  constexpr std::string_view prefix = "cpu_isa_";
  return {.instruction_set = ours.starts_with("AVX3") ? "AVX-512" : ours,
          .onednn_version = fmt::format("{}.{}.{}", version.major, version.minor, version.patch),
          .onednn_instruction_set = theirs.substr(theirs.starts_with(prefix) ? prefix.size() : 0)};
}

}  // namespace tolk::kernel
