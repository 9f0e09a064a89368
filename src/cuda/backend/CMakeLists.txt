framewell_library(cuda_backend
  SOURCES arena.cpp cuda_backend.cpp graph_slot.cpp network.cpp planner.cpp tuner.cpp weights.cpp
          workshop.cpp
  DEPENDS backend cuda_heads cuda_ops cuda_warp)
