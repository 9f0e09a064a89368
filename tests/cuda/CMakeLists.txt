framewell_add_folders(runtime ops warp heads backend)
