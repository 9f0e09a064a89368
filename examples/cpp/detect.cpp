// Prints what a detector finds in each frame of a video, an image or a camera.

#include <iostream>

#include <framewell/framewell.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: detect MODEL.onnx SOURCE\n";
    return 2;
  }
  try {
    const framewell::Runtime runtime(
        {.log = [](framewell::LogLevel, std::string_view line) { std::cerr << line << '\n'; }});
    const framewell::Engine detector = runtime.load(argv[1], {.max_batch = 1});
    const auto source = runtime.open(argv[2]);

    while (const auto next = source->read()) {
      const framewell::Result result = detector.infer(next->frame, {.confidence = 0.6F});
      for (const framewell::Detection& found : result.detections) {
        const framewell::Box& box = found.box;
        std::cout << "frame " << next->index << ": " << result.model->labels[found.class_id] << ' '
                  << found.score << " at " << box.left << ',' << box.top << " to " << box.right
                  << ',' << box.bottom << '\n';
      }
    }
  } catch (const framewell::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
