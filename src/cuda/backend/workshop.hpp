#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <semaphore>
#include <string>
#include <vector>

#include "backend/commons.hpp"
#include "backend/disk_cache.hpp"
#include "cuda/ops/libraries.hpp"
#include "cuda/ops/plan.hpp"
#include "cuda/runtime/gpu.hpp"

namespace framewell::cuda {

/// A step at one count of items.
struct Operation {
  std::shared_ptr<Plans> plans;  ///< Shared by equal layers. Tuning leaves only the fastest.
  std::vector<graph::View> operands;
  int parts = 1;  ///< As its recipe has it.
  std::int64_t workspace_offset = 0;
  std::vector<Operation> scans;  ///< See add_scans. They follow it.
};

/// Gets plans for each distinct recipe once: from another shape of the model, from the disk cache,
/// or else built on all cores.
class Workshop {
 public:
  Workshop(Gpu& gpu, LibraryPool& libraries, Commons& commons, const std::filesystem::path& cache,
           const Log& log);

  /// Its plans are there after the next `build`.
  Operation order(Recipe recipe);
  void build();
  /// Caches the plans that were built, once tuning has chosen among them.
  void save();

  /// The name of the entrant that won a contest before.
  std::optional<std::string> recall(const std::string& contest) const {
    return cache_.find(contest);
  }
  void remember(const std::string& contest, const std::string& winner) {
    cache_.store(contest, winner);
  }

 private:
  /// A recipe's candidates, until some network has chosen among them.
  struct Stock {
    std::mutex mutex;
    Plans plans;
  };

  /// A network's own list, which its tuning may change while other networks run.
  struct Delivery {
    Plans plans;
    std::shared_ptr<Stock> stock;
  };

  struct Order {
    Recipe recipe;
    std::shared_ptr<Delivery> delivery;
    bool built = false;  ///< Here, and not found anywhere.
  };

  std::shared_ptr<Stock> make_stock(Order& order) const;
  void fulfil(Order& order) const;

  Gpu& gpu_;
  LibraryPool& libraries_;
  Commons& commons_;
  /// Shapes that compile at once would otherwise run a compiler each on every core.
  std::shared_ptr<std::counting_semaphore<>> cores_;
  DiskCache cache_;
  std::map<std::string, Order> orders_;
  std::vector<Order*> pending_;
};

}  // namespace framewell::cuda
