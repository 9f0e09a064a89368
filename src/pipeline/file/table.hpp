#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pipeline/file/entry.hpp"
#include "pipeline/file/keys.hpp"

namespace framewell::typed {

/// The keys that one table may have, and what to do with each.
class Table {
 public:
  using Reader = std::function<void(const Entry&)>;
  using Setter = std::function<void(std::string_view)>;

  /// `title` is for messages, as in "[models.yolo]".
  explicit Table(std::string title) : title_(std::move(title)) {}

  Table& entry(std::string_view key, Reader read);
  Table& value(std::string_view key, Setter set, Form form = Form::single);

  template <typename Target>
  Table& values(Keys<Target> keys, Target& target) {
    for (const Key<Target>& key : keys) {
      value(
          key.name, [&key, &target](std::string_view text) { key.set(target, text); }, key.form);
    }
    return *this;
  }

  /// Refuses an unknown key first, and then reads the others in the order that they were declared.
  void read(const Entry& table) const;

 private:
  std::string title_;
  std::vector<std::string> keys_;
  std::vector<Reader> readers_;
};

}  // namespace framewell::typed
