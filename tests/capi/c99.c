/* The header, as strict C99 with no padding in its structs. */
#include <framewell/framewell.h>

/* Released sizes. One may rise, by members at the end, and never fall. */
#define HAS_SIZE(type, bytes) typedef char type##_has_its_size[sizeof(type) == (bytes) ? 1 : -1]
HAS_SIZE(fw_error, 2048);
HAS_SIZE(fw_location, 16);
HAS_SIZE(fw_frame_info, 120);
HAS_SIZE(fw_tensor_info, 168);
HAS_SIZE(fw_result_info, 80);
HAS_SIZE(fw_finding, 72);
HAS_SIZE(fw_pipeline_options, 16);
HAS_SIZE(fw_warp_options, 32);
HAS_SIZE(fw_warper_options, 16);
HAS_SIZE(fw_coordinate_options, 16);
HAS_SIZE(fw_packer_options, 24);
HAS_SIZE(fw_pack_options, 56);
HAS_SIZE(fw_pack_item, 72);
HAS_SIZE(fw_pack_timing, 32);
HAS_SIZE(fw_record_info, 40);
HAS_SIZE(fw_pack_writer_options, 40);
HAS_SIZE(fw_monitor_options, 16);
HAS_SIZE(fw_gpu, 528);
HAS_SIZE(fw_process, 352);

/* An exception that passed through this frame would end the process. */
fw_status load_from_c(const char* path, fw_error* error) {
  fw_runtime runtime;
  fw_engine engine;
  fw_status status = fw_runtime_open("device = cpu", &runtime, error);
  if (status == FW_OK) status = fw_engine_load(runtime, path, 0, &engine, error);
  fw_close(runtime, 0);
  return status;
}
