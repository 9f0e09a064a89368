#include "cuda/backend/workshop.hpp"

#include "core/parallel.hpp"

namespace framewell::cuda {
namespace {

/// A recipe's key holds no weights, only shapes or source, so this is all else that its plan
/// depends on.
std::string toolchain(const Gpu& gpu) {
  const cudaDeviceProp& properties = gpu.properties();
  return fmt::format("{} {}.{} {} {}", gpu.name(), properties.major, properties.minor,
                     properties.multiProcessorCount, library_versions());
}

}  // namespace

Workshop::Workshop(Gpu& gpu, LibraryPool& libraries, const std::filesystem::path& cache,
                   const Log& log)
    : gpu_(gpu), libraries_(libraries), cache_(cache, toolchain(gpu), log) {}

Operation Workshop::order(Recipe recipe) {
  std::vector<graph::View> operands = std::move(recipe.operands);
  const int parts = recipe.parts;
  Order& order = orders_[recipe.key];
  if (!order.plans) {
    order = {std::move(recipe), std::make_shared<Plans>()};
    pending_.push_back(&order);
  }
  return {order.plans, std::move(operands), parts};
}

void Workshop::fulfil(Order& order) const {
  const Current current(gpu_);
  const std::shared_ptr<Libraries> libraries = libraries_.borrow();
  if (const auto saved = cache_.find(order.recipe.key)) {
    *order.plans = order.recipe.restore(*libraries, *saved);
    order.cached = !order.plans->empty();
  }
  if (!order.cached) *order.plans = order.recipe.build(*libraries);
}

void Workshop::build() {
  parallel_for(pending_.size(), [&](std::size_t index) { fulfil(*pending_[index]); });
  pending_.clear();
}

void Workshop::save() {
  for (const auto& [key, order] : orders_) {
    if (order.cached || order.plans->size() != 1) continue;
    const std::string saved = order.plans->front()->save();
    if (!saved.empty()) cache_.store(key, saved);
  }
}

}  // namespace framewell::cuda
