// Feeds a program's own frames to a detector with tracking. Here they come from standard input:
//
//   ffmpeg -re -i door.mp4 -s 640x360 -pix_fmt bgr24 -f rawvideo - | feed_frames yolo.onnx

#include <iostream>
#include <vector>

#include <framewell/framewell.hpp>

namespace {

void print(const framewell::FrameResult& frame) {
  const framewell::StageResult& stage = frame.stages[0];
  if (stage.result.error) throw framewell::Error(*stage.result.error);
  for (std::size_t i = 0; i < stage.tracks.size(); ++i) {
    const framewell::Detection& found = stage.result.detections[i];
    std::cout << "frame " << frame.picture.index << ": "
              << stage.result.model->labels[found.class_id] << ' ' << stage.tracks[i] << " at "
              << found.box.left << ',' << found.box.top << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: feed_frames DETECTOR.onnx < 640x360 BGR frames\n";
    return 2;
  }
  try {
    const framewell::Runtime runtime(
        {.log = [](framewell::LogLevel, std::string_view line) { std::cerr << line << '\n'; }});
    framewell::Pipeline pipeline(runtime,
                                 {.models = {{"objects", {.path = argv[1]}}},
                                  .sources = {{.name = "mine"}},
                                  .stages = {{.model = "objects",
                                              .request = {.confidence = 0.6F},
                                              .track = framewell::TrackOptions{}}}},
                                 {.on_result = print});

    std::vector<char> pixels(640 * 360 * 3);
    const framewell::Frame frame({.format = framewell::PixelFormat::bgr,
                                  .width = 640,
                                  .height = 360,
                                  .planes = {{{pixels.data()}}}});
    // feed() copies borrowed pixels and does not wait. If the model is behind, the newest frame
    // wins.
    while (std::cin.read(pixels.data(), std::ssize(pixels)) && pipeline.feed("mine", frame)) {
    }
    pipeline.stop();
    pipeline.wait();
  } catch (const framewell::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
