framewell_library(device
  SOURCES buffer.cpp buffer_pool.cpp device.cpp host_device.cpp ledger.cpp packing.cpp
          placement_check.cpp staging.cpp staging_ring.cpp transfer.cpp
  DEPENDS core)
