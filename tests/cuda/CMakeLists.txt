foreach(folder runtime ops warp heads backend)
  add_subdirectory(${folder})
endforeach()
