#include <map>

#include "core/os.hpp"
#include "fuzz/exercise.hpp"
#include "fuzz/mutate.hpp"
#include "fuzz/seeds.hpp"
#include "support/support.hpp"

namespace framewell::fuzz {
namespace {

/// A moment of the fuzzer's work, without its guidance, for any compiler.
TEST(Mutants, AreLoweredOrRefused) {
  const test::TempFolder folder;
  std::map<Outcome, int> outcomes;
  unsigned seed = 0;
  for (const std::filesystem::path& path : write_seeds(folder.path())) {
    const std::string model = os::read_file(path, 1 << 24, ErrorCode::io);
    EXPECT_EQ(exercise(model), Outcome::lowered) << path.filename();
    for (int round = 0; round < 10; ++round) {
      const std::string mutant = mutate(model, ++seed).value_or("");
      EXPECT_NE(mutant, "");
      EXPECT_NO_THROW(++outcomes[exercise(mutant)]) << path.filename() << " with the seed " << seed;
    }
  }
  for (const Outcome each : {Outcome::not_imported, Outcome::not_lowered, Outcome::lowered}) {
    EXPECT_GT(outcomes[each], seed / 20)
        << "too few mutants end at stage " << static_cast<int>(each);
  }
}

}  // namespace
}  // namespace framewell::fuzz
