framewell_test(health DEPENDS health)
add_dependencies(health_test stand_in_nvml)
