foreach(name detect read_text)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE framewell::framewell)
endforeach()

# It too uses only the public headers.
add_executable(bench_read_text ../bench/read_text.cpp)
target_link_libraries(bench_read_text PRIVATE framewell::framewell)
