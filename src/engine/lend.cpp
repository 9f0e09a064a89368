#include "device/stream_loan.hpp"
#include "engine/opened_gpus.hpp"

namespace framewell {
namespace {

template <typename Lent>
std::shared_ptr<const void> lend_on_its_gpu(const Lent& lent, void* stream) {
  const Location& location = lent.view().location;
  if (!location.on_gpu()) return lent.owner();
  // cudaStreamPerThread would name another stream on the thread that ends the loan. The default
  // stream is ordered with all of those.
  constexpr std::uintptr_t per_thread = 2;
  if (reinterpret_cast<std::uintptr_t>(stream) == per_thread) stream = nullptr;
  return lend(OpenedGpus::of_process().any_device(location.gpu), lent, stream);
}

}  // namespace

std::shared_ptr<const void> lend_to_stream(const Frame& frame, void* stream) {
  if (!frame.view().location.on_gpu()) frame.wait();
  return lend_on_its_gpu(frame, stream);
}

std::shared_ptr<const void> lend_to_stream(const Tensor& tensor, void* stream) {
  return lend_on_its_gpu(tensor, stream);
}

}  // namespace framewell
