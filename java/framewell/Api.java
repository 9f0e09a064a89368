package framewell;

import com.sun.jna.Library;

/** The functions of framewell.h that are used. Texts are UTF-8, and addresses are longs. */
interface Api extends Library {
  int OK = 0;
  int TIMEOUT = 1;
  int END = 2;
  long FOREVER = -1;
  int ERROR_BYTES = 2048;

  String fw_version();
  int fw_close(long handle, byte[] error);

  int fw_runtime_open(byte[] settings, long[] runtime, byte[] error);
  int fw_runtime_health(long runtime, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_runtime_memory(long runtime, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_runtime_poll_log(long runtime, long timeoutMs, byte[] text, long capacity, long[] needed,
      long[] dropped, byte[] error);
  int fw_own_memory(byte[] json, long capacity, long[] needed, byte[] error);
  int fw_own_memory_text(byte[] text, long capacity, long[] needed, byte[] error);
  int fw_trim_memory(byte[] error);
  int fw_release_gpus(byte[] error);

  int fw_frame_bytes(Structs.FrameInfo info, long[] bytes, byte[] error);
  int fw_frame_borrow(
      long runtime, Structs.FrameInfo info, long data, long bytes, long[] frame, byte[] error);
  int fw_tensor_borrow(long runtime, byte[] name, Structs.TensorInfo info, long data, long bytes,
      long[] tensor, byte[] error);
  int fw_tensor_describe(long tensor, Structs.TensorInfo info, long[] data, byte[] error);
  int fw_tensor_read(long tensor, byte[] data, long capacity, long[] needed, byte[] error);

  int fw_engine_load(long runtime, byte[] path, byte[] settings, long[] engine, byte[] error);
  int fw_engine_reload(long engine, byte[] path, byte[] settings, byte[] error);
  int fw_engine_info(long engine, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_engine_stats(long engine, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_engine_infer(long engine, long frame, byte[] settings, long[] result, byte[] error);
  int fw_engine_submit(long engine, long frame, byte[] settings, long[] result, byte[] error);
  int fw_engine_submit_regions(long engine, long frame, float[] regions, int numbers, long count,
      byte[] settings, long[] results, byte[] error);
  int fw_engine_submit_tensors(
      long engine, long[] inputs, long count, byte[] settings, long[] result, byte[] error);

  int fw_result_wait(long result, long timeoutMs, byte[] error);
  int fw_result_describe(long result, Structs.ResultInfo info, byte[] error);
  int fw_result_json(long result, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_result_findings(
      long result, Structs.Finding[] findings, long capacity, long[] needed, byte[] error);
  int fw_result_label(
      long result, int classId, byte[] text, long capacity, long[] needed, byte[] error);
  int fw_result_embedding(long result, float[] values, long capacity, long[] needed, byte[] error);
  int fw_result_text(
      long result, byte[] text, long capacity, long[] needed, float[] score, byte[] error);
  int fw_result_output(long result, byte[] name, long[] tensor, byte[] error);

  int fw_packer_open(long runtime, Structs.PackerOptions options, long[] packer, byte[] error);
  int fw_pack_bound(
      Structs.FrameInfo frame, long bytes, Structs.PackOptions options, long[] bound, byte[] error);
  int fw_pack(long packer, Structs.PackOptions options, Structs.PackItem[] items, long count,
      long input, long inputBytes, long output, long outputBytes, Structs.PackTiming timing,
      byte[] error);
  int fw_unpack(long packer, Structs.PackOptions options, Structs.PackItem[] items, long count,
      long input, long inputBytes, long output, long outputBytes, Structs.PackTiming timing,
      byte[] error);
  int fw_record_describe(long packer, Structs.Location location, long record, long bytes,
      Structs.RecordInfo info, Structs.FrameInfo frame, byte[] error);

  int fw_pack_writer_open(long packer, byte[] path, Structs.PackWriterOptions options, byte[] tags,
      long[] writer, byte[] error);
  int fw_pack_writer_add_frames(long writer, long[] frames, long count, byte[] error);
  int fw_pack_writer_add_bytes(
      long writer, Structs.Location location, long data, long bytes, byte[] error);
  int fw_pack_writer_totals(long writer, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_pack_writer_finish(long writer, byte[] error);
  int fw_pack_reader_open(long packer, byte[] path, long[] reader, byte[] error);
  int fw_pack_reader_info(long reader, byte[] json, long capacity, long[] needed, byte[] error);
  int fw_pack_reader_describe(
      long reader, long position, Structs.RecordInfo info, Structs.FrameInfo frame, byte[] error);
  int fw_pack_reader_bytes(
      long reader, long position, long data, long capacity, long[] needed, byte[] error);

  int fw_monitor_open(Structs.MonitorOptions options, long[] monitor, byte[] error);
  int fw_monitor_snapshot(long monitor, long[] snapshot, byte[] error);
  int fw_monitor_poll(long monitor, long timeoutMs, long[] snapshot, long[] dropped, byte[] error);
  int fw_snapshot_json(long snapshot, byte[] json, long capacity, long[] needed, byte[] error);
}
