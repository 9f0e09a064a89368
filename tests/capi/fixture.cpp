#include "capi/fixture.hpp"

#include <cstring>

#include <framewell/video.hpp>

#include "support/model_builder.hpp"

namespace framewell::test {

void Outcome::must_succeed() const {
  if (status != FW_OK) throw std::runtime_error(fw_status_name(status) + (": " + message));
}

testing::AssertionResult Outcome::is(fw_status expected, std::string_view text) const {
  if (status == expected && message.find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is " << fw_status_name(status) << ": " << message;
}

Outcome called(const std::function<fw_status(fw_error*)>& call) {
  fw_error error{"left from before"};
  const fw_status status = call(&error);
  EXPECT_EQ(status == FW_OK, error.message[0] == '\0') << error.message;
  return {status, error.message};
}

std::string whole_text(const std::function<fw_status(char*, int64_t, int64_t*, fw_error*)>& call) {
  // Exactly what it asks for, so that a sanitizer sees any byte more.
  std::vector<char> text;
  for (std::int64_t needed = 0;; text = std::vector<char>(needed, '?')) {
    const Outcome outcome = called(
        [&](fw_error* error) { return call(text.data(), std::ssize(text), &needed, error); });
    if (outcome.status == FW_TOO_SHORT) continue;
    outcome.must_succeed();
    EXPECT_EQ(std::strlen(text.data()) + 1, needed);
    return text.data();
  }
}

bool Rig::open(const std::string& device) {
  const Outcome outcome = attempt(fw_runtime_open, ("device = " + device).c_str(), &runtime);
  if (device != "cpu" && outcome.status == FW_DEVICE_UNAVAILABLE) {
    skip_without_gpu(outcome.message);
    return false;
  }
  outcome.must_succeed();
  return true;
}

std::string Rig::detector_file() const {
  constexpr int cells = 16;
  ModelBuilder model;
  const auto two_cells = [&](std::array<float, 6> first, std::array<float, 6> second) {
    return model.constant(
        Tensor::make(DataType::float32, {6, cells}, [&](std::span<std::byte> room) {
          std::array<std::array<float, cells>, 6> rows{};
          for (int row = 0; row < 6; ++row) rows[row] = {first[row], second[row]};
          std::memcpy(room.data(), rows.data(), room.size());
        }));
  };
  const auto flat =
      model.node("Reshape", {model.input("x", {-1, 3, 32, 32}), model.integers({0, 1, 3072})});
  const auto mean = model.node("ReduceMean", {flat}, {{"axes", Shape{2}}});
  const auto score = model.node("Mul", {mean, two_cells({0, 0, 0, 0, 0, 1}, {})});
  model.output("y", model.node("Add", {score, two_cells({16, 16, 8, 16}, {4, 4, 4, 4, 0.3F})}),
               {-1, 6, cells});
  folder.write("pets.txt", "cat\ndog\n");
  return model.save(folder.path() / "detector.onnx");
}

fw_engine Rig::detector() const {
  const std::string settings =
      "head = yolov8; max_batch = 2; labels = '" + (folder.path() / "pets.txt").string() + "'";
  return made(fw_engine_load, runtime, detector_file().c_str(), settings.c_str());
}

std::string Rig::colours_file() const {
  ModelBuilder model;
  model.output("y",
               model.node("ReduceMean", {model.input("x", {-1, 3, 8, 8})},
                          {{"axes", Shape{2, 3}}, {"keepdims", std::int64_t{0}}}),
               {-1, 3});
  return model.save(folder.path() / "colours.onnx");
}

std::string Rig::images(int count) const {
  const std::filesystem::path images = folder.path() / "images";
  std::filesystem::create_directory(images);
  for (int i = 0; i < count; ++i) {
    const Bytes levels(3072, 200 + i);
    write_image(images / (std::to_string(100 + i) + ".png"),
                Frame({.width = 32, .height = 32, .planes = {{{levels.data()}}}}));
  }
  return images;
}

std::string Rig::pipeline_file(const std::string& more) const {
  detector_file();
  colours_file();
  return folder.write("site.toml", R"(
[models]
pets = { path = "detector.onnx", head = "yolov8", labels = "pets.txt", max_batch = 2 }
colours = { path = "colours.onnx", head = "embedding", mean = 0, std = 1, max_batch = 2 }
[stages]
pets = { track = true }
colours = { from = "pets", from_classes = ["dog"] }
)" + more);
}

fw_frame Rig::grey(std::uint8_t level) const {
  return made(fw_frame_copy, runtime, &rgb_32, Bytes(3072, level).data(), 3072);
}

std::vector<fw_finding> findings(fw_result result) {
  std::vector<fw_finding> found(64, sized<fw_finding>());
  std::int64_t count = 0;
  must(fw_result_findings, result, found.data(), std::ssize(found), &count);
  found.resize(count);
  return found;
}

Bytes pixels(fw_frame frame) {
  std::int64_t needed = 0;
  EXPECT_TRUE(attempt(fw_frame_rgb, frame, nullptr, 0, &needed).is(FW_TOO_SHORT));
  Bytes rgb(needed);
  must(fw_frame_rgb, frame, rgb.data(), needed, nullptr);
  return rgb;
}

Bytes noise(std::size_t count, unsigned seed) {
  Bytes bytes(count);
  const Tensor levels = random_tensor({std::ssize(bytes)}, seed, 0, 255, DataType::uint8);
  std::memcpy(bytes.data(), levels.bytes().data(), count);
  return bytes;
}

INSTANTIATE_TEST_SUITE_P(Each, OnDevice, testing::Values("cpu", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace framewell::test
