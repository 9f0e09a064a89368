#include "graph/real_models.hpp"

#include <array>

#include "core/elements.hpp"
#include "core/os.hpp"
#include "support/support.hpp"

namespace framewell::test {

std::filesystem::path RealModel::path() const { return data_file("models/" + name + ".onnx"); }

Tensor RealModel::picture(unsigned frame) const {
  std::vector<float> levels;
  for (std::int64_t row = 0; row < shape[0] * shape[1] * shape[2]; ++row) {
    const std::int64_t image = row / (shape[1] * shape[2]);
    for (std::int64_t x = 0; x < shape[3]; ++x)
      levels.push_back(scene(frame + image, row % shape[2], x));
  }
  return tensor_of(DataType::float32, shape, levels);
}

std::vector<RealModel> real_models() {
  const std::string video =
      os::read_file(data_file("media/people_320x192_i420.yuv"), 1 << 20, ErrorCode::io);
  const auto people = [&](float white) {
    return [=](std::int64_t frame, std::int64_t y, std::int64_t x) {
      const char luma = video.at((frame * 288 + y % 192) * 320 + x % 320);
      return static_cast<float>(static_cast<std::uint8_t>(luma)) * white / 255;
    };
  };
  // Upside down in odd frames.
  const auto text = [](std::int64_t frame, std::int64_t y, std::int64_t x) {
    constexpr std::array<std::string_view, 9> rows{
        "                                  ", " #####             #       #  ##  ",
        " #                 #       # #  # ", " #     ###  # ##  ###   ##       #",
        " ####     # ##     #   #  #     # ", " #     #### #      #   ####    #  ",
        " #    #   # #      #   #      #   ", " #     #### #       ##  ###  #### ",
        "                                  "};
    const std::int64_t column = (x + frame) / 3 % 34;
    const std::int64_t row = y * 9 / 48;
    return (frame % 2 == 0 ? rows.at(row)[column] : rows.at(8 - row)[33 - column]) == '#' ? -0.8F
                                                                                          : 0.8F;
  };
  return {{"coco_detector", {1, 3, 352, 352}, people(1)},
          {"yunet_n_320_320", {1, 3, 320, 320}, people(255)},
          {"ppocr_cls", {2, 3, 48, 100}, text}};
}

}  // namespace framewell::test
