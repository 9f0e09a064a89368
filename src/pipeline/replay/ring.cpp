#include "pipeline/replay/ring.hpp"

#include <algorithm>

namespace framewell::replay {
namespace {

constexpr std::int64_t record_alignment = 16;
/// So that losing one group never loses much of the buffer.
constexpr int least_groups = 4;

}  // namespace

std::optional<Record> Ring::place(const Stamp& stamp, std::int64_t room, bool predictable,
                                  std::int64_t keep_from) {
  for (;;) {
    if (const auto offset = gap_for(room)) {
      return Record{stamp, *offset, 0, !predictable || needs_key(stamp.at)};
    }
    if (records_.empty() || end_of_first_group().number >= keep_from) return std::nullopt;
    forget_first_group();
  }
}

std::optional<std::int64_t> Ring::gap_for(std::int64_t room) const {
  if (records_.empty()) return room <= options_.budget_bytes ? std::optional(0) : std::nullopt;
  const std::int64_t oldest = records_.front().offset;
  const std::int64_t end = records_.back().offset + records_.back().bytes;
  const std::int64_t next = (end + record_alignment - 1) / record_alignment * record_alignment;
  const bool wrapped = next <= oldest;
  if (next + room <= (wrapped ? oldest : options_.budget_bytes)) return next;
  if (!wrapped && room <= oldest) return 0;
  return std::nullopt;
}

bool Ring::needs_key(double at) const {
  return records_.empty() || last_group_.frames >= options_.key_interval ||
         last_group_.bytes >= options_.budget_bytes / least_groups ||
         at - last_group_.at + time_slack >= in_seconds(options_.length) / least_groups;
}

void Ring::push(const Record& record) {
  if (record.key) last_group_ = {.at = record.at};
  ++last_group_.frames;
  last_group_.bytes += record.bytes;
  bytes_ += record.bytes;
  records_.push_back(record);
}

void Ring::forget_old(std::int64_t keep_from) {
  while (!records_.empty()) {
    const Record& end = end_of_first_group();
    const double age = records_.back().at - end.at;
    if (age <= in_seconds(options_.length) + time_slack || end.number >= keep_from) return;
    forget_first_group();
  }
}

const Record& Ring::end_of_first_group() const {
  const auto is_key = [](const Record& record) { return record.key; };
  return *(std::find_if(records_.begin() + 1, records_.end(), is_key) - 1);
}

void Ring::forget_first_group() {
  do {
    bytes_ -= records_.front().bytes;
    last_forgotten_ = records_.front().number;
    records_.pop_front();
  } while (!records_.empty() && !records_.front().key);
}

const Record* Ring::from(std::int64_t number) const {
  const auto found = std::ranges::lower_bound(records_, number, {}, &Record::number);
  return found == records_.end() ? nullptr : &*found;
}

const Record* Ring::key_for(double at) const {
  auto found = std::ranges::lower_bound(records_, at - time_slack, {}, &Record::at);
  if (found == records_.end()) return nullptr;
  while (!found->key) --found;
  return &*found;
}

}  // namespace framewell::replay
