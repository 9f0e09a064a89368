#include "server/pictures/routes.hpp"

#include <algorithm>

#include <framewell/json.hpp>

#include "server/models/backlog.hpp"
#include "server/pictures/query_options.hpp"

namespace framewell::server {
namespace {

/// 64 frames of 1080p, or eleven photos from a phone.
constexpr std::int64_t pixels_in_flight = std::int64_t{1} << 27;

/// Goes by the bytes alone, since clients often give no Content-Type or a wrong one.
ImageInfo posted_picture(const Request& request, std::int64_t max_pixels) {
  constexpr std::string_view how =
      "The body must be the file itself, as `curl --data-binary @photo.jpg` sends it";
  if (request.body.text().starts_with("--")) {
    refuse(Status::wrong_media, "multipart forms are not read. {}", how);
  }
  try {
    return inspect_image(request.body.bytes, {.max_pixels = max_pixels});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::limit_exceeded) throw;
    refuse(error.code() == ErrorCode::unsupported ? Status::wrong_media : Status::bad_request,
           "{}. {}", error.what(), how);
  }
}

/// What the answer needs to know of a picture, whose frame is gone by then.
struct AskedPicture {
  int width = 0;
  int height = 0;
  std::shared_ptr<const ModelInfo> classes_of;  ///< Whose labels the query's classes were among.
};

Response picture_response(const AskedPicture& asked, const Result& result) {
  if (result.error) throw Error(*result.error);
  if (asked.classes_of && asked.classes_of->labels != result.model->labels) {
    refuse(Status::unavailable, "a reload changed the model's classes meanwhile; try again");
  }
  // A result is an object, whose members follow the size as in a line of `framewell run`.
  return json_response(Json::verbatim(fmt::format(R"({{"width":{},"height":{},{})", asked.width,
                                                  asked.height, to_json(result).substr(1))));
}

struct PictureHandler {
  void operator()(const Request& request, const Reply& reply) const {
    const std::shared_ptr<const ServedModel> model = repository->find(request.captured.at("model"));
    const ModelInfo& info = *model->info;
    if (!info.head || !info.input) refuse(Status::bad_request, "{}", info.why_no_frames);
    const RequestOptions options = options_in_query(request.query, info, defaults);
    const ImageInfo picture = posted_picture(request, max_pixels);

    const std::int64_t budget = std::max(max_pixels, pixels_in_flight);
    auto share = pixels.take(std::int64_t{picture.width} * picture.height, budget);
    if (!share) {
      refuse(Status::too_many,
             "other pictures hold {} of the {} pixels that the server keeps at once; try again",
             pixels.taken(), budget);
    }
    const Frame frame = decode_image(request.body.bytes);
    const AskedPicture asked{frame.width(), frame.height(),
                             request.query.contains("classes") ? model->info : nullptr};
    auto answer = [reply, asked, held = std::move(share)](Result result) mutable {
      held.reset();  // First, so that a client that has its answer finds its pixels free.
      reply.send_later(
          [asked, answered = std::move(result)] { return picture_response(asked, answered); });
    };
    model->engine().submit(frame, options, std::move(answer));
  }

  Repository* repository;
  RequestOptions defaults;
  std::int64_t max_pixels;
  Backlog pixels;  ///< Being decoded or waiting, since a small body can hold a very large picture.
};

}  // namespace

void add_picture_routes(Router& router, Repository& repository, const RequestOptions& defaults,
                        std::int64_t max_pixels) {
  router.add({.method = "POST",
              .pattern = "/api/models/{model}/picture",
              .lane = Lane::inference,
              .handler = PictureHandler{&repository, defaults, max_pixels}});
}

}  // namespace framewell::server
