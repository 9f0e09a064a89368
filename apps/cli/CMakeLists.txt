# All but main(), so that tests can link the parts.
add_library(framewell_commands STATIC
  dispatch.cpp flags.cpp infer.cpp inspect.cpp load.cpp model_inputs.cpp shared_flags.cpp
  status.cpp values.cpp
  bench/bench.cpp bench/random_data.cpp bench/report.cpp
  draw/annotate.cpp draw/canvas.cpp draw/font.cpp
  io/console.cpp io/file_names.cpp io/json.cpp io/npy.cpp io/npy_header.cpp io/output.cpp
  io/text.cpp
  run/frame_files.cpp run/histogram.cpp run/interrupt.cpp run/result_line.cpp run/run.cpp
  run/scoreboard.cpp run/source_worker.cpp run/summary.cpp run/tally.cpp run/window.cpp)
target_include_directories(framewell_commands PUBLIC "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(framewell_commands PUBLIC framewell::framewell fmt::fmt Threads::Threads
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(framewell_cli main.cpp)
set_target_properties(framewell_cli PROPERTIES OUTPUT_NAME framewell)
target_link_libraries(framewell_cli PRIVATE framewell_commands)
