#include <framewell/json.hpp>

#include "json/ordinal.hpp"

namespace framewell {
namespace {

Json memory_use_json(const MemoryUse& use) {
  return Json::object(
      {{"bytes", use.bytes}, {"peak_bytes", use.peak_bytes}, {"allocations", use.allocations}});
}

Json account_json(const MemoryAccount& account) {
  return memory_use_json(account.use)
      .add("owner", account.owner)
      .add("purpose", to_string(account.purpose))
      .add("kind", to_string(account.kind))
      .add("gpu", ordinal_json(account.gpu));
}

}  // namespace

std::string to_json(const MemoryReport& memory) {
  return Json::object({{"gpu", memory_use_json(memory.gpu)},
                       {"pinned", memory_use_json(memory.pinned)},
                       {"host", memory_use_json(memory.host)},
                       {"accounts", Json::array(memory.accounts, account_json)}})
      .text();
}

std::string to_json(const OwnMemory& memory) {
  return Json::object({{"gpu", memory.gpu},
                       {"total_bytes", memory.total},
                       {"accounts", Json::array(memory.accounts, account_json)},
                       {"buffers_bytes", memory.buffers},
                       {"idle_bytes", memory.idle},
                       {"decoders_bytes", memory.decoders},
                       {"context_bytes", memory.context},
                       {"libraries_bytes", memory.libraries},
                       {"unexplained_bytes", memory.unexplained},
                       {"pinned_bytes", memory.pinned},
                       {"pinned_idle_bytes", memory.pinned_idle},
                       {"note", Json::unless_empty(memory.note)}})
      .text();
}

}  // namespace framewell
