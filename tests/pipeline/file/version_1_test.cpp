#include <framewell/pipeline_file.hpp>

#include "support/support.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Every key of version 1. Users have stored such files: never edit this text, or what it must
/// give.
constexpr std::string_view version_1 = R"(version = 1

[runtime]
device = "cuda:0,1"
memory_budget = "1.5 GiB"
batches_in_flight = 5
pinning = false

[health]
slow_request_ms = 250
slowdown_ratio = 3
slowdown_time = 20
stall = 4.5
camera_gap = 6
growth_time = 3600

[models]
people = "models/yolo.onnx"

[models.coat]
path = "/srv/coat.onnx"
labels = "../coats.txt"
head = "classification"
size = "224x112"
shape = ["x=1x3x112x224", "y=1x8:4x16"]
resize = "letterbox-corner"
order = "bgr"
scale = "1/4"
mean = [0.25, 0.5, 1]
std = 2
padding = 7
max_batch = 32
max_queue = 100
backend = "onnxruntime"
provider = "tensorrt"
precision = "float32"
graphs = false
cache = false
shape_cache = "2MB"

[source_defaults]
max_fps = 12.5
timeout = 3

[sources]
door = "rtsp://admin:secret@cam/1"
mine = { feed = true }

[sources.archive]
location = "clips/day one.mp4"
weight = 2
max_fps = 5
frames = 1_000
realtime = true
loop = true
reconnect = false
max_backoff = 8
max_lag = 0.25
cpu_decode = true
color_matrix = "bt709"
color_range = "full"
camera = [[900, 0, 960], [0, 901, 540], [0, 0, 1]]
lens = [-0.25, 0.125, 0, 0]
fisheye = true
lens_zoom = 0.5
calibrated = "1920x1080"
perspective = [[100, 100], [900, 120], [880, 700], [90, 650]]
aspect = "3/2"

[stages.people]
conf = 0.5
iou = 0.75
max_detections = 20
classes = ["person", 3]
priority = -2
deadline_ms = 40
track = { low_score = 0.25, min_iou = 0.125, memory = 2 }

[stages.clothes]
model = "coat"
from = "people"
from_classes = "person"
once_per_track = true
sources = ["door", "mine"]
top_k = 2
text_threshold = 0.375
unclip = 2
)";

class Version1 : public testing::Test {
 protected:
  TempFolder folder_;
  PipelineFile file_ = read_pipeline(folder_.write("site.toml", version_1));
};

TEST_F(Version1, Runtime) {
  const RuntimeOptions& runtime = file_.runtime;
  EXPECT_EQ(std::tuple(runtime.devices, runtime.memory_budget, runtime.batches_in_flight,
                       runtime.pin_threads),
            std::tuple("cuda:0,1", std::int64_t{3} << 29, 5, false));
  const HealthOptions& health = runtime.health;
  EXPECT_EQ(std::tuple(health.slow_request, health.slowdown_ratio, health.slowdown_time,
                       health.stall, health.camera_gap, health.growth_time),
            std::tuple(250ms, 3.0, 20s, 4500ms, 6s, 1h));
}

TEST_F(Version1, Models) {
  const ModelSpec& people = file_.pipeline.models.at("people");
  EXPECT_EQ(people.path, folder_.path() / "models/yolo.onnx");
  EXPECT_EQ(people.origin, (folder_.path() / "site.toml:18").string());
  EXPECT_EQ(file_.pipeline.models.at("coat").path, "/srv/coat.onnx");
  const ModelOptions& coat = file_.pipeline.models.at("coat").options;
  EXPECT_EQ(coat.labels, folder_.path() / "../coats.txt");
  EXPECT_EQ(std::tuple(coat.head, coat.max_batch, coat.max_queue, coat.backend, coat.provider,
                       coat.precision, coat.cuda_graphs, coat.cache, coat.shape_cache_bytes),
            std::tuple(Head::classification, 32, 100, "onnxruntime", "tensorrt", Precision::float32,
                       false, false, 2'000'000));
  const InputOptions& input = coat.input;
  EXPECT_EQ(
      std::tuple(input.width, input.height, input.resize, input.order, input.scale, input.padding),
      std::tuple(224, 112, Resize::letterbox_corner, ChannelOrder::bgr, 0.25F, 7.0F));
  EXPECT_THAT(input.mean.value(), ElementsAre(0.25, 0.5, 1));
  EXPECT_THAT(input.deviation.value(), ElementsAre(2, 2, 2));
  EXPECT_THAT(coat.shapes.at("x"), ElementsAre(1, 3, 112, 224));
  EXPECT_THAT(coat.ranges.at("y").most, ElementsAre(4, 16));
}

TEST_F(Version1, Sources) {
  const std::vector<SourceSpec>& sources = file_.pipeline.sources;
  ASSERT_EQ(sources.size(), 3U);
  EXPECT_EQ(file_.source_defaults.max_fps, 12.5);
  EXPECT_EQ(std::tuple(sources[0].name, sources[0].location, sources[0].max_fps),
            std::tuple("door", "rtsp://admin:secret@cam/1", 12.5));
  EXPECT_EQ(sources[1].name + sources[1].location, "mine");
  const SourceSpec& archive = sources[2];
  EXPECT_EQ(archive.location, (folder_.path() / "clips/day one.mp4").string());
  EXPECT_EQ(std::tuple(archive.weight, archive.max_fps, archive.frames),
            std::tuple(2.0, 5.0, 1000));
  const SourceOptions& options = archive.options;
  EXPECT_TRUE(options.realtime && options.loop && !options.reconnect && !options.gpu_decode);
  EXPECT_EQ(std::tuple(options.timeout, options.max_backoff, options.max_lag, options.matrix,
                       options.range),
            std::tuple(3s, 8s, 250ms, ColorMatrix::bt709, ColorRange::full));
  const Correction& correction = archive.correction;
  const Lens& lens = correction.lens.value();
  EXPECT_THAT((std::array{lens.fx, lens.fy, lens.cx, lens.cy, lens.zoom, correction.aspect}),
              ElementsAre(900, 901, 960, 540, 0.5, 1.5));
  EXPECT_THAT(lens.coefficients, ElementsAre(-0.25, 0.125, 0, 0));
  const Point corner = correction.perspective.value().corners[2];
  EXPECT_EQ(std::tuple(lens.model, correction.width, correction.height, corner.x, corner.y),
            std::tuple(LensModel::fisheye, 1920, 1080, 880.0F, 700.0F));
}

TEST_F(Version1, Stages) {
  ASSERT_EQ(file_.pipeline.stages.size(), 2U);
  const StageSpec& people = file_.pipeline.stages[0];
  const RequestOptions& request = people.request;
  EXPECT_EQ(people.model, "people");
  EXPECT_EQ(std::tuple(request.confidence, request.text.line_threshold, request.iou,
                       request.max_detections, request.priority, request.deadline),
            std::tuple(0.5F, 0.5F, 0.75F, 20, -2, 40ms));
  EXPECT_THAT(people.classes, ElementsAre("person"));
  EXPECT_THAT(request.classes, ElementsAre(3));
  const TrackOptions& track = people.track.value();
  EXPECT_EQ(std::tuple(track.low_score, track.min_iou, track.memory),
            std::tuple(0.25F, 0.125F, 2s));

  const StageSpec& clothes = file_.pipeline.stages[1];
  EXPECT_EQ(std::tuple(clothes.name, clothes.model, clothes.from, clothes.once_per_track),
            std::tuple("clothes", "coat", "people", true));
  EXPECT_THAT(clothes.sources, ElementsAre("door", "mine"));
  EXPECT_THAT(clothes.from_classes, ElementsAre("person"));
  EXPECT_EQ(std::tuple(clothes.request.top_k, clothes.request.text.pixel_threshold,
                       clothes.request.text.unclip_ratio),
            std::tuple(2, 0.375F, 2.0F));
}

TEST(Version1Replay, BuffersAndClips) {
  const TempFolder folder;
  const PipelineSpec spec = read_pipeline(folder.write("site.toml", R"(
models = { yolo = "yolo.onnx" }
source_defaults = { replay = 20, replay_budget = "1GiB" }
sources.door = { location = "a.mp4", replay_memory = "pinned", replay_key_interval = 8 }
sources.yard = { location = "b.mp4", replay = false }
stages.yolo = {}
clips.any = {}

[clips.people]
stage = "yolo"
classes = ["person"]
conf = 0.75
sources = ["door"]
before = 0
after = 1.5
split = 30
folder = "alarms"
)"))
                                .pipeline;
  const ReplayOptions& door = spec.sources.at(0).replay.value();
  EXPECT_EQ(std::tuple(door.length, door.budget_bytes, door.memory, door.key_interval),
            std::tuple(20s, 1 << 30, MemoryKind::pinned, 8));
  EXPECT_FALSE(spec.sources.at(1).replay);
  const ClipRule& any = spec.clips.at(0);
  EXPECT_EQ(std::tuple(any.stage, any.min_score, any.clip.before, any.clip.after, any.clip.split,
                       any.clip.folder),
            std::tuple("yolo", 0, std::nullopt, 5s, 60s, folder.path() / "clips"));
  const ClipRule& people = spec.clips.at(1);
  EXPECT_THAT(people.classes, ElementsAre("person"));
  EXPECT_THAT(people.sources, ElementsAre("door"));
  const ClipOptions& clip = people.clip;
  EXPECT_EQ(
      std::tuple(clip.name, people.min_score, clip.before, clip.after, clip.split, clip.folder),
      std::tuple("people", 0.75F, 0s, 1500ms, 30s, folder.path() / "alarms"));
}

TEST(Version1Defaults, MayHoldPartsOfACorrectionThatASourceLacks) {
  const TempFolder folder;
  const PipelineFile file = read_pipeline(folder.write("site.toml", R"(
models = { yolo = "yolo.onnx" }
source_defaults = { aspect = 2, calibrated = "640x480" }
sources.door = "a.mp4"
stages.yolo = {}
)"));
  EXPECT_TRUE(file.pipeline.sources.at(0).correction.empty());
}

TEST(Version1Lists, SourcesNeedNoNames) {
  const TempFolder folder;
  for (const std::string sources :
       {"sources = ['a.mp4', 'b.mp4']\n",
        "[[sources]]\nlocation = 'a.mp4'\n[[sources]]\nlocation = 'b.mp4'\n"}) {
    const std::string text = sources + "[models]\nyolo = 'yolo.onnx'\n[stages.yolo]\n";
    const PipelineSpec spec = read_pipeline(folder.write("site.toml", text)).pipeline;
    ASSERT_EQ(spec.sources.size(), 2U);
    EXPECT_EQ(spec.sources[0].name, "a.mp4");
    EXPECT_EQ(spec.sources[1].location, (folder.path() / "b.mp4").string());
  }
}

}  // namespace
}  // namespace framewell::test
