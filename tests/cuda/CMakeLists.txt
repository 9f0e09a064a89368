foreach(folder runtime ops warp heads backend memory)
  add_subdirectory(${folder})
endforeach()
