// Reports that only a GPU could make the binary show.

#include <gmock/gmock.h>

#include <cmath>

#include "cli/bench/layers.hpp"
#include "cli/check/verdict.hpp"

namespace framewell::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Verdict, NamesTheLayerAndKeepsNamesAsText) {
  CheckReport report{.tolerance = 0.01,
                     .outputs = {{"y", "boxes", 0.001}, {"y", "scores", INFINITY}},
                     .first_difference = {{"a\x1b[2J", "Relu", {"conv"}, 0.5, 0.25}}};
  EXPECT_THAT(verdict_text({}, report),
              AllOf(HasSubstr("y, boxes\n"), HasSubstr("y, scores  DIFFERS\n"),
                    HasSubstr("first layer that differs is 'a\\u001b[2J' (Relu)"),
                    HasSubstr("also runs 'conv'"), Not(HasSubstr("magnifies"))));
  EXPECT_THAT(verdict_json({}, report).text(),
              AllOf(HasSubstr(R"("part":"scores","agrees":false,"error":null)"),
                    HasSubstr(R"("operator":"Relu")"),
                    HasSubstr(R"("together_with":["conv"],"error":0.5,"output_error":0.25)")));

  report.first_difference = {"last", "Conv", std::vector<std::string>(30, "some"), 0.004, 0.02};
  EXPECT_THAT(
      verdict_text({}, report),
      AllOf(HasSubstr("builds up over 31 layers from 'some' to 'last'"), HasSubstr("magnifies")));
}

TEST(Layers, ShowEachTimeBesideItsLimitAndTheirSums) {
  const std::vector<LayerTime> layers{{"/stem/Conv", "conv 3x3", "tiled", 30, 10, 300, 4000},
                                      {"y\n", "map", "generated", 2, 0}};
  EXPECT_THAT(layers_text(layers),
              testing::StartsWith("       us    limit   ratio  layer     plan       node\n"
                                  "     30.0     10.0    3.0x  conv 3x3  tiled      /stem/Conv\n"
                                  "      2.0      0.0       -  map       generated  y\\u000a\n"
                                  "     32.0     10.0    3.2x  2 layers\n"));
  EXPECT_THAT(layers_json(layers).text(),
              AllOf(HasSubstr(R"("us":30)"), HasSubstr(R"("limit_us":10)"),
                    HasSubstr(R"("bytes":300,"flops":4000)")));
}

}  // namespace
}  // namespace framewell::cli
