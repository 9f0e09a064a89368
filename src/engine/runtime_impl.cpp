#include "engine/runtime_impl.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace framewell {
namespace {

std::deque<Site> make_sites(const RuntimeOptions& options, const Hardware& hardware,
                            const std::shared_ptr<Admission>& host_admission) {
  if (options.batches_in_flight < 1) {
    fail(ErrorCode::invalid_argument,
         "at least 1 batch must be allowed in flight, but {} was given", options.batches_in_flight);
  }
  if (options.memory_budget.value_or(1) < 1) {
    fail(ErrorCode::invalid_argument, "a memory budget must be above zero");
  }
  std::deque<Site> sites;
  for (const Accelerator& gpu : hardware.gpus) {
    if (options.memory_budget) gpu.device->set_budget(*options.memory_budget);
    sites.emplace_back(gpu.device,
                       std::make_shared<Admission>(gpu.device, options.batches_in_flight));
  }
  if (sites.empty()) sites.emplace_back(hardware.host, host_admission);
  return sites;
}

/// It holds them itself, as a callback on the board's thread may drop the runtime.
health::Board::Devices checks_of(const std::deque<Site>& sites, const Hardware& hardware) {
  std::vector<std::pair<std::shared_ptr<Admission>, std::string>> checked;
  checked.reserve(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    checked.emplace_back(sites[i].admission, hardware.gpus.empty() ? "" : hardware.gpus[i].uuid);
  }
  return [checked] {
    std::vector<DeviceHealth> devices;
    for (const auto& [admission, uuid] : checked) {
      devices.emplace_back(admission->check()).uuid = uuid;
    }
    return devices;
  };
}

}  // namespace

Runtime::Impl::Impl(const RuntimeOptions& options, std::shared_ptr<Ledger> its_ledger, Log its_log,
                    Hardware its_hardware)
    : ledger(std::move(its_ledger)),
      log(std::move(its_log)),
      hardware(std::move(its_hardware)),
      host_admission(std::make_shared<Admission>(hardware.host, options.batches_in_flight)),
      sites(make_sites(options, hardware, host_admission)),
      board(options.health, checks_of(sites, hardware), log) {}

Site& Runtime::Impl::site_for(const Location& location) {
  return *std::ranges::min_element(
      sites, {}, [&](const Site& site) { return site.admission->rank(location.gpu); });
}

std::shared_ptr<Device> Runtime::Impl::device_for_source() {
  const std::lock_guard lock(choosing_);
  const Site& site = *std::ranges::min_element(sites, {}, [](const Site& each) {
    return std::pair(each.admission->is_lost(), each.sources->load());
  });
  ++*site.sources;
  return {site.device.get(), [held = site.device, sources = site.sources](Device*) mutable {
            --*sources;
            held.reset();
          }};
}

}  // namespace framewell
