foreach(folder runtime ops warp codec heads backend memory)
  add_subdirectory(${folder})
endforeach()
