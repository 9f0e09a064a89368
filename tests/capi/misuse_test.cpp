#include "capi/misuse.hpp"

#include <cmath>

#include "monitor/stand_in.hpp"

namespace framewell::test {
namespace {

#define CHECK(function, ...) misuse.check(#function, function, {__VA_ARGS__})

class EveryFunction : public StandInTest {
 protected:
  void TearDown() override {
    fw_close_all(nullptr);
    StandInTest::TearDown();
  }

  fw_handle stale() const {
    const fw_frame closed = rig.grey(0);
    must(fw_close, closed);
    return closed;
  }

  void check_runtime();
  void check_frames_and_tensors();
  void check_engine();
  void check_pipeline();
  void check_warp();
  void check_codec();
  void check_monitor();

  Rig rig;
  const fw_runtime runtime = rig.runtime =
      made(fw_runtime_open, "device = cpu; log_level = debug; camera_gap = 0.001");
  const fw_frame frame = rig.grey(200);
  Misuse misuse{stale(), {runtime, made(fw_warper_open, runtime, nullptr)}};

  fw_handle out = 0;
  std::int64_t number = 0;
  const void* address = nullptr;
  std::vector<char> buffer = std::vector<char>(1 << 16);
  char* const text = buffer.data();
  const Argument capacity = room(1 << 16);
  const Argument needed = maybe(&number);
  const Argument timeout = length(patience_ms);
  fw_frame_info frame_info = rgb_32;
  fw_tensor_info tensor_info = sized(fw_tensor_info{.rank = 4, .shape = {1, 3, 8, 8}});
  std::array<float, 192> floats{};
};

// clang-format off
void EveryFunction::check_runtime() {
  CHECK(fw_runtime_open, as_is("device = cpu"), &out);
  CHECK(fw_runtime_health, runtime, text, capacity, needed);
  CHECK(fw_runtime_memory, runtime, text, capacity, needed);
  // A camera that was fed once has a gap.
  const fw_pipeline pipeline = made(fw_pipeline_open, runtime, rig.pipeline_file().c_str(), nullptr);
  must(fw_pipeline_add_source, pipeline, "door", nullptr, nullptr);
  must(fw_pipeline_feed, pipeline, "door", frame, NAN);
  EXPECT_TRUE(attempt(fw_runtime_poll_event, runtime, patience_ms, nullptr, 0, nullptr, nullptr).is(FW_TOO_SHORT));
  CHECK(fw_runtime_poll_event, runtime, length(0), text, capacity, needed, needed);
  CHECK(fw_runtime_poll_log, runtime, length(0), text, capacity, needed, needed);
  CHECK(fw_own_memory, text, capacity, needed);
  CHECK(fw_own_memory_text, text, capacity, needed);
  CHECK(fw_trim_memory);
  CHECK(fw_release_gpus);
}

void EveryFunction::check_frames_and_tensors() {
  CHECK(fw_frame_bytes, &rgb_32, &number);
  CHECK(fw_frame_borrow, runtime, &rgb_32, text, room(3072), &out);
  CHECK(fw_frame_copy, runtime, &rgb_32, text, room(3072), &out);
  CHECK(fw_frame_describe, frame, &frame_info, maybe(&address));
  CHECK(fw_frame_rgb, frame, text, room(3072), needed);
  CHECK(fw_tensor_borrow, runtime, maybe("x"), &tensor_info, floats.data(), room(768), &out);
  CHECK(fw_tensor_copy, runtime, maybe("x"), &tensor_info, floats.data(), room(768), &out);
  const fw_tensor tensor = out;
  CHECK(fw_tensor_describe, tensor, &tensor_info, maybe(&address));
  CHECK(fw_tensor_read, tensor, text, room(768), needed);

  const std::string images = rig.images(2);
  CHECK(fw_source_open, runtime, images.c_str(), maybe("loop = true"), &out);
  const fw_source source = out;
  CHECK(fw_source_read, source, &out);
  CHECK(fw_source_info, source, text, capacity, needed);
}

void EveryFunction::check_engine() {
  const std::string model = rig.colours_file();
  CHECK(fw_model_inspect, model.c_str(), maybe("head = raw"), text, capacity, needed);
  CHECK(fw_engine_load, runtime, model.c_str(), maybe("max_batch = 1; head = raw"), &out);
  const fw_engine engine = made(fw_engine_load, runtime, model.c_str(), "head = raw");
  CHECK(fw_engine_reload, engine, model.c_str(), maybe("head = embedding; max_batch = 1"));
  CHECK(fw_engine_info, engine, text, capacity, needed);
  CHECK(fw_engine_stats, engine, text, capacity, needed);
  CHECK(fw_engine_submit, engine, frame, maybe("conf = 0.5"), &out);
  CHECK(fw_engine_infer, engine, frame, maybe("conf = 0.5"), &out);
  const fw_result result = out;
  const std::array<float, 4> box{0, 0, 9, 9};
  CHECK(fw_engine_submit_regions, engine, frame, box.data(), length(4), length(1), maybe(""), static_cast<void*>(&out));
  const fw_tensor input = made(fw_tensor_copy, runtime, "x", &tensor_info, floats.data(), 768);
  CHECK(fw_engine_submit_tensors, engine, &input, length(1), maybe(""), &out);
  const fw_result raw = out;
  CHECK(fw_result_wait, raw, timeout);
  CHECK(fw_result_output, raw, maybe("y"), &out);

  auto info = sized<fw_result_info>();
  CHECK(fw_result_describe, result, &info);
  CHECK(fw_result_json, result, text, capacity, needed);
  CHECK(fw_result_label, result, 0, text, capacity, needed);
  CHECK(fw_result_embedding, result, floats.data(), room(3), needed);
  CHECK(fw_result_text, result, text, capacity, needed, maybe(floats.data()));
}

void EveryFunction::check_pipeline() {
  const std::string file = rig.pipeline_file("[source_defaults]\nreplay_budget = '8MiB'");
  const auto options = sized(fw_pipeline_options{.keep_frames = 1});
  CHECK(fw_pipeline_open, runtime, file.c_str(), maybe(&options), &out);
  const fw_pipeline pipeline = made(fw_pipeline_open, runtime, file.c_str(), &options);
  CHECK(fw_pipeline_add_source, pipeline, maybe("door"), maybe(""), maybe("weight = 2"));
  CHECK(fw_pipeline_feed, pipeline, "door", frame, 0.0);
  CHECK(fw_pipeline_poll, pipeline, timeout, &out, as_is(&number));
  const fw_result result = out;
  auto finding = std::array{sized<fw_finding>(), sized<fw_finding>()};
  CHECK(fw_result_findings, result, finding.data(), room(2), needed);
  CHECK(fw_result_source, result, text, capacity, needed);
  CHECK(fw_result_frame, result, &out);
  CHECK(fw_result_stage, result, length(0), "colours", &out);
  const std::string where = "folder = " + rig.folder.path().string();
  CHECK(fw_pipeline_save_clip, pipeline, "door", double{NAN}, as_is(where.c_str()), needed);
  CHECK(fw_pipeline_engine, pipeline, "pets", &out);
  CHECK(fw_pipeline_remove_source, pipeline, "door");
  CHECK(fw_pipeline_poll_event, pipeline, length(0), text, capacity, needed, needed);
  CHECK(fw_pipeline_stop, pipeline);
}

void EveryFunction::check_warp() {
  const std::array<double, 2> ones{1, 1};
  const std::array<std::int64_t, 2> shape{4, 4};
  std::array<std::int64_t, 2> made_shape{};
  CHECK(fw_transform_open, runtime, ones.data(), length(2), &out);
  const fw_transform random = out;
  CHECK(fw_transform_add, random, length(FW_STEP_SCALE), ones.data(), length(2));
  CHECK(fw_transform_add_random, random, length(FW_STEP_SCALE), ones.data(), ones.data(), length(2), 0.5);
  const auto field = sized(fw_tensor_info{.rank = 3, .shape = {2, 4, 4}});
  CHECK(fw_transform_add_field, random, made(fw_tensor_copy, runtime, "", &field, floats.data(), 128));
  CHECK(fw_transform_draw, random, 1, 2, &out);
  const fw_transform drawn = out;
  CHECK(fw_transform_shape, drawn, shape.data(), length(2), made_shape.data());
  const auto warper_options = sized(fw_warper_options{.threads = 1});
  CHECK(fw_warper_open, runtime, maybe(&warper_options), &out);
  const fw_warper warper = out;
  const auto image = sized(fw_tensor_info{.rank = 2, .shape = {4, 4}});
  const auto options = sized<fw_warp_options>();
  CHECK(fw_warp, warper, &drawn, length(1), maybe(&options), &image, floats.data(), room(64), &image, text, room(64));
  const auto coordinate_options = sized<fw_coordinate_options>();
  CHECK(fw_warp_coordinates, warper, drawn, maybe(&coordinate_options), shape.data(), length(2), &field, text, room(128));
}

void EveryFunction::check_codec() {
  const auto packer_options = sized(fw_packer_options{.threads = 1});
  CHECK(fw_packer_open, runtime, maybe(&packer_options), &out);
  const fw_packer packer = out;
  const auto options = sized<fw_pack_options>();
  CHECK(fw_pack_bound, maybe(&rgb_32), 0, maybe(&options), &number);
  auto timing = sized<fw_pack_timing>();
  auto item = sized(fw_pack_item{.input_bytes = 768, .output_bytes = 2048});
  CHECK(fw_pack, packer, maybe(&options), &item, length(1), floats.data(), room(768), text, capacity, maybe(&timing));
  item = sized(fw_pack_item{.input_bytes = item.written, .output_bytes = 768});
  CHECK(fw_unpack, packer, maybe(&options), &item, length(1), text, capacity, floats.data(), room(768), maybe(&timing));
  const fw_location host{};
  auto record = sized<fw_record_info>();
  CHECK(fw_record_describe, packer, maybe(&host), text, length(2048), &record, maybe(&frame_info));

  const std::string path = rig.folder.path() / "a.fwp";
  const auto writer_options = sized<fw_pack_writer_options>();
  CHECK(fw_pack_writer_open, packer, path.c_str(), maybe(&writer_options), maybe("a = b"), &out);
  const fw_pack_writer writer = out;
  CHECK(fw_pack_writer_add_frames, writer, &frame, length(1));
  CHECK(fw_pack_writer_add_bytes, writer, maybe(&host), text, length(9));
  CHECK(fw_pack_writer_finish, writer);
  CHECK(fw_pack_writer_totals, writer, text, capacity, needed);
  CHECK(fw_pack_reader_open, packer, path.c_str(), &out);
  const fw_pack_reader reader = out;
  CHECK(fw_pack_reader_info, reader, text, capacity, needed);
  CHECK(fw_pack_reader_describe, reader, length(0), &record, maybe(&frame_info));
  CHECK(fw_pack_reader_frame, reader, length(0), &out);
  CHECK(fw_pack_reader_bytes, reader, length(1), text, room(9), needed);
}

void EveryFunction::check_monitor() {
  play("0.Compute 7 200 -1");
  const auto options = sized(fw_monitor_options{.interval_ms = 1});
  CHECK(fw_monitor_open, maybe(&options), &out);
  const fw_monitor monitor = made(fw_monitor_open, &options);
  CHECK(fw_monitor_poll, monitor, timeout, &out, needed);
  CHECK(fw_monitor_snapshot, monitor, &out);
  const fw_snapshot snapshot = out;
  auto gpu = sized<fw_gpu>();
  auto process = sized<fw_process>();
  CHECK(fw_snapshot_json, snapshot, text, capacity, needed);
  CHECK(fw_snapshot_gpus, snapshot, &gpu, room(1), needed);
  CHECK(fw_snapshot_processes, snapshot, &process, room(1), needed);
}
// clang-format on

TEST_F(EveryFunction, RefusesNullShortAndStaleArguments) {
  check_frames_and_tensors();
  check_engine();
  check_pipeline();
  check_warp();
  check_codec();
  check_monitor();
  check_runtime();
  // The two that close are tested in lifetime_test.cpp, and three only give a version or a name.
  EXPECT_EQ(misuse.checked().size() + 5, FRAMEWELL_C_FUNCTIONS) << "add the new ones here";
}

}  // namespace
}  // namespace framewell::test
