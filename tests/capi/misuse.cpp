#include "capi/misuse.hpp"

namespace framewell::test {

void Misuse::spoil_each(const char* name, Arguments good,
                        const std::function<fw_status(const Arguments&)>& call) {
  SCOPED_TRACE(name);
  checked_.insert(name);
  const auto outcome_of = [&](Arguments all) {
    return called([&](fw_error* error) {
      all.emplace_back(error);
      return call(all);
    });
  };
  for (std::size_t i = 0; i < good.size(); ++i) {
    SCOPED_TRACE("argument " + std::to_string(i));
    const auto expect = [&](std::uint64_t bits, fw_status status, std::string_view text) {
      Arguments spoilt = good;
      spoilt[i].bits = bits;
      for (const Argument& argument : spoilt) {
        if (argument.role == Argument::new_handle && argument.bits != 0)
          *argument.as<fw_handle*>() = 1;
      }
      EXPECT_TRUE(outcome_of(spoilt).is(status, text));
      for (const Argument& argument : spoilt) {
        if (argument.role != Argument::new_handle || argument.bits == 0) continue;
        EXPECT_EQ(*argument.as<fw_handle*>(), 0U);
      }
    };
    std::array<std::int64_t, 128> unsized{};
    switch (good[i].role) {
      case Argument::handle:
        expect(0, FW_BAD_HANDLE, "none that Framewell gave");
        expect(good[i].bits & 0xffffffff, FW_BAD_HANDLE, "none that Framewell gave");
        expect(stale_, FW_BAD_HANDLE, "has been closed");
        expect(others_[good[i].bits == others_[0] ? 1 : 0], FW_BAD_HANDLE, "is needed");
        break;
      case Argument::sized_struct:
        for (const std::int64_t size : {0, 8, -16, 20, 1 << 20}) {
          unsized[0] = size;
          expect(reinterpret_cast<std::uint64_t>(unsized.data()), FW_INVALID_ARGUMENT, "sizeof");
        }
        [[fallthrough]];
      case Argument::pointer:
      case Argument::new_handle:
        if (!good[i].optional) expect(0, FW_INVALID_ARGUMENT, "is NULL");
        break;
      case Argument::room:
        expect(0, FW_TOO_SHORT, "are needed");
        [[fallthrough]];
      case Argument::length:
        expect(-2, FW_INVALID_ARGUMENT, "-2");
        break;
      case Argument::value:
        break;
    }
  }

  // With no room for a message, and then without all else that may be null.
  Arguments first = good;
  first.emplace_back(Argument::pointer, 0);
  EXPECT_STREQ(fw_status_name(call(first)), "ok");
  if (std::ranges::none_of(good, &Argument::optional)) return;
  for (Argument& argument : good) {
    if (argument.optional) argument.bits = 0;
  }
  const Outcome plainest = outcome_of(good);
  EXPECT_FALSE(plainest.is(FW_INTERNAL) || plainest.is(FW_INVALID_ARGUMENT, "is NULL"));
}

}  // namespace framewell::test
