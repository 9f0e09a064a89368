framewell_library(text LIBRARIES fmt::fmt)
target_link_libraries(framewell_text PRIVATE nlohmann_json::nlohmann_json)
