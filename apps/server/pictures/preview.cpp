#include "server/pictures/preview.hpp"

namespace framewell::server {

std::string preview_jpeg(const Runtime& runtime, const Frame& frame, int longest_side) {
  const std::vector<std::byte> jpeg =
      encode_image(runtime.to_rgb(frame, {.longest_side = longest_side}), {.quality = 80});
  return {reinterpret_cast<const char*>(jpeg.data()), jpeg.size()};
}

}  // namespace framewell::server
