#include "capi/fixture.hpp"

namespace framewell::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::int64_t slot = 4096;  ///< Room for any record here.

fw_pack_item item_at(std::int64_t input, std::int64_t input_bytes, std::int64_t output,
                     std::int64_t output_bytes) {
  return sized(fw_pack_item{.input_offset = input,
                            .input_bytes = input_bytes,
                            .output_offset = output,
                            .output_bytes = output_bytes});
}

TEST_P(OnDevice, BytesComeBackAndADamagedRecordFailsAlone) {
  const fw_packer packer = made(fw_packer_open, runtime, nullptr);
  const Bytes bytes = noise(200, 1);
  for (const std::int32_t codec : {FW_CODEC_LZ4, FW_CODEC_ZSTD}) {
    const auto options = sized(fw_pack_options{.codec = codec});
    Bytes records(2 * slot);
    std::array items{item_at(0, 100, 0, slot), item_at(100, 100, slot, slot)};
    must(fw_pack, packer, &options, items.data(), 2, bytes.data(), 200, records.data(), 2 * slot,
         nullptr);
    auto record = sized<fw_record_info>();
    must(fw_record_describe, packer, nullptr, records.data(), slot, &record, nullptr);
    EXPECT_THAT(record, testing::FieldsAre(sizeof record, codec, 1, 0, 0, items[0].written, 100));

    Bytes back(200);
    const std::int64_t middle =
        std::ranges::search(records, std::span(bytes).first(8)).begin() - records.begin();
    items = {item_at(0, slot, 0, 100), item_at(slot, slot, 100, 100)};
    must(fw_unpack, packer, nullptr, items.data(), 2, records.data(), 2 * slot, back.data(), 200,
         nullptr);
    EXPECT_EQ(back, bytes);
    records.at(middle) ^= 1;
    back = Bytes(200);
    EXPECT_TRUE(attempt(fw_unpack, packer, nullptr, items.data(), 2, records.data(), 2 * slot,
                        back.data(), 200, nullptr)
                    .is(FW_DAMAGED_DATA, "item 0: "));
    EXPECT_TRUE(items[0].status == FW_DAMAGED_DATA && items[1].status == FW_OK);
    EXPECT_TRUE(std::equal(back.begin() + 100, back.end(), bytes.begin() + 100));
  }
}

TEST_P(OnDevice, AnItemWithTooLittleRoomLearnsWhatItNeeds) {
  const fw_packer packer = made(fw_packer_open, runtime, nullptr);
  Bytes bytes(100);
  Bytes record(slot);
  std::int64_t bound = 0;
  must(fw_pack_bound, nullptr, 100, nullptr, &bound);
  fw_pack_item item = item_at(0, 100, 0, bound - 1);
  EXPECT_TRUE(
      attempt(fw_pack, packer, nullptr, &item, 1, bytes.data(), 100, record.data(), slot, nullptr)
          .is(FW_TOO_SHORT));
  ASSERT_EQ(item.output_bytes = item.written, bound);
  must(fw_pack, packer, nullptr, &item, 1, bytes.data(), 100, record.data(), slot, nullptr);
  item = item_at(0, slot, 0, 99);
  EXPECT_TRUE(
      attempt(fw_unpack, packer, nullptr, &item, 1, record.data(), slot, bytes.data(), 100, nullptr)
          .is(FW_TOO_SHORT));
  EXPECT_EQ(item.written, 100);
  item = item_at(INT64_MAX, 1, 0, 100);
  EXPECT_TRUE(
      attempt(fw_unpack, packer, nullptr, &item, 1, record.data(), slot, bytes.data(), 100, nullptr)
          .is(FW_INVALID_ARGUMENT));
  must(fw_pack_bound, nullptr, std::int64_t{5} << 32, nullptr, &bound);
  EXPECT_GT(bound, std::int64_t{5} << 32);
}

TEST_P(OnDevice, PredictedFramesGoThroughTheDevicesMemory) {
  const fw_packer packer = made(fw_packer_open, runtime, nullptr);
  auto scratch = sized(fw_frame_info{.format = FW_FORMAT_GRAY8, .width = slot, .height = 2});
  const void* records = nullptr;
  must(fw_frame_describe, made(fw_frame_copy, runtime, &scratch, Bytes(2 * slot).data(), 2 * slot),
       &scratch, &records);

  Bytes pictures = noise(3072, 1);
  pictures.reserve(2 * 3072);
  std::copy_n(pictures.begin(), 3072, std::back_inserter(pictures));
  pictures.back() ^= 1;
  fw_frame_info info = rgb_32;
  const fw_frame first = made(fw_frame_copy, runtime, &info, pictures.data(), 3072);
  info.index = 7;
  std::array items{item_at(0, 0, 0, slot), item_at(0, 0, slot, slot)};
  items[0].frame = items[1].previous = first;
  items[1].frame = made(fw_frame_copy, runtime, &info, &pictures[3072], 3072);
  auto options = sized(fw_pack_options{.output = scratch.location});
  auto timing = sized<fw_pack_timing>();
  must(fw_pack, packer, &options, items.data(), 2, nullptr, 0, const_cast<void*>(records), 2 * slot,
       &timing);
  EXPECT_LT(items[1].written, items[0].written / 2);
  EXPECT_TRUE(timing.on_gpu == on_gpu() && timing.codec_ms > 0);

  auto record = sized<fw_record_info>();
  must(fw_record_describe, packer, &scratch.location, static_cast<const char*>(records) + slot,
       slot, &record, &info);
  EXPECT_TRUE(record.is_frame && record.predicted && info.index == 7 && info.width == 32);

  Bytes back(2 * 3072);
  items = {item_at(0, slot, 0, 0), item_at(slot, slot, 3072, 3072)};
  items[0].frame = items[1].previous = made(fw_frame_borrow, runtime, &rgb_32, back.data(), 3072);
  options = sized(fw_pack_options{.input = scratch.location});
  must(fw_unpack, packer, &options, items.data(), 2, records, 2 * slot, back.data(), 2 * 3072,
       nullptr);
  EXPECT_EQ(back, pictures);
  items[0].frame = first;
  EXPECT_TRUE(
      attempt(fw_unpack, packer, &options, items.data(), 1, records, slot, nullptr, 0, nullptr)
          .is(FW_INVALID_ARGUMENT, "fw_frame_borrow"));
}

TEST_P(OnDevice, APackedFileIsReadToItsEndOrItsCut) {
  const fw_packer packer = made(fw_packer_open, runtime, nullptr);
  const std::filesystem::path path = folder.path() / "蓝 clip.fwp";
  const auto options = sized(fw_pack_writer_options{.key_interval = 2, .frame_rate = 4});
  const fw_pack_writer writer =
      made(fw_pack_writer_open, packer, path.c_str(), &options, "source = door; shift = 2");
  must(fw_pack_writer_add_frames, writer, std::array{grey(1), grey(2)}.data(), 2);
  const auto two_frames = std::filesystem::file_size(path);
  must(fw_pack_writer_add_frames, writer, std::array{grey(3)}.data(), 1);
  must(fw_pack_writer_add_bytes, writer, nullptr, "note", 5);
  must(fw_pack_writer_finish, writer);
  EXPECT_THAT(text_from(fw_pack_writer_totals, writer),
              StartsWith(R"({"records":4,"packed_bytes":)" + std::to_string(file_size(path))));

  fw_pack_reader reader = made(fw_pack_reader_open, packer, path.c_str());
  EXPECT_THAT(text_from(fw_pack_reader_info, reader),
              StartsWith(R"({"records":4,"frames":3,"frame_rate":4.0,"source":"door",)"
                         R"("tags":{"shift":"2"},"damage":null,"totals":{)"));
  for (int position = 0; position < 3; ++position) {
    auto record = sized<fw_record_info>();
    auto info = sized<fw_frame_info>();
    must(fw_pack_reader_describe, reader, position, &record, &info);
    EXPECT_TRUE(record.predicted == position % 2 && info.index == position &&
                info.time == position / 4.0);
    EXPECT_EQ(pixels(made(fw_pack_reader_frame, reader, position)), Bytes(3072, position + 1));
  }
  EXPECT_EQ(text_from(fw_pack_reader_bytes, reader, 3), "note");
  fw_frame frame = 0;
  EXPECT_TRUE(attempt(fw_pack_reader_frame, reader, 4, &frame).is(FW_END));

  std::filesystem::resize_file(path, two_frames + 5);
  reader = made(fw_pack_reader_open, packer, path.c_str());
  must(fw_pack_reader_frame, reader, 1, &frame);
  EXPECT_TRUE(attempt(fw_pack_reader_frame, reader, 2, &frame).is(FW_DAMAGED_DATA));
  EXPECT_THAT(text_from(fw_pack_reader_info, reader), HasSubstr(R"("damage":")"));
}

}  // namespace
}  // namespace framewell::test
