#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>

#include <framewell/pipeline.hpp>

#include "backend/backend.hpp"
#include "codec/kit.hpp"
#include "support/support.hpp"

namespace framewell::test {

class FakeGpu;

/// Holds the threads that pass it until it is opened.
class Barrier {
 public:
  void pass();
  void wait_until_reached();
  void open();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool reached_ = false;
  bool open_ = false;
};

/// A frame of 64 by 64 whose every pixel is its number, from 1 to 255.
Frame numbered_frame(int number);
int number_of(const Frame& frame);

/// A pipeline on fake GPUs, whose models "finder" and "namer" say what the test tells them to.
class Studio : public testing::Test {
 protected:
  void SetUp() override;
  /// Checks that every frame is accounted for, and that nothing is left on the GPUs.
  void TearDown() override;

  std::filesystem::path finder(const std::string& names = "{0: 'cat', 1: 'dog'}");
  /// A video of frames numbered from 1.
  std::string film(int frames);
  /// Does the next two.
  void start(int gpus = 1);
  void start_runtime(int gpus = 1);
  void start_pipeline();
  /// Feeds frames `first` to `last` as fast as it can, at times 1/30 s apart.
  void feed(const std::string& source, int first, int last);

  /// Waits until there are this many. The pictures are left out.
  std::vector<FrameResult> results(const std::string& source, int count = 0);
  std::vector<int> numbers(const std::string& source);
  CameraHealth health(const std::string& source) const;

  TempFolder folder_;
  PipelineSpec spec_;
  PipelineCallbacks callbacks_;  ///< Its on_result runs before the result is kept.
  /// These run on the engines' threads, for numbered frames only.
  std::function<void(const FrameJob&)> finder_ = [](const FrameJob&) {};
  std::function<void(const FrameJob&)> namer_ = [](const FrameJob&) {};
  Barrier barrier_;
  codec::Kit codecs_;                    ///< Every GPU's.
  std::atomic<int> loaded_batches_ = 0;  ///< Those that warmed a model up.
  std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
  std::vector<std::shared_ptr<FakeGpu>> gpus_;
  std::optional<Runtime> runtime_;
  std::optional<Pipeline> pipeline_;

 private:
  void answer(const std::string& model, std::span<const FrameJob> batch);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::vector<FrameResult>> results_;
  std::map<std::string, std::vector<int>> numbers_;
  int files_ = 0;
};

}  // namespace framewell::test
