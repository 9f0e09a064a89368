foreach(name detect read_text)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE framewell::framewell)
endforeach()
