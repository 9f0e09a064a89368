#pragma once

#include <bit>
#include <set>
#include <utility>

#include "capi/fixture.hpp"

namespace framewell::test {

/// A good argument, and what it is for.
struct Argument {
  enum Role { value, handle, pointer, new_handle, sized_struct, length, room };

  Argument(Role its_role, std::uint64_t its_bits) : role(its_role), bits(its_bits) {}
  Argument(fw_handle good) : Argument(handle, good) {}
  Argument(int number) : Argument(value, number) {}
  Argument(double number) : Argument(value, std::bit_cast<std::uint64_t>(number)) {}
  Argument(fw_handle* slot) : Argument(new_handle, reinterpret_cast<std::uint64_t>(slot)) {}
  template <typename Value>
  Argument(Value* address) : Argument(pointer, reinterpret_cast<std::uint64_t>(address)) {
    if constexpr (requires { address->size; }) role = sized_struct;
  }

  template <typename Parameter>
  Parameter as() const {
    if constexpr (sizeof(Parameter) == sizeof bits) {
      return std::bit_cast<Parameter>(bits);
    } else {
      return static_cast<Parameter>(bits);
    }
  }

  Role role;
  std::uint64_t bits;
  bool optional = false;
};

/// It may be null.
inline Argument maybe(Argument argument) {
  argument.optional = true;
  return argument;
}
inline Argument as_is(Argument argument) { return {Argument::value, argument.bits}; }
/// It may not be negative.
inline Argument length(std::int64_t count) {
  return {Argument::length, static_cast<std::uint64_t>(count)};
}
/// Nor can it be 0.
inline Argument room(std::int64_t count) {
  return {Argument::room, static_cast<std::uint64_t>(count)};
}

/// Spoils each argument of a good call in turn, and expects a refusal. Then makes the call.
class Misuse {
 public:
  using Arguments = std::vector<Argument>;

  /// For any parameter, one of the two is of the wrong type.
  Misuse(fw_handle stale, std::array<fw_handle, 2> of_two_types)
      : stale_(stale), others_(of_two_types) {}

  template <typename... Parameters>
  void check(const char* name, fw_status (*function)(Parameters...), Arguments good) {
    ASSERT_EQ(good.size() + 1, sizeof...(Parameters)) << name;
    spoil_each(name, std::move(good), [function](const Arguments& all) {
      return [&]<std::size_t... i>(std::index_sequence<i...>) {
        return function(all[i].template as<Parameters>()...);
      }
      (std::index_sequence_for<Parameters...>());
    });
  }

  const std::set<std::string>& checked() const { return checked_; }

 private:
  void spoil_each(const char* name, Arguments good,
                  const std::function<fw_status(const Arguments&)>& call);

  fw_handle stale_;
  std::array<fw_handle, 2> others_;
  std::set<std::string> checked_;
};

}  // namespace framewell::test
