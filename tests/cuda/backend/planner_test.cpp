#include "cuda/backend/planner.hpp"

#include "support/support.hpp"

namespace framewell::test {
namespace {

class IdlePlan final : public cuda::Plan {
 public:
  explicit IdlePlan(std::int64_t workspace) : workspace_(workspace) {}

  std::string name() const override { return "idle"; }
  std::string save() const override { return {}; }
  std::int64_t workspace_bytes() const override { return workspace_; }
  void enqueue(const cuda::Launch& /*unused*/) const override {}

 private:
  std::int64_t workspace_;
};

/// Step 0 forks into steps 1, 2 and 4, and step 3. Step 5 joins them.
cuda::Operations fork_with(const Shape& workspaces) {
  cuda::Operations operations{
      .turns = {{0, {}}, {0, {0}}, {0, {1}}, {1, {0}}, {0, {2}}, {0, {4, 3}}}};
  for (const std::int64_t bytes : workspaces) {
    operations.buckets[1].push_back(
        {std::make_shared<cuda::Plans>(1, std::make_shared<IdlePlan>(bytes))});
  }
  return operations;
}

TEST(Planner, StepsThatRunAtOnceHaveWorkspacesApart) {
  cuda::Operations operations = fork_with({0, 1000, 300, 100, 0, 0});
  operations.divide_workspace();
  EXPECT_EQ(operations.buckets[1][2].workspace_offset, 0);
  EXPECT_EQ(operations.buckets[1][3].workspace_offset, 1024);
  EXPECT_EQ(operations.workspace_bytes(), 1124);
}

}  // namespace
}  // namespace framewell::test
