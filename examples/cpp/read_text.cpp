// Prints the text in each frame of a video or a folder of images, with PP-OCR's two models.

#include <iostream>
#include <vector>

#include <framewell/framewell.hpp>

int main(int argc, char** argv) {
  if (argc != 4 && argc != 5) {
    std::cerr << "usage: read_text DETECTOR.onnx RECOGNISER.onnx SOURCE [DICTIONARY]\n";
    return 2;
  }
  try {
    using framewell::Head;
    const framewell::Runtime runtime(
        {.log = [](framewell::LogLevel, std::string_view line) { std::cerr << line << '\n'; }});
    const auto detector = runtime.load(argv[1], {.max_batch = 1, .head = Head::db});
    const auto reader =
        runtime.load(argv[2], {.head = Head::ctc, .labels = argc == 5 ? argv[4] : ""});
    const auto source = runtime.open(argv[3]);

    while (const auto next = source->read()) {
      // Both models then read one copy, on the GPU if there is one.
      const framewell::Frame frame = runtime.upload(next->frame);
      std::vector<framewell::Quad> regions;
      for (const auto& line : detector.infer(frame).lines) regions.push_back(line.quad);

      const std::vector<framewell::Result> results = reader.infer(frame, regions);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const framewell::Result& result = results[i];
        const framewell::Point corner = regions[i].corners[0];
        if (result.error) {
          std::cerr << result.error->what() << '\n';
        } else if (result.text.score > 0.5F) {
          std::cout << "frame " << next->index << " at " << corner.x << ',' << corner.y << ": "
                    << result.text.utf8 << '\n';
        }
      }
    }
  } catch (const framewell::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
