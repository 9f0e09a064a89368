#include "cuda/backend/workshop.hpp"

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "graph/fingerprint.hpp"

namespace framewell::cuda {
namespace {

/// A recipe's key holds no weights, only shapes or source, so this is all else that its plan
/// depends on.
std::string toolchain(const Gpu& gpu) {
  const cudaDeviceProp& properties = gpu.properties();
  return fmt::format("{} {} {}.{} {} {}", FRAMEWELL_VERSION, gpu.name(), properties.major,
                     properties.minor, properties.multiProcessorCount, library_versions());
}

}  // namespace

Workshop::Workshop(Gpu& gpu, LibraryPool& libraries, Commons& commons,
                   const std::filesystem::path& cache, const Log& log)
    : gpu_(gpu),
      libraries_(libraries),
      commons_(commons),
      cores_(commons.share<std::counting_semaphore<>>(
          "cores", [] { return std::make_shared<std::counting_semaphore<>>(os::core_count()); })),
      cache_(cache, toolchain(gpu), log) {}

Operation Workshop::order(Recipe recipe) {
  std::vector<graph::View> operands = std::move(recipe.operands);
  const int parts = recipe.parts;
  Order& order = orders_[recipe.key];
  if (!order.delivery) {
    order = {std::move(recipe), std::make_shared<Delivery>()};
    pending_.push_back(&order);
  }
  return {{order.delivery, &order.delivery->plans}, std::move(operands), parts};
}

std::shared_ptr<Workshop::Stock> Workshop::make_stock(Order& order) const {
  cores_->acquire();
  const auto give_back = [](std::counting_semaphore<>* cores) { cores->release(); };
  const std::unique_ptr<std::counting_semaphore<>, decltype(give_back)> core(cores_.get());
  const std::shared_ptr<Libraries> libraries = libraries_.borrow();
  auto stock = std::make_shared<Stock>();
  if (const auto saved = cache_.find(order.recipe.key)) {
    stock->plans = order.recipe.restore(*libraries, *saved);
  }
  order.built = stock->plans.empty();
  if (order.built) stock->plans = order.recipe.build(*libraries);
  return stock;
}

void Workshop::fulfil(Order& order) const {
  const Current current(gpu_);
  Delivery& delivery = *order.delivery;
  delivery.stock =
      commons_.share<Stock>("plans " + fingerprint(std::as_bytes(std::span(order.recipe.key))),
                            [&] { return make_stock(order); });
  const std::lock_guard lock(delivery.stock->mutex);
  delivery.plans = delivery.stock->plans;
}

void Workshop::build() {
  parallel_for(pending_.size(), [&](std::size_t index) { fulfil(*pending_[index]); });
  pending_.clear();
}

void Workshop::save() {
  for (const auto& [key, order] : orders_) {
    const Delivery& delivery = *order.delivery;
    if (delivery.plans.size() != 1) continue;
    std::unique_lock lock(delivery.stock->mutex);
    delivery.stock->plans = delivery.plans;
    lock.unlock();
    const std::string saved = order.built ? delivery.plans.front()->save() : "";
    if (!saved.empty()) cache_.store(key, saved);
  }
}

}  // namespace framewell::cuda
