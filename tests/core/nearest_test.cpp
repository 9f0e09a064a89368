#include "core/nearest.hpp"

#include <gmock/gmock.h>

namespace framewell {
namespace {

TEST(Nearest, ASlipOfTheHandFindsItsWord) {
  const std::vector<std::string> keys{"conf",      "iou",  "max_batch",
                                      "max_queue", "from", "from_classes"};
  for (const auto& [typed, meant] : {std::pair{"cnof", "conf"},
                                     {"confidence", "conf"},
                                     {"IoU", "iou"},
                                     {"max-batch", "max_batch"},
                                     {"batch", "max_batch"},
                                     {"form", "from"},
                                     {"from_class", "from_classes"}}) {
    EXPECT_EQ(advice_for(typed, keys), std::string("did you mean '") + meant + "'?");
  }
}

TEST(Nearest, AnotherWordGetsAShortList) {
  EXPECT_EQ(advice_for("hound", {"cat", "horse"}), "choose from horse, cat");
  EXPECT_EQ(advice_for("", {}), "there are none");
  EXPECT_THAT(advice_for(std::string(1 << 20, 'x'), std::vector<std::string>(1000, "a")),
              testing::EndsWith("a, a and 976 more"));
}

}  // namespace
}  // namespace framewell
