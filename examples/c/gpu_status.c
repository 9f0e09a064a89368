/* Each GPU's free memory and its processes, on one line, as a status bar would show them.
 *
 *   cc gpu_status.c -o gpu_status $(pkg-config --cflags --libs framewell)
 *   ./gpu_status       once
 *   ./gpu_status 2     every two seconds
 */
#include <stdio.h>
#include <stdlib.h>

#include <framewell/framewell.h>

static void print_amount(int64_t bytes) {
  if (bytes < 0) {
    printf("n/a");
  } else {
    printf("%.1f GiB", (double)bytes / (1 << 30));
  }
}

static void print_gpu(const fw_gpu* gpu, const fw_process* processes, int64_t count) {
  printf("GPU %d: ", gpu->index);
  if (gpu->fault[0] != '\0') {
    printf("%s", gpu->fault);
    return;
  }
  print_amount(gpu->free_bytes);
  printf(" free");
  for (const fw_process* process = processes; process < processes + count; ++process) {
    if (process->gpu != gpu->index) continue;
    printf(", %lld %s ", (long long)process->id, process->command[0] ? process->command : "?");
    print_amount(process->memory_bytes);
  }
}

static fw_status print_line(fw_snapshot snapshot, fw_error* error) {
  /* A snapshot never changes, so its counts can be asked for first. */
  int64_t gpu_count = 0, process_count = 0;
  fw_snapshot_gpus(snapshot, NULL, 0, &gpu_count, NULL);
  fw_snapshot_processes(snapshot, NULL, 0, &process_count, NULL);
  fw_gpu gpus[gpu_count + 1];
  fw_process processes[process_count + 1];
  gpus[0].size = sizeof *gpus;
  processes[0].size = sizeof *processes;

  fw_status status = fw_snapshot_gpus(snapshot, gpus, gpu_count, NULL, error);
  if (status == FW_OK)
    status = fw_snapshot_processes(snapshot, processes, process_count, NULL, error);
  if (status != FW_OK) return status;
  for (int64_t i = 0; i < gpu_count; ++i) {
    if (i > 0) printf(" | ");
    print_gpu(&gpus[i], processes, process_count);
  }
  puts(gpu_count > 0 ? "" : "no GPU");
  fflush(stdout);
  return FW_OK;
}

int main(int argc, char** argv) {
  char* rest = "";
  const double seconds = argc > 1 ? strtod(argv[1], &rest) : 1;
  if (argc > 2 || *rest != '\0' || !(seconds >= 0.001 && seconds <= 86400)) {
    fputs("usage: gpu_status [SECONDS]\n", stderr);
    return 2;
  }
  fw_error error;
  fw_monitor monitor;
  const fw_monitor_options options = {.size = sizeof options,
                                      .interval_ms = (int64_t)(seconds * 1000)};
  fw_status status = fw_monitor_open(&options, &monitor, &error);
  while (status == FW_OK) {
    fw_snapshot snapshot;
    status = fw_monitor_poll(monitor, FW_FOREVER, &snapshot, NULL, &error);
    if (status == FW_OK) status = print_line(snapshot, &error);
    fw_close(snapshot, NULL);
    if (argc == 1) break;
  }
  if (status != FW_OK) fprintf(stderr, "%s\n", error.message);
  fw_close(monitor, NULL);
  return status == FW_OK ? 0 : 1;
}
