// FFmpeg's frames reach us as a network wants them, without deep colour, grey's alpha or a palette.

#include <png.h>

#include <bit>
#include <fstream>

#include "cli/io/output.hpp"
#include "cli/status.hpp"
#include "cli/warp/formats.hpp"

namespace framewell::cli {
namespace {

constexpr bool swaps_png_words = std::endian::native == std::endian::little;

/// Its failures leave libpng as exceptions, in place of its long jump.
struct PngCodec {
  explicit PngCodec(bool writing)
      : writes(writing),
        png((writes ? png_create_write_struct : png_create_read_struct)(
            PNG_LIBPNG_VER_STRING, nullptr,
            [](png_structp, const char* text) { refuse("the PNG is damaged ({})", text); },
            [](png_structp, const char*) {})),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
  }
  PngCodec(const PngCodec&) = delete;
  PngCodec& operator=(const PngCodec&) = delete;
  ~PngCodec() {
    writes ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr);
  }

  bool writes;
  png_structp png;
  png_infop info;
};

std::vector<png_bytep> png_rows(const Picture& picture) {
  const std::span<png_byte> bytes = picture.array.elements<png_byte>();
  std::vector<png_bytep> rows(picture.sides()[0]);
  for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = &bytes[bytes.size() / rows.size() * y];
  return rows;
}

auto palette_of(const PngCodec& codec) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int count = 0;
  int translucent = 0;
  png_get_PLTE(codec.png, codec.info, &colors, &count);
  png_get_tRNS(codec.png, codec.info, &alphas, &translucent, nullptr);
  // Whole, so that any fill is a valid index.
  decltype(Picture::palette) palette(PNG_MAX_PALETTE_LENGTH, {0, 0, 0, 255});
  for (int i = 0; i < count; ++i)
    palette[i] = {colors[i].red, colors[i].green, colors[i].blue, 255};
  for (int i = 0; i < translucent; ++i) palette[i][3] = alphas[i];
  return palette;
}

void set_palette(const PngCodec& codec, const Picture& picture) {
  std::vector<png_color> colors;
  std::vector<png_byte> alphas;
  for (const auto& [red, green, blue, alpha] : picture.palette) {
    colors.push_back({red, green, blue});
    alphas.push_back(alpha);
  }
  while (!alphas.empty() && alphas.back() == 255) alphas.pop_back();
  png_set_PLTE(codec.png, codec.info, colors.data(), static_cast<int>(colors.size()));
  if (alphas.empty()) return;
  png_set_tRNS(codec.png, codec.info, alphas.data(), static_cast<int>(alphas.size()), nullptr);
}

}  // namespace

std::optional<Picture> read_png(const std::filesystem::path& path, bool keep_palette) {
  std::ifstream file(path, std::ios::binary);
  std::array<png_byte, 8> signature{};
  file.read(reinterpret_cast<char*>(signature.data()), signature.size());
  if (png_sig_cmp(signature.data(), 0, signature.size()) != 0) return std::nullopt;

  const PngCodec codec(false);
  png_set_sig_bytes(codec.png, signature.size());
  png_set_read_fn(codec.png, &file, [](png_structp png, png_bytep data, std::size_t size) {
    auto& from = *static_cast<std::ifstream*>(png_get_io_ptr(png));
    if (!from.read(reinterpret_cast<char*>(data), static_cast<std::streamsize>(size))) {
      refuse("it is cut off");
    }
  });
  png_read_info(codec.png, codec.info);
  const bool indexed =
      keep_palette && png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE;
  indexed ? png_set_packing(codec.png) : png_set_expand(codec.png);
  if (swaps_png_words) png_set_swap(codec.png);
  png_set_interlace_handling(codec.png);
  png_read_update_info(codec.png, codec.info);

  Picture picture = blank_image(
      png_get_bit_depth(codec.png, codec.info) == 16 ? DataType::uint16 : DataType::uint8,
      png_get_image_height(codec.png, codec.info), png_get_image_width(codec.png, codec.info),
      png_get_channels(codec.png, codec.info));
  if (indexed) picture.palette = palette_of(codec);
  png_read_image(codec.png, png_rows(picture).data());
  png_read_end(codec.png, nullptr);
  return picture;
}

void write_png(const std::filesystem::path& path, const Picture& picture) {
  constexpr std::array kinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                             PNG_COLOR_TYPE_RGB_ALPHA};
  const Shape sides = picture.sides();
  const bool indexed = !picture.palette.empty();
  Output file(path);
  const PngCodec codec(true);
  png_set_write_fn(
      codec.png, &file,
      [](png_structp png, png_bytep data, std::size_t size) {
        static_cast<Output*>(png_get_io_ptr(png))->write({reinterpret_cast<char*>(data), size});
      },
      [](png_structp) {});
  png_set_IHDR(codec.png, codec.info, sides[1], sides[0], 8 * size_of(picture.array.type()),
               indexed ? PNG_COLOR_TYPE_PALETTE : kinds.at(picture.channel_count() - 1),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (indexed) set_palette(codec, picture);
  png_set_compression_level(codec.png, 3);
  png_write_info(codec.png, codec.info);
  if (swaps_png_words) png_set_swap(codec.png);
  png_write_image(codec.png, png_rows(picture).data());
  png_write_end(codec.png, nullptr);
  file.close();
}

}  // namespace framewell::cli
