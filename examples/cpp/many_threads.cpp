// Eight threads share one detector. Each waits for its own cv::Mat, and the engine batches them.

#include <future>
#include <iostream>
#include <opencv2/core.hpp>
#include <vector>

#include <framewell/framewell.hpp>

namespace {

/// Stands in for cv::VideoCapture::read. Odd cameras see red, and even ones blue.
void capture(int camera, cv::Mat& picture) {
  picture.create(480, 640, CV_8UC3);
  picture = camera % 2 == 1 ? cv::Scalar(0, 0, 255) : cv::Scalar(255, 0, 0);
}

/// Borrows the pixels, so the matrix may be filled again as soon as infer() returns.
framewell::Frame as_frame(const cv::Mat& bgr) {
  return framewell::Frame({.format = framewell::PixelFormat::bgr,
                           .width = bgr.cols,
                           .height = bgr.rows,
                           .planes = {{{bgr.data, static_cast<std::int64_t>(bgr.step[0])}}}});
}

std::size_t count_objects(const framewell::Engine& detector, int camera) {
  std::size_t objects = 0;
  cv::Mat picture;
  for (int frame = 0; frame < 10; ++frame) {
    capture(camera, picture);
    objects += detector.infer(as_frame(picture), {.confidence = 0.6F}).detections.size();
  }
  return objects;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: many_threads DETECTOR.onnx\n";
    return 2;
  }
  try {
    constexpr int cameras = 8;
    const framewell::Runtime runtime(
        {.log = [](framewell::LogLevel, std::string_view line) { std::cerr << line << '\n'; }});
    const framewell::Engine detector = runtime.load(argv[1], {.max_batch = cameras});

    std::vector<std::future<std::size_t>> counts(cameras);
    for (int camera = 0; camera < cameras; ++camera) {
      counts[camera] = std::async(std::launch::async, count_objects, detector, camera);
    }
    for (int camera = 0; camera < cameras; ++camera) {
      const std::size_t objects = counts[camera].get();
      std::cout << "camera " << camera << ": " << objects << " objects\n";
    }
    for (const auto& [size, count] : detector.stats().batches) {
      std::cout << count << " batches of " << size << '\n';
    }
  } catch (const framewell::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
